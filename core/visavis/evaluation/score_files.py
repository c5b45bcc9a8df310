"""Reading score files. pandas parses a clean one; any other is read row by row, so that an error names its line."""

import csv
import warnings
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from visavis.arrays import Flags, Floats
from visavis.errors import BadInputError, VisavisError
from visavis.evaluation.score_layouts import (
    GENUINE_LABELS,
    IMPOSTOR_LABELS,
    LABEL,
    MISSING_WORDS,
    OUTCOME,
    SCORE,
    score_layout,
)
from visavis.evaluation.score_set import MODEL, PROBE, PROBE_KEY, REFERENCE, ScoreSet
from visavis.ids import canonical_id
from visavis.tables import ENCODING, Layout, at_line, cell_text, column_name, raw_rows

_Columns = dict[str, pd.Categorical]
_LARGE_BYTES = 1 << 20


@dataclass(frozen=True)
class Reading:
    """How to take a file's numbers."""

    distance: bool = False
    """Lower is a better match. Such scores are negated."""
    missing: float | None = None
    """The value that marks a failed comparison. None: -1 if it lies far from all other scores. NaN: no value does."""
    extra: Sequence[str] = ()
    """Further columns to keep."""
    keys: bool = True
    """Whether to keep the probe keys, which only joining needs."""


def read_scores(path: Path, reading: Reading | None = None, warn: Callable[[str], object] = warnings.warn) -> ScoreSet:
    reading = reading or Reading()
    layout = score_layout(path)
    table = layout.table
    extra = [column_name(name) for name in reading.extra]
    for name in extra:
        if name not in ((REFERENCE, PROBE) if layout.matrix else table.columns):
            raise BadInputError(f"{path} has no column {name!r}; name a column of its header")
    if layout.matrix:
        scores, columns = _read_matrix(table)
    else:
        named = REFERENCE in table.columns and PROBE in table.columns
        wanted = [*((REFERENCE, PROBE) if named else [LABEL]), OUTCOME, *extra, *(PROBE_KEY, MODEL) * reading.keys]
        names = [name for name in dict.fromkeys(wanted) if name in table.columns and name != SCORE]
        quick = _read_clean(table, names) if path.stat().st_size > _LARGE_BYTES else None
        scores, columns = quick or _read_rows(table, names)
    if not len(scores):
        raise BadInputError(f"{path} has a header and no scores; add a row for each trial")
    _blank_failures(scores, reading.missing, path, warn)
    accepted = _is_among(columns[OUTCOME], ["accept"]) if OUTCOME in columns else None
    if accepted is not None and not _is_among(columns[OUTCOME], ["accept", "reject", "undecided"]).all():
        accepted = None  # some other program's column
    trials = ScoreSet(str(path), -scores if reading.distance else scores, _genuine(columns), columns, accepted)
    if trials.names_people and (doubt := _doubt_about_ids(trials, layout.matrix)):
        warn(f"{path}: {doubt}")
    return trials


def _doubt_about_ids(trials: ScoreSet, matrix: bool) -> str | None:
    """A mistyped id, or a matrix's row of totals, would otherwise pass for an impostor."""
    people = trials.columns[PROBE].categories
    spellings: dict[str, str] = {}
    for person in people:
        if (other := spellings.setdefault(person.casefold(), person)) != person:
            return f"{other!r} and {person!r} count as two people; spell them alike if they are one"
    if matrix and len(alone := np.setdiff1d(np.arange(len(people)), trials.columns[PROBE].codes[trials.genuine])):
        return (
            f"{len(alone)} of the labels, such as {people[alone[-1]]!r}, are not on both a row and a column and give "
            "only impostor trials; correct or remove any that is not a person"
        )
    return None


def _blank_failures(scores: Floats, missing: float | None, path: Path, warn: Callable[[str], object]) -> None:
    """-1 is a true score for a cosine or a log ratio, but then other scores come near it."""
    marked = scores == (-1 if missing is None else missing)
    if missing is None and marked.any():
        others = scores[~marked & ~np.isnan(scores)]
        if not len(others) or others.min() < 0 or others.min() == others.max():
            if len(others) and others.min() > -0.5:
                warn(f"{path}: {marked.sum():,} scores are exactly -1; if that marks a failure, give --missing -1")
            return
        warn(
            f"{path}: {marked.sum():,} scores are -1 and no other is negative, so they are taken as failed "
            "comparisons; give --missing none if they are scores"
        )
    scores[marked] = np.nan


def _is_among(column: pd.Categorical, words: Sequence[str]) -> Flags:
    among: Flags = np.array([text.lower() in words for text in column.categories], bool)[column.codes]
    return among


def _genuine(columns: _Columns) -> Flags:
    if REFERENCE not in columns or PROBE not in columns:
        return _is_among(columns[LABEL], GENUINE_LABELS)
    people = columns[REFERENCE].categories.union(columns[PROBE].categories)
    for name in (REFERENCE, PROBE):  # one code for a person on either side
        columns[name] = columns[name].set_categories(people)
    same: Flags = columns[REFERENCE].codes == columns[PROBE].codes
    return same


