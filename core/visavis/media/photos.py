"""Picture files, whatever their format, colour model and orientation, as upright BGR pixels."""

import io
import warnings
from typing import BinaryIO

import numpy as np
import pillow_heif
import simplejpeg
from PIL import ExifTags, Image, JpegImagePlugin

from visavis.arrays import Pixels
from visavis.errors import LimitError
from visavis.limits import MAX_PHOTO_PIXELS, check_pixels

# Pillow reads dozens more, some by running other programs. PPM includes PGM.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "HEIF")
_BACKDROP = (128, 128, 128, 255)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels on, which is less than a phone's photo may have. `open_photo` has its own limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def open_photo(file: BinaryIO) -> Image.Image | None:
    """The photo with only its header read, or None if `file` is no photo."""
    try:
        photo = Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise LimitError(f"the picture has more than {MAX_PHOTO_PIXELS:,} pixels; scale it down") from None
    except Exception:  # a damaged file makes Pillow raise any of a dozen types
        return None
    check_pixels(*photo.size, MAX_PHOTO_PIXELS)
    return photo


def is_animation(photo: Image.Image) -> bool:
    """Only a GIF counts: the further pictures in a JPEG, HEIC or TIFF are previews, depth maps or pages."""
    try:
        return photo.format == "GIF" and bool(getattr(photo, "is_animated", False))
    except Exception:
        return False


def photo_pixels(data: bytes) -> Pixels | None:
    """None if `data` is no photo, or is truncated or corrupt."""
    if (photo := open_photo(io.BytesIO(data))) is None:
        return None
    try:
        plain_jpeg = isinstance(photo, JpegImagePlugin.JpegImageFile) and photo.mode != "CMYK"
        pixels = _jpeg_bgr(data, photo) if plain_jpeg else _bgr(photo)
    except Exception:
        return None
    return _oriented(pixels, _orientation(photo))


def _jpeg_bgr(data: bytes, photo: Image.Image) -> Pixels:
    """The same pixels as Pillow's, in a third of the time."""
    try:
        # The buffer holds this decoder to the size that was checked.
        pixels: Pixels = simplejpeg.decode_jpeg(data, "BGR", buffer=np.empty(3 * photo.width * photo.height, np.uint8))
    except ValueError as error:
        if "premature end" in str(error).lower():  # Pillow would fill in what is missing
            raise
        return _bgr(photo)  # it forgives what many cameras do, such as padding between segments
    return pixels


def _bgr(photo: Image.Image) -> Pixels:
    if photo.mode.startswith("I"):  # 16-bit grey, which convert() would clip instead of scaling
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:  # what lies under transparent pixels is not part of the picture
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, _BACKDROP), photo.convert("RGBA"))
    rgb = photo if photo.mode == "RGB" else photo.convert("RGB")
    return np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rgb.height, rgb.width, 3)


def _orientation(photo: Image.Image) -> object:
    """What is left to do after decoding: the TIFF and HEIC readers turn the picture themselves."""
    try:
        return photo.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # damaged metadata does not spoil the picture
        return None


def _oriented(pixels: Pixels, orientation: object) -> Pixels:
    if orientation not in range(2, 9):
        return pixels
    import cv2  # not at the top: a client only reads headers

    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    for orientations, flip in (((2, 6), 1), ((3, 7), -1), ((4, 8), 0)):
        if orientation in orientations:
            pixels = cv2.flip(pixels, flip)
    return pixels
