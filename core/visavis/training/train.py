"""From labelled samples to a world."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from visavis.calibration import Calibration, Links
from visavis.datasets import Sample, by_person
from visavis.errors import BadInputError
from visavis.faces.finders import build_finder
from visavis.matchers.base import Matcher
from visavis.matchers.embedding import EmbeddingMatcher, load_embedder
from visavis.matchers.gmm import GAUSSIANS
from visavis.matchers.pyramid import stage_inputs
from visavis.matchers.registry import train_matchers
from visavis.matchers.subspace import SubspaceMatcher
from visavis.matchers.subspace_training import KERNEL_SIZE
from visavis.matchers.tempered import TemperedMatcher
from visavis.models import SFACE, YUNET, Model, ModelFiles, file_hash, model_file
from visavis.progress import Track, silently
from visavis.training.calibrate import USUAL_CAUTION, Caution, calibrate
from visavis.training.harvest import Harvest, fit_face_space, harvest, set_of
from visavis.training.retakes import with_retakes
from visavis.world import EMBEDDING, World, appearance, identity

MIN_PEOPLE = 12
_SAMPLES_A_PERSON = 20
_LINK_FACES = 2000
# The share of strangers who may pass for the same person: along a track, across cameras, and by appearance alone.
_LINK_RATES = {"standard": (3e-4, 3e-3, 5e-3), "classical": (1e-2, 1e-1, 1e-2)}


def train_world(
    samples: Sequence[Sample],
    *,
    profile: str = "standard",
    models: Path | None = None,
    embedder: Path | None = None,
    family: str = "fda",
    gaussians: int = GAUSSIANS,
    seed: int = 0,
    caution: Caution = USUAL_CAUTION,
    track: Track = silently,
) -> World:
    """Half of each set's people train the matchers. The others, unseen by them, train fusion and thresholds."""
    rng = np.random.default_rng(seed)
    training, held_out = split_people(samples, rng)
    if profile == "classical" and embedder:
        raise BadInputError("the classical profile has no neural matcher; leave out --embedder or --profile")
    files = ModelFiles()
    if profile == "standard":
        files = ModelFiles(model_file(YUNET, models), embedder or model_file(SFACE, models))
    embed = load_embedder(files.embedder) if files.embedder else None
    face_space = None if embed else fit_face_space(training, track)
    finder = build_finder(files.detector, face_space)

    faces = harvest(_first(training, _SAMPLES_A_PERSON), finder, embed, track, "Finding faces")
    # Beside an embedder these matchers only have to notice a change, and that should cost little.
    pixels, kernel_size = (faces.faces, KERNEL_SIZE) if embed else (with_retakes(faces.faces, rng), 2 * KERNEL_SIZE)
    labels = (np.resize(each, len(pixels)) for each in (faces.people, faces.samples))
    matchers = train_matchers(
        pixels, *labels, family=family, gaussians=gaussians, kernel_size=kernel_size, rng=rng, track=track
    )
    matchers |= {name: TemperedMatcher(each) for name, each in matchers.items() if isinstance(each, SubspaceMatcher)}
    if embed:
        matchers[EMBEDDING] = EmbeddingMatcher.train(faces.embeddings, faces.people)
    links = _fit_links(matchers, harvest(_first(held_out, 1), finder, embed, track, "Comparing strangers"), profile)

    model = Model(files.embedder.name, file_hash(files.embedder)) if files.embedder else None
    card = {"training": {"people": len(np.unique(faces.people)), "faces": len(faces.faces)}}
    world = World(matchers, model, face_space, links, Calibration.refusing(len(matchers)), card)
    return calibrate(world, files, held_out, track, caution)


def split_people(samples: Sequence[Sample], rng: np.random.Generator) -> tuple[list[Sample], list[Sample]]:
    albums = list(by_person(samples).values())
    if len(albums) < MIN_PEOPLE:
        raise BadInputError(
            f"the data set has {len(albums)} people and training needs at least {MIN_PEOPLE}; "
            "add people, or use `visavis calibrate` on a shipped world"
        )
    # Dealt alternately, in order of set and of whether a person can give a genuine trial, so both halves are alike.
    shuffled = [albums[index] for index in rng.permutation(len(albums))]
    dealt = sorted(shuffled, key=lambda album: (set_of(album[0]), len(album) == 1))
    training, held_out = ([sample for album in dealt[half::2] for sample in album] for half in (0, 1))
    return training, held_out


def _first(samples: Sequence[Sample], count: int) -> list[Sample]:
    return [sample for album in by_person(samples).values() for sample in album[:count]]


def _fit_links(matchers: dict[str, Matcher], strangers: Harvest, profile: str) -> Links:
    """Each link is a quantile of the cosines between strangers, in the set where they are most alike."""
    found = []
    for number in np.unique(strangers.sets):
        rows = np.flatnonzero(strangers.sets == number)
        rows = rows[:: len(rows) // _LINK_FACES + 1]
        different = strangers.people[rows, None] != strangers.people[rows]
        if not different.any():
            continue
        inputs = stage_inputs(strangers.faces[rows]) | {EMBEDDING: strangers.embeddings[rows]}
        described = {name: matcher.describe(inputs[matcher.stage]) for name, matcher in matchers.items()}
        vectors = (identity(matchers, described), identity(matchers, described), appearance(matchers, described))
        pairs = zip(vectors, _LINK_RATES[profile], strict=True)
        found.append([np.quantile((each @ each.T)[different], 1 - rate) for each, rate in pairs])
    if not found:
        raise BadInputError("no set has usable faces of two held-out people; add people, or put them in one set")
    return Links(*np.max(found, axis=0).tolist())
