"""The stages after ingestion, and how each of them all is built. A stage answers one request at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from visavis.arrays import Pixels
from visavis.decision.observations import Descriptions
from visavis.faces.finders import build_finder
from visavis.faces.liveness import LivenessCheck
from visavis.faces.tracker import Tracker
from visavis.faces.viola_jones import FaceSpace
from visavis.matchers.base import Matcher
from visavis.matchers.embedding import load_embedder
from visavis.models import ModelFiles
from visavis.pipeline.leases import Leases
from visavis.pipeline.messages import Close, Decide, Decided, Session
from visavis.world import EMBEDDING, World

INGESTION, TRACKING, FUSION = "ingestion", "tracking", "fusion"

Stage = Callable[[Any], Any]


class Describing:
    """The matchers of one pyramid level, or the GMM's statistics.

    Faces are described one by one: a batched product rounds differently, and load must not change a score.
    """

    def __init__(self, matchers: dict[str, Matcher]) -> None:
        self._matchers = matchers

    def __call__(self, face: Pixels) -> Descriptions:
        return {name: matcher.describe(face[None])[0] for name, matcher in self._matchers.items()}


class Examining:
    """The neural models."""

    def __init__(self, matchers: dict[str, Matcher], files: ModelFiles) -> None:
        assert files.embedder is not None
        self._embed, self._describe = load_embedder(files.embedder), Describing(matchers)
        self._liveness = LivenessCheck(files.liveness)

    def __call__(self, request: tuple[Pixels, Sequence[Pixels]]) -> tuple[Descriptions, float | None]:
        face, surroundings = request
        return self._describe(self._embed(face)), self._liveness.log_odds(surroundings) if surroundings else None


class Deciding:
    """Holds each stream's session, and with it the only copy of a template among the stages."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.streams: Leases[Session] = Leases()

    def __call__(self, request: Decide | Close) -> Decided | None:
        if isinstance(request, Close):
            self.streams.close(request.stream)
            return None
        if request.begin:
            self.streams[request.stream] = request.begin(self._world)
        session = self.streams[request.stream]
        updates = session.step(request.moment)
        return Decided(updates, session.attention(), session.done)


def _ingestion() -> Stage:
    from visavis.pipeline.ingestion import Ingestion  # no other stage's process needs the codecs

    return Ingestion()


def _tracking(files: ModelFiles, face_space: FaceSpace | None) -> Stage:
    return Tracker(build_finder(files.detector, face_space)).track


def stage_builders(world: World, files: ModelFiles) -> dict[str, Callable[[], Stage]]:
    """By stage name. Each builder carries only what its stage needs, and can be sent to another process."""
    builders: dict[str, Callable[[], Stage]] = {
        INGESTION: _ingestion,
        TRACKING: partial(_tracking, files, world.face_space),
    }
    for stage in dict.fromkeys(matcher.stage for matcher in world.matchers.values()):
        own = {name: matcher for name, matcher in world.matchers.items() if matcher.stage == stage}
        builders[stage] = partial(Examining, own, files) if stage == EMBEDDING else partial(Describing, own)
    return builders | {FUSION: partial(Deciding, world)}
