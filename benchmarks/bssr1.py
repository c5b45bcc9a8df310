"""Fusion of NIST BSSR1 set 1: genuine accepts at 0.01% FMR, people split in halves.

python -m benchmarks.bssr1 --data DIR
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from visavis.evaluation.curve import Curve
from visavis.evaluation.joining import joined
from visavis.evaluation.protocols.summary import Spread
from visavis.evaluation.score_files import Reading, read_scores
from visavis.evaluation.score_set import PROBE, REFERENCE
from visavis.fusion.methods import DEFAULT_METHOD, METHODS

MATCHERS = ("face-C", "face-G", "finger-left", "finger-right")
COMBINATIONS = {"All four matchers": [0, 1, 2, 3], "Two face matchers": [0, 1]}
FMR = 1e-4
SPLITS = 20  # seeds 0-19; development used seeds from 1000, which split the same people


def genuine_accepts(scores: np.ndarray, genuine: np.ndarray) -> float:
    """A trial with no score is rejected."""
    curve = Curve.of(np.nan_to_num(scores, nan=np.nanmin(scores) - 1), genuine)
    return float(1 - curve.fnmr[curve.index_at_fmr(FMR)])


def measure(data: Path, methods: Sequence[str]) -> dict[tuple[str, str], Spread]:
    files = [read_scores(data / "bssr1" / f"{name}.csv", Reading(missing=-1)) for name in MATCHERS]
    trials, scores = joined(files, print)
    references, probes = (trials.columns[side].codes for side in (REFERENCE, PROBE))
    people = len(trials.columns[PROBE].categories)
    rates: dict[tuple[str, str], list[float]] = {}
    for seed in range(SPLITS):
        known = np.random.default_rng(seed).permutation(people) < people // 2
        train, test = known[references] & known[probes], ~known[references] & ~known[probes]
        for title, columns in COMBINATIONS.items():
            fitting, tested, genuine = scores[train][:, columns], scores[test][:, columns], trials.genuine[test]
            best = max(genuine_accepts(column, genuine) for column in tested.T)
            rates.setdefault(("best single matcher", title), []).append(best)
            for name in methods:
                fusion = METHODS[name]().fit(fitting, trials.genuine[train], groups=probes[train])
                rates.setdefault((name, title), []).append(genuine_accepts(fusion.decision_function(tested), genuine))
    return {key: Spread(tuple(values)) for key, values in rates.items()}


def markdown_table(data: Path, methods: Sequence[str] = tuple(METHODS)) -> str:
    """Mean ± standard deviation in percent, and the paired t-test against the default."""
    rates = measure(data, methods)

    def cell(name: str, title: str) -> str:
        rate = rates[name, title]
        test = "" if name == DEFAULT_METHOD else f" (p = {rate.p_value(rates[DEFAULT_METHOD, title]):.1g})"
        return f"{100 * rate.mean:.2f} ± {100 * rate.deviation:.2f}{test}"

    rows = [["Method", *COMBINATIONS], ["---"] * 3]
    rows += [[name, *(cell(name, title) for title in COMBINATIONS)] for name in ("best single matcher", *methods)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds bssr1/")
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    arguments = parser.parse_args()
    print(markdown_table(arguments.data, list(dict.fromkeys([*arguments.methods, DEFAULT_METHOD]))))
