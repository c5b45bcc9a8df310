"""The served product under a protocol. Its world is trained and calibrated already, so every person is tested."""

from collections.abc import Callable

import numpy as np

from visavis.arrays import Integers
from visavis.decision.results import Outcome
from visavis.engine import Engine
from visavis.errors import BadInputError, EnrolmentError
from visavis.evaluation.protocols.plans import Plan, Population
from visavis.evaluation.protocols.trials import Trials
from visavis.progress import Track
from visavis.scoring import score_all

NAME = "product"


def product_by_person(engine: Engine, population: Population, track: Track, warn: Callable[[str], object]) -> Trials:
    population.require(2, 2, "an evaluation")
    plan = Plan.by_role(population, population.albums)
    if not len(plan.probes):
        raise BadInputError("every sample has the role `reference`; leave the role of the probes empty")
    references = [population.samples[index] for index in np.concatenate(plan.references)]
    rows = score_all(engine, references, [population.samples[index] for index in plan.probes], track, warn)
    results = ((np.nan if score is None else score, outcome is Outcome.ACCEPT) for *_, score, outcome in rows)
    table = np.fromiter(results, (float, 2)).reshape(len(plan.probes), len(plan.references), 2)
    scores, accepted = table[plan.columns, plan.rows].T
    return Trials(population, plan.first_samples[plan.rows], plan.probes[plan.columns], {NAME: scores}, accepted > 0)


def product_by_pairs(engine: Engine, population: Population, pairs: Integers, warn: Callable[[str], object]) -> Trials:
    """A reference photo with a second face in it is enrolled from its main one, as the benchmark intends."""
    scores, accepted = np.full(len(pairs), np.nan), np.zeros(len(pairs), bool)
    for index, pair in enumerate(pairs):
        reference, probe = (population.samples[place] for place in pair)
        try:
            (score,), (outcome,) = engine.score([engine.enroll(*reference.paths, tolerant=True)], *probe.paths)
            scores[index], accepted[index] = score, outcome is Outcome.ACCEPT
        except (EnrolmentError, BadInputError) as error:
            warn(f"pair of {reference.name!r} and {probe.name!r}: {error}")
    return Trials(population, pairs[:, 0], pairs[:, 1], {NAME: scores}, accepted)
