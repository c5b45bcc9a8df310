"""Every kind of photo and clip that users bring, made from the pictures that a test passes in."""

import io
import struct
import wave
import zlib
from dataclasses import dataclass, field
from fractions import Fraction

import av
import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from visavis.media.chunks import Chunk
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed
from visavis_services.demo.footage import carphone

pillow_heif.register_heif_opener()

FPS = 25
# What a camera did to an upright picture that it then tagged with each EXIF orientation.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def talking(frames=20, size=(320, 240), start=0):
    """Colour frames of one person."""
    with av.open(str(carphone())) as container:
        pictures = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    return [cv2.resize(each, size, interpolation=cv2.INTER_CUBIC) for each in pictures[start : start + frames]]


def chunks_of(source):
    with Feed([source]) as feed:
        return [item for item in feed if isinstance(item, Chunk)]


def decode_all(decoder, chunks):
    return [frame for chunk in chunks for frame in decoder.feed(chunk)] + decoder.flush()


def read(source):
    """The frames of a clean source."""
    with Feed([source]) as feed:
        decoder = Decoder(feed.cameras[0])
        frames = decode_all(decoder, (item for item in feed if isinstance(item, Chunk)))
    assert all(frame.pixels() is not None for frame in frames) and decoder.corrupt == 0
    return frames


def difference(one, other):
    assert one.shape == other.shape
    return float(cv2.absdiff(one, other).mean())


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def as_image(pixels):
    return Image.fromarray(pixels[..., ::-1])


