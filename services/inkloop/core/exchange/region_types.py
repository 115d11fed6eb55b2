"""The types of region in PAGE, Transkribus and SegmOnto, and the kinds that they are here."""

import re

from inkloop.core.layout import Region, RegionKind

TYPES = {
    RegionKind.TEXT: "",
    RegionKind.HEADING: "heading",
    RegionKind.MARGIN: "marginalia",
    RegionKind.TABLE: "",
    RegionKind.IGNORED: "ignored",
}
HEADINGS = {"heading", "header", "head", "title", "runningtitle"}
MARGINS = {"marginalia", "marginal", "margin", "margintext", "marginnote"}
PICTURES = {"Image", "Graphic", "LineDrawing", "Chart", "Separator", "Maths", "Chem", "Music", "Advert", "Noise"}
NOT_WRITING = {"stamp", "seal", "illustration", "graphicalelement", "digitizationartefact", *map(str.lower, PICTURES)}


def read_as(type_name: str, *, has_text: bool) -> tuple[RegionKind, str]:
    """Its kind and label. A stamp that someone transcribed stays part of the text."""
    if own := next((kind for kind, name in TYPES.items() if name == type_name), None):
        return own, ""
    word = re.sub(r"[\W_]", "", re.split("[:#]", type_name)[0].lower()).removesuffix("zone").removesuffix("region")
    if word in HEADINGS:
        return RegionKind.HEADING, type_name
    if word in MARGINS:
        return RegionKind.MARGIN, type_name
    return RegionKind.IGNORED if word in NOT_WRITING and not has_text else RegionKind.TEXT, type_name


def type_of(region: Region) -> str:
    """Its label, unless a person has since given it another kind."""
    fits = region.kind == RegionKind.TABLE or region.kind in (
        read_as(region.label, has_text=has_text)[0] for has_text in (True, False)
    )
    return region.label if fits else TYPES[region.kind]
