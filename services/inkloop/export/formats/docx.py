"""A Word document, with a page for each page, a paragraph for each line, and tables as tables."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from inkloop.core.layout import cell_text
from inkloop.export.edition import Edition, page_name, page_note, runs_leftwards
from inkloop.export.grid import Grid, Slot, blocks_of
from inkloop.export.markup import DECLARATION, element, escaped

SCHEMAS = "http://schemas.openxmlformats.org"
WORD = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"'
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
PACKAGE_TYPE = "application/vnd.openxmlformats-package"

# By id: the name, then the paragraph's and the letters' properties.
STYLES = {
    "Title": ("Title", '<w:spacing w:after="240"/>', '<w:b/><w:sz w:val="44"/>'),
    "Heading1": ("heading 1", '<w:keepNext/><w:pageBreakBefore/><w:outlineLvl w:val="0"/>', '<w:b/><w:sz w:val="28"/>'),
    "ColumnName": ("Column Name", "<w:keepNext/>", "<w:b/>"),
    "Verified": ("Verified", '<w:spacing w:after="200"/>', '<w:i/><w:color w:val="555555"/>'),
    "Unverified": ("Unverified", '<w:spacing w:after="200"/>', '<w:b/><w:i/><w:color w:val="A03000"/>'),
}
BORDERS = ("top", "left", "bottom", "right", "insideH", "insideV")
TABLE_TWIPS = 9000


def write(path: Path, edition: Edition) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        for name, content in _small_parts(edition).items():
            package.writestr(name, DECLARATION + content)
        with package.open("word/document.xml", "w") as body:
            front = _paragraph(edition.document.title, "Title")
            front += "".join(_paragraph(f"{name}: {value}") for name, value in edition.facts.items())
            body.write(f"{DECLARATION}<w:document {WORD}><w:body>{front}".encode())
            for page in edition.pages:
                head = _paragraph(page_name(page), "Heading1")
                head += _paragraph(page_note(page), "Verified" if page.verified else "Unverified")
                body.write((head + "".join(map(_block, blocks_of(page)))).encode())
            body.write(b"<w:sectPr/></w:body></w:document>")


def _block(block: Grid | str) -> str:
    return _table(block) if isinstance(block, Grid) else "".join(map(_paragraph, block.split("\n")))


def _table(grid: Grid) -> str:
    """Word joins two tables unless a paragraph stands between them."""
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="999999"/>' for side in BORDERS)
    lengths = [max(len(cell_text(slot.lines)) for slot in column) for column in zip(*grid.rows, strict=True)]
    shares = [min(length, 40) + 4 for length in lengths]
    columns = "".join(f'<w:gridCol w:w="{TABLE_TWIPS * share // sum(shares)}"/>' for share in shares)
    names = "".join(f"<w:tc>{_paragraph(name, 'ColumnName')}</w:tc>" for name in grid.names)
    rows = [f"<w:trPr><w:tblHeader/></w:trPr>{names}"] if names else []
    rows += ["".join(_cell(slot) for slot in row if slot.column == slot.cell.column) for row in grid.rows]
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblBorders>{borders}</w:tblBorders></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl><w:p/>\n"
    )


def _cell(slot: Slot) -> str:
    spans = f'<w:gridSpan w:val="{slot.cell.column_span}"/>' if slot.cell.column_span > 1 else ""
    if slot.rows > 1:
        spans += '<w:vMerge w:val="restart"/>' if slot.is_first else "<w:vMerge/>"
    content = "".join(_paragraph(line.text) for line in slot.lines) or "<w:p/>"
    return f"<w:tc><w:tcPr>{spans}</w:tcPr>{content}</w:tc>"


def _paragraph(text: str, style: str = "Normal") -> str:
    opening = '<w:t xml:space="preserve">'
    content = escaped(text).replace("\t", f"</w:t><w:tab/>{opening}").replace("\n", f"</w:t><w:br/>{opening}")
    direction, letters = ("<w:bidi/>", "<w:rPr><w:rtl/></w:rPr>") if runs_leftwards(text) else ("", "")
    properties = f'<w:pPr><w:pStyle w:val="{style}"/>{direction}</w:pPr>'
    return f"<w:p>{properties}<w:r>{letters}{opening}{content}</w:t></w:r></w:p>\n"


def _small_parts(edition: Edition) -> dict[str, str]:
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{style}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/>'
        f"<w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{letters}</w:rPr></w:style>"
        for style, (name, paragraph, letters) in STYLES.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{PACKAGE_TYPE}.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{WORD_TYPE}.document.main+xml"/>'
        f'<Override PartName="/word/styles.xml" ContentType="{WORD_TYPE}.styles+xml"/>'
        f'<Override PartName="/docProps/core.xml" ContentType="{PACKAGE_TYPE}.core-properties+xml"/></Types>',
        "_rels/.rels": _relationships(
            {
                "word/document.xml": "officeDocument/2006/relationships/officeDocument",
                "docProps/core.xml": "package/2006/relationships/metadata/core-properties",
            }
        ),
        "word/_rels/document.xml.rels": _relationships({"styles.xml": "officeDocument/2006/relationships/styles"}),
        "word/styles.xml": f'<w:styles {WORD}><w:style w:type="paragraph" w:default="1" w:styleId="Normal">'
        f'<w:name w:val="Normal"/><w:rPr><w:sz w:val="22"/><w:szCs w:val="22"/></w:rPr></w:style>{styles}</w:styles>',
        "docProps/core.xml": f'<cp:coreProperties xmlns:cp="{SCHEMAS}/package/2006/metadata/core-properties" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/">{element("dc:title", edition.document.title)}'
        "</cp:coreProperties>",
    }


def _relationships(kinds: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{SCHEMAS}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
