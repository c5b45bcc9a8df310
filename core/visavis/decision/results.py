"""What a stream reports: progress, watch events and the decision."""

from dataclasses import dataclass, field
from enum import StrEnum


class Outcome(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNDECIDED = "undecided"


class Reason(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    SPOOF = "spoof"
    NO_FACE = "no_face"
    POOR_QUALITY = "poor_quality"
    SEVERAL_FACES = "several_faces"
    CAMERAS_DISAGREE = "cameras_disagree"
    TOO_FEW_FRAMES = "too_few_frames"
    CAMERA_MISSING = "camera_missing"
    GREYSCALE = "greyscale"


class Liveness(StrEnum):
    LIVE = "live"
    SPOOF = "spoof"
    NOT_CHECKED = "not_checked"


class Hint(StrEnum):
    """Why a frame could not be used. `advice` tells the person what to change."""

    NO_FACE = "no_face"
    SEVERAL_FACES = "several_faces"
    TOO_SMALL = "too_small"
    CUT_OFF = "cut_off"
    TURNED_AWAY = "turned_away"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    BLURRED = "blurred"
    FROZEN = "frozen"
    GREYSCALE = "greyscale"

    @property
    def advice(self) -> str:
        return _ADVICE[self]


_ADVICE = {
    Hint.NO_FACE: "step in front of the camera",
    Hint.SEVERAL_FACES: "one person at a time",
    Hint.TOO_SMALL: "move closer",
    Hint.CUT_OFF: "move to the centre of the picture",
    Hint.TURNED_AWAY: "face the camera",
    Hint.TOO_DARK: "add light",
    Hint.TOO_BRIGHT: "reduce the light",
    Hint.BLURRED: "hold still and check the focus",
    Hint.FROZEN: "the picture is frozen; check the camera",
    Hint.GREYSCALE: "liveness needs a colour camera",
}


class EventKind(StrEnum):
    VERIFIED = "verified"
    ABSENT = "absent"
    DIFFERENT_PERSON = "different_person"
    SECOND_FACE = "second_face"
    SPOOF = "spoof"
    CAMERA_LOST = "camera_lost"
    CAMERA_BACK = "camera_back"


@dataclass(frozen=True, slots=True)
class CameraReport:
    """What one camera shows now, and what it has contributed."""

    camera: str
    time: float = 0.0  # of its latest analysed frame
    box: tuple[float, float, float, float] | None = None  # left, top, width, height, as fractions of the frame
    hint: Hint | None = None  # None when the latest frame was usable
    frames: int = 0  # distinct usable frames in the evidence
    share: float = 0.0  # its part of the evidence's weight
    corrupt: int = 0  # frames that could not be decoded


@dataclass(frozen=True, slots=True)
class MatcherScore:
    matcher: str
    score: float  # on the matcher's own scale
    contribution: float  # its term in the fused score


@dataclass(frozen=True, slots=True)
class Scores:
    """Left out for verify-only keys, which must get nothing to climb."""

    fused: float
    threshold: float
    matchers: tuple[MatcherScore, ...] = ()


@dataclass(frozen=True, slots=True)
class Progress:
    time: float
    cameras: tuple[CameraReport, ...]
    scores: Scores | None = None  # present once a face has been scored
    liveness: Liveness = Liveness.NOT_CHECKED
    completion: float = 0.0  # enrolment only: from 0 to 1


@dataclass(frozen=True, slots=True)
class Event:
    time: float
    kind: EventKind
    camera: str = ""  # empty when the event is about the whole stream


@dataclass(frozen=True, slots=True)
class Decision:
    """True only for an accept, so that `if decision:` never lets a stranger in."""

    outcome: Outcome
    reason: Reason
    liveness: Liveness
    time: float  # seconds into the stream
    fmr: float  # the false match rate in force
    cameras: tuple[CameraReport, ...] = field(default=())
    scores: Scores | None = None  # present when a face was scored

    def __bool__(self) -> bool:
        return self.outcome is Outcome.ACCEPT
