"""Small generated files."""

import io
import zipfile

from PIL import Image, ImageDraw


def picture(number, size=(120, 160)):
    image = Image.new("RGB", size, "white")
    if number is not None:
        ImageDraw.Draw(image).text((10, 10), f"page {number}", fill="black", font_size=24)
    return image


def encoded(number, kind="JPEG"):
    """`None` gives a blank page."""
    buffer = io.BytesIO()
    picture(number).save(buffer, kind)
    return buffer.getvalue()


def pdf(pages):
    buffer = io.BytesIO()
    first, *others = (picture(number) for number in range(1, pages + 1))
    first.save(buffer, "PDF", save_all=True, append_images=others)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def alto(lines, size=(120, 160)):
    """`lines` maps each text to its box: left, top, width and height."""
    boxes = "".join(
        '<TextLine HPOS="{}" VPOS="{}" WIDTH="{}" HEIGHT="{}"><String CONTENT="{}"/></TextLine>'.format(*box, text)
        for text, box in lines.items()
    )
    page = f'<Page WIDTH="{size[0]}" HEIGHT="{size[1]}"><PrintSpace><TextBlock>{boxes}</TextBlock></PrintSpace></Page>'
    return f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout>{page}</Layout></alto>'.encode()
