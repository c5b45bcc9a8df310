"""Two people to enrol, and every kind of file that must be decided like its clean original."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tests.media.making import CLIPS, PHOTOS, as_image, talking
from visavis_services.demo.footage import orl_photos, scene

# In several scripts, and with what shells, FFmpeg and CSV treat specially. The extension is wrong, upper-case or none.
_NAMES = ("{}.JPG", "照片 {}", "وجه:{}.txt", '-Zoe\u0308\'s "{}", 100%d.mp4')
_FACE = np.s_[58:168, 106:198]  # forehead to chin and ear to ear
_LEAN = 11  # degrees that his head is tilted already


@dataclass(frozen=True)
class Probes:
    person: Path
    stranger: Path
    files: dict[str, Path]


def _hand():
    picture, skin = np.full((480, 640, 3), (150, 140, 130), np.uint8), (120, 150, 205)
    cv2.ellipse(picture, (320, 310), (85, 105), 0, 0, 360, skin, -1)
    cv2.line(picture, (320, 380), (320, 480), skin, 110)
    for root, tip in [(260, (215, 130)), (300, (285, 80)), (340, (350, 75)), (380, (415, 115)), (385, (480, 240))]:
        cv2.line(picture, (root, 250 if tip[1] < 200 else 345), tip, skin, 38)
    return cv2.GaussianBlur(picture, (0, 0), 2)


def _faceless():
    rows, columns = np.indices((480, 640))
    return {
        "hand": _hand(),
        "chequers": ((rows // 40 + columns // 40) % 2 * 255).astype(np.uint8),
        "rings": (127 + 127 * np.sin(np.hypot(rows - 240, columns - 320) / 9)).astype(np.uint8),
        "noise": np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8),
        "black": np.zeros((480, 640), np.uint8),
        "white": np.full((480, 640), 255, np.uint8),
        "one-pixel": np.zeros((1, 1), np.uint8),
        "one-line": np.zeros((1, 5000), np.uint8),
    }


_FRAMINGS = {
    "face-fills-picture": lambda picture: cv2.resize(picture[_FACE], (900, 1080), interpolation=cv2.INTER_CUBIC),
    "small-face-in-48-megapixels": lambda picture: scene(picture, (8000, 6000), height=0.08, centre=(0.7, 0.3)),
    "tilted-left": lambda picture: scene(picture, height=0.7, tilt=30 - _LEAN),
    "tilted-right": lambda picture: scene(picture, height=0.7, tilt=-30 - _LEAN),
}
FACELESS = _faceless()
GENUINE = [*(f"photo-{name}" for name in PHOTOS), *(f"clip-{name}" for name in CLIPS), *_FRAMINGS, "folder"]


def write_probes(folder):
    frames = talking(12, start=10)
    pictures = {name: frame(frames[0]) for name, frame in _FRAMINGS.items()} | FACELESS
    files = {
        **{f"photo-{name}": make(as_image(frames[0])) for name, make in PHOTOS.items()},
        **{f"clip-{name}": make(frames) for name, make in CLIPS.items()},
        **{name: cv2.imencode(".jpg", pixels)[1].tobytes() for name, pixels in pictures.items()},
    }
    paths = {name: folder / _NAMES[index % len(_NAMES)].format(name) for index, name in enumerate(files)}
    for name, path in paths.items():
        path.write_bytes(files[name])

    paths["folder"] = folder / "кадры"
    paths["folder"].mkdir()
    (paths["folder"] / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    for index, pixels in enumerate(frames):
        as_image(pixels).save(paths["folder"] / f"{index}.png")

    person, stranger = folder / "person.png", folder / "stranger.png"
    as_image(talking(1)[0]).save(person)
    as_image(scene(orl_photos(1)[0])).save(stranger)
    return Probes(person, stranger, paths)
