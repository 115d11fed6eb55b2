"""Each format writes an edition to a file, holding one page at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inkloop.export.edition import Edition
from inkloop.export.formats import alto, csv, docx, json, markdown, page_xml, pdf, tei, txt, xlsx


@dataclass(frozen=True)
class Format:
    write: Callable[[Path, Edition], None]
    needs_lines: bool = False
    shows_tables: bool = False  # and needs the lines only for those


FORMATS = {
    "txt": Format(txt.write),
    "json": Format(json.write, needs_lines=True),
    "csv": Format(csv.write),
    "xlsx": Format(xlsx.write),
    "md": Format(markdown.write, shows_tables=True),
    "docx": Format(docx.write, shows_tables=True),
    "tei": Format(tei.write, needs_lines=True),
    "page": Format(page_xml.write, needs_lines=True),
    "transkribus": Format(page_xml.write_for_transkribus, needs_lines=True),
    "alto": Format(alto.write, needs_lines=True),
    "pdf": Format(pdf.write, needs_lines=True),
}
