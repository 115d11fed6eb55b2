"""Has the local engine read one printed line. It runs in a child."""

import io

from inkloop.engines.local import api


def read(text: str) -> str:
    from PIL import Image, ImageDraw

    from inkloop.engines.local.recognition.recogniser import HANDWRITING, built_in

    built_in(HANDWRITING)  # which fails if its file is damaged
    image, encoded = Image.new("RGB", (480, 160), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((40, 50), text, fill="black", font_size=48)
    image.save(encoded, "PNG")
    return api.decode(api.extract(encoded.getvalue()), None).text
