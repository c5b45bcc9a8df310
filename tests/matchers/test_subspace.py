import numpy as np
import pytest
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from visavis.arrays import unit
from visavis.matchers import features, projections
from visavis.matchers.blends import blends
from visavis.matchers.kernel import gaussian
from visavis.matchers.pyramid import LEVELS, stage_inputs
from visavis.matchers.subspace_training import kernelised

PEOPLE = np.repeat(np.arange(40), 10)


def points(seed, size=12):
    """Forty people who differ in heavy-tailed ways, mixed by a random matrix."""
    rng = np.random.default_rng(seed)
    sources = rng.laplace(size=(40, size))[PEOPLE] + 0.5 * rng.laplace(size=(400, size))
    mixed = sources @ (np.linspace(1, 3, size)[:, None] * np.linalg.qr(rng.normal(size=(size, size)))[0])
    return mixed - mixed.mean(axis=0)


def cosines(vectors):
    return unit(vectors) @ unit(vectors).T


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("family", projections.FAMILIES)
def test_a_linear_kernel_agrees_with_the_linear_twin(family, seed):
    project, data, unseen = projections.FAMILIES[family].project, points(seed), points(seed + 10)
    landmarks = blends(data, PEOPLE, 30, np.random.default_rng(0))
    centre, basis = kernelised(project, np.inner, landmarks, data, PEOPLE, 8, np.random.default_rng(1))
    twin = project(data, PEOPLE, 8, np.random.default_rng(1))
    assert np.allclose(cosines((np.inner(unseen, landmarks) - centre) @ basis), cosines(unseen @ twin), atol=1e-3)


def test_kpca_with_every_point_as_a_landmark_is_exact():
    data = points(0) / 30
    centre, basis = kernelised(projections.pca, gaussian, data, data, PEOPLE, 5, np.random.default_rng(0))
    ours = unit(((gaussian(data, data) - centre) @ basis).T)
    exact = unit(KernelPCA(5, kernel="rbf", gamma=1).fit_transform(data).T)
    assert np.allclose(np.abs(np.vecdot(ours, exact)), 1, atol=1e-4)


@pytest.mark.parametrize("rows", [8, 400])
def test_principal_axes_agree_with_scikit_learn(rows):
    data = points(0)[:rows] - points(0)[:rows].mean(axis=0)
    axes, _ = projections.principal_axes(data, np.full(rows, 1 / rows), 5)
    assert np.allclose(np.abs(PCA(5).fit(data).components_ @ axes), np.eye(5), atol=1e-6)


def test_fda_finds_fishers_directions():
    data = points(0)
    ours = projections.fda(data, PEOPLE, 2, np.random.default_rng(0))
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(data, PEOPLE).scalings_[:, :2]
    assert (np.abs(np.vecdot(unit((data @ ours).T), unit((data @ theirs).T))) > 0.98).all()


def test_ica_unmixes():
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(4000, 4))
    mixed = sources @ rng.normal(size=(4, 4))
    found = mixed @ projections.ica(mixed, np.arange(4000), 4, rng)
    assert (np.abs(unit(sources.T) @ unit(found.T).T).max(axis=1) > 0.99).all()


def test_every_blend_weighs_five_different_people_equally():
    people = np.repeat(np.arange(9) * 7, [200, 1, 1, 1, 3, 3, 20, 1, 2])
    whose = (people[:, None] == np.unique(people)).astype(float)
    shares = blends(whose, people, 500, np.random.default_rng(0))
    assert np.allclose(np.sort(shares, axis=1), [0] * 4 + [0.2] * 5)


@pytest.mark.parametrize("level", LEVELS)
def test_features_ignore_what_they_should(albums, level):
    faces = stage_inputs(albums[0])[level] // 2
    assert np.array_equal(features.texture(faces), features.texture(2 * faces + 1))
    assert np.allclose(features.texture(faces), features.texture(faces[:, :, ::-1].copy()), atol=1e-6)
    side_lit = (faces * np.linspace(0.6, 2, faces.shape[2])).astype(np.uint8)
    assert np.vecdot(features.appearance(faces), features.appearance(side_lit)).min() > 0.95
