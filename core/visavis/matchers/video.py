"""The methods that Bredin, Dehak and Chollet compare with GMM-SVM. They are evaluated, never served.

Each takes r reference videos and p probe videos, as eigenface coefficients (frames, 80), and gives scores (r, p).
"""

from collections.abc import Sequence

import numpy as np

from visavis.arrays import Floats
from visavis.matchers.gmm import WorldGmm
from visavis.matchers.kernel import squared_distances


def five_frame_distance(references: Sequence[Floats], probes: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """Minus the least Euclidean distance between five random frames of each video (section 5.2)."""

    def five(videos: Sequence[Floats]) -> Floats:
        return np.vstack([np.resize(rng.permutation(video), (5, video.shape[1])) for video in videos])

    squares = squared_distances(five(references), five(probes)).reshape(len(references), 5, len(probes), 5)
    scores: Floats = -np.sqrt(squares.min(axis=(1, 3)))
    return scores


def gmm_ratio(world: WorldGmm, references: Sequence[Floats], probes: Sequence[Floats]) -> Floats:
    """The probe's mean log-likelihood under the client's model, less that under the world (section 3.1)."""
    clients = _statistics(world, references)
    return np.column_stack([world.log_ratios(clients, probe).mean(axis=1) for probe in probes])


def gmm_distance(world: WorldGmm, references: Sequence[Floats], probes: Sequence[Floats]) -> Floats:
    """Equation 5: how much nearer the probe's model is to the client's than to the world."""
    clients, tests = world.adapt(_statistics(world, references)), world.adapt(_statistics(world, probes))
    scores: Floats = np.linalg.norm(tests, axis=1) - np.sqrt(squared_distances(clients, tests))
    return scores


def _statistics(world: WorldGmm, videos: Sequence[Floats]) -> Floats:
    return np.array([world.statistics(video).sum(axis=0) for video in videos])
