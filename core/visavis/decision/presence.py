"""The watch events that need no identity: cameras coming and going, a second face, nobody there."""

from visavis.decision.evidence import Evidence
from visavis.decision.results import Event, EventKind
from visavis.decision.view import SILENCE_S, View

_START_S = 5.0  # a camera may take this long to connect and reach a key frame
_ABSENT_S = 2.0  # without any moving face: longer than a blink or a glance aside
_UNUSABLE_S = 10.0  # a face that stays unusable could be anybody's
_SECOND_FACE_S = 0.35
_ALONE_S = 2.0  # before another second face is news


class Presence:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._lost: set[str] = set()
        self._accompanied_at: dict[str, float] = {}
        self._usable_at = 0.0

    def silences(self, time: float, heard: set[str]) -> list[Event]:
        """Call before the evidence takes the frames of `time`, which are from the cameras in `heard`."""
        events = []
        for name, view in self._evidence.views.items():
            if name in self._evidence.moment.photos:
                if time > view.seen_at + SILENCE_S:
                    view.track = None  # a photo is never lost, but soon says nothing of who is there
                continue
            deadline = view.seen_at + SILENCE_S if view.latest else _START_S
            # A live camera that is heard from now was only waiting for its turn.
            if time > deadline and name not in self._lost and not (view.camera.live and name in heard):
                self._lost.add(name)
                view.track = None
                events.append(Event(deadline, EventKind.CAMERA_LOST, name))
            if name in heard and name in self._lost:
                self._lost.remove(name)
                events.append(Event(time, EventKind.CAMERA_BACK, name))
        return sorted(events, key=lambda event: event.time)

    def second_faces(self, time: float) -> list[Event]:
        events = []
        for name, view in self._evidence.views.items():
            if _has_company(view) and name not in self._lost:
                if name not in self._accompanied_at:
                    events.append(Event(time, EventKind.SECOND_FACE, name))
                self._accompanied_at[name] = time
            elif time - self._accompanied_at.get(name, time) > _ALONE_S:
                del self._accompanied_at[name]
        return events

    def is_empty(self, time: float) -> bool:
        evidence = self._evidence
        if evidence.first_frame_at is None:
            return time > _START_S
        views = evidence.views.values()
        if evidence.tracks or any(view.is_contested(time) for view in views):
            self._usable_at = time
        moved_at = max(evidence.first_frame_at, *(view.moved_at for view in views))
        return time - moved_at > _ABSENT_S or time - max(self._usable_at, evidence.first_frame_at) > _UNUSABLE_S


def _has_company(view: View) -> bool:
    return view.bystanders_since is not None and view.seen_at - view.bystanders_since >= _SECOND_FACE_S
