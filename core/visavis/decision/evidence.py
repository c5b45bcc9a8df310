"""All cameras of a stream, pooled. Nothing here depends on who is claimed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from visavis.arrays import Floats
from visavis.decision.grouping import group
from visavis.decision.observations import Attention, Descriptions, Moment
from visavis.decision.results import CameraReport, Hint, Liveness, Reason
from visavis.decision.track import LIVENESS_FRAMES, MIN_FRAMES, Track, pool
from visavis.decision.view import LIVE_LOG_ODDS, SILENCE_S, View
from visavis.media.chunks import Camera
from visavis.world import World

_OVERDUE_S = 1.0
_SURE_SPOOF_LOG_ODDS = -4.0


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    """The evidence at one moment, ready to be compared with any reference."""

    probe: Descriptions
    groups: tuple[Floats, ...]  # an identity for each set of cameras that agree among themselves
    obstacle: Reason | None  # why no score could be an accept
    liveness: Liveness
    hopeless: bool  # waiting will not clear the obstacle
    restarts: int  # tracks so far that had their chance and were replaced


class Evidence:
    def __init__(self, world: World, cameras: Sequence[Camera], liveness: bool) -> None:
        self._world, self._liveness = world, liveness
        self.views = {camera.id: View(world, camera) for camera in cameras}
        self.moment = Moment(0.0)
        self.first_frame_at: float | None = None
        self.restarts = 0
        self._poor: Hint | None = None

    @property
    def tracks(self) -> list[Track]:
        return [view.track for view in self.views.values() if view.track]

    @property
    def ended(self) -> bool:
        return len(self.moment.ended) == len(self.views)

    def advance(self, moment: Moment) -> None:
        before = self.tracks
        self.moment = moment
        for frame in moment.observations:
            if self.first_frame_at is None:
                self.first_frame_at = moment.time
            self.views[frame.camera].observe(frame, moment.time)
            if frame.sighting.face:
                self._poor = frame.sighting.hint
        for view in self.views.values():
            view.corrupt = moment.corrupt.get(view.camera.id, 0)
            if view.camera.live and moment.time - view.seen_at > SILENCE_S:
                view.track = None
        after = self.tracks
        self.restarts += sum(track not in after and self.is_enough(track) and not track.contested for track in before)

    def is_enough(self, track: Track) -> bool:
        return track.frames >= MIN_FRAMES or track.camera in self.moment.photos

    def look(self) -> Look | None:
        """None while no camera has a usable face."""
        if not (tracks := self.tracks):
            return None
        counted, liveness, sure = self._checked(tracks)
        enough = any(self.is_enough(track) for track in counted)
        obstacle = None
        if any(view.is_contested(self.moment.time) for view in self.views.values()):
            obstacle = Reason.SEVERAL_FACES
        elif any(self._is_awaited(view) for view in self.views.values()):
            obstacle = Reason.CAMERA_MISSING
        elif self._liveness and liveness is not Liveness.LIVE:
            obstacle = Reason.SPOOF if liveness is Liveness.SPOOF else Reason.GREYSCALE
        elif not enough or any(track.contested for track in tracks) or self._is_unsure(counted):
            obstacle = Reason.TOO_FEW_FRAMES
        identities = [track.identity for track in tracks]
        return Look(
            reduce(pool, (track.pooled for track in counted)),
            tuple(identity for identity, _ in group(identities, self._world.links.same_person)),
            obstacle,
            liveness,
            hopeless=enough and sure and obstacle in (Reason.SPOOF, Reason.GREYSCALE),
            restarts=self.restarts,
        )

    def reason_without_face(self) -> Reason:
        if self._poor is None:
            return Reason.NO_FACE
        return Reason.SEVERAL_FACES if self._poor is Hint.SEVERAL_FACES else Reason.POOR_QUALITY

    def reports(self) -> tuple[CameraReport, ...]:
        counted = self._checked(self.tracks)[0]
        total = sum(track.weight for track in counted)
        return tuple(view.report(total if view.track in counted else 0, self._liveness) for view in self.views.values())

    def attention(self, *, deciding: bool) -> dict[str, Attention]:
        return {name: view.attention(deciding=deciding, liveness=self._liveness) for name, view in self.views.items()}

    def _checked(self, tracks: list[Track]) -> tuple[list[Track], Liveness, bool]:
        """The tracks whose frames may count, their liveness, and whether more frames are unlikely to change it.

        A match must come from tracks that were themselves seen to be live.
        """
        odds = {track: mean for track in tracks if (mean := track.mean_liveness) is not None}
        if not odds:
            return tracks, Liveness.NOT_CHECKED, len(tracks) == len(self.views)
        overall = sum(track.quality * mean for track, mean in odds.items()) / sum(track.quality for track in odds)
        if live := [track for track, mean in odds.items() if min(mean, overall) >= LIVE_LOG_ODDS]:
            return live, Liveness.LIVE, True
        full = all(len(track.liveness) == LIVENESS_FRAMES for track in odds)
        return tracks, Liveness.SPOOF, full or overall < _SURE_SPOOF_LOG_ODDS

    def _is_awaited(self, view: View) -> bool:
        if view.latest is not None or view.camera.id in self.moment.ended:
            return False
        return not view.camera.live or self.moment.time - (self.first_frame_at or 0) < _OVERDUE_S

    def _is_unsure(self, counted: list[Track]) -> bool:
        """Whether a usable face has yet to be examined, or no track with enough frames is beyond doubt."""
        unexamined = any(
            view.shows_unknown_face
            and view.camera.id not in self.moment.ended
            and self.moment.time - view.seen_at < _OVERDUE_S
            for view in self.views.values()
        )
        return unexamined or all(track.in_doubt for track in counted if self.is_enough(track))
