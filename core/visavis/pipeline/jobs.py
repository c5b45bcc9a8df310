"""What a stream is asked to do, and what comes back."""

from dataclasses import dataclass

from visavis.decision.policy import Policy
from visavis.decision.results import CameraReport, Decision, Event, Progress
from visavis.media.chunks import Camera
from visavis.template import Template


@dataclass(frozen=True, slots=True)
class EnrolJob:
    """Reports `Progress`, then `Enrolled`. With `extend`, adds to that template and refuses a different person."""

    cameras: tuple[Camera, ...]
    extend: Template | None = None


@dataclass(frozen=True, slots=True)
class VerifyJob:
    """Reports `Progress`, then a `Decision` as soon as the evidence allows.

    A watch goes on until its cameras end. It also reports `Event`, `AttemptBegun` and `AttemptEnded`, and its
    decision is the state in which it ended.
    """

    cameras: tuple[Camera, ...]
    template: Template
    policy: Policy
    watch: bool = False


@dataclass(frozen=True, slots=True)
class Enrolled:
    template: Template
    cameras: tuple[CameraReport, ...]


@dataclass(frozen=True, slots=True)
class AttemptBegun:
    """A face is being scored as a new attempt. Comes before any update that tells of that attempt.

    A verification has at most one; a watch has one for each unverified track. For the failure count, not for clients.
    """


@dataclass(frozen=True, slots=True)
class AttemptEnded:
    """The verdict on one attempt within a watch. For the failure count and the audit log, not for clients."""

    decision: Decision


Job = EnrolJob | VerifyJob
Update = Progress | Event | AttemptBegun | AttemptEnded | Decision | Enrolled
