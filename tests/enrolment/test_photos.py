import io
import struct
import zlib
from contextlib import suppress

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from seatwise.domain.errors import Refused
from seatwise.domain.picture import to_jpeg
from seatwise.enrolment.photos import portrait_of, read_photo
from seatwise.tools.demo.stage import Stage
from seatwise.vision.portrait import describe_crop
from tests.cards import card

UNDO_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    8: Image.Transpose.ROTATE_270,
}


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def turned(image, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(image.transpose(UNDO_ORIENTATION[orientation]), exif=exif)


def heic(image):
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(file, quality=70, enc_params={"preset": "ultrafast"})
    return file.getvalue()


def cut_out(image):
    """Transparent around the head, with black under the transparency."""
    alpha = cv2.circle(np.zeros(image.size[::-1], np.uint8), (337, 337), 260, 255, -1)
    return Image.fromarray(np.dstack([np.asarray(image) * (alpha[..., None] > 0), alpha]))


def deep_grey(image, bits):
    return Image.fromarray(np.asarray(image.convert("L"), np.uint16) << bits - 8)


WAYS = {f"exif {n}": lambda image, n=n: turned(image, n) for n in UNDO_ORIENTATION} | {
    "heic": heic,
    "16-bit grey": lambda image: saved(deep_grey(image, 16), "PNG"),
    "12 of 16 bits": lambda image: saved(deep_grey(image, 12), "TIFF"),
    "cmyk": lambda image: saved(image.convert("CMYK")),
    "alpha": lambda image: saved(cut_out(image), "PNG"),
    "palette": lambda image: saved(image.quantize(), "GIF"),
    "webp": lambda image: saved(image, "WEBP"),
    "progressive": lambda image: saved(image, progressive=True),
    "two pictures": lambda image: saved(image, "MPO", save_all=True, append_images=[image]),
    "48 megapixels": lambda image: saved(image.resize((6928, 6928), Image.Resampling.BILINEAR)),
    "far away": lambda image: saved(image.crop((-1700, -900, 2300, 2100))),
}


@pytest.fixture(scope="module")
def photo(data):
    return Image.open(data / "london" / "002" / "neutral.jpg").convert("RGB")


@pytest.fixture(scope="module")
def other(data):
    return Image.open(data / "london" / "004" / "neutral.jpg").convert("RGB")


@pytest.mark.parametrize("way", WAYS)
def test_any_way_of_saving_gives_the_person_of_a_clean_jpeg(neural, photo, way):
    clean, vector = (portrait_of(neural, one(photo)).vector(neural) for one in (saved, WAYS[way]))
    assert clean @ vector > (0.75 if "bit" in way else 0.9)


def side_by_side(*placed):
    canvas = Image.new("RGB", (1400, 700), "grey")
    for image, x, side in placed:
        canvas.paste(image.resize((side, side)), (x - side // 2, 350 - side // 2))
    return saved(canvas)


def test_each_unusable_photo_is_refused_with_its_reason(engine, photo, other):
    for content, reason in (
        (saved(photo.resize((62, 62)), "PNG"), "too small|no face"),
        (saved(photo.filter(ImageFilter.GaussianBlur(11))), "blurred"),
        (to_jpeg(Stage().draw(None, 0)), "no face"),
        (side_by_side((photo, 350, 600), (other, 1050, 600)), "several faces"),
        (saved(photo)[:9000], "cut short"),
        (b"", "not a photo"),
    ):
        with pytest.raises(Refused, match=reason):
            portrait_of(engine, content)


def test_a_face_of_24_pixels_is_refused_for_its_size(neural, photo):
    with pytest.raises(Refused, match=r"too small \(2\d px"):
        portrait_of(neural, saved(photo.resize((64, 64)), "PNG"))


def test_a_portrait_with_another_face_beside_or_behind_it_is_accepted(neural, photo, other):
    clean = portrait_of(neural, saved(photo)).vector(neural)
    for placed in (((photo, 700, 500), (other, 1180, 480)), ((other, 700, 300), (photo, 250, 600))):
        assert portrait_of(neural, side_by_side(*placed)).vector(neural) @ clean > 0.9


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_picture_too_large_is_refused_from_its_header(side):
    png = bytearray(saved(Image.new("L", (8, 8)), "PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(Refused, match="megapixels"):
        read_photo(bytes(png))


@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "BMP", "WEBP"]),
    st.integers(0, 300),
    st.binary(max_size=4),
)
def test_a_damaged_file_is_read_or_refused(kind, at, damage):
    content = saved(Image.fromarray(card(0, (40, 24))), kind)
    try:
        assert read_photo(content[:at] + damage + content[at + len(damage) :])[0].width > 0
    except Refused as refusal:
        assert ";" in str(refusal)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_photo_is_put_upright_or_refused(neural, data, degrees):
    cosines = []
    for file in sorted(data.glob("london/*/neutral.jpg"))[:12]:
        image = Image.open(file)
        upright = portrait_of(neural, saved(image)).vector(neural)
        with suppress(Refused):
            sample = portrait_of(neural, saved(image.rotate(degrees, expand=True))).sample(
                neural, ""
            )
            cosines += [sample.vector @ upright, describe_crop(neural, sample.crop) @ upright]
    assert min(cosines) > 0.9


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_nothing_more(progressive):
    whole = saved(Image.fromarray(card(5)), progressive=progressive)
    same, again = (read_photo(one)[0].view().image for one in (whole, whole[:-2]))
    assert np.array_equal(same, again)
    for length in (len(whole) // 2, len(whole) - 200):
        with pytest.raises(Refused, match="cut short"):
            read_photo(whole[:length])