def _text(column: str, raw: str) -> str:
    text = cell_text(raw)
    if column == LABEL and text.lower() not in GENUINE_LABELS + IMPOSTOR_LABELS:
        raise BadInputError(f"{text!r} is not a label; use 1 for genuine and -1 or 0 for impostor")
    if column in (REFERENCE, PROBE):
        return canonical_id(text)
    return canonical_id(text, "probe") if column == PROBE_KEY and text else text


def _number(text: str, table: Layout, line: int) -> float:
    try:
        value = float(text)
    except ValueError:
        text = cell_text(text)
        if text in MISSING_WORDS:
            return np.nan
        try:
            value = float(text.replace(",", ".").replace("\u2212", "-"))
        except ValueError:
            value = np.inf
        if table.separator == "," and len(text.partition(",")[2]) == 3 and not text.lstrip("-").startswith("0"):
            value = np.inf  # 1,234 may be a thousand or one
    if abs(value) > 1e150:
        raise BadInputError(
            f"{table.path}, line {line}: {text!r} is not a finite score; write a plain number such as 1234.5, or "
            "nan for a failed comparison"
        )
    return value


def _categorical(codes: np.ndarray, texts: Sequence[str]) -> pd.Categorical:
    """Several raw spellings may have become one text."""
    merged, categories = pd.factorize(pd.Index(texts, dtype=object))
    return pd.Categorical.from_codes(merged.astype(np.int32)[codes], categories)


def _read_rows(table: Layout, names: Sequence[str]) -> tuple[Floats, _Columns]:
    score_at, places = table.columns.index(SCORE), [table.columns.index(name) for name in names]
    scores = array("d")
    kept: list[tuple[str, int, array[int], dict[str, int], list[str]]] = [
        (name, place, array("i"), {}, []) for name, place in zip(names, places, strict=True)
    ]
    for line, cells in raw_rows(table, max(score_at, *places) + 1):
        scores.append(_number(cells[score_at], table, line))
        for name, place, codes, seen, texts in kept:
            if cells[place] not in seen:
                seen[cells[place]] = len(texts)
                with at_line(table.path, line):
                    texts.append(_text(name, cells[place]))
            codes.append(seen[cells[place]])
    return np.array(scores), {name: _categorical(np.asarray(codes), texts) for name, _, codes, _, texts in kept}


def _read_clean(table: Layout, names: Sequence[str]) -> tuple[Floats, _Columns] | None:
    """None unless every row is plainly right: `_read_rows` decides about the rest."""
    score_at, places = table.columns.index(SCORE), [table.columns.index(name) for name in names]
    spaced = table.separator == " "
    scores, parts = [], []
    try:
        with pd.read_csv(
            table.path,
            sep=r"\s+" if spaced else table.separator,
            quoting=csv.QUOTE_NONE if spaced else csv.QUOTE_MINIMAL,
            header=None,
            skiprows=table.header_line,
            skipinitialspace=True,
            encoding=ENCODING,
            dtype={place: float if place == score_at else object for place in range(len(table.header))},
            keep_default_na=False,
            na_values={score_at: MISSING_WORDS},
            chunksize=500_000,
        ) as chunks:
            for chunk in chunks:
                if chunk.shape[1] != len(table.header):
                    return None
                scores.append(chunk[score_at].to_numpy())
                parts.append([pd.Categorical.from_codes(*pd.factorize(chunk[place])) for place in places])
        columns = {}
        for name, pieces in zip(names, zip(*parts, strict=True), strict=True):
            raw = pd.api.types.union_categoricals(pieces)
            if (raw.codes < 0).any() or any(text.startswith("#") for text in raw.categories):
                return None
            columns[name] = _categorical(raw.codes, [_text(name, text) for text in raw.categories])
    except (ValueError, VisavisError):
        return None
    joined = np.concatenate(scores)
    if np.isnan(joined).any():  # pandas pads a short row, which then looks like a missing score
        _require_whole_rows(table, max(score_at, *places) + 1)
    return None if (np.abs(joined) > 1e150).any() else (joined, columns)


def _require_whole_rows(table: Layout, needed: int) -> None:
    for _ in raw_rows(table, needed):
        pass


def _read_matrix(table: Layout) -> tuple[Floats, _Columns]:
    labels = list(table.header[1:])
    while not labels[-1]:
        labels.pop()
    with at_line(table.path, table.header_line):
        references = [canonical_id(label) for label in labels]
    scores, probes, keys = array("d"), [], []
    seen: Counter[str] = Counter()
    for line, cells in raw_rows(table, len(labels) + 1):
        with at_line(table.path, line):
            probes.append(probe := _text(PROBE, cells[0]))
        seen[probe] += 1
        keys.append(probe if seen[probe] == 1 else f"{probe}#{seen[probe]}")
        scores.extend(_number(cell, table, line) for cell in cells[1 : len(labels) + 1])
    rows, across = np.divmod(np.arange(len(scores), dtype=np.int32), len(labels))
    columns = {
        REFERENCE: _categorical(across, references),
        PROBE: _categorical(rows, probes),
        PROBE_KEY: _categorical(rows, keys),
    }
    return np.array(scores), columns
