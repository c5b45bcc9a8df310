"""What the tracker needs of a face detector."""

from pathlib import Path
from typing import Protocol

from visavis.arrays import Pixels
from visavis.faces.geometry import Detection
from visavis.faces.viola_jones import FaceSpace, ViolaJones
from visavis.models import YUNET, model_file


class Finder(Protocol):
    median_frames: int  # how many frames the tracker's temporal median spans; 1 turns it off
    tilt_gain: float  # the window is turned by this many times the tilt that the landmarks show

    def find(self, picture: Pixels) -> list[Detection]:
        """Every face in a BGR picture, roughly."""

    def locate(self, window: Pixels) -> list[Detection]:
        """The faces in a tracking window, precisely."""


def build_finder(yunet: Path | None, face_space: FaceSpace | None = None) -> Finder:
    """YuNet if its file is given, else Viola-Jones."""
    if yunet is None:
        return ViolaJones(face_space)
    from visavis.faces.yunet import YuNet  # only this loads ONNX Runtime

    return YuNet(yunet)


def load_finder(profile: str, models: Path | None) -> Finder:
    """A profile's detector, for use without a world: the classical one then has no face space to search."""
    return build_finder(None if profile == "classical" else model_file(YUNET, models))
