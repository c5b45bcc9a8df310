"""Who is compared with whom. Samples are known by their place in the population."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from visavis.arrays import Flags, Integers
from visavis.datasets import Sample
from visavis.errors import BadInputError

_MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class Population:
    samples: Sequence[Sample]
    people: Integers  # of each sample
    sets: Integers  # of each sample: the manifest's `set`, people recorded under one condition
    albums: Sequence[Integers]  # each person's samples

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        people = np.unique([sample.subject for sample in samples], return_inverse=True)[1]
        sets = np.unique([sample.labels.get("set", "") for sample in samples], return_inverse=True)[1]
        albums = np.split(np.argsort(people, kind="stable"), np.cumsum(np.bincount(people))[:-1])
        return cls(samples, people, sets, albums)

    def labels(self, column: str) -> list[str]:
        return [sample.labels.get(column, "") for sample in self.samples]

    def named(self, albums: Sequence[Integers]) -> str:
        """The owners of `albums`, for a message."""
        names = ", ".join(repr(self.samples[album[0]].subject) for album in albums[:_MOST_NAMED])
        return names if len(albums) <= _MOST_NAMED else f"{names} and {len(albums) - _MOST_NAMED} more"

    def require(self, people: int, samples: int, purpose: str) -> None:
        """Refuses a population with fewer than `people` who have `samples` each."""
        short = [album for album in self.albums if len(album) < samples]
        found = len(self.albums) - len(short)
        if found < people:
            remedy = f"add people, or photos or clips of {self.named(short)}" if short else "add people"
            raise BadInputError(
                f"{purpose} needs {people} people with {samples} or more samples each, and found {found}; {remedy}"
            )


@dataclass(frozen=True, eq=False)
class Plan:
    """Trial t compares `references[rows[t]]`, the samples pooled into one reference, with `probes[columns[t]]`."""

    references: Sequence[Integers]
    probes: Integers
    rows: Integers
    columns: Integers

    @classmethod
    def crossed(cls, population: Population, references: Sequence[Integers], probes: Integers) -> Self:
        """Every probe against every reference that it is no part of.

        Impostors stay within a set: across sets the camera would give them away.
        """
        first = np.array([reference[0] for reference in references])
        same_person = population.people[first, None] == population.people[probes]
        wanted: Flags = same_person | (population.sets[first, None] == population.sets[probes])
        for row, reference in zip(wanted, references, strict=True):
            row[np.isin(probes, reference)] = False
        return cls(references, probes, *np.nonzero(wanted))

    @classmethod
    def by_role(cls, population: Population, albums: Sequence[Integers]) -> Self:
        """A person's reference is their samples whose `role` is `reference`, or else their first; the rest probe."""
        marked = np.array(population.labels("role")) == "reference"
        references = [album[marked[album]] if marked[album].any() else album[:1] for album in albums]
        return cls.crossed(population, references, np.setdiff1d(np.concatenate(albums), np.concatenate(references)))

    @property
    def first_samples(self) -> Integers:
        return np.array([reference[0] for reference in self.references])

    @property
    def samples(self) -> Integers:
        return np.union1d(np.concatenate(self.references), self.probes)
