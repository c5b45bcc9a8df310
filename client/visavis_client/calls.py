"""What calls ask and return, beside the results in `visavis.decision.results`. The server uses the same types."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from visavis.decision.results import CameraReport
from visavis.media.chunks import Camera, Item


class EnrolMode(StrEnum):
    NEW = "new"
    ADD = "add"
    REPLACE = "replace"


@dataclass(frozen=True, slots=True)
class EnrolStart:
    subject: str
    cameras: tuple[Camera, ...]
    mode: EnrolMode = EnrolMode.NEW
    consent: bool = False


@dataclass(frozen=True, slots=True)
class VerifyStart:
    subject: str
    cameras: tuple[Camera, ...]
    watch: bool = False
    fmr: float | None = None  # None: the server's setting
    liveness: bool | None = None


@dataclass(frozen=True, slots=True)
class Prepared:
    """Cameras and their chunks, ready to send. Give it in place of sources to forward frames that you encoded."""

    cameras: tuple[Camera, ...]
    items: Iterable[Item]


@dataclass(frozen=True, slots=True)
class Opened:
    """The server has checked a stream's start and has room for it."""


@dataclass(frozen=True, slots=True)
class Subject:
    id: str
    frames: int  # that the template was built from
    created: datetime
    updated: datetime
    failures: int = 0  # failed attempts since the last accept or reset
    locked_s: float = 0.0  # until the next attempt is allowed


@dataclass(frozen=True, slots=True)
class SubjectPage:
    subjects: tuple[Subject, ...]
    next_page_token: str  # empty on the last page


@dataclass(frozen=True, slots=True)
class Enrolment:
    """The template is in the store."""

    subject: Subject
    cameras: tuple[CameraReport, ...]


@dataclass(frozen=True, slots=True)
class Actor:
    name: str
    alive: bool
    node: str


@dataclass(frozen=True, slots=True)
class ServerStatus:
    version: str
    ready: bool
    profile: str
    world: str
    fmr: float
    liveness: bool
    streams: int
    cameras: int
    load: float
    actors: tuple[Actor, ...]  # for admin keys only
    named_cameras: tuple[str, ...]
    scopes: tuple[str, ...]  # of the key that asked
