"""Fuses the scores of your own matchers, here a face and a voice matcher. Needs no server.

    python examples/fuse_scores.py

The scores are simulated: put yours in place of `trials`. For score files, `visavis fuse` does the same.
"""

import numpy as np

from visavis.evaluation.curve import Curve
from visavis.fusion.monotone import MonotoneFusion

FMR = 1e-3


def trials(rng: np.random.Generator, count: int = 40_000) -> tuple[np.ndarray, np.ndarray]:
    """(trials, matchers) similarities on any scale, NaN where a matcher gave none, and which trials are genuine."""
    genuine = rng.random(count) < 0.05
    face = rng.normal(0.1 + 0.4 * genuine, 0.1)
    voice = rng.normal(-20 + 45 * genuine, 15)
    voice[rng.random(count) < 0.1] = np.nan  # nobody spoke
    return np.column_stack([face, voice]), genuine


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    # Use different people for the three: fitting, choosing the threshold, and measuring.
    fusion = MonotoneFusion().fit(*trials(rng))
    (tuning, tuning_genuine), (scores, genuine) = trials(rng), trials(rng)
    for name, system in {"face": lambda each: each[:, 0], "fused": fusion.decision_function}.items():
        curve = Curve.of(system(tuning), tuning_genuine)
        accepted = system(scores) >= curve.thresholds[curve.index_at_fmr(FMR)]
        print(f"{name}: FMR {accepted[~genuine].mean():.4f}, FNMR {1 - accepted[genuine].mean():.4f}")
