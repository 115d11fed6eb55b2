"""A page of a transcription that was made elsewhere."""

from inkloop.core.layout import Layout


class ImportedPage(Layout):
    size: tuple[float, float] | None = None  # of the image that it was drawn on
    image_name: str = ""  # that image's file
    label: str = ""
    unverified: bool = False  # the file itself says so
