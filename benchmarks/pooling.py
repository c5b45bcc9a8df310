"""What pooling frames and views gains over OpenCV's single-frame recipe, at equal false match rates."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks import face_sets
from benchmarks.recipe import Recipe
from visavis.arrays import Floats
from visavis.datasets import Sample
from visavis.decision.attempt import References
from visavis.engine import Engine
from visavis.media.pictures import pictures
from visavis.world import EMBEDDING


def _wide_views(data: Path, work: Path, _probes: list[Sample]) -> list[Sample]:
    return [sample for sample in face_sets.pointing(data, work, degrees=75) if sample.name != "series-1"]


def _poor_camera(_data: Path, work: Path, probes: list[Sample]) -> list[Sample]:
    """Half the size and half the light, with a sensor's noise, as JPEG of quality 50."""
    rng, spoilt = np.random.default_rng(0), []
    for probe in probes:
        (folder := work / "poor" / probe.subject).mkdir(parents=True, exist_ok=True)
        for number, picture in enumerate(pictures(probe.paths[0])):
            dim = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) / 2
            noisy = np.clip(rng.normal(dim, 5), 0, 255).astype(np.uint8)
            cv2.imwrite(str(folder / f"{number}.jpg"), noisy, [cv2.IMWRITE_JPEG_QUALITY, 50])
        spoilt.append(replace(probe, paths=(folder,)))
    return spoilt


HARDER = {"essex": ("a poor camera", _poor_camera), "pointing04": ("views within 75 degrees", _wide_views)}
"""On the plain probes nobody misses, so each set also gets harder ones."""


def _misses(scores: Floats, genuine: np.ndarray, fmr: float) -> int:
    scores = np.nan_to_num(scores, nan=-np.inf)
    return int((scores[genuine] <= np.quantile(scores[~genuine], 1 - fmr, method="higher")).sum())


def _ours(engine: Engine, references: References, probe: Sample) -> Floats:
    """(2, references): the best fused score, and the best of our SFace matcher alone. NaN where undecided."""
    column = list(engine.world.matchers).index(EMBEDDING)
    best = np.full((2, len(references.identities)), np.nan)
    for look in engine.looks(*probe.paths):
        clear = references.reconcile(look) & (look.obstacle is None)
        raw = np.where(clear[:, None], references.compare(look), np.nan)
        best = np.fmax(best, [engine.world.calibration.fusion.fuse(raw), raw[:, column]])
    return best


def print_comparison(enrolled: list[Sample], probes: dict[str, list[Sample]], world: Path, models: Path | None) -> None:
    """The recipe enrols the frame nearest the reference's mean, and is probed with the first frame with a face."""
    engine, recipe = Engine.load(world=world, models=models, liveness=False), Recipe(models, confidence=0.6)

    def central(sample: Sample) -> Floats:
        frames = np.array([recipe.embed(picture) for picture in pictures(sample.paths[0])])
        return frames[np.nanargmax(frames @ np.nanmean(frames, axis=0))]

    def first(sample: Sample) -> Floats:
        frames = (recipe.embed(picture) for path in sample.paths for picture in pictures(path))
        return next((frame for frame in frames if not np.isnan(frame[0])), np.full(128, np.nan))

    references = References.of(engine.world, [engine.enroll(*sample.paths) for sample in enrolled])
    theirs = np.array([*map(central, enrolled)])
    for label, samples in probes.items():
        genuine = np.array([[probe.subject == reference.subject for reference in enrolled] for probe in samples])
        fused, alone = np.stack([_ours(engine, references, probe) for probe in samples], axis=1)
        systems = {"fused": fused, "SFace alone": alone, "recipe": np.array([*map(first, samples)]) @ theirs.T}
        for system, scores in systems.items():
            counts = ", ".join(f"{_misses(scores, genuine, fmr)} at {fmr:g}" for fmr in (1e-3, 1e-4))
            unscored = np.isnan(scores[genuine]).sum()
            print(f"  {label}, {system}: of {genuine.sum()}, misses {counts}; {unscored} had no score", flush=True)
