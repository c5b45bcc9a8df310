"""The protocol of Vatsa et al. (section 3.1): three images of each person train and enrol, and the rest are probes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.evaluation.protocols.faces import Faces
from visavis.evaluation.protocols.matching import as_method, carry_out
from visavis.evaluation.protocols.plans import Plan, Population
from visavis.evaluation.protocols.trials import Split, Trials
from visavis.matchers.blends import MIN_PEOPLE
from visavis.matchers.pyramid import stage_inputs
from visavis.matchers.subspace import SubspaceMatcher
from visavis.matchers.subspace_training import level_features, train_subspaces

IMAGES = 3


@dataclass(frozen=True, eq=False)
class Draw:
    """One random split.

    A matcher scores its own training images almost perfectly, which would teach fusion nothing. So the development
    trials come from three more trainings, each on two of the three images with the third as the probe.

    People with only two or three samples are never trained on. One sample enrols them; a third of these people join
    the development trials and the others are tested.
    """

    folds: list[tuple[Integers, Plan]]  # training samples, and the development trials for matchers trained on them
    training: Integers
    test: Plan

    @classmethod
    def of(
        cls,
        population: Population,
        rng: np.random.Generator,
        untested: Collection[str] | None = None,
        most_probes: int | None = None,
    ) -> Self:
        """`untested` names that third, instead of chance. `most_probes` is for each person."""
        population.require(MIN_PEOPLE, IMAGES + 1, "the three-image protocol")
        albums = [rng.permutation(album) for album in population.albums]
        trained = [album for album in albums if len(album) > IMAGES]
        few = [albums[index] for index in rng.permutation(len(albums)) if 1 < len(albums[index]) <= IMAGES]
        if untested is None:
            untested = {population.samples[album[0]].subject for album in few[2::3]}
        aside = [album for album in few if population.samples[album[0]].subject in untested]
        tested = [album for album in few if population.samples[album[0]].subject not in untested]

        def plan(known: Sequence[Integers], images: int, strangers: Sequence[Integers]) -> tuple[Integers, Plan]:
            references = [album[:images] for album in known] + [album[:1] for album in strangers]
            probes = [album[images:][:most_probes] for album in known] + [album[1:] for album in strangers]
            training = np.concatenate(references[: len(known)])
            return training, Plan.crossed(population, references, np.concatenate(probes))

        folds = [
            plan([np.roll(album[:IMAGES], turn) for album in trained], IMAGES - 1, [np.roll(a, turn) for a in aside])
            for turn in range(IMAGES)
        ]
        return cls(folds, *plan(trained, IMAGES, tested))


class ThreeImage:
    """Extracts the features once, for any number of splits and families."""

    def __init__(self, faces: Faces) -> None:
        self._faces = faces
        self._features = dict(level_features(stage_inputs(faces.pixels)))

    def split(self, draw: Draw, family: str, rng: np.random.Generator) -> Split:
        """The scores of the family's six matchers."""
        development = Trials.joined([self._match(training, plan, family, rng) for training, plan in draw.folds])
        return Split(self._match(draw.training, draw.test, family, rng), development)

    def _match(self, training: Integers, plan: Plan, family: str, rng: np.random.Generator) -> Trials:
        def describe(matcher: SubspaceMatcher, rows: Integers) -> Floats:
            return matcher.project(self._features[matcher.stage, matcher.kind][rows])

        rows = self._faces.rows(training)
        features = ((key, vectors[rows]) for key, vectors in self._features.items())
        matchers = train_subspaces(features, self._faces.people[rows], family, rng)
        systems = {name: (partial(describe, matcher), as_method(matcher)) for name, matcher in matchers.items()}
        return carry_out(self._faces, plan, systems)
