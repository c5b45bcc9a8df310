"""Camera footage for the benchmarks, made from GRID's talking heads."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import av
import cv2
import numpy as np

from visavis.arrays import Pixels
from visavis.media.chunks import Camera, Chunk, Item
from visavis.media.feed import Feed
from visavis_client import Prepared

FPS = 30
SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
_BITS_A_PIXEL = 0.1  # 0.9 Mbit/s at 480p and 2.8 at 720p, as cameras send
_SAME_AS_ANOTHER = "id2_vcd_swwp2s.mpg"  # the same person as pwij3p (model-labelled)


def speakers(data: Path) -> list[Path]:
    return [clip for clip in sorted((data / "grid").glob("*.mpg")) if clip.name != _SAME_AS_ANOTHER]


def frames_of(clip: Path) -> list[Pixels]:
    """Every frame: a `Feed` would thin them."""
    with av.open(str(clip)) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


def framed(picture: Pixels, size: tuple[int, int]) -> Pixels:
    """Scaled to fit `size`, with its background carried out to the sides."""
    scale = min(size[0] / picture.shape[1], size[1] / picture.shape[0])
    fitted = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    across, down = size[0] - fitted.shape[1], size[1] - fitted.shape[0]
    return cv2.copyMakeBorder(fitted, 0, down, across // 2, across - across // 2, cv2.BORDER_REPLICATE)


def camera_clip(path: Path, frames: list[Pixels], size: tuple[int, int]) -> Path:
    """`frames` forwards and then backwards, so that it loops, with a sensor's noise. H.264 without B-frames."""
    if path.exists():
        return path
    noise = np.random.default_rng(0).normal(0, 2, (size[1] + 64, size[0], 3)).round().astype(np.int16)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "veryfast", "bf": "0", "g": str(2 * FPS)})
        stream.width, stream.height = size
        stream.bit_rate = round(_BITS_A_PIXEL * size[0] * size[1] * FPS)
        for index, frame in enumerate([*frames, *reversed(frames)]):
            grain = noise[index * 7 % 64 :][: size[1]]
            noisy = cv2.add(framed(frame, size), grain, dtype=cv2.CV_8U)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "bgr24")))
        container.mux(stream.encode())
    return path


@dataclass
class LiveCamera:
    """Forwards a clip's packets in a loop, paced in real time."""

    packets: list[Chunk]
    began: float = 0.0  # when it sent its first frame
    stopped: bool = False

    @classmethod
    def of(cls, clip: Path) -> "LiveCamera":
        with Feed([clip]) as feed:
            return cls([item for item in feed if isinstance(item, Chunk)])

    def prepared(self) -> Prepared:
        return Prepared((Camera("camera", live=True),), self._items())

    def _items(self) -> Iterator[Item]:
        self.began = time.monotonic()
        for index in count():
            time.sleep(max(self.began + index / FPS - time.monotonic(), 0))
            if self.stopped:
                return
            packet = self.packets[index % len(self.packets)]
            yield Chunk("camera", index / FPS, packet.encoding, packet.data)
