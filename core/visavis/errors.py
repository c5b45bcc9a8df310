"""Errors a user can cause or act on. Each message is one line that names the cause and the remedy."""

from typing import ClassVar

from visavis.decision.results import Decision, Liveness, Outcome, Reason


class VisavisError(Exception):
    """Base of every expected failure. `reason` is the stable code that crosses gRPC in `ErrorInfo`."""

    reason: ClassVar[str] = "INTERNAL"


class BadInputError(VisavisError, ValueError):
    """A file, frame, message or setting cannot be used."""

    reason = "BAD_INPUT"


class LimitError(VisavisError):
    """Input is past one of the limits in `visavis.limits`."""

    reason = "LIMIT_EXCEEDED"


class EnrolmentError(VisavisError):
    """The material holds no good face, or more than one person."""

    reason = "ENROLMENT_REFUSED"

    def __init__(self, message: str, because: Reason = Reason.SEVERAL_FACES) -> None:
        super().__init__(message)
        self.because = because

    def as_decision(self, fmr: float) -> Decision:
        """For a comparison, in which an unusable reference is no more an error than an unusable probe."""
        return Decision(Outcome.UNDECIDED, self.because, Liveness.NOT_CHECKED, 0.0, fmr)


class WorldMismatchError(VisavisError):
    """A template was made by another world."""

    reason = "WORLD_MISMATCH"


class ModelsMissingError(VisavisError):
    """A neural model file is neither in the models folder nor downloadable."""

    reason = "MODELS_MISSING"


class NotFoundError(VisavisError):
    """No such subject, key or named camera."""

    reason = "NOT_FOUND"


class AlreadyExistsError(VisavisError):
    """The subject is enrolled, and neither adding nor replacing was asked for."""

    reason = "ALREADY_EXISTS"


class UnauthenticatedError(VisavisError):
    """The API key is missing, wrong or revoked."""

    reason = "UNAUTHENTICATED"


class ForbiddenError(VisavisError):
    """The API key lacks the scope for this call."""

    reason = "FORBIDDEN"


class DeadlineError(VisavisError):
    """A call ran past its deadline, or a stream stayed idle too long."""

    reason = "DEADLINE_EXCEEDED"


class StorageError(VisavisError):
    """The store is full, damaged, or sealed with another key."""

    reason = "STORAGE"


class RetryableError(VisavisError):
    """The same call may succeed after `retry_after_s` seconds."""

    def __init__(self, message: str, retry_after_s: float = 1.0) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class UnavailableError(RetryableError):
    """The server, its store or one of its actors is not answering."""

    reason = "UNAVAILABLE"


class OverloadedError(RetryableError):
    """The server has no capacity for another stream."""

    reason = "OVERLOADED"


class LockedOutError(RetryableError):
    """The subject has had too many failed attempts in a row."""

    reason = "LOCKED_OUT"
