"""One camera of a stream: what it shows, and how closely to look at it next."""

import math

from visavis.decision.observations import QUICK_S, STEADY_S, Attention, Observation, first_attention
from visavis.decision.results import CameraReport, Hint
from visavis.decision.track import MIN_FRAMES, Track
from visavis.faces.patches import COARSE_SIDE, Search
from visavis.faces.tracker import FINE_SIDE, sweep_side
from visavis.media.chunks import Camera
from visavis.world import World

LIVE_LOG_ODDS = -1.0
SILENCE_S = 2.0  # after this long without a frame, a camera is lost
_TRACK_GAP_S = 1.0
_FROZEN_S = 0.5
_LOOKOUT_S = 0.09  # between frames, while someone is awaited
_EXAMINE_S = {True: 0.4, False: 1.35}  # while deciding, and once settled
_SWEEP_S = 0.9
_FINE_SWEEP_S = {True: 1.0, False: 2.0}
_BETTER = 1.15  # a face this much better than its track's is examined out of turn


class View:
    def __init__(self, world: World, camera: Camera) -> None:
        self._world = world
        self.camera = camera
        self.track: Track | None = None
        self.latest: Observation | None = None
        self.seen_at = self.moved_at = self.contested_at = -math.inf
        self.bystanders_since: float | None = None
        self.corrupt = 0
        self._swept_at = self._finely_swept_at = -math.inf
        self._unexamined = False  # the last face that was described

    def observe(self, frame: Observation, time: float) -> None:
        sighting, before = frame.sighting, self.latest.sighting.face if self.latest else None
        if self.latest is None:
            self._finely_swept_at = time
        self.latest, self.seen_at = frame, time
        if sighting.face and not frame.repeated:
            self.moved_at = time
        if frame.descriptions:
            self._unexamined = not frame.examined
        if sighting.hint is Hint.SEVERAL_FACES:
            self.contested_at = time
        if sighting.bystanders is not None:
            self._swept_at = time
            since = time if self.bystanders_since is None else self.bystanders_since
            self.bystanders_since = since if sighting.bystanders else None

        if track := self.track:
            jumped = not (before and sighting.face and sighting.face.is_at(before))
            track.in_doubt |= jumped or sighting.weight == 0
            if frame.repeated and not track.in_doubt:
                track.seen_at = time
            elif time - track.seen_at > _TRACK_GAP_S and not frame.descriptions:
                self.track = None
        if frame.descriptions and not (self.track and self.track.extend(frame, time)):
            self.track = Track(self._world, frame, time) if frame.examined else None

    def is_contested(self, time: float) -> bool:
        """A detector can miss one of two faces for a frame, so this outlasts the last frame that had both."""
        return min(time, self.seen_at + (SILENCE_S if self.camera.live else 0)) - self.contested_at < _TRACK_GAP_S / 2

    @property
    def shows_unknown_face(self) -> bool:
        """Whether the latest frame has a usable face that may not be its track's."""
        return bool(self.latest and self.latest.descriptions) and (self.track is None or self.track.in_doubt)

    @property
    def hint(self) -> Hint | None:
        if self.latest is None:
            return Hint.NO_FACE
        frozen = self.latest.repeated and self.seen_at - self.moved_at >= _FROZEN_S
        return self.latest.sighting.hint or (Hint.FROZEN if frozen else None)

    def report(self, total_weight: float, liveness: bool) -> CameraReport:
        if self.latest is None:
            return CameraReport(self.camera.id, hint=self.hint, corrupt=self.corrupt)
        track, face, (width, height) = self.track, self.latest.sighting.face, self.latest.sighting.frame
        return CameraReport(
            self.camera.id,
            self.latest.time,
            (face.edges[0] / width, face.edges[1] / height, face.width / width, face.height / height) if face else None,
            self.hint or (Hint.GREYSCALE if liveness and track and not track.liveness else None),
            track.frames if track else 0,
            track.weight / total_weight if track and total_weight else 0.0,
            self.corrupt,
        )

    def search(self, *, deciding: bool, sweep: bool = True, surroundings: bool = False) -> Search:
        assert self.latest is not None
        sighting = self.latest.sighting
        if sighting.face is None:
            fine = self.seen_at - self._finely_swept_at >= _FINE_SWEEP_S[deciding]
            if fine:
                self._finely_swept_at = self.seen_at
            return Search(deepest=FINE_SIDE if fine else COARSE_SIDE, surroundings=surroundings)
        side = sweep_side(sighting.face, sighting.frame) if sweep else 0
        return Search(sighting.face, side, FINE_SIDE, surroundings, sighting.recent, sighting.roll)

    def attention(self, *, deciding: bool, liveness: bool) -> Attention:
        """Quick and thorough while a track is new or in doubt; otherwise the neural models rest."""
        if self.latest is None:
            return first_attention(liveness)
        track, usable = self.track, self.hint is None
        if track is None or track.in_doubt or (track.frames < MIN_FRAMES + deciding and usable):
            interval = QUICK_S if usable else _LOOKOUT_S if deciding else STEADY_S
            return Attention(interval, self.search(deciding=deciding, surroundings=liveness), 0.0, self._unexamined)

        mean = track.mean_liveness
        turning = mean is not None and (track.liveness[-1] < LIVE_LOG_ODDS) != (mean < LIVE_LOG_ODDS)
        due = turning or self.seen_at + STEADY_S - track.examined_at >= _EXAMINE_S[deciding]
        examine_from = 0.0 if due else _BETTER * track.quality if deciding else math.inf
        newcomer = self.bystanders_since is not None and self.seen_at - self.bystanders_since < 1
        sweep = deciding or newcomer or track.contested or self.seen_at + STEADY_S - self._swept_at >= _SWEEP_S
        search = self.search(deciding=deciding, sweep=sweep, surroundings=liveness and examine_from <= 1)
        return Attention(STEADY_S, search, examine_from, self._unexamined)