def png_claiming(width, height):
    data = bytearray(saved(Image.new("L", (1, 1)), "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def _oriented(format, orientation):
    def make(image):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        return saved(image.transpose(STORED_AS[orientation]), format, exif=exif.tobytes())

    return make


def _deep(extension, grey):
    def make(image):
        pixels = np.asarray(image.convert("L")) if grey else np.asarray(image)[..., ::-1]
        return cv2.imencode(extension, pixels.astype(np.uint16) * 257)[1].tobytes()

    return make


def _in_mode(format, mode="RGB", **options):
    return lambda image: saved(image.quantize() if mode == "P" else image.convert(mode), format, **options)


PHOTOS = {
    **{format.lower(): _in_mode(format) for format in ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM")},
    "heic": _in_mode("HEIF", quality=80),
    "jpeg-progressive": _in_mode("JPEG", progressive=True),
    "jpeg-with-second-picture": lambda image: saved(image, "MPO", save_all=True, append_images=[image.rotate(90)]),
    "jpeg-padded": lambda image: saved(image, "JPEG").replace(b"\xff\xda", b"\0\0\0\xff\xda", 1),
    "jpeg-broken-exif": _in_mode("JPEG", exif=b"Exif\0\0not a directory"),
    "jpeg-cmyk": _in_mode("JPEG", "CMYK"),
    "tiff-cmyk": _in_mode("TIFF", "CMYK"),
    "tiff-lzw": _in_mode("TIFF", compression="tiff_lzw"),
    "png-palette": _in_mode("PNG", "P"),
    "png-alpha": _in_mode("PNG", "RGBA"),
    "png-16-bit": _deep(".png", grey=False),
    "tiff-16-bit": _deep(".tiff", grey=False),
    "grey-jpeg": _in_mode("JPEG", "L"),
    "grey-pgm": _in_mode("PPM", "L"),
    "grey-png-alpha": _in_mode("PNG", "LA"),
    **{f"grey-{format}-16-bit": _deep(f".{format}", grey=True) for format in ("png", "tiff", "pgm")},
    **{f"jpeg-orientation-{number}": _oriented("JPEG", number) for number in STORED_AS},
    **{f"{format.lower()}-orientation-6": _oriented(format, 6) for format in ("PNG", "WEBP", "TIFF", "HEIF")},
}

_QUICK = {
    "libx264": {"preset": "veryfast", "crf": "18", "bf": "0"},
    "libx265": {"preset": "ultrafast", "crf": "18"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
    "libvpx": {"deadline": "realtime"},
    "libsvtav1": {"preset": "12", "crf": "20", "svtav1-params": "lp=1"},
}


@dataclass(frozen=True)
class ClipKind:
    format: str = "mp4"
    codec: str = "libx264"
    pixel_format: str = "yuv420p"
    b_frames: int = 0
    key_every: int = 10
    rotation: int = 0
    mirrored: bool = False
    pixel_aspect: Fraction = Fraction(1)
    size: tuple[int, int] | None = None
    colours: tuple[str, str] | None = None  # matrix and range
    audio_first: bool = False
    uneven: bool = False
    options: dict = field(default_factory=dict)

    def times(self, count):
        steps = np.resize([1, 3, 2, 1, 5] if self.uneven else [1], count)
        return (np.cumsum(steps) - steps[0]) / FPS

    def add_stream(self, container, shape):
        options = {**_QUICK.get(self.codec, {}), "bf": str(self.b_frames), "g": str(self.key_every), **self.options}
        if self.codec == "libx265":
            options["x265-params"] = f"log-level=none:pools=none:frame-threads=1:bframes={self.b_frames}"
        stream = container.add_stream(self.codec, FPS, options)
        width, height = self.size or (round(shape[1] / self.pixel_aspect), shape[0])
        stream.width, stream.height = (height, width) if self.rotation % 180 else (width, height)
        stream.pix_fmt, context = self.pixel_format, stream.codec_context
        context.thread_count = 1
        context.sample_aspect_ratio = self.pixel_aspect
        if "crf" not in options:
            stream.bit_rate = 3_000_000
        if self.colours:
            context.colorspace = {"itu709": 1, "itu601": 6}[self.colours[0]]
            context.color_range = {"MPEG": 1, "JPEG": 2}[self.colours[1]]
        if self.rotation or self.mirrored:
            stream.set_display_rotation(self.rotation, hflip=self.mirrored)
        return stream

    def encode(self, stream, pixels, time):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(pixels, -self.rotation // 90)), "bgr24")
        matrix, levels = self.colours or (None, None)
        frame = frame.reformat(
            stream.width, stream.height, stream.pix_fmt, dst_colorspace=matrix, dst_color_range=levels
        )
        frame.pts, frame.time_base = round(time * FPS), Fraction(1, FPS)
        return stream.encode(frame)

    def __call__(self, frames):
        file = io.BytesIO()
        with av.open(file, "w", self.format) as container:
            audio = container.add_stream("aac", 8000, layout="mono") if self.audio_first else None
            stream = self.add_stream(container, frames[0].shape)
            if audio:
                silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
                silence.sample_rate, silence.pts = 8000, 0
                container.mux(audio.encode(silence) + audio.encode())
            for pixels, time in zip(frames, self.times(len(frames)), strict=True):
                container.mux(self.encode(stream, pixels, time))
            container.mux(stream.encode())
        return file.getvalue()


CLIPS = {
    "mp4": ClipKind(),
    "mov": ClipKind("mov"),
    "mkv": ClipKind("matroska"),
    "avi": ClipKind("avi"),
    "flv": ClipKind("flv"),
    "ts": ClipKind("mpegts"),
    "bare-h264": ClipKind("h264"),
    "mp4-h265": ClipKind(codec="libx265"),
    "mov-prores": ClipKind("mov", "prores", "yuv422p10le"),
    "webm-vp8": ClipKind("webm", "libvpx"),
    "webm-vp9": ClipKind("webm", "libvpx-vp9"),
    "mkv-av1": ClipKind("matroska", "libsvtav1"),
    "avi-mjpeg": ClipKind("avi", "mjpeg", "yuvj420p"),
    "avi-mpeg4-b-frames": ClipKind("avi", "mpeg4", b_frames=2),
    "mpeg-1": ClipKind("mpeg", "mpeg1video"),
    "mpeg-2-b-frames": ClipKind("vob", "mpeg2video", b_frames=2),
    "flv-sorenson": ClipKind("flv", "flv"),
    **{f"{format}-b-frames": ClipKind(format, b_frames=3) for format in ("mp4", "matroska", "avi", "flv", "h264")},
    "h265-b-frames": ClipKind(codec="libx265", b_frames=3),
    "variable-rate": ClipKind(uneven=True, b_frames=2),
    "variable-rate-webm": ClipKind("webm", "libvpx", uneven=True),
    "10-bit-h264": ClipKind(pixel_format="yuv420p10le"),
    "10-bit-h265": ClipKind(codec="libx265", pixel_format="yuv420p10le"),
    "odd-size-h264": ClipKind(pixel_format="yuv444p", size=(321, 241)),
    "odd-size-vp9": ClipKind("webm", "libvpx-vp9", size=(319, 239)),
    "wide-pixels": ClipKind(pixel_aspect=Fraction(2)),
    "narrow-pixels-mkv": ClipKind("matroska", "mpeg4", pixel_aspect=Fraction(2, 3)),
    "audio-first": ClipKind(audio_first=True),
    **{f"rotated-{degrees}": ClipKind(rotation=degrees) for degrees in (90, 180, 270)},
    "rotated-mpeg4": ClipKind("mov", "mpeg4", rotation=90),
    "rotated-mjpeg": ClipKind("mov", "mjpeg", "yuvj420p", rotation=270),
    "mirrored": ClipKind(mirrored=True),
    "rotated-and-mirrored": ClipKind(rotation=90, mirrored=True),
    "interlaced": ClipKind(options={"x264-params": "tff=1"}),
    "unknown-matrix": ClipKind(colours=("itu709", "MPEG"), options={"x264-params": "colormatrix=chroma-derived-nc"}),
    "bt709": ClipKind(colours=("itu709", "MPEG")),
    "full-range": ClipKind(colours=("itu601", "JPEG")),
    "full-range-bt709-h265": ClipKind(codec="libx265", colours=("itu709", "JPEG")),
}


def sound():
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, 8000, 0, "NONE", ""))
        out.writeframes(bytes(16000))
    return file.getvalue()
