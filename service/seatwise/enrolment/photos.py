"""Reads a photo however a phone, scanner or badge system saved it."""

import io
import warnings
from contextlib import suppress

import numpy as np
import pi_heif
import PIL.Image
import PIL.ImageOps

from seatwise.capture.pictures import to_bgr
from seatwise.domain.errors import Refused
from seatwise.domain.picture import ArrayPicture, Picture
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import FaceTooSmall, Portrait, find_portrait

MAX_BYTES = 100_000_000
MAX_PIXELS, MAX_JPEG_PIXELS = 25_000_000, 120_000_000
"""The most that is decoded. Only a plain JPEG can be reduced to that while it is decoded."""
LIGHT_PIXELS, LIGHT_JPEG_PIXELS = 4_000_000, 13_000_000
"""Up to this size, reading a photo takes under about 150 MB."""
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
QUICK_SIDE_PX = 720
"""A large JPEG is first decoded at about this size, which is far faster and mostly enough."""
AMPLE_FACE_PX = 90
JPEG_START, JPEG_SCAN, JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"

pi_heif.register_heif_opener()
warnings.filterwarnings("ignore", module="PIL")  # a refusal says what matters


def portrait_of(engine: Engine, content: bytes) -> Portrait:
    """Raises `Refused` with the reason."""
    picture, reduced = read_photo(content, QUICK_SIDE_PX)
    try:
        portrait = find_portrait(engine, picture)
        if not reduced or portrait.face.box.size >= AMPLE_FACE_PX:
            return portrait
    except FaceTooSmall:
        if not reduced:
            raise
    return find_portrait(engine, read_photo(content)[0])


def read_photo(content: bytes, least_side_px: int | None = None) -> tuple[Picture, bool]:
    """The picture, turned as its metadata says, and whether it was decoded at a reduced size."""
    try:
        content += JPEG_END if _lacks_only_its_end(content) else b""
        image: PIL.Image.Image = PIL.Image.open(io.BytesIO(content), formats=FORMATS)
        full_size, pixels = image.size, image.width * image.height
        _check_pixels(image)
        if least_side_px:
            image.draft(None, (least_side_px, least_side_px))
        elif pixels > MAX_PIXELS:
            reduction = 2 if pixels <= 4 * MAX_PIXELS else 4
            image.draft(None, (image.width // reduction, image.height // reduction))
        reduced = image.size != full_size
        PIL.ImageOps.exif_transpose(image, in_place=True)
        image = _eight_bit_opaque(image)  # which frees the first copy before the next is made
        return ArrayPicture(to_bgr(image)), reduced
    except PIL.UnidentifiedImageError:
        raise Refused("it is not a photo; save it as JPEG, PNG or HEIC") from None
    except PIL.Image.DecompressionBombError, MemoryError:
        raise Refused(
            f"it has over {MAX_PIXELS // 10**6} megapixels ({MAX_JPEG_PIXELS // 10**6} for a plain "
            "JPEG); save it smaller"
        ) from None
    except Exception:  # Pillow's readers raise errors of every kind on a damaged file
        raise Refused("the file is damaged or cut short; copy or save it again") from None


def is_heavy(content: bytes) -> bool:
    """Whether reading it may take hundreds of megabytes. Only its header is read."""
    with suppress(Exception), PIL.Image.open(io.BytesIO(content), formats=FORMATS) as image:
        light = LIGHT_JPEG_PIXELS if _is_plain_jpeg(image) else LIGHT_PIXELS
        return image.width * image.height > light
    return False


def _lacks_only_its_end(content: bytes) -> bool:
    """Whether it is a whole JPEG without the end marker, as some cameras and scanners write.

    With that marker added, a file that is cut short decodes too. But then other bytes in front of
    the marker change the picture.
    """
    if not content.startswith(JPEG_START) or JPEG_END in content[content.rfind(JPEG_SCAN) :]:
        return False

    def decoded(padding: bytes) -> bytes:
        with PIL.Image.open(io.BytesIO(content + padding + JPEG_END), formats=["JPEG"]) as image:
            _check_pixels(image)
            image.draft(None, (QUICK_SIDE_PX, QUICK_SIDE_PX))
            return image.tobytes()

    return decoded(b"") == decoded(b"\x5a" * 256)


def _check_pixels(image: PIL.Image.Image) -> None:
    if image.width * image.height > (MAX_JPEG_PIXELS if _is_plain_jpeg(image) else MAX_PIXELS):
        raise PIL.Image.DecompressionBombError


def _is_plain_jpeg(image: PIL.Image.Image) -> bool:
    """A progressive one is held whole in memory, at whatever size it is decoded."""
    return image.format in ("JPEG", "MPO") and not image.info.get("progressive")


def _eight_bit_opaque(image: PIL.Image.Image) -> PIL.Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255, and scanners often fill only 10 or 12 of the 16 bits.
        levels = np.asarray(image, np.float32)
        return PIL.Image.fromarray(
            (levels * (255 / max(float(levels.max()), 1e-6))).astype(np.uint8)
        )
    if image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        (white := PIL.Image.new("RGB", image.size, "white")).paste(image, mask=image)
        return white
    return image
