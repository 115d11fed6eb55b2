"""Small generated files."""

import hashlib
import io
import zipfile

from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher
from PIL import Image, ImageDraw


def picture(number, size=(120, 160)):
    image = Image.new("RGB", size, "white")
    if number is not None:
        ImageDraw.Draw(image).text((10, 10), f"page {number}", fill="black", font_size=24)
    return image


def encoded(number, kind="JPEG", size=(120, 160)):
    """`None` gives a blank page."""
    buffer = io.BytesIO()
    picture(number, size).save(buffer, kind)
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


PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


def locked_pdf(password):
    """One empty page, under revision 2 of the standard security handler."""
    owner = bytes(32)
    key = hashlib.md5((password.encode() + PADDING)[:32] + owner + b"\xfc\xff\xff\xff" + b"\x01").digest()[:5]
    user = Cipher(ARC4(key), None).encryptor().update(PADDING)
    return f"""%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 20 20] >> endobj
4 0 obj << /Filter /Standard /V 1 /R 2 /P -4 /O <{owner.hex()}> /U <{user.hex()}> >> endobj
trailer << /Root 1 0 R /Encrypt 4 0 R /ID [<01> <01>] >>
%%EOF""".encode()
