"""Which matchers are independent evidence, as a face and a finger are."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from visavis.arrays import Integers
from visavis.fusion.training_set import TrainingSet

_MOST_CORRELATION = 0.3
_MOST_EER = 0.1


def independent_blocks(trials: TrainingSet) -> list[Integers]:
    """The columns of (trials, matchers) log ratios, in blocks whose ratios may simply be multiplied.

    Blocks are apart only if each is accurate alone and, within both classes, their correlation is small by two
    standard errors. Weights learned across such blocks would rest on the few trials that all of them get wrong.
    """
    related = np.eye(trials.scores.shape[1], dtype=bool)
    for chosen, size in zip((trials.genuine, ~trials.genuine), trials.sizes, strict=True):
        scores, counts = trials.scores[chosen], trials.counts[chosen]
        centred = scores - np.average(scores, axis=0, weights=counts)
        scatter = (centred.T * counts) @ centred
        norms = np.sqrt(np.diag(scatter))
        related |= scatter > (_MOST_CORRELATION - 2 / np.sqrt(size)) * np.outer(norms, norms)
    count, labels = connected_components(related)
    if count == 1:
        return [np.arange(len(labels))]
    blocks = [np.flatnonzero(labels == label) for label in range(count)]
    errors = np.array([trials.with_scores(trials.scores[:, block].sum(axis=1)).curve().eer for block in blocks])
    labels[errors[labels] > _MOST_EER] = errors.argmin()  # a weak block must earn its weight beside the best
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
