"""Several matchers' scores of the same trials, side by side."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from visavis.arrays import Floats
from visavis.errors import BadInputError
from visavis.evaluation.score_set import MODEL, PROBE_KEY, TRIAL_COLUMNS, ScoreSet


def joined(matchers: Sequence[ScoreSet], warn: Callable[[str], object]) -> tuple[ScoreSet, Floats]:
    """Every trial that any matcher has, in order of first appearance, and their (trials, matchers) scores.

    Trials are joined on reference subject, probe subject and probe key. Files that lack these are joined by row.
    """
    first = matchers[0]
    if len(matchers) == 1 or not all(PROBE_KEY in each.columns and each.names_people for each in matchers):
        for other in matchers[1:]:
            if not np.array_equal(first.genuine, other.genuine) or any(
                not np.array_equal(first.columns[name], other.columns[name])
                for name in first.columns.keys() & other.columns.keys() & set(TRIAL_COLUMNS)
            ):
                raise BadInputError(
                    f"{first.name} and {other.name} can only be joined row by row, but their trials differ; list the "
                    f"same trials in the same order, or give the columns {','.join(TRIAL_COLUMNS)}"
                )
        return first, np.column_stack([each.scores for each in matchers])

    names = [*TRIAL_COLUMNS, *[MODEL] * all(MODEL in each.columns for each in matchers)]
    table = pd.DataFrame(
        {name: pd.api.types.union_categoricals([_as_text(each.columns[name]) for each in matchers]) for name in names}
    )
    trial = table.groupby(names, observed=True, sort=False).ngroup().to_numpy()
    firsts = np.unique(trial, return_index=True)[1]
    scores = np.full((len(firsts), len(matchers)), np.nan)
    parts = np.split(trial, np.cumsum([len(each.scores) for each in matchers])[:-1])
    for column, (each, rows) in enumerate(zip(matchers, parts, strict=True)):
        if (repeated := np.bincount(rows)[rows] > 1).any():
            key = ", ".join(repr(each.columns[name][repeated.argmax()]) for name in TRIAL_COLUMNS)
            raise BadInputError(f"{each.name} lists the trial {key} twice; give each probe its own key")
        if column and not np.isin(rows, parts[0]).any():
            raise BadInputError(f"{each.name} shares no trial with {first.name}; use the same ids and probe keys")
        scores[rows, column] = each.scores
    for each in matchers:
        if absent := len(firsts) - len(each.scores):
            warn(f"{each.name} lacks {absent:,} of the {len(firsts):,} trials; they count as missing scores")
    genuine = np.concatenate([each.genuine for each in matchers])[firsts]
    return ScoreSet(first.name, scores[:, 0], genuine, {name: table[name].array[firsts] for name in names}), scores


def _as_text(column: pd.Categorical) -> pd.Categorical:
    return pd.Categorical.from_codes(column.codes, column.categories.astype(object))
