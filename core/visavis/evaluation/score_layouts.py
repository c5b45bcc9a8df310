"""Which kind of score file this is, and which of its columns say what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from visavis.errors import BadInputError
from visavis.evaluation.score_set import MODEL, PROBE, PROBE_KEY, REFERENCE
from visavis.tables import SEPARATORS, Layout, cell_text, find_header, head, require_header, split_lines

SCORE, LABEL, OUTCOME = "score", "label", "outcome"
MISSING_WORDS = ("", "nan", "NaN", "NAN", "-nan", "NA", "N/A", "n/a", "#N/A", "None", "null", "NULL")
GENUINE_LABELS = ("1", "+1", "1.0", "true", "genuine")
IMPOSTOR_LABELS = ("-1", "0", "-1.0", "0.0", "false", "impostor", "imposter")

_BOB_COLUMNS = {
    2: (LABEL, SCORE),
    4: (REFERENCE, PROBE, PROBE_KEY, SCORE),
    5: (REFERENCE, MODEL, PROBE, PROBE_KEY, SCORE),
}
# Other names that bob's releases have given these columns.
_ALIASES = {"probe_template_id": PROBE_KEY, "probe_reference_id": PROBE_KEY, "bio_ref_template_id": MODEL}
_NUMBER = re.compile(r"[+\-\u2212]?(\d[\d.,]*|[.,]\d+|inf(inity)?)(e[+-]?\d+)?", re.IGNORECASE)
_PEEK = 40  # cells of a matrix's row that are looked at


@dataclass(frozen=True)
class ScoreLayout:
    table: Layout
    matrix: bool = False
    """References across, probes down, and a label at the head of each."""


def is_manifest(path: Path) -> bool:
    """Two of its three columns make it one, so that the manifest's reader can name the third."""
    named = find_header(path, lambda columns: len({"subject", "sample", "path"}.intersection(columns)) > 1)
    return named is not None and SCORE not in named.columns


def score_layout(path: Path) -> ScoreLayout:
    if named := find_header(path, lambda columns: SCORE in columns and _says_class(columns)):
        columns = list(require_header(path, [SCORE, LABEL if LABEL in named.columns else PROBE]).columns)
        aliases: dict[str, str] = {}
        for alias, name in _ALIASES.items():
            if alias in columns and name not in columns and name not in aliases.values():
                aliases[alias] = name
        return ScoreLayout(replace(named, aliases=aliases))
    if find_header(path, lambda columns: len(columns) > 1 and not {REFERENCE, PROBE, SCORE}.isdisjoint(columns)):
        require_header(path, [REFERENCE, PROBE, SCORE])
    lines = head(path)
    for separator in ("\t", ";", ",", "|", " "):
        if found := _unnamed_layout(path, lines, separator):
            return found
    raise BadInputError(
        f"{path} holds no scores in a known form; give bob's 2, 4 or 5 columns, a labelled matrix, or CSV with the "
        f"columns {REFERENCE},{PROBE},{PROBE_KEY},{SCORE}"
    )


def _says_class(columns: Sequence[str]) -> bool:
    return LABEL in columns or (REFERENCE in columns and PROBE in columns)


def _is_score(cell: str) -> bool:
    return cell in MISSING_WORDS or _NUMBER.fullmatch(cell) is not None


def _unnamed_layout(path: Path, lines: list[str], separator: str) -> ScoreLayout | None:
    """The table is as wide as most lines are, and starts at the first line of that width."""
    try:
        split = [(line, cells) for line, cells in split_lines(lines, separator, path) if "".join(cells).strip()]
    except BadInputError:
        return None
    split = [(line, cells) for line, cells in split if not cells[0].startswith("#")]
    widths = [len(cells) for _, cells in split]
    width = max(widths, key=lambda width: (widths.count(width), width), default=0)
    rows = [
        (line, [cell_text(cell) for cell in cells[:_PEEK]], cells)
        for line, cells in split
        if len(cells) == width and any(cell.strip() for cell in cells[1:])
    ]
    if width < 2 or not rows:
        return None
    (line, first, raw), body = rows[0], [cells for _, cells, _ in rows[1:]]
    if separator in SEPARATORS and _is_matrix(first, body, width):
        return ScoreLayout(Layout(path, separator, tuple(map(cell_text, raw)), line), matrix=True)
    for line, cells, _ in rows:
        labelled = width > 2 or cells[0].lower() in GENUINE_LABELS + IMPOSTOR_LABELS
        if width in _BOB_COLUMNS and labelled and _is_score(cells[-1]):
            # A damaged first row must be reported, not passed over as a title.
            start = min(at for at, above in split if at == line or (len(above) > 1 and _is_data(above)))
            return ScoreLayout(Layout(path, separator, _BOB_COLUMNS[width], start - 1))
    return None


def _is_data(cells: list[str]) -> bool:
    return "." in cells[-1] and _is_score(cells[-1].strip())


def _is_matrix(first: list[str], body: list[list[str]], width: int) -> bool:
    if width < 3 or not body or 2 * sum(all(map(_is_score, cells[1:])) for cells in body) < len(body):
        return False
    # With numbers for ids, bob's columns are all numbers too, but their first row ends in a score and has no gap.
    return not first[0] or width not in _BOB_COLUMNS or not _is_score(first[-1])
