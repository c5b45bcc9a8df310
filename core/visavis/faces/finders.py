"""What the tracker needs of a face detector."""

from pathlib import Path
from typing import Protocol

from visavis.arrays import Pixels
from visavis.faces.geometry import Detection


class Finder(Protocol):
    median_frames: int  # how many frames the tracker's temporal median spans; 1 turns it off

    def find(self, picture: Pixels) -> list[Detection]:
        """Every face in a BGR picture, roughly."""

    def locate(self, window: Pixels) -> list[Detection]:
        """The faces in a tracking window, precisely."""


def load_finder(profile: str, models: Path | None) -> Finder:
    """A profile's detector, for use without a world: the classical one then has no face space to search."""
    if profile == "classical":
        from visavis.faces.viola_jones import ViolaJones

        return ViolaJones()
    from visavis.faces.yunet import YuNet
    from visavis.models import YUNET, model_file

    return YuNet(model_file(YUNET, models))
