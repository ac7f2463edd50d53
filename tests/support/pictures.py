"""Images that tests draw for themselves."""

import base64
import io
import random

from PIL import Image


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def noise(side):
    """An image that does not compress."""
    return Image.frombytes("RGB", (side, side), random.Random(0).randbytes(side * side * 3))


def picture(side=8):
    return "data:image/png;base64," + base64.b64encode(encoded(noise(side))).decode()


def decoded(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def blank(width, height):
    return "data:image/png;base64," + base64.b64encode(encoded(Image.new("L", (width, height), 255))).decode()
