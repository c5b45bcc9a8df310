"""Fits fusion and thresholds on people that the matchers have not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from visavis.arrays import Floats
from visavis.calibration import Calibration
from visavis.datasets import Sample
from visavis.decision.policy import Policy
from visavis.engine import Engine
from visavis.errors import BadInputError
from visavis.fusion.monotone import MonotoneFusion
from visavis.fusion.table import FusionTable
from visavis.models import ModelFiles
from visavis.progress import Track, silently
from visavis.training.trials import Probe, run_trials
from visavis.world import World

_LOOSEST_FMR = 0.2
_TAIL_START = 0.02
_TAIL_PAIRS = 1000  # a set with fewer pairs of people cannot show its own tail
_RATES = np.geomspace(_LOOSEST_FMR, 1e-8, 40)
_MIN_GENUINE = 4


@dataclass(frozen=True, slots=True)
class Caution:
    """What a calibration allows for sites that are unlike its data."""

    margin: float = 5.0  # thresholds aim this many times below the rate; a factor of two goes to restarts
    strictest_fmr: float = 0.0  # no stricter rate is offered, whatever the trials support


USUAL_CAUTION = Caution()


@dataclass(frozen=True, eq=False)
class _Outcomes:
    """One set's attempts, each scored by its best look: that is what the stopping rule gives an impostor."""

    genuine: Floats
    impostor: Floats
    pairs: int  # of distinct people


def calibrate(
    world: World,
    files: ModelFiles,
    samples: Sequence[Sample],
    track: Track = silently,
    caution: Caution = USUAL_CAUTION,
) -> World:
    """`world` with new fusion and thresholds. Its id, and so every template, stays valid."""
    engine = Engine(world, files, Policy(_LOOSEST_FMR, liveness=False))
    return calibrated(world, list(run_trials(engine, samples, track)), caution)


def calibrated(world: World, probes: Sequence[Probe], caution: Caution = USUAL_CAUTION) -> World:
    sets: dict[str, list[Probe]] = {}
    for probe in probes:
        sets.setdefault(probe.set, []).append(probe)
    sets = {name: own for name, own in sets.items() if _pairs(own)}
    pairs = sum(map(_pairs, sets.values()))
    if sum(probe.genuine.sum() for own in sets.values() for probe in own) < _MIN_GENUINE or _LOOSEST_FMR * pairs < 3:
        raise BadInputError(
            "there are too few usable trials to calibrate on; it takes at least 6 held-out people (12 to train), "
            "each with two photos or a clip"
        )
    fusion = _fit_fusion(list(sets.values()))
    outcomes = {name: _outcomes(own, fusion) for name, own in sets.items()}
    largest = max(each.pairs for each in outcomes.values())
    scale = max(_tail_scale(each.impostor) for each in outcomes.values() if each.pairs >= min(_TAIL_PAIRS, largest))
    thresholds = np.max(
        [_thresholds(each.impostor, scale, _RATES / caution.margin) for each in outcomes.values()], axis=0
    )
    strictest = max(_supported_rate(pairs), caution.strictest_fmr)
    world = replace(world, calibration=Calibration(fusion, _RATES, thresholds, strictest, scale))
    threshold = world.calibration.threshold(world.usual_fmr)
    counts = {
        name: {
            "pairs_of_people": each.pairs,
            "genuine": len(each.genuine),
            "misses": int((each.genuine < threshold).sum()),
            "impostor": len(each.impostor),
            "false_matches": int((each.impostor >= threshold).sum()),
        }
        for name, each in outcomes.items()
    }
    return replace(world, card=world.card | {"calibration": {"fmr": world.usual_fmr, "sets": counts}})


def _pairs(probes: list[Probe]) -> int:
    met = {(probe.person, other) for probe in probes for other in probe.references[~probe.genuine].tolist()}
    return len({(min(pair), max(pair)) for pair in met})


def _fit_fusion(sets: list[list[Probe]]) -> FusionTable:
    """On each attempt's last look. A set weighs as the root of its people, so no one condition decides."""
    scores, labels, weights = [], [], []
    for probes in sets:
        genuine = np.concatenate([probe.genuine for probe in probes])
        scores += [probe.scores[-1] for probe in probes]
        labels.append(genuine)
        share = math.sqrt(len({probe.person for probe in probes}))
        weights.append(share / np.bincount(genuine, minlength=2)[genuine.astype(int)])
    label, weight = np.concatenate(labels), np.concatenate(weights)
    for kind in (label, ~label):
        weight[kind] /= weight[kind].mean()
    return MonotoneFusion().fit(np.vstack(scores), label, sample_weight=weight).table_


def _outcomes(probes: list[Probe], fusion: FusionTable) -> _Outcomes:
    best = np.concatenate([np.max([fusion.fuse(look) for look in probe.scores], axis=0) for probe in probes])
    genuine = np.concatenate([probe.genuine for probe in probes])
    return _Outcomes(best[genuine], best[~genuine], _pairs(probes))


def _tail_scale(impostor: Floats) -> float:
    """The scale of an exponential tail. It is read from quantiles, which one person under two names cannot move."""
    start, far = np.quantile(impostor, [1 - _TAIL_START, 1 - _TAIL_START / 20])
    return max(float(far - start) / math.log(20), 1e-3)


def _thresholds(impostor: Floats, scale: float, aims: Floats) -> Floats:
    """For each rate aimed at: the set's own quantile down to the start of the tail, and the tail's from there."""
    start = np.maximum(aims, _TAIL_START)
    thresholds: Floats = np.quantile(impostor, 1 - start) + scale * np.log(start / aims)
    return thresholds


def _supported_rate(pairs: int) -> float:
    """The rule of three on pairs of people, rounded up to 1, 2 or 5 times a power of ten."""
    exponent = math.floor(math.log10(3 / pairs))
    return next(rate for step in (1, 2, 5, 10) if (rate := float(f"{step}e{exponent}")) >= 3 / pairs)
