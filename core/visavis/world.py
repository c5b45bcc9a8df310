"""A world: one file that holds everything trained."""

import hashlib
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from visavis import bundle
from visavis.arrays import Arrays, Floats, unit
from visavis.calibration import Calibration, Links
from visavis.decision.policy import DEFAULT_FMR, Policy
from visavis.errors import BadInputError, WorldMismatchError
from visavis.faces.viola_jones import FaceSpace
from visavis.fusion.table import FusionTable
from visavis.matchers.base import Matcher
from visavis.matchers.registry import restore
from visavis.matchers.tempered import TemperedMatcher
from visavis.models import Model
from visavis.template import Template

FORMAT_VERSION = 1
EMBEDDING = "embedding"
"""The name of the neural matcher, and of its stage."""


def appearance(matchers: dict[str, Matcher], descriptions: dict[str, Floats]) -> Floats:
    """The subspace matchers' descriptions as one unit vector."""
    parts = [descriptions[name][..., :-1] for name, matcher in matchers.items() if isinstance(matcher, TemperedMatcher)]
    return unit(np.concatenate(parts, axis=-1))


def identity(matchers: dict[str, Matcher], descriptions: dict[str, Floats]) -> Floats:
    """The unit vector that best tells people apart: the embedding or, without one, the appearance."""
    return unit(descriptions[EMBEDDING]) if EMBEDDING in matchers else appearance(matchers, descriptions)


@dataclass(frozen=True, eq=False)
class World:
    matchers: dict[str, Matcher]
    embedder: Model | None  # the standard profile's
    face_space: FaceSpace | None  # the classical profile's
    links: Links
    calibration: Calibration
    card: dict[str, Any] = field(default_factory=dict)  # what it was trained and calibrated on

    @property
    def profile(self) -> str:
        return "standard" if self.embedder else "classical"

    @property
    def strictest_fmr(self) -> float:
        return self.calibration.strictest_fmr

    @property
    def usual_fmr(self) -> float:
        """The default rate if the calibration supports it, else the strictest that it does."""
        return max(DEFAULT_FMR, self.strictest_fmr)

    @cached_property
    def id(self) -> str:
        """A digest of the parts that templates depend on. Calibration is not among them."""
        digest = hashlib.sha256(self.embedder.sha256.encode() if self.embedder else b"")
        for name, array in sorted(self._template_arrays().items()):
            digest.update(name.encode() + array.tobytes())
        return digest.hexdigest()[:16]

    def identity(self, descriptions: dict[str, Floats]) -> Floats:
        return identity(self.matchers, descriptions)

    def appearance(self, descriptions: dict[str, Floats]) -> Floats:
        return appearance(self.matchers, descriptions)

    def check(self, template: Template) -> None:
        if template.world_id != self.id or template.references.keys() != self.matchers.keys():
            raise WorldMismatchError(
                f"the template was made by world {template.world_id}, not {self.id}; use that world or enrol again"
            )

    def policy(self, fmr: float | None = None, liveness: bool | None = None) -> Policy:
        """The policy asked for, with this profile's defaults for what is None."""
        if fmr is None:
            fmr = DEFAULT_FMR if self.embedder else self.strictest_fmr
        if not self.strictest_fmr <= fmr <= self.calibration.rates[0]:
            raise BadInputError(
                f"this world's calibration supports false match rates from {self.strictest_fmr:g} to "
                f"{self.calibration.rates[0]:g}, not {fmr:g}; set --fmr in that range, or calibrate on more people"
            )
        if liveness and not self.embedder:
            raise BadInputError("the classical profile cannot check liveness; use --profile standard or --liveness off")
        return Policy(fmr, bool(self.embedder) if liveness is None else liveness)

    def to_bytes(self) -> bytes:
        return self._bytes

    @cached_property
    def _bytes(self) -> bytes:
        calibration = self.calibration
        header = {
            "id": self.id,
            "matchers": [[name, matcher.kind] for name, matcher in self.matchers.items()],
            "embedder": [self.embedder.name, self.embedder.sha256] if self.embedder else None,
            "links": asdict(self.links),
            "strictest_fmr": calibration.strictest_fmr,
            "tail_scale": calibration.tail_scale,
            "card": self.card,
        }
        arrays = self._template_arrays() | bundle.prefixed("fusion", calibration.fusion.to_arrays())
        arrays |= {"rates": calibration.rates, "thresholds": calibration.thresholds}
        return bundle.pack("world", FORMAT_VERSION, header, arrays, compress=True)

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the world") -> Self:
        with bundle.unpacked(data, "world", FORMAT_VERSION, name) as (header, arrays):
            fusion = FusionTable.from_arrays(bundle.section("fusion", arrays))
            embedder = header["embedder"]
            world = cls(
                {name: restore(kind, bundle.section(f"matchers/{name}", arrays)) for name, kind in header["matchers"]},
                Model(Path(embedder[0]).name, embedder[1]) if embedder else None,
                None if embedder else FaceSpace(**bundle.section("face_space", arrays)),
                Links(**header["links"]),
                Calibration(
                    fusion, arrays["rates"], arrays["thresholds"], header["strictest_fmr"], header["tail_scale"]
                ),
                header["card"],
            )
            if world.id != header["id"] or len(fusion.weights) != len(world.matchers):
                raise ValueError("the parts do not belong together")
            vars(world)["_bytes"] = data
            return world

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_bytes(path.read_bytes(), str(path))

    @classmethod
    def shipped(cls, profile: str) -> Self:
        if profile not in ("standard", "classical"):
            raise BadInputError(f"there is no profile {profile!r}; choose standard or classical")
        return cls.load(Path(__file__).parent / "worlds" / f"{profile}.world")

    def _template_arrays(self) -> Arrays:
        arrays = bundle.prefixed("face_space", self.face_space.to_arrays()) if self.face_space else {}
        for name, matcher in self.matchers.items():
            arrays |= bundle.prefixed(f"matchers/{name}", matcher.to_arrays())
        return arrays


def choose_world(profile: str | None, path: Path | None) -> World:
    """The world that `--profile` and `--world` name."""
    if path is None:
        return World.shipped(profile or "standard")
    world = World.load(path)
    if profile not in (None, world.profile):
        raise BadInputError(f"{path} is a {world.profile} world, not a {profile} one; leave out --profile")
    return world
