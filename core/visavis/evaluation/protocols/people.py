"""Any data set, split by person: a third train the matchers, a third the fusion and thresholds, a third are tested."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.evaluation.protocols.faces import Faces
from visavis.evaluation.protocols.matching import as_method, carry_out
from visavis.evaluation.protocols.plans import Plan, Population
from visavis.evaluation.protocols.trials import Split
from visavis.matchers.base import Matcher
from visavis.matchers.blends import MIN_PEOPLE
from visavis.matchers.pyramid import stage_inputs
from visavis.matchers.registry import train_matchers


@dataclass(frozen=True, eq=False)
class Division:
    """Three parts that share no person."""

    training: Integers
    development: Plan
    test: Plan


def draw_thirds(population: Population, rng: np.random.Generator) -> Division:
    """Each set is shared out evenly. People with one sample only train."""
    population.require(3 * MIN_PEOPLE, 2, "splitting the people in three")
    shuffled = [population.albums[index] for index in rng.permutation(len(population.albums))]
    albums = sorted((album for album in shuffled if len(album) > 1), key=lambda album: population.sets[album[0]])
    training = np.concatenate(albums[::3] + [album for album in shuffled if len(album) == 1])
    return Division(training, Plan.by_role(population, albums[1::3]), Plan.by_role(population, albums[2::3]))


def train_and_match(faces: Faces, division: Division, family: str, gaussians: int, rng: np.random.Generator) -> Split:
    """The scores of a world's seven matchers."""

    def describe(matcher: Matcher, rows: Integers) -> Floats:
        return matcher.describe(stage_inputs(faces.pixels[rows])[matcher.stage])

    rows = faces.rows(division.training)
    labels = faces.people[rows], faces.owners[rows]
    matchers = train_matchers(faces.pixels[rows], *labels, family=family, gaussians=gaussians, rng=rng)
    systems = {name: (partial(describe, matcher), as_method(matcher)) for name, matcher in matchers.items()}
    return Split(carry_out(faces, division.test, systems), carry_out(faces, division.development, systems))
