"""The one way a file becomes a picture: upright, 8-bit RGB, with no metadata."""

import hashlib
import io
import warnings
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from ec_fewshot.errors import PhotoError

pillow_heif.register_heif_opener()
# Pillow warns at half of its hard limit, which 108-megapixel phones pass.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

Photo = str | Path | Image.Image

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
SUFFIXES = frozenset(
    suffix for suffix, name in Image.registered_extensions().items() if name in FORMATS
)
MAX_FILE_MB = 200
MIN_SIDE = 8
WORKING_SIDE = 336
"""Enough pixels for every network, and few enough to decode a 12-megapixel JPEG at 1/8 scale."""

_GROUND = (200, 200, 200, 255)
_HASH = "sha256"


def read_photo(photo: Photo, max_side: int | None = WORKING_SIDE) -> Image.Image:
    """Return the picture as its photographer saw it, scaled down to fit `max_side`."""
    name = "the picture" if isinstance(photo, Image.Image) else str(photo)
    try:
        if isinstance(photo, Image.Image):
            picture = _as_seen(photo)
        else:
            with Image.open(_checked(Path(photo)), formats=FORMATS) as opened:
                if max_side:
                    opened.draft("RGB", (max_side, max_side))
                picture = _as_seen(opened)
    except UnidentifiedImageError:
        raise PhotoError(name, "not a picture; save it as JPEG or PNG") from None
    except Image.DecompressionBombError:
        raise PhotoError(name, "over 178 megapixels; scale it down") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "damaged or cut short; copy it again"
        raise PhotoError(name, cause) from None
    if max(picture.size) < MIN_SIDE:
        raise PhotoError(name, f"too small; a photo must be at least {MIN_SIDE} pixels long")
    if max_side:
        picture.thumbnail((max_side, max_side))
    return picture


def photo_id(file: Path) -> str:
    """Return the hash of the file's bytes."""
    try:
        with _checked(file).open("rb") as stream:
            return hashlib.file_digest(stream, _HASH).hexdigest()
    except OSError as error:
        raise PhotoError(str(file), str(error.strerror)) from None


def content_id(content: bytes) -> str:
    """Return what `photo_id` gives for a file that holds these bytes."""
    return hashlib.new(_HASH, content).hexdigest()


def encode(picture: Image.Image, format: str, **options: int) -> bytes:
    """Return the bytes of a file that holds the picture."""
    buffer = io.BytesIO()
    picture.save(buffer, format, **options)
    return buffer.getvalue()


def _checked(file: Path) -> Path:
    size = file.stat().st_size
    if size == 0:
        raise PhotoError(str(file), "empty file; copy it again")
    if size > MAX_FILE_MB * 2**20:
        raise PhotoError(str(file), f"over {MAX_FILE_MB} MB; scale it down")
    return file


def _as_seen(image: Image.Image) -> Image.Image:
    picture = ImageOps.exif_transpose(image)
    if picture.mode.startswith(("I", "F")):
        picture = _to_eight_bits(picture)
    if picture.has_transparency_data:
        ground = Image.new("RGBA", picture.size, _GROUND)
        picture = Image.alpha_composite(ground, picture.convert("RGBA"))
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    picture.info = {}
    return picture


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Microscopes put 10, 12 or 14 bits in a 16-bit file, so the depth is read off the values."""
    values = np.asarray(image, dtype=np.float32).clip(min=0)
    brightest = float(values.max())
    white = 1 if brightest <= 1 else 2 ** max(8, int(brightest).bit_length()) - 1
    return Image.fromarray((values * (255 / white)).round().clip(max=255).astype(np.uint8))
