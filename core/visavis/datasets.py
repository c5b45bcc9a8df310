"""Labelled samples of people, from a manifest or a folder."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from natsort import natsorted

from visavis.errors import BadInputError
from visavis.ids import canonical_id
from visavis.tables import at_line, read_table

_NOT_MEDIA = {".csv", ".db", ".html", ".info", ".ini", ".json", ".log", ".md", ".pdf", ".txt", ".xml", ".xmp", ".zip"}


@dataclass(frozen=True)
class Sample:
    """One presentation of one person."""

    subject: str
    name: str
    paths: tuple[Path, ...]
    """Its cameras: each a photo, a folder of frames or a clip."""
    labels: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The manifest's other columns."""


def by_person(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    albums: dict[str, list[Sample]] = {}
    for sample in samples:
        albums.setdefault(sample.subject, []).append(sample)
    return albums


def read_dataset(path: Path) -> list[Sample]:
    """A manifest, or a folder with one folder for each person."""
    return _read_people(path) if path.is_dir() else read_manifest(path)


def read_manifest(path: Path) -> list[Sample]:
    """A table of `subject,sample,path`. Rows that share subject and sample are the cameras of one sample.

    A row with no `sample` is a sample of its own, named after its path.
    """
    samples: dict[tuple[str, str], Sample] = {}
    for row in read_table(path, ("subject", "path")):
        with at_line(path, row.line):
            subject = canonical_id(row["subject"])
            source = _listed_path(row["path"], path.parent)
            name = canonical_id(row.cells.get("sample") or row["path"], "sample")
        labels = {column: text for column, text in row.cells.items() if column not in ("subject", "sample", "path")}
        sample = samples.setdefault((subject, name), Sample(subject, name, (), labels))
        if source not in sample.paths:
            samples[subject, name] = replace(sample, paths=(*sample.paths, source))
    if not samples:
        raise BadInputError(f"{path} has a header and no rows; add a row for each photo or clip")
    return list(samples.values())


def _listed_path(text: str, folder: Path) -> Path:
    """The file that a cell names, also when Windows wrote its separators or macOS its accents."""
    if not text or "\0" in text:
        raise BadInputError("the path is empty or is not text; name a photo, a folder of frames or a clip")
    for spelling in (text, text.replace("\\", "/")):
        for name in (spelling, unicodedata.normalize("NFC", spelling), unicodedata.normalize("NFD", spelling)):
            if (folder / name).exists():
                return folder / name
    raise BadInputError(f"{str(folder / text)!r} does not exist; relative paths start at the manifest's folder")


def _read_people(folder: Path) -> list[Sample]:
    samples = [
        Sample(canonical_id(person.name), canonical_id(entry.name, "sample"), (entry,))
        for person in _entries(folder)
        if person.is_dir()
        for entry in _entries(person)
    ]
    if not samples:
        raise BadInputError(f"{folder} holds no people; give each person a folder of photos, frame folders or clips")
    return samples


def _entries(folder: Path) -> list[Path]:
    """A folder's content in natural order, without what file managers and notes leave there."""
    return natsorted(
        entry
        for entry in folder.iterdir()
        if not entry.name.startswith((".", "__MACOSX", "@eaDir"))
        and (entry.is_dir() or entry.suffix.lower() not in _NOT_MEDIA)
    )
