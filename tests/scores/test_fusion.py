import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.utils.estimator_checks import check_estimator

from visavis.evaluation.curve import Curve
from visavis.evaluation.measures import cllr, min_cllr
from visavis.fusion.methods import METHODS
from visavis.fusion.monotone import MonotoneFusion
from visavis.fusion.table import FusionTable
from visavis.fusion.training_set import TrainingSet
from visavis.fusion.two_nu import MatcherSvm, overall_nu, penalties


def trials(gaps, seed=0, genuine=400, impostors=8000, shared=0.0):
    """Unit-variance scores whose genuine means lie `gaps` higher; `shared` is the matchers' correlation."""
    rng = np.random.default_rng(seed)
    labels = np.arange(genuine + impostors) < genuine
    own, common = rng.normal(size=(len(labels), len(gaps))), rng.normal(size=(len(labels), 1))
    return np.sqrt(1 - shared) * own + np.sqrt(shared) * common + np.outer(labels, gaps), labels


@pytest.mark.parametrize("name", METHODS)
def test_scikit_learn_accepts_the_estimator(name):
    results = check_estimator(METHODS[name](), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize("name", sorted(set(METHODS) - {"lr-svm"}))
def test_fusing_two_independent_matchers_beats_either_despite_missing_scores(name):
    scores, labels = trials([2, 2], impostors=2000)
    scores[::17, 0] = np.nan
    tested, truth = trials([2, 2], seed=1, genuine=2000, impostors=2000)
    fusion = METHODS[name]().fit(scores * [1, 100], labels)
    assert Curve.of(fusion.decision_function(tested * [1, 100]), truth).eer < 0.13  # one alone: 0.16
    partial = fusion.decision_function([[np.nan, 200], [np.nan, 0], [np.nan, np.nan]])
    assert partial[0] > partial[1]
    assert np.isnan(partial[2])


def test_the_printed_method_sends_the_best_matches_back_to_the_bias():
    fusion = METHODS["lr-svm"]().fit(*trials([4], impostors=400))
    assert fusion.decision_function([[12.0], [20.0]]) == pytest.approx(fusion.terms_[0].svm.bias)


@pytest.mark.parametrize(("nu_genuine", "nu_impostor"), [(0.4, 0.6), (0.5, 0.5), (0.7, 0.35)])
def test_the_two_nu_svm_agrees_with_a_general_solver_and_keeps_the_nu_bounds(nu_genuine, nu_impostor):
    scores, labels = trials([2.5], genuine=20, impostors=30)
    x, signs = scores[:, 0] / 5, np.where(labels, 1.0, -1.0)
    training = TrainingSet(x, labels, np.ones(len(x)))
    bounds, nu = penalties(training, nu_genuine, nu_impostor), overall_nu(nu_genuine, nu_impostor)
    kernel = np.exp(-4 * np.subtract.outer(x, x) ** 2)
    quadratic = kernel * np.outer(signs, signs)
    alphas = minimize(
        lambda a: (a @ quadratic @ a / 2, quadratic @ a),
        bounds * nu,
        jac=True,
        method="SLSQP",
        bounds=[(0, bound) for bound in bounds],
        constraints=[{"type": "eq", "fun": lambda a: a @ signs}, {"type": "ineq", "fun": lambda a: a.sum() - nu}],
        options={"ftol": 1e-15, "maxiter": 1000},
    ).x

    svm = MatcherSvm.train(training, nu_genuine, nu_impostor, 4.0)
    assert svm(x) - svm.bias == pytest.approx(kernel @ (alphas * signs), abs=1e-5)
    ours = np.zeros(len(x))
    ours[[x.tolist().index(vector) for vector in svm.support]] = np.abs(svm.coefficients)
    for chosen, limit in ((labels, nu_genuine), (~labels, nu_impostor)):
        assert (ours > bounds * (1 - 1e-6))[chosen].mean() <= limit + 1e-9
        assert (ours > 0)[chosen].mean() >= limit - 1e-9


@pytest.mark.parametrize("seed", range(12))
def test_a_better_score_always_raises_the_output(seed):
    rng = np.random.default_rng(seed)
    scores, labels = trials(rng.uniform(-1, 12, 3), seed, int(rng.integers(2, 200)), int(rng.integers(2, 2000)))
    scores[labels] *= rng.uniform(0.3, 3)
    scores[:, 1], scores[:, 2] = np.exp(scores[:, 1] / 2), np.round(scores[:, 2]) * 10.0 ** rng.integers(-6, 6)
    table = MonotoneFusion().fit(scores, labels).table_
    low, span = scores.min(axis=0), np.ptp(scores, axis=0)
    sweep = low + np.linspace(-1, 2, 3000)[:, None] * span
    assert (np.diff(FusionTable(table.knots, table.values, np.ones(3)).contributions(sweep), axis=0) > 0).all()
    assert (np.diff(table.fuse(sweep)) > 0).all()


def test_the_fused_score_reads_as_a_log_likelihood_ratio():
    table = MonotoneFusion().fit(*trials([2, 2.5], shared=0.5)).table_
    tested, truth = trials([2, 2.5], seed=1, genuine=8000, shared=0.5)
    fused = table.fuse(tested)
    assert cllr(fused, truth) < min_cllr(Curve.of(fused, truth)) + 0.03


def test_classes_far_apart_give_moderate_ratios():
    table = MonotoneFusion().fit(*trials([40])).table_
    impostor, genuine = table.fuse(np.array([[0.0], [40.0]]))
    assert -20 < impostor < -3
    assert 3 < genuine < 20


@pytest.mark.parametrize("seed", range(3))
def test_weak_matchers_do_not_hurt_a_strong_one(seed):
    gaps = [5, *[1.5] * 7]
    table = MonotoneFusion().fit(*trials(gaps, seed, shared=0.3)).table_
    tested, truth = trials(gaps, 99, genuine=5000, impostors=200_000, shared=0.3)
    fused, alone = (Curve.of(scores, truth) for scores in (table.fuse(tested), tested[:, 0]))
    assert fused.fnmr[fused.index_at_fmr(1e-4)] <= alone.fnmr[alone.index_at_fmr(1e-4)] + 0.01
    assert table.contributions(tested)[:, 1:].sum(axis=1).std() < 0.15 * table.contributions(tested)[:, 0].std()


def test_the_ratios_of_accurate_independent_matchers_are_multiplied():
    scores, labels = trials([4, 5])
    alone = [MonotoneFusion().fit(scores[:, [at]], labels).decision_function(scores[:, [at]]) for at in (0, 1)]
    assert MonotoneFusion().fit(scores, labels).decision_function(scores) == pytest.approx(sum(alone), abs=0.05)


def test_sample_weights_choose_what_is_learned_whatever_their_scale():
    (first, labels), (second, _) = trials([3, 0]), trials([0, 3], seed=1)
    scores, both, weights = np.vstack([first, second]), np.tile(labels, 2), np.repeat([0.9, 1e-4], len(labels))
    table, rescaled = (MonotoneFusion().fit(scores, both, weights * scale).table_ for scale in (1, 1e-6))
    spread = table.contributions(scores).std(axis=0)
    assert spread[1] < 0.1 * spread[0]
    assert rescaled.fuse(first) == pytest.approx(table.fuse(first), abs=0.1)


def test_a_table_survives_storage_and_a_missing_score_adds_nothing():
    scores, labels = trials([2, 3])
    table = FusionTable.from_arrays(MonotoneFusion().fit(scores, labels).table_.to_arrays())
    assert table.fuse(np.array([[np.nan, 1.0]]))[0] == table.contributions(np.array([[5.0, 1.0]]))[0, 1]
    with pytest.raises(ValueError, match="must rise"):
        FusionTable(table.knots, -table.values, table.weights)


def test_serving_and_reading_manifests_load_no_training_library():
    code = (
        "import sys, visavis.fusion.table, visavis.datasets; print({'sklearn', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
