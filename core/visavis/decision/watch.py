"""Continuous verification: who is there now, told as events."""

from dataclasses import replace

from visavis.decision.attempt import TIME_LIMIT_S, Attempt, References
from visavis.decision.evidence import Evidence, Look
from visavis.decision.observations import Attention, Moment
from visavis.decision.presence import Presence
from visavis.decision.results import Decision, Event, EventKind, Liveness, Outcome, Progress, Reason, Scores
from visavis.decision.track import Track
from visavis.decision.verification import conclude
from visavis.pipeline.jobs import AttemptBegun, AttemptEnded, Update, VerifyJob
from visavis.world import World

_SETTLE_S = 0.4  # a new track that gives no three distinct frames is judged once it has been usable this long
_FAIR_QUALITY = 0.4
_STANDINGS = {
    Reason.MATCH: EventKind.VERIFIED,
    Reason.SPOOF: EventKind.SPOOF,
    Reason.NO_MATCH: EventKind.DIFFERENT_PERSON,
}


class Watch:
    """Each new track is an attempt, and gets a standing from it. An event tells when the standings' sum changes."""

    def __init__(self, world: World, job: VerifyJob) -> None:
        self._world, self._fmr = world, job.policy.fmr
        self._references = References.of(world, [job.template])
        self._threshold = world.calibration.threshold(self._fmr)
        self._evidence = Evidence(world, job.cameras, job.policy.liveness)
        self._presence = Presence(self._evidence)
        self._standings: dict[Track, EventKind | None] = {}  # None: its attempt ended undecided
        self._attempt: Attempt | None = None
        self._began = 0.0
        self._last: Decision | None = None
        self._told: EventKind | None = None
        self._scores: Scores | None = None
        self._liveness = Liveness.NOT_CHECKED
        self.done = False

    def step(self, moment: Moment) -> list[Update]:
        evidence, time = self._evidence, moment.time
        updates: list[Update] = [*self._presence.silences(time, {frame.camera for frame in moment.observations})]
        evidence.advance(moment)
        tracks = evidence.tracks
        self._standings = {track: self._standings[track] for track in tracks if track in self._standings}
        self.done = evidence.ended
        updates += self._presence.second_faces(time)

        if self._attempt is None and any(track not in self._standings and not track.contested for track in tracks):
            self._attempt, self._began, evidence.restarts = self._new_attempt(), time, 0
            updates.append(AttemptBegun())
        if self._attempt:
            updates += self._pursue(self._attempt, evidence.look())
        elif any(frame.examined for frame in moment.observations) and (look := evidence.look()):
            updates += self._review(look)
        if not tracks:
            self._scores, self._liveness = None, Liveness.NOT_CHECKED

        updates += self._announce(time)
        if self.done:
            updates.append(self._closing_decision())
        elif moment.observations:
            updates.append(Progress(time, evidence.reports(), self._scores, self._liveness))
        return updates

    def attention(self) -> dict[str, Attention]:
        return self._evidence.attention(deciding=self._attempt is not None)

    def _new_attempt(self, look: Look | None = None) -> Attempt:
        attempt = Attempt(self._references, self._threshold)
        if look:
            self._take(attempt, look)
        return attempt

    def _take(self, attempt: Attempt, look: Look) -> None:
        attempt.take(look)
        self._scores, self._liveness = attempt.scores(), look.liveness

    def _pursue(self, attempt: Attempt, look: Look | None) -> list[Update]:
        if look:
            self._take(attempt, look)
        tracks = self._evidence.tracks
        new = [track for track in tracks if track not in self._standings and not track.contested]
        strangers = [] if attempt.accepted[0] else [track for track in new if self._is_stranger(track)]
        over = self.done or self._evidence.moment.time - self._began >= TIME_LIMIT_S
        if not (attempt.accepted[0] or strangers or over or (look and look.hopeless and self._has_settled(new))):
            return []
        self._attempt, self._last = None, conclude(attempt, self._evidence, self._fmr)
        standing = _STANDINGS.get(self._last.reason)
        if self._last:
            self._standings = dict.fromkeys(tracks, standing)
        else:
            # A track too young or too poor to have had its chance is not accused; the next review may verify it.
            for track in new:
                tried = over and not self.done and track.quality >= _FAIR_QUALITY
                fair = (tried or standing is EventKind.SPOOF) and self._has_settled([track])
                self._standings[track] = standing if fair else None
            self._standings |= dict.fromkeys(strangers, EventKind.DIFFERENT_PERSON)
        return [AttemptEnded(self._last)]

    def _review(self, look: Look) -> list[Update]:
        """Between attempts: a verified face may turn out a print, and one that failed may yet prove itself."""
        evidence = self._evidence
        verified = all(standing is EventKind.VERIFIED for standing in self._standings.values())
        # Each further time limit that a failed track uses is paid for like a restart.
        spent = 0 if verified else evidence.restarts + 1 + int((evidence.moment.time - self._began) / TIME_LIMIT_S)
        review = self._new_attempt(replace(look, restarts=spent))
        if look.hopeless and look.liveness is Liveness.SPOOF:
            self._last = conclude(review, evidence, self._fmr)
            self._standings |= {t: EventKind.SPOOF for t, s in self._standings.items() if s is EventKind.VERIFIED}
        elif not verified and review.accepted[0]:
            self._last = conclude(review, evidence, self._fmr)
            self._standings = dict.fromkeys(evidence.tracks, EventKind.VERIFIED)
            return [AttemptBegun(), AttemptEnded(self._last)]
        undecided = [track for track, standing in self._standings.items() if standing is None]
        self._standings |= dict.fromkeys(filter(self._is_stranger, undecided), EventKind.DIFFERENT_PERSON)
        return []

    def _has_settled(self, tracks: list[Track]) -> bool:
        return all(self._evidence.is_enough(track) or track.seen_at - track.began >= _SETTLE_S for track in tracks)

    def _is_stranger(self, track: Track) -> bool:
        """Whether a track is clearly neither the reference nor a person verified on another camera."""
        known = [other.identity for other, standing in self._standings.items() if standing is EventKind.VERIFIED]
        likeness = max(float(identity @ track.identity) for identity in (self._references.identities[0], *known))
        bar = self._world.links.same_person * min(0.2 + track.quality, 1.0)  # poor frames resemble nobody much
        return likeness < bar and self._has_settled([track])

    def _announce(self, time: float) -> list[Event]:
        tracks = self._evidence.tracks
        state, camera = self._told, ""
        if self._presence.is_empty(time):
            state = EventKind.ABSENT
        elif accused := self._accused():
            state, camera = accused
        elif any(track.contested for track in tracks):
            state = None  # whoever remains will have to be verified anew
        elif self._is_verified():
            state = EventKind.VERIFIED
        news, self._told = state is not self._told, state
        return [Event(time, state, camera)] if news and state else []

    def _accused(self) -> tuple[EventKind, str] | None:
        for kind in (EventKind.DIFFERENT_PERSON, EventKind.SPOOF):
            for track, standing in self._standings.items():
                if standing is kind:
                    return kind, track.camera
        return None

    def _is_verified(self) -> bool:
        tracks = self._evidence.tracks
        return bool(tracks) and all(self._standings.get(track) is EventKind.VERIFIED for track in tracks)

    def _closing_decision(self) -> Decision:
        """An accept only if the person in view at the end is verified."""
        evidence = self._evidence
        if self._last is None or not evidence.tracks or self._told is EventKind.ABSENT:
            return conclude(self._new_attempt(), evidence, self._fmr)
        last = replace(self._last, time=evidence.moment.time, cameras=evidence.reports())
        if last and not self._is_verified():
            return replace(last, outcome=Outcome.UNDECIDED, reason=Reason.SEVERAL_FACES)
        if last and any(view.shows_unknown_face for view in evidence.views.values()):
            return replace(last, outcome=Outcome.UNDECIDED, reason=Reason.TOO_FEW_FRAMES)
        return last
