"""The evidence about one person on one camera."""

from collections import deque

from visavis.arrays import Floats
from visavis.decision.observations import Descriptions, Observation
from visavis.decision.results import Hint
from visavis.world import World

MIN_FRAMES = 3
LIVENESS_FRAMES = 8
_MAX_WEIGHT = 20.0  # beyond this the oldest frames fade, so that a long watch follows the present


def pool(total: Descriptions, more: Descriptions, weight: float = 1.0) -> Descriptions:
    return total | {name: total.get(name, 0) + weight * vector for name, vector in more.items()}


class Track:
    """Frames count only once an examined frame has shown that the track has not changed hands."""

    def __init__(self, world: World, first: Observation, time: float) -> None:
        self._world = world
        self.camera = first.camera
        self.contested = first.sighting.hint is Hint.SEVERAL_FACES
        self.began = self.seen_at = self.examined_at = time
        self.pooled: Descriptions = {}
        self.frames = 0  # examined ones
        self.weight = 0.0
        self.quality = first.sighting.weight  # a running mean over the examined frames
        self.liveness: deque[float] = deque(maxlen=LIVENESS_FRAMES)
        self.in_doubt = False  # since the last examined frame, the face has jumped, changed or been unusable
        self._pending: Descriptions = {}
        self._commit(first, time)

    @property
    def identity(self) -> Floats:
        return self._world.identity(self.pooled)

    @property
    def mean_liveness(self) -> float | None:
        return sum(self.liveness) / len(self.liveness) if self.liveness else None

    def extend(self, frame: Observation, time: float) -> bool:
        """Takes a usable frame, unless it may show someone else."""
        if self.contested != (frame.sighting.hint is Hint.SEVERAL_FACES):
            return False
        self.seen_at = time
        if frame.examined:
            identity = self._world.identity(frame.descriptions)
            if max(identity @ self._last_identity, identity @ self.identity) < self._world.links.same_track:
                return False
            self._commit(frame, time)
        elif self._world.appearance(frame.descriptions) @ self._last_appearance < self._world.links.same_look:
            self.in_doubt = True
        elif not self.in_doubt:
            self._pending = pool(self._pending, frame.descriptions, frame.sighting.weight)
        return True

    def _commit(self, frame: Observation, time: float) -> None:
        weight = frame.sighting.weight
        fade = min(_MAX_WEIGHT / (self.weight + weight), 1.0)
        self.pooled = pool(pool(self._pending, frame.descriptions, weight), self.pooled, fade)
        self.weight = fade * self.weight + weight
        self.frames += 1
        self.quality += (weight - self.quality) / min(self.frames, LIVENESS_FRAMES)
        if frame.liveness is not None:
            self.liveness.append(frame.liveness)
        self._last_identity = self._world.identity(frame.descriptions)
        self._last_appearance = self._world.appearance(frame.descriptions)
        self._pending, self.in_doubt, self.examined_at = {}, False, time
