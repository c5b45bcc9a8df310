"""The scores that a protocol produced."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from visavis.arrays import Flags, Floats, Integers
from visavis.evaluation.protocols.plans import Plan, Population


@dataclass(frozen=True, eq=False)
class Trials:
    population: Population
    references: Integers  # (n,): the first sample of each trial's reference
    probes: Integers  # (n,)
    scores: dict[str, Floats]  # (n,) by system, the main one last; NaN where either side had no usable face
    accepted: Flags | None = None  # (n,): the product's decisions

    @classmethod
    def of(cls, population: Population, plan: Plan, matrices: dict[str, Floats]) -> Self:
        """From each system's scores (references, probes)."""
        scores: dict[str, Floats] = {
            name: matrix[plan.rows, plan.columns].astype(np.float64) for name, matrix in matrices.items()
        }
        return cls(population, plan.first_samples[plan.rows], plan.probes[plan.columns], scores)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        accepted = [part.accepted for part in parts if part.accepted is not None]
        return cls(
            parts[0].population,
            np.concatenate([part.references for part in parts]),
            np.concatenate([part.probes for part in parts]),
            {name: np.concatenate([part.scores[name] for part in parts]) for name in parts[0].scores},
            np.concatenate(accepted) if accepted else None,
        )

    @property
    def genuine(self) -> Flags:
        same: Flags = self.population.people[self.references] == self.population.people[self.probes]
        return same

    def labelled(self, column: str, value: str) -> Self:
        """The trials whose probe has `value` in the manifest's `column`."""
        chosen = (np.array(self.population.labels(column)) == value)[self.probes]
        return replace(
            self,
            references=self.references[chosen],
            probes=self.probes[chosen],
            scores={name: scores[chosen] for name, scores in self.scores.items()},
            accepted=None if self.accepted is None else self.accepted[chosen],
        )


@dataclass(frozen=True, eq=False)
class Split:
    """Fusion and thresholds may learn from `development`. Nothing learns from `test`."""

    test: Trials
    development: Trials | None = None
