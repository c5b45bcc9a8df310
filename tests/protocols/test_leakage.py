"""Nothing from a test split reaches training, fusion or thresholds.

Each test swaps the pictures of some tested samples for noise and runs the protocol again. Had anything learned from
them, other scores would move.
"""

from dataclasses import replace

import numpy as np
import pytest

from visavis.evaluation.protocols import pairs, people, three_image, two_groups
from visavis.evaluation.protocols.fused import fused
from visavis.evaluation.protocols.summary import summarise
from visavis.evaluation.protocols.trials import Split, Trials


def rng(seed=0):
    return np.random.default_rng(seed)


def spoiled(faces, samples):
    pixels, rows = faces.pixels.copy(), faces.rows(samples)
    pixels[rows] = rng().integers(256, size=pixels[rows].shape)
    return replace(faces, pixels=pixels)


def assert_only_their_trials_move(before, after, moved):
    assert moved.any() and not moved.all()
    for name, scores in before.scores.items():
        assert np.allclose(scores[~moved], after.scores[name][~moved], atol=1e-4), name
    first = next(iter(before.scores))
    assert not np.allclose(before.scores[first][moved], after.scores[first][moved], atol=1e-2)


def assert_nothing_learns_from(samples, faces, run):
    """Development scores come out the same, fused ones included: so do the matchers, the fusers and any threshold."""
    before, after = (fused(run(each)) for each in (faces, spoiled(faces, samples)))
    for name, scores in before.development.scores.items():
        assert np.array_equal(scores, after.development.scores[name]), name
    moved = np.isin(before.test.probes, samples) | np.isin(before.test.references, samples)
    assert_only_their_trials_move(before.test, after.test, moved)


@pytest.mark.parametrize("half", [0, 1])
def test_three_image(faces, half):
    draw = three_image.Draw.of(faces.population, rng())
    unseen = np.setdiff1d(draw.test.samples, draw.training)
    assert_nothing_learns_from(unseen[half::2], faces, lambda f: three_image.ThreeImage(f).split(draw, "fda", rng()))


@pytest.mark.parametrize("half", [0, 1])
def test_people(faces, half):
    division = people.draw_thirds(faces.population, rng())
    tested = np.array_split(division.test.samples, 2)[half]
    assert_nothing_learns_from(tested, faces, lambda each: people.train_and_match(each, division, "fda", 2, rng()))


def test_a_group_is_no_part_of_its_own_world(faces):
    groups = two_groups.draw_groups(faces.population, rng())
    person = groups[0][0]
    before, after = (
        two_groups.compare_methods(f, groups, rng(), 2, True).test for f in (faces, spoiled(faces, person))
    )
    other_group = np.isin(before.probes, np.concatenate(groups[1]))
    assert_only_their_trials_move(
        before, after, other_group | np.isin([before.probes, before.references], person).any(0)
    )


@pytest.mark.parametrize("seed", range(20))
def test_three_image_draws(faces, seed):
    owner, draw = faces.population.people, three_image.Draw.of(faces.population, rng(seed))
    assert list(np.bincount(owner[draw.training])) == [3] * 18
    assert len(draw.test.probes) == 18 * 3 + 4
    for training, plan in draw.folds:
        assert not set(training) & set(plan.probes)
        assert set(training) < set(draw.training)
        assert set(plan.samples) & set(draw.test.samples) == set(draw.training)


@pytest.mark.parametrize("seed", range(20))
def test_divisions_share_no_person(faces, seed):
    owner = faces.population.people
    folds = rng(seed).integers(len(owner), size=(4, 4, 2))
    folds[:, 0, 0] = 0  # unlike in LFW, one person is in every fold
    folds[:, 1] = 108 + 2 * np.arange(4)[:, None] + [0, 1]
    for division in (
        people.draw_thirds(faces.population, rng(seed)),
        pairs.draw_fold(faces.population, folds, seed % 4),
    ):
        parts = [set(owner[each]) for each in (division.training, division.development.samples, division.test.samples)]
        assert all(parts)
        assert len(set().union(*parts)) == sum(map(len, parts))


def test_thresholds_come_from_development(faces):
    references, probes = (each.ravel() for each in np.indices((108, 108)))
    same = faces.population.people[references] == faces.population.people[probes]
    development, test = (Trials(faces.population, references, probes, {"a": same + shift}) for shift in (0.0, 5.0))
    summary = summarise([Split(test, development)], 1e-3)["a"]
    assert (summary.eer.mean, summary.gar.mean) == (0, 1)
    assert (summary.hter.mean, summary.fmr.mean, summary.fnmr.mean) == (0.5, 1, 0)
