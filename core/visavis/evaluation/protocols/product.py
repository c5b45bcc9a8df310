"""The served product under a protocol. Its world is trained and calibrated already, so every person is tested."""

from collections.abc import Callable, Iterable

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.decision.results import Outcome
from visavis.engine import Engine
from visavis.errors import BadInputError
from visavis.evaluation.protocols.plans import Plan, Population
from visavis.evaluation.protocols.trials import Trials
from visavis.progress import Track
from visavis.scoring import Row, score_all

NAME = "product"


def product_by_person(engine: Engine, population: Population, track: Track, warn: Callable[[str], object]) -> Trials:
    population.require(2, 2, "an evaluation")
    plan = Plan.by_role(population, population.albums)
    if not len(plan.probes):
        raise BadInputError("every sample has the role `reference`; leave the role of the probes empty")
    references = [population.samples[index] for index in np.concatenate(plan.references)]
    rows = score_all(engine, references, [population.samples[index] for index in plan.probes], track, warn)
    table = _results(rows).reshape(len(plan.probes), len(plan.references), 2)
    scores, accepted = table[plan.columns, plan.rows].T
    return Trials(population, plan.first_samples[plan.rows], plan.probes[plan.columns], {NAME: scores}, accepted > 0)


def product_by_pairs(engine: Engine, population: Population, pairs: Integers, warn: Callable[[str], object]) -> Trials:
    sides = (([population.samples[reference]], [population.samples[probe]]) for reference, probe in pairs)
    scores, accepted = _results(row for pair in sides for row in score_all(engine, *pair, warn=warn)).T
    return Trials(population, pairs[:, 0], pairs[:, 1], {NAME: scores}, accepted > 0)


def _results(rows: Iterable[Row]) -> Floats:
    """(rows, 2): the score, and 1 for an accept."""
    results = ((np.nan if score is None else score, outcome is Outcome.ACCEPT) for *_, score, outcome in rows)
    return np.fromiter(results, (float, 2))
