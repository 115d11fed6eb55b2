"""Reads transcriptions that were made elsewhere: PAGE, ALTO or plain text. The content decides which."""

import re

from lxml import etree

from inkloop.core.errors import BadInput
from inkloop.core.imported import ImportedPage
from inkloop.ingest.transcriptions import alto, page_xml, plain

READERS = {"PcGts": page_xml.pages, "alto": alto.pages}

# A text may well begin with an editor's <mark>, so XML has to declare itself, a namespace or a root that we know.
_XML = re.compile(rb"\s*(?:<\?xml|<!DOCTYPE|<!--|<(?:[\w.-]+:)?(?:PcGts|alto|TEI|html)\b|<[^<>]*\sxmlns[:=])")
_BEFORE_SNIFFING = b"\0\xef\xbb\xbf\xfe\xff"  # byte order marks, and the other half of UTF-16's ASCII


def parse(content: bytes, named_xml: bool = False) -> list[ImportedPage]:
    head = content[:4096].translate(None, _BEFORE_SNIFFING)
    if not (_XML.match(head) or (named_xml and head.lstrip().startswith(b"<"))):
        return plain.pages(content)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise BadInput(f"Its XML is broken at line {error.lineno}. Export it again.") from None
    declarations = root.getroottree().docinfo.internalDTD
    if list(root.iter(etree.Entity)) or (declarations is not None and declarations.entities()):
        raise BadInput("Its XML has entities of its own, which are not read. Save it with them written out.")
    name = str(root.tag).rpartition("}")[2]
    if name not in READERS:
        raise BadInput(f"It is XML (<{name[:40]}>), but neither PAGE nor ALTO. Export it as one of those, or as text.")
    try:
        pages = READERS[name](root)
    except (ValueError, OverflowError):
        raise BadInput("One of its coordinates or indexes is not a number. Export it again.") from None
    if not pages:
        raise BadInput("Its XML has no page. Export it again.")
    named = [page.get("imageFilename", "") for page in root.iter("{*}Page")]
    if len(pages) == 1:
        named = [root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName") or "".join(named[:1])]
    for page, image_name in zip(pages, named, strict=False):
        page.image_name = image_name.strip()
    return pages
