"""Small generated files, and a look at what was made of them."""

import struct
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageCms

RED, WHITE = (200, 30, 30), (255, 255, 255)


def marked(size=(300, 400)):
    """White, with its top left quarter red."""
    image = Image.new("RGB", size, WHITE)
    image.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return image


def encoded(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def shows(page, colour, x=0.25, y=0.25):
    master = Image.open(BytesIO(page.master), formats=["JPEG"])
    assert master.size == (page.width, page.height)
    assert master.mode in ("RGB", "L")
    assert ExifTags.Base.Orientation not in master.getexif()
    return np.allclose(master.convert("RGB").getpixel((int(page.width * x), int(page.height * y))), colour, atol=12)


def stream(data, entries=""):
    return f"<< {entries} /Length {len(data)} >>\nstream\n".encode() + data + b"\nendstream"


def pdf(content="150 0 0 200 0 0 cm /Scan Do", page="", scan="", catalog="", trailer="", size=(300, 400), extra="null"):
    """One page of 150 by 200 points. Object 5 is a JPEG of `marked`, and object 6 is `extra`."""
    image = f"/Subtype /Image /Width {size[0]} /Height {size[1]} /ColorSpace /DeviceRGB /BitsPerComponent 8"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 150 200] /Contents 4 0 R {page}"
        " /Resources << /XObject << /Scan 5 0 R /Extra 6 0 R >> /ExtGState << /State 6 0 R >> >> >>",
        stream(content.encode()),
        stream(encoded(marked(), "jpeg"), f"{image} /Filter /DCTDecode {scan}"),
        extra,
    ]
    file, table = b"%PDF-1.7\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body if isinstance(body, bytes) else body.encode())
    return file + f"{table}trailer\n<< /Size 7 /Root 1 0 R {trailer} >>\nstartxref\n{len(file)}\n%%EOF\n".encode()


def swapped_profile():
    """sRGB with red and blue exchanged."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")


def grey_profile():
    """Linear light, so that level 55 is sRGB's 128."""
    header = struct.pack(
        "!I4xI4s4s4s12x4s28x3I48x", 156, 0x2100000, b"mntr", b"GRAY", b"XYZ ", b"acsp", 63190, 65536, 54061
    )
    return header + struct.pack("!I4sII4s8x", 1, b"kTRC", 144, 12, b"curv")
