"""Small generated files."""

import io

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
