"""Error rates on each set, with a world that never saw it: python -m benchmarks.left_out --data DIR --work DIR

Each world is made as the shipped one is, less one set, and that set goes through `visavis score`.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from benchmarks import face_sets
from benchmarks.pooling import HARDER, print_comparison
from benchmarks.worlds import PROFILES, arguments, train, training_samples, visavis_command
from visavis.datasets import Sample
from visavis.world import World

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
        if given.profile == "standard" and name in HARDER:
            label, harder = HARDER[name]
            probes = {"as above": split.probes, label: harder(given.data, given.work, split.probes)}
            print_comparison(split.references, probes, world, given.models)
    print(f"together: false matches {rate(pd.concat(results), False)}")


if __name__ == "__main__":
    main()
