"""LFW's protocol: folds of listed pairs, each tested with what the other folds taught."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from visavis.arrays import Integers
from visavis.datasets import Sample
from visavis.errors import BadInputError
from visavis.evaluation.protocols.people import Division
from visavis.evaluation.protocols.plans import Plan, Population
from visavis.tables import at_line, opened

_NUMBER = re.compile(r"([0-9]{1,9})\D*$")


def read_pairs(path: Path, samples: Sequence[Sample]) -> tuple[list[Sample], Integers]:
    """The samples that the file names, and (folds, pairs, 2) places among them.

    The first line is `[FOLDS] PAIRS-OF-EACH-KIND`, and the others are `NAME 1 2` or `NAME 1 OTHER 2`. A photo's
    number ends its file name.
    """
    with opened(path) as file:
        lines = [(number, line.split()) for number, line in enumerate(file, 1) if line.strip()]
    header = lines[0][1] if lines else []
    if len(header) not in (1, 2) or not all(cell.isdecimal() and int(cell) for cell in header):
        raise BadInputError(f"{path}, line 1: expected the numbers of folds and of pairs of each kind, as in `10 300`")
    folds, each = map(int, ["1", *header][-2:])
    if len(lines) - 1 != 2 * folds * each:
        raise BadInputError(
            f"{path}, line 1: promises {2 * folds * each} pairs, and {len(lines) - 1} follow; correct it"
        )

    numbered = {(s.subject, int(found[1])): s for s in samples if (found := _NUMBER.search(s.paths[0].stem))}
    places: dict[Sample, int] = {}
    pairs = []
    for line, cells in lines[1:]:
        with at_line(path, line):
            if len(cells) not in (3, 4):
                raise BadInputError("expected `NAME 1 2` or `NAME 1 OTHER 2`")
            for subject, number in (cells[:2], cells[::2] if len(cells) == 3 else cells[2:]):
                sample = numbered.get((subject, int(number))) if number.isdecimal() else None
                if sample is None:
                    raise BadInputError(f"the data set has no photo {number!r} of {subject!r}; add it or correct this")
                pairs.append(places.setdefault(sample, len(places)))
    return list(places), np.reshape(pairs, (folds, 2 * each, 2))


def pair_plan(pairs: Integers) -> Plan:
    (references, rows), (probes, columns) = (np.unique(side, return_inverse=True) for side in pairs.T)
    return Plan(list(references[:, None]), probes, rows, columns)


def draw_fold(population: Population, folds: Integers, tested: int) -> Division:
    """The next fold is for development, and the people who are in neither train."""
    if len(folds) < 3:
        raise BadInputError(
            f"the papers' matchers need 3 folds of pairs or more, and there are {len(folds)}; add folds"
        )
    test, following = folds[tested], folds[(tested + 1) % len(folds)]
    development = following[~np.isin(population.people[following], population.people[test]).any(axis=1)]
    training = np.flatnonzero(~np.isin(population.people, population.people[[test, following]]))
    if not (len(development) and len(training)):
        raise BadInputError(f"the people of fold {tested + 1} fill the other folds too; give each fold its own people")
    return Division(training, pair_plan(development), pair_plan(test))
