from dataclasses import replace

import numpy as np
import pytest

from visavis.training.calibrate import calibrated
from visavis.training.trials import Probe
from visavis.world import World


def trials(rng, name, people, shift, looks=4):
    """Eight matchers, the last of them good. An attempt's looks are correlated, as a track's frames are."""
    for person in range(people):
        references = np.arange(people)
        means = np.outer(references == person, [1] * 7 + [7]) + shift + rng.normal(size=(people, 8))
        yield Probe(name, person, references, means + 0.4 * rng.normal(size=(looks, people, 8)))


def false_match_rate(world, probes, fmr):
    fusion, threshold = world.calibration.fusion, world.calibration.threshold(fmr)
    best = [np.max([fusion.fuse(look) for look in probe.scores], axis=0)[~probe.genuine] for probe in probes]
    return np.mean(np.concatenate(best) >= threshold)


@pytest.fixture(scope="module")
def world():
    rng = np.random.default_rng(0)
    return calibrated(World.shipped("standard"), [*trials(rng, "easy", 260, 0), *trials(rng, "one room", 60, 1)])


@pytest.mark.parametrize("fmr", [1e-2, 1e-3, 1e-4])
def test_the_rate_holds_on_new_people_of_the_hardest_set(world, fmr):
    assert false_match_rate(world, list(trials(np.random.default_rng(1), "", 400, 1)), fmr) <= fmr


def test_the_strictest_rate_follows_from_the_pairs_of_people(world):
    assert world.strictest_fmr == 1e-4  # 3 in 35,440 pairs, rounded up
    assert np.all(np.diff(world.calibration.thresholds) > 0)


def test_one_person_under_two_names_does_not_move_the_threshold(world):
    rng = np.random.default_rng(0)
    probes = [*trials(rng, "easy", 260, 0), *trials(rng, "one room", 60, 1)]
    twin = probes[0].scores.copy()
    twin[:, 1] = twin[:, 0]
    again = calibrated(world, [replace(probes[0], scores=twin), *probes[1:]])
    fresh = list(trials(np.random.default_rng(1), "", 400, 2))
    assert false_match_rate(again, fresh, 1e-4) == pytest.approx(false_match_rate(world, fresh, 1e-4), rel=0.5)


def test_restarts_together_spend_no_more_than_twice_the_first_track(world):
    calibration = world.calibration
    shares = [np.exp(-calibration.restart_penalty(restarts) / calibration.tail_scale) for restarts in range(1000)]
    assert shares[0] == 1 and sum(shares) < 2
