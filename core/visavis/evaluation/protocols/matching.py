"""Carrying out a plan with the papers' matchers."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.errors import BadInputError
from visavis.evaluation.protocols.faces import Faces
from visavis.evaluation.protocols.plans import Plan
from visavis.evaluation.protocols.trials import Trials
from visavis.matchers.base import Matcher

Method = Callable[[Sequence[Floats], Sequence[Floats]], Floats]
"""The frames (n, d) of each of r references and p probes, to scores (r, p)."""
System = tuple[Callable[[Integers], Floats], Method]
"""What describes the faces in given rows, and what compares the descriptions."""


def as_method(matcher: Matcher) -> Method:
    def method(references: Sequence[Floats], probes: Sequence[Floats]) -> Floats:
        enrolled = np.array([matcher.enrol(frames) for frames in references])
        return matcher.compare(enrolled, np.array([frames.sum(axis=0) for frames in probes]))

    return method


def carry_out(faces: Faces, plan: Plan, systems: Mapping[str, System]) -> Trials:
    sides = [faces.rows(samples) for samples in (*plan.references, *plan.probes[:, None])]
    seen = np.array([len(rows) > 0 for rows in sides])
    enrolled, probed = np.split(seen, [len(plan.references)])
    if not (enrolled.any() and probed.any()):
        names = faces.population.named(plan.references)
        raise BadInputError(f"no face was found in the references or in the probes of {names}; give clearer pictures")
    sides = [rows for rows in sides if len(rows)]
    wanted = np.unique(np.concatenate(sides))
    places = [np.searchsorted(wanted, rows) for rows in sides]
    matrices = {}
    for name, (describe, method) in systems.items():
        descriptions = describe(wanted)
        frames = [descriptions[each] for each in places]
        matrices[name] = np.full((len(enrolled), len(probed)), np.nan, np.float32)
        matrices[name][np.ix_(enrolled, probed)] = method(frames[: enrolled.sum()], frames[enrolled.sum() :])
    return Trials.of(faces.population, plan, matrices)
