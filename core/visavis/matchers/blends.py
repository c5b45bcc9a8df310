"""Averages over several people: the only form in which a world keeps anything like a face."""

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.errors import BadInputError

PEOPLE_PER_BLEND = 5
MIN_PEOPLE = PEOPLE_PER_BLEND + 1  # with five, every blend would hold the same people


def require_people(people: Integers) -> None:
    found = len(np.unique(people))
    if found < MIN_PEOPLE:
        raise BadInputError(
            f"the matchers need at least {MIN_PEOPLE} people to train on and have {found}, because all that a world "
            f"stores averages {PEOPLE_PER_BLEND} or more; add people"
        )


def blends(vectors: Floats, people: Integers, count: int, rng: np.random.Generator) -> Floats:
    """Vectors (n, d), to `count` averages (count, d), each of one vector from each of five different people."""
    require_people(people)
    order = np.argsort(people, kind="stable")
    _, starts, sizes = np.unique(people[order], return_index=True, return_counts=True)
    chosen = np.array([rng.choice(len(sizes), PEOPLE_PER_BLEND, replace=False) for _ in range(count)])
    averages: Floats = vectors[order[starts[chosen] + rng.integers(sizes[chosen])]].mean(axis=1)
    return averages
