"""Picture files, whatever their format, colour model and orientation, as upright BGR pixels."""

import io
import warnings
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import Image, ImageOps

from visavis.arrays import Pixels
from visavis.errors import LimitError
from visavis.limits import MAX_PHOTO_PIXELS, check_pixels

# Pillow reads dozens more, some by running other programs. PPM includes PGM.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "HEIF")
_BACKDROP = (128, 128, 128, 255)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels on, which is less than a phone's photo may have. `open_photo` has its own limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def open_photo(file: BinaryIO | bytes) -> Image.Image | None:
    """The photo with only its header read, or None if `file` is no photo."""
    try:
        photo = Image.open(io.BytesIO(file) if isinstance(file, bytes) else file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise LimitError(f"the picture has more than {MAX_PHOTO_PIXELS:,} pixels; scale it down") from None
    except Exception:  # a damaged header raises any of a dozen types
        return None
    check_pixels(*photo.size, MAX_PHOTO_PIXELS)
    return photo


def photo_pixels(photo: Image.Image) -> Pixels | None:
    """Decodes and closes `photo`. None if it is truncated or corrupt."""
    try:
        with photo:
            ImageOps.exif_transpose(photo, in_place=True)
            rgb = _eight_bit_rgb(photo)
            return np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rgb.height, rgb.width, 3)
    except Exception:  # as above
        return None


def _eight_bit_rgb(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I"):  # 16-bit grey, which convert() would clip instead of scaling
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:  # what lies under transparent pixels is not part of the picture
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, _BACKDROP), photo.convert("RGBA"))
    return photo if photo.mode == "RGB" else photo.convert("RGB")
