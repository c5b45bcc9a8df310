"""What passes between a round and its stages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from visavis.decision.observations import Attention, Moment
from visavis.faces.patches import Patches, Search
from visavis.media.chunks import Camera, Item
from visavis.pipeline.jobs import Update
from visavis.world import World


class Session(Protocol):
    """An enrolment, a verification or a watch."""

    done: bool

    def step(self, moment: Moment) -> list[Update]: ...

    def attention(self) -> dict[str, Attention]: ...


@dataclass(frozen=True, slots=True)
class Advance:
    """To ingestion: decode these items, and cut the frames that are due."""

    stream: str
    cameras: tuple[Camera, ...] | None  # in a stream's first request
    items: list[Item]
    attention: Mapping[str, Attention]
    clock: float | None = None  # seconds into the stream, if it has a live camera
    gaps: frozenset[str] = frozenset()  # cameras that had packets dropped before these


@dataclass(frozen=True, slots=True)
class Recut:
    """To ingestion: more patches of a camera's frame of this round."""

    stream: str
    camera: str
    search: Search


@dataclass(frozen=True, slots=True)
class Taken:
    camera: str
    time: float
    repeated: bool
    patches: Patches


@dataclass(frozen=True, slots=True)
class Intake:
    """From ingestion."""

    moment: Moment | None  # without its observations; None if a recording has had nothing happen
    frames: list[Taken]
    backlog: int  # items and frames of recordings that still wait
    dropped: int = 0  # so far, by the cameras that ingestion reads itself


@dataclass(frozen=True, slots=True)
class Decide:
    """To fusion."""

    stream: str
    begin: Callable[[World], Session] | None  # in a stream's first request
    moment: Moment


@dataclass(frozen=True, slots=True)
class Decided:
    """From fusion."""

    updates: list[Update]
    attention: Mapping[str, Attention]
    done: bool


@dataclass(frozen=True, slots=True)
class Close:
    """To ingestion and fusion: forget this stream."""

    stream: str
