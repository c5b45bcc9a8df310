"""Evaluating a data set under one of the protocols."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from visavis.arrays import Integers
from visavis.datasets import Sample, read_dataset
from visavis.engine import Engine
from visavis.errors import BadInputError
from visavis.evaluation.protocols import pairs, people, product, three_image, two_groups
from visavis.evaluation.protocols.faces import Faces, Unrotated, read_faces
from visavis.evaluation.protocols.fused import fused
from visavis.evaluation.protocols.options import ProtocolOptions
from visavis.evaluation.protocols.plans import Population
from visavis.evaluation.protocols.summary import Summary, summarise
from visavis.evaluation.protocols.trials import Split, Trials
from visavis.faces.finders import Finder, load_finder
from visavis.matchers.projections import family_named
from visavis.progress import Track, silently

Warn = Callable[[str], object]

_PAPERS_FMR = 1e-3
_VIDEO_FRAMES = 450, 0.0  # how many faces of a camera, and how many seconds apart: the paper uses every frame
_SPARSE_FRAMES = 12, 0.19


@dataclass(frozen=True, eq=False)
class ProtocolResult:
    trials: Trials  # for curves and intervals: the folds of `pairs` together, or else the first split
    splits: int
    fmr: float
    summaries: dict[str, Summary]  # by system, over all splits
    covariates: dict[str, dict[str, Summary]]  # the same, by the covariate's value


def run_protocol(
    dataset: Path, options: ProtocolOptions, track: Track = silently, warn: Warn = lambda _: None
) -> ProtocolResult:
    """`warn` hears of each person and sample that takes less than a full part."""
    samples, folds = read_dataset(dataset), None
    if options.pairs:
        samples, folds = pairs.read_pairs(options.pairs, samples)
    population, column = Population.of(samples), options.covariate or ""
    values = sorted(set(population.labels(column)) - {""})
    if column and not values:
        raise BadInputError(f"{dataset} has no column {column!r} with values; name a column of the manifest")
    if folds is None and (single := [album for album in population.albums if len(album) == 1]):
        warn(f"only one sample, so no genuine trial, for {population.named(single)}; add a second photo or clip")

    if options.product:
        engine = Engine.load(options.profile, options.world, options.models, options.fmr, options.liveness)
        fmr, splits = engine.policy.fmr, _product_splits(engine, population, folds, track, warn)
    else:
        fmr, splits = options.fmr or _PAPERS_FMR, list(_papers_splits(population, folds, options, track, warn))
    covariates = {
        value: summarise([replace(split, test=split.test.labelled(column, value)) for split in splits], fmr)
        for value in values
    }
    trials = splits[0].test if folds is None else Trials.joined([split.test for split in splits])
    return ProtocolResult(trials, len(splits), fmr, summarise(splits, fmr), covariates)


def _product_splits(
    engine: Engine, population: Population, folds: Integers | None, track: Track, warn: Warn
) -> list[Split]:
    if folds is None:
        return [Split(product.product_by_person(engine, population, track, warn))]
    parts = [product.product_by_pairs(engine, population, fold, warn) for fold in track(list(folds), "Comparing folds")]
    others = [[other for other in parts if other is not part] for part in parts]
    return [Split(part, Trials.joined(rest) if rest else None) for part, rest in zip(parts, others, strict=True)]


def _papers_splits(
    population: Population, folds: Integers | None, options: ProtocolOptions, track: Track, warn: Warn
) -> Iterator[Split]:
    """Each branch draws its splits before it reads a picture, so that a data set that is too small fails at once."""
    family, gaussians, rng = options.family, options.gaussians, np.random.default_rng(options.seed)
    family_named(family)
    count = range(options.split_count)
    if options.protocol == "three-image":
        draws = [three_image.Draw.of(population, rng) for _ in count]
        protocol = three_image.ThreeImage(_faces(population.samples, options, _SPARSE_FRAMES, track, warn))
        for draw in track(draws, "Running splits"):
            yield fused(protocol.split(draw, family, rng))
    elif options.protocol == "two-groups":
        groupings = [two_groups.draw_groups(population, rng) for _ in count]
        faces = _faces(population.samples, options, _VIDEO_FRAMES, track, warn)
        for groups in track(groupings, "Running splits"):
            yield two_groups.compare_methods(faces, groups, rng, gaussians, options.equalise)
    else:
        if folds is None:
            thirds = [people.draw_thirds(population, rng) for _ in count]
        else:
            thirds = [pairs.draw_fold(population, folds, tested) for tested in range(len(folds))]
        faces = _faces(population.samples, options, _SPARSE_FRAMES, track, warn)
        for each in track(thirds, "Running splits"):
            yield fused(people.train_and_match(faces, each, family, gaussians, rng))


def _faces(
    samples: Sequence[Sample], options: ProtocolOptions, frames: tuple[int, float], track: Track, warn: Warn
) -> Faces:
    finder: Finder | None = None
    if not options.cropped:
        finder = load_finder(options.profile or "standard", options.models)
        finder = finder if options.rotate else Unrotated(finder)
    return Faces.of(samples, [read_faces(sample, finder, warn, *frames) for sample in track(samples, "Finding faces")])
