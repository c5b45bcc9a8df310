"""Delimited text as people and spreadsheets save it: the one reader and writer of manifests and score files."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

from visavis.drafts import drafted
from visavis.errors import BadInputError, VisavisError

ENCODING = "utf-8-sig"
SEPARATORS = (",", ";", "\t", "|")
HEAD_LINES = 100
"""How far down a file its header may be."""

# A leading apostrophe stops a spreadsheet from running a cell. One at either end also keeps outer spaces, which
# the reader would strip. Text that already looks guarded gets one more, so that reading is the exact inverse.
_NEEDS_GUARD = re.compile(r"\A(?='*[=+\-@\s])|(\s'*)\Z")
_GUARD = re.compile(r"\A'(?='*[=+\-@\s])|(\s'*)'\Z")


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]


@dataclass(frozen=True)
class Layout:
    """Where a file's table starts and how its rows split."""

    path: Path
    separator: str
    """A space stands for any run of white space."""
    header: tuple[str, ...]
    """The header's cells as written, or made-up names if the file has none."""
    header_line: int
    """The last line before the rows."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Columns that the reader knows by another name."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.aliases.get(name, name) for name in map(column_name, self.header))


def column_name(text: str) -> str:
    """`Probe key`, `probe-key` and `PROBE_KEY` are one column."""
    return re.sub(r"[\s_-]+", "_", text.lstrip("#\ufeff ").casefold())


def cell_text(raw: str) -> str:
    """A cell without the spaces around it and without the writer's guard."""
    text = raw.strip()
    return _GUARD.sub(r"\1", text) if "'" in text else text


@contextmanager
def at_line(path: Path, line: int) -> Iterator[None]:
    """Names the file and line in any error about one row."""
    try:
        yield
    except VisavisError as error:
        raise type(error)(f"{path}, line {line}: {error}") from error


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding=ENCODING, newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8") from error


def split_lines(lines: Iterable[str], separator: str, path: Path, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and raw cells, blank rows included. `start` lines came before these."""
    if separator == " ":
        yield from enumerate(map(str.split, lines), start + 1)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise BadInputError(f"{path}, line {line}: {error}; look for a quote that is never closed") from error


def head(path: Path) -> list[str]:
    with opened(path) as file:
        return list(islice(file, HEAD_LINES))


def find_header(path: Path, accepts: Callable[[Sequence[str]], bool]) -> Layout | None:
    """The first line whose column names, under some separator, `accepts` takes. Lines above it are a title."""
    for line, text in enumerate(head(path), 1):
        for separator in SEPARATORS:
            for _, cells in split_lines([text[: csv.field_size_limit()]], separator, path):
                layout = Layout(path, separator, tuple(map(cell_text, cells)), line)
                if accepts(layout.columns):
                    return layout
    return None


def require_header(path: Path, required: Sequence[str]) -> Layout:
    layout = find_header(path, set(required).issubset)
    if layout is None:
        partial = find_header(path, lambda columns: not set(required).isdisjoint(columns))
        missing = ", ".join(name for name in required if partial is None or name not in partial.columns)
        raise BadInputError(f"{path} has no column {missing}; start it with a header such as {','.join(required)}")
    for name in filter(None, layout.columns):
        if layout.columns.count(name) > 1:
            raise BadInputError(f"{path}, line {layout.header_line}: column {name!r} appears twice; rename one")
    return layout


def is_filler(cells: Sequence[str], layout: Layout) -> bool:
    """A blank row, a comment, or the header again where files were joined."""
    first = cells[0].strip() if cells else ""
    if not first or first.startswith("#"):
        return (bool(first) and layout.separator == " ") or not "".join(cells[1:]).strip()
    return first.lstrip("\ufeff") == layout.header[0] and tuple(map(cell_text, cells[1:])) == layout.header[1:]


def raw_rows(layout: Layout, needed: int) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header, each with at least its first `needed` cells and none past the header's width."""
    width = len(layout.header)
    with opened(layout.path) as file:
        lines = islice(file, layout.header_line, None)
        for line, cells in split_lines(lines, layout.separator, layout.path, layout.header_line):
            if is_filler(cells, layout):
                continue
            if len(cells) < needed or (len(cells) > width and "".join(cells[width:]).strip()):
                raise BadInputError(
                    f"{layout.path}, line {line} has {len(cells)} cell{'s' * (len(cells) != 1)} where the table has "
                    f"{width}; complete or remove the row, and quote any cell that holds the separator"
                )
            yield line, cells


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows of a table with these columns. Cells are keyed by `column_name`."""
    layout = require_header(path, required)
    columns = layout.columns
    rows = []
    for line, cells in raw_rows(layout, needed=max(map(columns.index, required)) + 1):
        padded = [*map(cell_text, cells), *[""] * len(columns)]
        rows.append(Row(line, {name: text for name, text in zip(columns, padded, strict=False) if name}))
    return rows


def guarded(text: str) -> str:
    """`text` as a cell that no spreadsheet will run."""
    return _NEEDS_GUARD.sub(r"\1'", text)


def write_rows(file: TextIO, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Writes CSV. Numbers stay numbers; None and NaN are empty cells."""
    writer = csv.writer(file)
    writer.writerow(map(guarded, columns))
    writer.writerows(
        [guarded(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in row] for row in rows
    )


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A text file that takes the place of `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    stream = path.is_symlink() or (path.exists() and not path.is_file())  # such as /dev/stdout
    with nullcontext(path) if stream else drafted(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as file:
        write_rows(file, columns, rows)
