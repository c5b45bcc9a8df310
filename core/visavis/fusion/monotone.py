"""The default fusion: the LR-SVM of Vatsa et al. made monotone, tabulated and weighted."""

import numpy as np

from visavis.arrays import Floats
from visavis.fusion.base import Fusion
from visavis.fusion.independence import independent_blocks
from visavis.fusion.rising import rising_table
from visavis.fusion.table import FusionTable
from visavis.fusion.training_set import TrainingSet
from visavis.fusion.weighting import fit_weights


class MonotoneFusion(Fusion):
    """A weighted sum of one strictly rising function for each matcher, which reads as a natural-log likelihood ratio.

    Fit it on scores of people that the matchers were not trained on. `table_` is all that serving needs.
    """

    def _fit(self, trials: TrainingSet) -> None:
        tables, usable = [], []
        for one in map(trials.matcher, range(self.n_features_in_)):
            tables.append(rising_table(one))
            usable.append(one is not None)
        knots, values = np.array(tables).transpose(1, 0, 2).copy()
        unweighted = FusionTable(knots, values, np.array(usable, float))
        ratios = trials.with_scores(unweighted.contributions(trials.scores))
        weights = np.zeros(len(knots))
        for block in independent_blocks(ratios):
            weights[block], offset = fit_weights(ratios.with_scores(ratios.scores[:, block]))
            values[block] += offset / weights[block].sum()  # shared out, so that contributions add up to the score
        self.table_ = FusionTable(knots, values, weights * usable)

    def _fuse(self, scores: Floats) -> Floats:
        return self.table_.fuse(scores)
