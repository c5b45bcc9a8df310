"""Fusion fitted on a split's development trials and applied to its test trials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from visavis.errors import BadInputError
from visavis.evaluation.protocols.trials import Split, Trials
from visavis.fusion.methods import DEFAULT_METHOD, METHODS

COMPARED = ("sum", "plr", "svm", "logistic", "lr-svm", DEFAULT_METHOD)


def fused(split: Split, methods: Sequence[str] = COMPARED) -> Split:
    """`split` with each method's fusion of all its scores added."""
    development = split.development
    if development is None:
        raise BadInputError("fusion needs development trials, and this protocol has none")
    scores, people = np.column_stack(list(development.scores.values())), development.population.people
    # Three-image gives every person three development probes, however many they have in the test. Weighing them by
    # that number, which is fixed before any picture is read, makes the fusion fit the mix that it will meet.
    probes = np.bincount(people[split.test.probes[split.test.genuine]], minlength=people.max() + 1)
    owners = people[development.probes]
    weights = np.maximum(probes, 1)[owners]
    fitted = {
        name: METHODS[name]().fit(scores, development.genuine, weights / weights.mean(), owners) for name in methods
    }

    def extended(trials: Trials) -> Trials:
        columns = np.column_stack(list(trials.scores.values()))
        return replace(
            trials, scores=trials.scores | {name: f.decision_function(columns) for name, f in fitted.items()}
        )

    return Split(extended(split.test), extended(development))
