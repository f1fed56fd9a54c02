"""Reads a photo however a phone, scanner or badge system saved it."""

import io
import warnings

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
MAX_PIXELS = 120_000_000
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
QUICK_SIDE_PX = 720
"""A large JPEG is first decoded at about this size, which is far faster and mostly enough."""
AMPLE_FACE_PX = 90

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
    """The upright picture, and whether it was decoded at a reduced size."""
    too_large = Refused(f"it has over {MAX_PIXELS // 10**6} megapixels; save it smaller")
    try:
        image: PIL.Image.Image = PIL.Image.open(io.BytesIO(content), formats=FORMATS)
        full_size = image.size
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        if least_side_px:
            image.draft(None, (least_side_px, least_side_px))
        reduced = image.size != full_size
        PIL.ImageOps.exif_transpose(image, in_place=True)
        return ArrayPicture(to_bgr(_eight_bit_opaque(image))), reduced
    except PIL.UnidentifiedImageError:
        raise Refused("it is not a photo; save it as JPEG, PNG or HEIC") from None
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except OSError, ValueError, SyntaxError, EOFError, RuntimeError:
        raise Refused("the file is damaged or cut short; copy or save it again") from None


def _eight_bit_opaque(image: PIL.Image.Image) -> PIL.Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255, and scanners often fill only 10 or 12 of the 16 bits.
        levels = np.asarray(image, np.float32)
        return PIL.Image.fromarray(
            (levels * (255 / max(float(levels.max()), 1e-6))).astype(np.uint8)
        )
    if image.has_transparency_data:
        white = PIL.Image.new("RGBA", image.size, "white")
        return PIL.Image.alpha_composite(white, image.convert("RGBA"))
    return image
