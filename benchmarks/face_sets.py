"""The public face sets as samples. docs/model-card.md says where to get each and how `--data` is laid out."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import natsorted

from visavis.datasets import Sample

# Grimaces, and sequences that mix two sittings.
_ESSEX_SKIPPED = re.compile(r"_exp|^jer_2$|^dakram$|^sherbe$")
_POINTING_NAME = re.compile(r"person(\d\d)(\d)\d\d([+-]\d+)([+-]\d+)\.jpg", re.IGNORECASE)


@dataclass(frozen=True)
class Pair:
    fold: int  # 1 to 10
    first: Path
    second: Path

    @property
    def genuine(self) -> bool:
        return self.first.parent == self.second.parent


@dataclass(frozen=True)
class View:
    person: str
    series: int
    tilt: int
    pan: int
    path: Path


def frame_folder(folder: Path, frames: Iterable[Path]) -> Path:
    """Links `frames` into `folder`, in order, which makes them one camera."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        link = folder / f"{number}{frame.suffix}"
        link.unlink(missing_ok=True)
        link.symlink_to(frame.absolute())
    return folder


def write_manifest(path: Path, samples: list[Sample]) -> Path:
    columns = sorted({column for sample in samples for column in sample.labels})
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["subject", "sample", "path", *columns])
        for sample in samples:
            labels = [sample.labels.get(column, "") for column in columns]
            writer.writerows([sample.subject, sample.name, camera.absolute(), *labels] for camera in sample.paths)
    return path


def lfw_pairs(data: Path) -> list[Pair]:
    pairs = []
    for index, line in enumerate((data / "lfw-pairs.txt").read_text().splitlines()[1:]):
        cells = line.split()
        photos = [cells[:2], [cells[0], cells[2]] if len(cells) == 3 else cells[2:]]
        pairs.append(Pair(index // 600 + 1, *(data / "lfw" / who / f"{who}_{int(n):04}.jpg" for who, n in photos)))
    return pairs


def lfw_training(data: Path, most: int = 10) -> list[Sample]:
    """Up to `most` photos of each person who has two or more and is in none of folds 6 to 10."""
    held_out = {photo.parent for pair in lfw_pairs(data) if pair.fold > 5 for photo in (pair.first, pair.second)}
    albums = [sorted(person.glob("*.jpg")) for person in sorted((data / "lfw").iterdir()) if person not in held_out]
    return [
        Sample(photo.parent.name, photo.stem, (photo,), {"set": "lfw"})
        for album in albums
        if len(album) > 1
        for photo in album[:most]
    ]


def london(data: Path) -> list[Sample]:
    """Each person's `neutral` photo, then their `smiling` one."""
    with (data / "london" / "london_info.csv").open(newline="") as file:
        people = list(csv.DictReader(file))
    return [
        Sample(
            f"london-{person['face_id']}",
            name,
            (data / "london" / f"{person['face_id']}_{code}.jpg",),
            {"set": "london", "gender": person["face_gender"], "ethnicity": person["face_eth"]},
        )
        for person in people
        for name, code in (("neutral", "03"), ("smiling", "08"))
    ]


def essex_sequences(data: Path) -> dict[str, list[Path]]:
    sequences = defaultdict(list)
    for frame in natsorted((data / "essex").glob("*.jpg")):
        name, _, number = frame.stem.partition(".")
        if number.isdigit() and not _ESSEX_SKIPPED.search(name):
            sequences[name].append(frame)
    return dict(sequences)


def essex(data: Path, work: Path) -> list[Sample]:
    """Each sequence as two frame folders, its `first` half and its `second`."""
    return [
        Sample(f"essex-{name}", half, (frame_folder(work / "essex" / name / half, part),), {"set": "essex"})
        for name, frames in essex_sequences(data).items()
        for half, part in (("first", frames[: len(frames) // 2]), ("second", frames[len(frames) // 2 :]))
    ]


def pointing_views(data: Path) -> list[View]:
    found = ((_POINTING_NAME.fullmatch(path.name), path) for path in sorted((data / "pointing04").glob("*/*.jpg")))
    return [View(f"pointing-{m[1]}", int(m[2]), int(m[3]), int(m[4]), path) for m, path in found if m]


def pointing(data: Path, work: Path, probes: int = 30, seed: int = 0, degrees: int = 45) -> list[Sample]:
    """For each person `series-1` as a frame folder, then `probes` samples of three views from series 2.

    The views are drawn from those whose pan and tilt are both within `degrees`.
    """
    rng = np.random.default_rng(seed)
    views = pointing_views(data)
    samples = []
    for person in sorted({view.person for view in views}):
        first = [view.path for view in views if (view.person, view.series) == (person, 1)]
        second = [view for view in views if (view.person, view.series) == (person, 2)]
        near = [view.path for view in second if max(abs(view.tilt), abs(view.pan)) <= degrees]
        labels = {"set": "pointing04"}
        samples.append(Sample(person, "series-1", (frame_folder(work / "pointing04" / person, first),), labels))
        for number in range(probes):
            chosen = rng.choice(len(near), 3, replace=False)
            samples.append(Sample(person, f"views-{number}", tuple(near[index] for index in chosen), labels))
    return samples


def yale_b(data: Path) -> list[Sample]:
    """Faces that are already cropped, one sample for each lighting."""
    return [
        Sample(photo.parent.name, photo.stem, (photo,), {"set": "yaleb"})
        for photo in sorted((data / "yaleb").glob("*/*.pgm"))
        if not photo.stem.endswith("_Ambient")
    ]


def nuaa_sequences(data: Path) -> dict[tuple[bool, str], list[Path]]:
    """The frames of sittings 01 and 02, by whether they are live and by `<id>_<glasses>_<condition>_<sitting>`."""
    sequences = defaultdict(list)
    for frame in natsorted((data / "nuaa").glob("*Raw/*/*_0[12]_*.jpg")):
        name = frame.stem.rpartition("_")[0]
        if name.endswith(("_01", "_02")):
            sequences[frame.parts[-3] == "ClientRaw", name].append(frame)
    return dict(sequences)
