import pytest
from PIL import Image

from ripieno import InputError
from ripieno.documents import images
from ripieno.documents.images import checked_url, image_url
from support.pictures import decoded, encoded, noise, picture


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
def test_every_format_becomes_one_that_all_providers_take(kind):
    url = image_url(encoded(Image.new("RGB", (30, 20), "red"), kind), "x")
    assert url.startswith(("data:image/png;", "data:image/jpeg;"))
    assert decoded(url).size == (30, 20) and decoded(url).getpixel((5, 5))[0] > 240


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112] = 6
    image = decoded(image_url(encoded(Image.new("RGB", (30, 20)), "JPEG", exif=exif), "x"))
    assert image.size == (20, 30) and not image.getexif()


@pytest.mark.parametrize(
    ("image", "pixel"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), (255,) * 3),
        (Image.new("I;16", (4, 4), 128 * 257), (128,) * 3),
    ],
)
def test_transparency_is_white_and_deep_grey_stays_grey(image, pixel):
    assert decoded(image_url(encoded(image), "x")).convert("RGB").getpixel((0, 0)) == pixel


def test_a_large_image_is_scaled_once():
    url = image_url(encoded(noise(2200), "JPEG"), "x")
    assert max(decoded(url).size) <= images.LONGEST_SIDE and len(url) < images.SENT_BYTES * 1.4
    assert checked_url(url, "x") == checked_url(url + "==", "x") == url


@pytest.mark.parametrize("data", [b"", b"just text", encoded(noise(50))[:200], encoded(noise(5), "BMP")])
def test_what_is_no_whole_image_is_refused_by_name(data):
    with pytest.raises(InputError, match=r"cat\.png is not a whole PNG"):
        image_url(data, "cat.png")


def test_too_many_pixels_are_refused_before_decoding(monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 10)
    with pytest.raises(InputError, match="megapixels"):
        checked_url(picture(), "x")
