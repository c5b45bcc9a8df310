"""What the stages tell a session about its cameras, and what it asks of them in return."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from visavis.arrays import Floats
from visavis.faces.patches import Search
from visavis.faces.tracker import FINEST_SIDE, Sighting

Descriptions = dict[str, Floats]
"""By matcher."""

QUICK_S = 0.03
STEADY_S = 0.23


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """One analysed frame."""

    camera: str
    time: float  # the frame's own
    sighting: Sighting
    repeated: bool = False
    descriptions: Descriptions = field(default_factory=dict)  # empty when there was no new, usable face
    examined: bool = False  # every matcher has described it, the neural one included
    liveness: float | None = None  # log odds; None when not checked


@dataclass(frozen=True, slots=True)
class Moment:
    """One step of a stream: at most one new frame of each camera."""

    time: float  # seconds into the stream
    observations: tuple[Observation, ...] = ()
    ended: frozenset[str] = frozenset()  # every camera that has ended so far
    photos: frozenset[str] = frozenset()  # those of them that were a single picture
    corrupt: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Attention:
    """How to treat a camera's next frame."""

    interval_s: float  # since the last analysed frame
    search: Search
    examine_from: float = 0.0  # the quality weight from which a face is worth the neural models
    examine_repeat: bool = False  # the last new face went unexamined, so a repeat of it still has something to tell


def first_attention(liveness: bool) -> Attention:
    """A camera's first frame may be its only one, so it gets the finest search."""
    return Attention(QUICK_S, Search(deepest=FINEST_SIDE, surroundings=liveness))
