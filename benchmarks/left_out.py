"""Error rates on each set, with a world that never saw it: python -m benchmarks.left_out --data DIR --work DIR

Each world is made as the shipped one is, less one set, and that set goes through `visavis score`.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from benchmarks import face_sets
from benchmarks.recipe import Recipe
from benchmarks.worlds import PROFILES, arguments, train, training_samples, visavis_command
from visavis.arrays import Floats
from visavis.datasets import Sample
from visavis.decision.attempt import References
from visavis.engine import Engine
from visavis.training.crops import pictures
from visavis.world import EMBEDDING, World

_REFERENCE_NAMES = {"london": "neutral", "essex": "first", "pointing04": "series-1"}
_RESAMPLES = 2000


@dataclass(frozen=True)
class Split:
    references: list[Sample]
    probes: list[Sample]


def splits(data: Path, work: Path) -> dict[str, Split]:
    sets = {
        "london": face_sets.london(data),
        "essex": face_sets.essex(data, work),
        "pointing04": face_sets.pointing(data, work),
    }
    return {
        name: Split(
            [sample for sample in samples if sample.name == _REFERENCE_NAMES[name]],
            [sample for sample in samples if sample.name != _REFERENCE_NAMES[name]],
        )
        for name, samples in sets.items()
    }


def score(split: Split, world: Path, models: Path | None, output: Path) -> pd.DataFrame:
    manifests = [
        face_sets.write_manifest(output.with_suffix(f".{side}.csv"), getattr(split, side))
        for side in ("references", "probes")
    ]
    options = ["--world", world, "--liveness", "off", *(["--models", models] if models else [])]
    visavis_command("score", "--references", manifests[0], "--probes", manifests[1], "--output", output, *options)
    trials = pd.read_csv(output)
    return trials.assign(genuine=trials.bio_ref_subject_id == trials.probe_subject_id)


def rate(trials: pd.DataFrame, genuine: bool) -> str:
    """Misses or false matches, with a 95% interval from resampling the probes' people; for none, the rule of three."""
    own = trials[trials.genuine == genuine]
    by_person = ((own.outcome == "accept") != genuine).groupby(own.probe_subject_id).agg(["sum", "size"]).to_numpy()
    errors, total = by_person.sum(axis=0)
    if not errors:
        pairs = len({frozenset(pair) for pair in zip(own.bio_ref_subject_id, own.probe_subject_id, strict=True)})
        return f"0 of {total:,} (under {3 / pairs:.2g})"
    drawn = by_person[np.random.default_rng(0).integers(len(by_person), size=(_RESAMPLES, len(by_person)))].sum(axis=1)
    low, high = np.percentile(drawn[:, 0] / drawn[:, 1], [2.5, 97.5])
    return f"{errors} of {total:,} = {errors / total:.2g} ({low:.2g} to {high:.2g})"


def misses_at(scores: Floats, genuine: np.ndarray, fmr: float) -> int:
    scores = np.nan_to_num(scores, nan=-np.inf)
    return int((scores[genuine] <= np.quantile(scores[~genuine], 1 - fmr, method="higher")).sum())


def against_baselines(split: Split, world: Path, models: Path | None) -> dict[str, Floats]:
    """(probes, references) scores: fused, of our SFace alone, and of the recipe on one frame a side.

    The recipe enrols the frame nearest the mean of the reference's frames, and is probed with the first with a face.
    """
    engine, recipe = Engine.load(world=world, models=models, liveness=False), Recipe(models, confidence=0.6)
    references = References.of(engine.world, [engine.enroll(*sample.paths) for sample in split.references])
    column = list(engine.world.matchers).index(EMBEDDING)
    fused, alone = np.full((2, len(split.probes), len(split.references)), np.nan)
    for row, probe in enumerate(split.probes):
        for look in engine.looks(*probe.paths):
            raw = np.where(
                (references.reconcile(look) & (look.obstacle is None))[:, None], references.compare(look), np.nan
            )
            fused[row] = np.fmax(fused[row], engine.world.calibration.fusion.fuse(raw))
            alone[row] = np.fmax(alone[row], raw[:, column])

    def central(sample: Sample) -> Floats:
        frames = np.array([recipe.embed(picture) for picture in pictures(sample.paths[0])])
        return frames[np.nanargmax(frames @ np.nanmean(frames, axis=0))]

    def first(sample: Sample) -> Floats:
        frames = (recipe.embed(picture) for path in sample.paths for picture in pictures(path))
        return next((frame for frame in frames if not np.isnan(frame[0])), np.full(128, np.nan))

    theirs = np.array([*map(first, split.probes)]) @ np.array([*map(central, split.references)]).T
    return {"fused": fused, "SFace alone": alone, "recipe": theirs}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="keeps the worlds, which later runs reuse")
    parser.add_argument("--profile", choices=PROFILES, default="standard")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    samples, results = training_samples(given.data, given.work), []
    for name, split in splits(given.data, given.work).items():
        world = given.work / f"{given.profile}-without-{name}.world"
        if not world.exists():
            train([s for s in samples if s.labels["set"] != name], given.profile, given.models, given.work, world)
        results.append(trials := score(split, world, given.models, world.with_suffix(".csv")))
        fmr = World.load(world).policy().fmr
        print(f"{name} at {fmr:g}: false matches {rate(trials, False)}; misses {rate(trials, True)}", flush=True)
        for label in ("gender", "ethnicity") if name == "london" else ():
            groups = {sample.subject: sample.labels[label] for sample in split.references}
            within = trials[trials.bio_ref_subject_id.map(groups) == trials.probe_subject_id.map(groups)]
            for group, own in within.groupby(within.probe_subject_id.map(groups)):
                if not own.genuine.all():
                    print(f"  {group}: false matches {rate(own, False)}; misses {rate(own, True)}")
        if given.profile == "standard" and name != "london":
            genuine = np.array([[p.subject == r.subject for r in split.references] for p in split.probes])
            for system, scores in against_baselines(split, world, given.models).items():
                counts = ", ".join(f"{misses_at(scores, genuine, fmr)} at {fmr:g}" for fmr in (1e-3, 1e-4))
                print(f"  {system}: of {genuine.sum()} genuine attempts, misses {counts}", flush=True)
    print(f"together: false matches {rate(pd.concat(results), False)}")


if __name__ == "__main__":
    main()
