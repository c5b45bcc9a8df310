"""The protocol of Bredin, Dehak and Chollet (section 5): two groups of people, each the other's world."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.errors import BadInputError
from visavis.evaluation.protocols.faces import Faces
from visavis.evaluation.protocols.matching import System, as_method, carry_out
from visavis.evaluation.protocols.plans import Plan, Population
from visavis.evaluation.protocols.trials import Split, Trials
from visavis.matchers import video
from visavis.matchers.blends import MIN_PEOPLE
from visavis.matchers.gmm_svm import GmmSvmMatcher
from visavis.matchers.pyramid import stage_inputs

_ENROLMENTS = 4  # for each person, as in the paper's four-fold cross-validation


def draw_groups(population: Population, rng: np.random.Generator) -> list[list[Integers]]:
    """The albums of two groups of people."""
    population.require(2 * MIN_PEOPLE, 2, "the two-groups protocol")
    albums = [population.albums[index] for index in rng.permutation(len(population.albums))]
    albums.sort(key=lambda album: (len(album) < 2, population.sets[album[0]]))  # so that the groups are alike
    return [albums[::2], albums[1::2]]


def session_plan(population: Population, albums: Sequence[Integers]) -> Plan:
    """Each session in turn enrols, and the samples of the person's other sessions probe.

    Without the manifest's `session` column each sample is a session.
    """
    names = np.array(population.labels("session"))
    sessions = np.where(names == "", -1 - np.arange(len(names)), np.unique(names, return_inverse=True)[1])
    references = [
        album[sessions[album] == each] for album in albums for each in np.unique(sessions[album])[:_ENROLMENTS]
    ]
    if len(references) == len(albums):
        raise BadInputError(f"{population.named(albums)} have one session each; a genuine trial needs a second")
    return Plan.crossed(population, references, np.concatenate(albums))


def compare_methods(
    faces: Faces, groups: Sequence[Sequence[Integers]], rng: np.random.Generator, gaussians: int, equalise: bool
) -> Split:
    """The trials of both groups. No threshold is set, since each group's scores depend on the other's faces."""
    first, second = groups
    small = stage_inputs(faces.pixels)["gmm"]

    def match(world: Sequence[Integers], tested: Sequence[Integers]) -> Trials:
        rows = faces.rows(np.concatenate(world))
        labels = faces.people[rows], faces.owners[rows]
        matcher = GmmSvmMatcher.train(small[rows], *labels, rng, gaussians=gaussians, equalise=equalise)

        def coefficients(rows: Integers) -> Floats:
            return matcher.eigenfaces.coefficients(small[rows])

        def statistics(rows: Integers) -> Floats:
            return matcher.describe(small[rows])

        systems: dict[str, System] = {
            "five_frames": (coefficients, partial(video.five_frame_distance, rng=rng)),
            "gmm_ratio": (coefficients, partial(video.gmm_ratio, matcher.world)),
            "gmm_distance": (coefficients, partial(video.gmm_distance, matcher.world)),
            "gmm_svm_1_model": (statistics, as_method(replace(matcher, client_models=1))),
            "gmm_svm_8_models": (statistics, as_method(replace(matcher, client_models=8))),
            "gmm_svm": (statistics, as_method(matcher)),
        }
        return carry_out(faces, session_plan(faces.population, tested), systems)

    return Split(Trials.joined([match(second, first), match(first, second)]))
