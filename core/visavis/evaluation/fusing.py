"""Fusing score files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from visavis.arrays import Floats
from visavis.errors import BadInputError
from visavis.evaluation.joining import joined
from visavis.evaluation.score_files import Reading, read_scores
from visavis.evaluation.score_layouts import LABEL, SCORE
from visavis.evaluation.score_set import MODEL, PROBE, TRIAL_COLUMNS, ScoreSet
from visavis.fusion.methods import DEFAULT_METHOD, METHODS
from visavis.fusion.monotone import MonotoneFusion
from visavis.tables import write_table

Warn = Callable[[str], object]


def fuse_files(
    train: Sequence[Path],
    test: Sequence[Path],
    output: Path,
    warn: Warn,
    method: str | None = None,
    distances: Sequence[int] = (),
    missing: float | None = None,
) -> tuple[int, list[float]]:
    """Each list has one file for each matcher. Returns the number of trials, and the weights if the method has any."""
    method = method or DEFAULT_METHOD
    if method not in METHODS:
        raise BadInputError(f"there is no fusion method {method!r}; choose one of {', '.join(METHODS)}")
    if len(train) != len(test):
        raise BadInputError(f"{len(train)} training and {len(test)} test files; give one of each for every matcher")
    if max(distances, default=0) >= len(train):
        raise BadInputError(f"there is no matcher {max(distances) + 1}; count the {len(train)} files from 1")
    training, testing = [], []
    for index, (known_path, new_path) in enumerate(zip(train, test, strict=True)):
        reading = Reading(distance=index in distances, missing=missing)
        known = read_scores(known_path, reading, warn)
        known.require_measurable()
        if not reading.distance and _runs_backwards(known):
            warn(f"{known_path}: genuine trials score lower than impostors, so this matcher is taken to give distances")
            known, reading = replace(known, scores=-known.scores), replace(reading, distance=True)
        training.append(known)
        testing.append(read_scores(new_path, reading, warn))
    known, known_scores = joined(training, warn)
    trials, scores = joined(testing, warn)
    people = known.columns[PROBE].codes if known.names_people else None
    fusion = METHODS[method]().fit(known_scores, known.genuine, groups=people)
    _write(output, trials, fusion.decision_function(scores))
    return len(scores), fusion.table_.weights.tolist() if isinstance(fusion, MonotoneFusion) else []


def _runs_backwards(matcher: ScoreSet) -> bool:
    """Whether genuine scores rank below impostors' by three standard errors of the area under the ROC curve."""
    scored = matcher.scored()
    genuine, impostors = scored.scores[scored.genuine], np.sort(scored.scores[~scored.genuine])
    ranks = np.searchsorted(impostors, genuine, "left") + np.searchsorted(impostors, genuine, "right")
    error = np.sqrt((1 / len(genuine) + 1 / len(impostors)) / 12)
    return bool(ranks.mean() / 2 / len(impostors) < 0.5 - min(3 * error, 0.4))


def _write(path: Path, trials: ScoreSet, fused: Floats) -> None:
    if not trials.names_people:
        write_table(path, [LABEL, SCORE], zip(np.where(trials.genuine, 1, -1).tolist(), fused.tolist(), strict=True))
        return
    first = [name for name in TRIAL_COLUMNS if name in trials.columns]
    last = [MODEL] * (MODEL in trials.columns)
    cells = {name: np.asarray(trials.columns[name], object) for name in first + last} | {SCORE: fused.tolist()}
    names = [*first, SCORE, *last]
    write_table(path, names, zip(*(cells[name] for name in names), strict=True))
