"""Between plain pictures and files: reading any source, and writing a clip."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av

from visavis.arrays import Pixels
from visavis.media.chunks import Chunk
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed
from visavis.media.sources import SourceLike


def pictures(source: SourceLike, interval_s: float = 0.0) -> Iterator[Pixels]:
    """The source's frames, at least `interval_s` apart."""
    due = 0.0
    with Feed([source]) as feed:
        decoder = Decoder(feed.cameras[0])
        for item in feed:
            for frame in decoder.feed(item) if isinstance(item, Chunk) else decoder.flush():
                if frame.time >= due and (picture := frame.pixels()) is not None:
                    due = frame.time + interval_s
                    yield picture


def write_clip(path: Path, frames: Iterable[Pixels], fps: int = 30) -> Path:
    """BGR frames as H.264 without B-frames and with a key frame every two seconds, as cameras send it."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "bf": "0", "g": str(2 * fps)})
        for pixels in frames:
            if not stream.codec_context.is_open:
                stream.height, stream.width = (side & ~1 for side in pixels.shape[:2])  # H.264 wants them even
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "bgr24")))
        container.mux(stream.encode())
    return path
