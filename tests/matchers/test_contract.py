"""What `Matcher` promises, for each of the papers' matchers."""

import numpy as np
import pytest

from visavis import bundle
from visavis.errors import BadInputError
from visavis.matchers.pyramid import stage_inputs
from visavis.matchers.registry import FAMILIES, restore, train_matchers

NAMES = ["fda_g0", "kfda_g0", "fda_g1", "kfda_g1", "fda_g2", "kfda_g2", "gmm_svm"]


def described(matcher, faces):
    return matcher.describe(stage_inputs(faces)[matcher.stage])


def strangers_scores(matcher, albums):
    descriptions = [described(matcher, album) for album in albums[16:]]
    references = np.array([matcher.enrol(each[:5]) for each in descriptions])
    return matcher.compare(references, np.array([each[5:].sum(axis=0) for each in descriptions]))


def test_the_pyramid_has_the_papers_sizes(albums):
    inputs = stage_inputs(albums[0])
    assert [inputs[level].shape[1:] for level in ("g0", "g1", "g2")] == [(128, 96), (64, 48), (32, 24)]


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_tells_strangers_apart(train, albums, family):
    trained = train(family=family)
    assert list(trained) == [name.replace("fda", family) for name in NAMES]
    for name, matcher in trained.items():
        right = np.mean(strangers_scores(matcher, albums).argmax(axis=0) == np.arange(12))
        assert right >= (0.9 if name.startswith("k") else 0.4), name  # chance is 0.08


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_matcher_is_exactly_itself(matchers, albums, name):
    matcher = matchers[name]
    with bundle.unpacked(bundle.pack("world", 1, {}, matcher.to_arrays()), "world", 1, "it") as (_, arrays):
        restored = restore(matcher.kind, arrays)
    assert np.array_equal(strangers_scores(restored, albums), strangers_scores(matcher, albums))


@pytest.mark.parametrize("name", NAMES)
def test_batching_changes_nothing(matchers, albums, name):
    matcher = matchers[name]
    together = described(matcher, albums[20])
    assert together.dtype == np.float32
    assert np.allclose(together, [described(matcher, face[None])[0] for face in albums[20]], atol=2e-3)
    assert described(matcher, albums[20, :0]).shape == (0, together.shape[1])

    references = np.array([matcher.enrol(together[:count]) for count in (1, 2, 10)])
    singly = [[matcher.compare(reference[None], probe[None])[0, 0] for probe in together] for reference in references]
    assert references.dtype == np.float32
    assert np.allclose(matcher.compare(references, together), singly, atol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_blank_pictures_and_empty_evidence_give_finite_scores(matchers, name):
    matcher = matchers[name]
    descriptions = described(matcher, np.full((2, 128, 96), [[[0]], [[255]]], np.uint8))
    probes = np.vstack([descriptions, 0 * descriptions])
    assert np.isfinite(matcher.compare(matcher.enrol(descriptions)[None], probes)).all()


def test_size_stops_growing_with_the_training_set():
    def shapes(count):
        rng, index = np.random.default_rng(0), np.arange(count)
        trained = train_matchers(rng.integers(256, size=(count, 128, 96), dtype=np.uint8), index // 4, index, rng=rng)
        return trained, [array.shape for matcher in trained.values() for array in matcher.to_arrays().values()]

    (trained, fewer), (_, more) = shapes(400), shapes(600)
    assert fewer == more
    assert sum(array.nbytes for matcher in trained.values() for array in matcher.to_arrays().values()) < 7e6
    descriptions = {name: described(matcher, np.zeros((1, 128, 96), np.uint8)) for name, matcher in trained.items()}
    assert sum(each.size + trained[name].enrol(each).size for name, each in descriptions.items()) < 4500


@pytest.mark.parametrize("family", FAMILIES)
def test_six_people_with_one_photo_each_are_enough(albums, family):
    people = np.arange(6)
    trained = train_matchers(albums[:6, 0], people, people, family=family, rng=np.random.default_rng(0))
    assert all(np.isfinite(strangers_scores(matcher, albums)).all() for matcher in trained.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"people": 5}, "at least 6 people to train on and have 5"),
        ({"family": "lda"}, "no family 'lda'; choose one of pca, ica, fda"),
        ({"gaussians": 0}, "cannot train 0 Gaussians"),
        ({"gaussians": 500}, "160 frames cannot train 500 Gaussians"),
    ],
)
def test_impossible_training_is_refused(train, options, message):
    with pytest.raises(BadInputError, match=message):
        train(**options)


def test_one_picture_under_many_names_is_refused(albums):
    people = np.arange(8)
    with pytest.raises(BadInputError, match="all alike"):
        train_matchers(albums[0, [0] * 8], people, people, rng=np.random.default_rng(0))


def test_an_unknown_kind_asks_for_an_upgrade():
    with pytest.raises(BadInputError, match="unknown kind 'gabor'; upgrade"):
        restore("gabor", {})
