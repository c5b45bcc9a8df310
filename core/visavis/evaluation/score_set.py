"""One system's trials: who was compared with whom, and the score."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from visavis.arrays import Flags, Floats
from visavis.errors import BadInputError

TRIAL_COLUMNS = ("bio_ref_subject_id", "probe_subject_id", "probe_key")
REFERENCE, PROBE, PROBE_KEY = TRIAL_COLUMNS
MODEL = "bio_ref_reference_id"


@dataclass(frozen=True, eq=False)
class ScoreSet:
    name: str
    scores: Floats
    """Higher is a better match. NaN is a failure to acquire."""
    genuine: Flags
    columns: dict[str, pd.Categorical] = field(default_factory=dict)
    """Text about each trial: `TRIAL_COLUMNS` if people are named, and any column to group by."""
    accepted: Flags | None = None
    """The system's own decisions, if it made any."""

    @property
    def names_people(self) -> bool:
        return REFERENCE in self.columns

    def take(self, rows: NDArray[Any]) -> "ScoreSet":
        return replace(
            self,
            scores=self.scores[rows],
            genuine=self.genuine[rows],
            columns={name: column[rows] for name, column in self.columns.items()},
            accepted=None if self.accepted is None else self.accepted[rows],
        )

    def scored(self) -> "ScoreSet":
        missing = np.isnan(self.scores)
        return self.take(~missing) if missing.any() else self

    def require_measurable(self) -> None:
        present = ~np.isnan(self.scores)
        for kind, chosen in (("genuine", self.genuine), ("impostor", ~self.genuine)):
            if not (present & chosen).any():
                raise BadInputError(
                    f"{self.name} has no {kind} trial with a score; both classes are needed, and a trial is genuine "
                    "when its two subject ids are equal or its label is 1"
                )
        if np.nanmin(self.scores) == np.nanmax(self.scores):
            raise BadInputError(f"{self.name} is constant, with one score for all trials; check that matcher")
