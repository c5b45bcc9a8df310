"""What the server answers."""

from dataclasses import asdict
from datetime import UTC
from enum import StrEnum
from typing import Any, TypeVar

from visavis.decision.results import (
    CameraReport,
    Decision,
    Event,
    EventKind,
    Hint,
    Liveness,
    MatcherScore,
    Outcome,
    Progress,
    Reason,
    Scores,
)
from visavis.errors import VisavisError
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client.calls import Actor, Enrolment, Opened, ServerStatus, Subject, SubjectPage

Answer = Opened | Progress | Event | Decision | Enrolment
Member = TypeVar("Member", bound=StrEnum)

# A value's name in the .proto is this prefix and its name in Python.
_PREFIXES: dict[type[StrEnum], str] = {
    Outcome: "OUTCOME_",
    Reason: "REASON_",
    Liveness: "LIVENESS_",
    Hint: "HINT_",
    EventKind: "EVENT_KIND_",
}


def encode_answer(answer: Answer) -> dict[str, Any]:
    """The one field of an `EnrollResponse` or a `VerifyResponse` that holds `answer`."""
    match answer:
        case Progress():
            return {"progress": pb.Progress(completion=answer.completion, **_encode_evidence(answer))}
        case Event():
            return {"event": pb.Event(time=answer.time, kind=encode_enum(answer.kind), camera=answer.camera)}
        case Decision():
            outcome, reason = encode_enum(answer.outcome), encode_enum(answer.reason)
            return {"decision": pb.Decision(outcome=outcome, reason=reason, fmr=answer.fmr, **_encode_evidence(answer))}
        case Enrolment():
            cameras = map(_encode_report, answer.cameras)
            return {"enrolled": pb.Enrolled(subject=encode_subject(answer.subject), cameras=cameras)}
        case Opened():
            return {"opened": pb.Opened()}


def decode_answer(response: pb.EnrollResponse | pb.VerifyResponse) -> Answer | None:
    """None for a kind of response that only a later server knows."""
    match getattr(response, response.WhichOneof("content") or "", None):
        case pb.Progress() as progress:
            return Progress(completion=progress.completion, **_decode_evidence(progress))
        case pb.Event() as event:
            return Event(event.time, _decode_enum(EventKind, event.kind), event.camera)
        case pb.Decision() as decision:
            return decode_decision(decision)
        case pb.Enrolled() as enrolled:
            return Enrolment(decode_subject(enrolled.subject), tuple(map(_decode_report, enrolled.cameras)))
        case pb.Opened():
            return Opened()
    return None


def decode_decision(decision: pb.Decision) -> Decision:
    outcome, reason = _decode_enum(Outcome, decision.outcome), _decode_enum(Reason, decision.reason)
    return Decision(outcome, reason, fmr=decision.fmr, **_decode_evidence(decision))


def encode_subject(subject: Subject) -> pb.Subject:
    message = pb.Subject(
        id=subject.id, frames=subject.frames, failures=subject.failures, locked_seconds=subject.locked_s
    )
    message.create_time.FromDatetime(subject.created)
    message.update_time.FromDatetime(subject.updated)
    return message


def decode_subject(subject: pb.Subject) -> Subject:
    created, updated = subject.create_time.ToDatetime(UTC), subject.update_time.ToDatetime(UTC)
    return Subject(subject.id, subject.frames, created, updated, subject.failures, subject.locked_seconds)


def encode_page(page: SubjectPage) -> pb.ListSubjectsResponse:
    return pb.ListSubjectsResponse(subjects=map(encode_subject, page.subjects), next_page_token=page.next_page_token)


def decode_page(page: pb.ListSubjectsResponse) -> SubjectPage:
    return SubjectPage(tuple(map(decode_subject, page.subjects)), page.next_page_token)


def encode_status(status: ServerStatus) -> pb.GetStatusResponse:
    return pb.GetStatusResponse(**asdict(status))


def decode_status(status: pb.GetStatusResponse) -> ServerStatus:
    return ServerStatus(
        version=status.version,
        ready=status.ready,
        profile=status.profile,
        world=status.world,
        fmr=status.fmr,
        liveness=status.liveness,
        streams=status.streams,
        cameras=status.cameras,
        load=status.load,
        actors=tuple(Actor(actor.name, actor.alive, actor.node) for actor in status.actors),
        named_cameras=tuple(status.named_cameras),
        scopes=tuple(status.scopes),
    )


def encode_enum(member: StrEnum) -> Any:
    return getattr(pb, _PREFIXES[type(member)] + member.name)


def _decode_enum(kind: type[Member], number: int) -> Member:
    try:
        return kind[getattr(pb, kind.__name__).Name(number).removeprefix(_PREFIXES[kind])]
    except (KeyError, ValueError):
        raise VisavisError(f"the server sent an unknown {kind.__name__} ({number}); upgrade this client") from None


def _encode_evidence(source: Progress | Decision) -> dict[str, Any]:
    scores = None
    if source.scores:
        matchers = (
            pb.MatcherScore(matcher=each.matcher, score=each.score, contribution=each.contribution)
            for each in source.scores.matchers
        )
        scores = pb.Scores(fused=source.scores.fused, threshold=source.scores.threshold, matchers=matchers)
    cameras = map(_encode_report, source.cameras)
    return {"time": source.time, "cameras": cameras, "scores": scores, "liveness": encode_enum(source.liveness)}


def _decode_evidence(source: pb.Progress | pb.Decision) -> dict[str, Any]:
    scores = None
    if source.HasField("scores"):
        matchers = tuple(MatcherScore(each.matcher, each.score, each.contribution) for each in source.scores.matchers)
        scores = Scores(source.scores.fused, source.scores.threshold, matchers)
    cameras, liveness = tuple(map(_decode_report, source.cameras)), _decode_enum(Liveness, source.liveness)
    return {"time": source.time, "cameras": cameras, "scores": scores, "liveness": liveness}


def _encode_report(report: CameraReport) -> pb.CameraReport:
    message = pb.CameraReport(
        camera=report.camera, time=report.time, frames=report.frames, share=report.share, corrupt=report.corrupt
    )
    if report.box:
        box = message.box
        box.left, box.top, box.width, box.height = report.box
    if report.hint:
        message.hint, message.advice = encode_enum(report.hint), report.hint.advice
    return message


def _decode_report(report: pb.CameraReport) -> CameraReport:
    box = (report.box.left, report.box.top, report.box.width, report.box.height) if report.HasField("box") else None
    hint = _decode_enum(Hint, report.hint) if report.hint else None
    return CameraReport(report.camera, report.time, box, hint, report.frames, report.share, report.corrupt)
