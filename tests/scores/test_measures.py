import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

from visavis.evaluation.curve import Curve
from visavis.evaluation.measures import cllr, measure, min_cllr
from visavis.evaluation.score_set import PROBE, REFERENCE, ScoreSet


def measured(trials, **settings):
    return measure(trials, np.random.default_rng(0), **settings)


def test_rates_counted_by_hand():
    #  impostors  0 1 2 3     6
    #  genuine        2   4 5   7 8   and two failures
    scores = np.array([0, 1, 2, 3, 6, 2, 4, 5, 7, 8, np.nan, np.nan])
    found = measured(ScoreSet("s", scores, np.arange(12) >= 5), threshold=6)
    assert (found.eer, found.at_eer.threshold) == (pytest.approx(0.2), 3.5)
    assert (found.at_threshold.fmr.count, found.at_threshold.fnmr.count, found.at_threshold.hter) == (1, 3, 0.4)
    assert found.failure_to_acquire == 2 / 12
    assert [point.gar for point in found.at_fmr] == [None] * 3


@pytest.mark.parametrize("seed", range(5))
def test_the_curve_is_scikit_learns_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    genuine, weights = rng.random(300) < 0.3, rng.random(300) if seed else None
    scores = np.round(rng.normal(size=300) + genuine, 1)
    curve = Curve.of(scores, genuine, weights)
    false_matches, hits, _ = roc_curve(genuine, scores, sample_weight=weights, drop_intermediate=False)
    assert curve.fmr[::-1] == pytest.approx(false_matches)
    assert 1 - curve.fnmr[::-1] == pytest.approx(hits)


def test_cllr_is_one_without_evidence_and_least_for_true_ratios():
    genuine = np.arange(20_000) % 2 == 0
    assert cllr(np.zeros(20_000), genuine) == pytest.approx(1)
    ratios = 2 * np.random.default_rng(0).normal(np.where(genuine, 1, -1))
    least = min_cllr(Curve.of(ratios * 9 + 4, genuine))
    assert least < cllr(ratios, genuine) < least + 0.01 < cllr(ratios + 2, genuine)


def people_who_differ(seed, people=40, probes=15):
    """Genuine scores are N(2, 1) over all people, but nearly alike within one."""
    rng = np.random.default_rng(seed)
    references, owners = (side.ravel() for side in np.meshgrid(np.arange(people), np.repeat(np.arange(people), probes)))
    genuine = references == owners
    scores = np.where(genuine, rng.normal(2, 1, people)[owners], rng.normal(size=len(owners)))
    return ScoreSet("s", scores, genuine, {REFERENCE: pd.Categorical(references), PROBE: pd.Categorical(owners)})


def test_intervals_by_person_cover_the_true_rate_where_intervals_by_trial_do_not():
    by_person = by_trial = 0
    for seed in range(20):
        trials = people_who_differ(seed)
        low, high = measured(trials, fmrs=[]).eer_interval
        by_person += low <= 0.1587 <= high
        if seed < 6:
            low, high = measured(ScoreSet("s", trials.scores, trials.genuine), fmrs=[]).eer_interval
            by_trial += high - low < 0.06
    assert by_person >= 17
    assert by_trial == 6


def test_no_error_seen_is_not_reported_as_certainty():
    found = measured(ScoreSet("s", np.arange(200.0), np.arange(200) >= 100))
    assert found.eer == 0
    assert found.at_eer.fmr.interval == pytest.approx((0, 0.0362), abs=1e-4)
