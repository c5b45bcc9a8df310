"""The second paper's equations, written out the slow way."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.svm import SVC

from visavis.matchers import gmm_svm, video
from visavis.matchers.gmm import RELEVANCE, WorldGmm
from visavis.matchers.pyramid import stage_inputs


@pytest.fixture(params=[1, 2, 4])
def world(request):
    rng, count = np.random.default_rng(0), request.param
    return WorldGmm(rng.dirichlet([5] * count), rng.normal(size=(count, 3)), rng.uniform(0.5, 2, (count, 3)))


@pytest.fixture
def videos():
    rng = np.random.default_rng(1)
    return [rng.normal(rng.normal(size=3), size=(frames, 3)) for frames in (2, 5, 30)]


def densities(world, means, frames):
    parts = zip(world.weights, means, world.deviations, strict=True)
    return np.array([weight * multivariate_normal(mean, spread**2).pdf(frames) for weight, mean, spread in parts])


def map_means(world, frames):
    shares = densities(world, world.means, frames)
    shares /= shares.sum(axis=0)
    return (shares @ frames + RELEVANCE * world.means) / (shares.sum(axis=1)[:, None] + RELEVANCE)


def equation_4(world, first, second):
    return np.sqrt((world.weights[:, None] * (first - second) ** 2 / world.deviations**2).sum())


def test_the_ratio_is_that_of_the_map_adapted_mixture(world, videos):
    def likelihood(means, frames):
        return np.log(densities(world, means, frames).sum(axis=0)).mean()

    expected = [[likelihood(map_means(world, x), y) - likelihood(world.means, y) for y in videos] for x in videos]
    assert np.allclose(video.gmm_ratio(world, videos, videos), expected)


def test_equation_5(world, videos):
    models = [map_means(world, frames) for frames in videos]
    expected = [[equation_4(world, y, world.means) - equation_4(world, y, x) for y in models] for x in models]
    assert np.allclose(video.gmm_distance(world, videos, videos), expected, atol=1e-6)


def test_equation_6(world, videos):
    def normalised(means):
        ratio = gmm_svm.REFERENCE_DISTANCE / equation_4(world, means, world.means)
        return ratio * means + (1 - ratio) * world.means

    ours = gmm_svm.normalised(world.adapt(np.array([world.statistics(frames).sum(axis=0) for frames in videos])))
    first, second, _ = (normalised(map_means(world, frames)) for frames in videos)
    assert np.linalg.norm(ours[0] - ours[1]) == pytest.approx(equation_4(world, first, second))


def test_five_frames_of_short_videos_are_all_their_frames(videos):
    first, second, _ = videos
    nearest = min(np.linalg.norm(x - y) for x in first for y in second)
    assert video.five_frame_distance([first], [second], np.random.default_rng(0)) == pytest.approx(-nearest)


@pytest.mark.parametrize("client_models", [1, 4])
def test_a_reference_scores_as_the_svm_it_came_from(matchers, albums, client_models):
    matcher = replace(matchers["gmm_svm"], client_models=client_models)
    client, probes = (matcher.describe(stage_inputs(faces)["gmm"]) for faces in (albums[20], albums[:, 0]))
    reference = matcher.enrol(client)
    own = reference[-client_models * matcher.bank.shape[1] :].reshape(client_models, -1)
    assert len(np.unique(own, axis=0)) == client_models
    svm = SVC(C=100, gamma=1).fit(np.vstack([own, matcher.bank]), [1] * client_models + [-1] * len(matcher.bank))
    expected = svm.decision_function(gmm_svm.normalised(matcher.world.adapt(probes)))
    assert np.allclose(matcher.compare(reference[None], probes)[0], expected, atol=5e-3)


def test_no_gaussian_is_one_person():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(10), 30)
    frames = rng.normal(size=(300, 4)) + 50 * (people == 3)[:, None]
    means = WorldGmm.train(frames, people, 2, rng).means
    assert np.abs(means - 50).min() > 40
