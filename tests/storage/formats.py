"""Makes the stored-data fixture of a new format version, from noise: python -m tests.storage.formats VERSION

A fixture that has been released is never made again. Its keys protect nothing.
"""

import json
import sys
from pathlib import Path

import numpy as np

from visavis.calibration import Calibration, Links
from visavis.matchers.embedding import EmbeddingMatcher
from visavis.matchers.pyramid import stage_inputs
from visavis.matchers.registry import train_matchers
from visavis.matchers.tempered import TemperedMatcher
from visavis.models import SFACE
from visavis.template import Template
from visavis.world import EMBEDDING, World
from visavis_services.storage.store import Storage
from visavis_services.storage.worlds import StoredWorld

FIXTURES = Path(__file__).parent / "fixtures"
SUBJECT = "Zoë Noise"


def pattern(number):
    """A stage's input by name, from arithmetic alone so that no release of NumPy changes it."""
    rows, columns = np.indices((128, 96))
    face = ((rows * (number + 1) + columns * columns // 7 + rows * columns // 31) % 256).astype(np.uint8)
    return stage_inputs(face[None]) | {EMBEDDING: np.cos(np.arange(8, dtype=np.float32) * (number + 1))[None]}


def describe(world, number):
    return {name: matcher.describe(pattern(number)[matcher.stage]) for name, matcher in world.matchers.items()}


def scores(world, template):
    """They change if a later release reads the same bytes in another way."""
    probes = describe(world, 1)
    return {
        name: float(matcher.compare(template.references[name][None], probes[name])[0, 0])
        for name, matcher in world.matchers.items()
    }


def tiny_world():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(6), 2)
    trained = train_matchers(rng.integers(0, 256, (12, 128, 96), np.uint8), people, np.arange(12), rng=rng)
    matchers = {name: TemperedMatcher(trained[name]) for name in ("fda_g2", "kfda_g2")}
    matchers |= {"gmm_svm": trained["gmm_svm"], EMBEDDING: EmbeddingMatcher.train(rng.normal(size=(12, 8)), people)}
    return World(matchers, SFACE, None, Links(0.5, 0.5, 0.5), Calibration.refusing(len(matchers)))


def make(folder):
    folder.mkdir(parents=True)
    world = World.from_bytes(tiny_world().to_bytes())
    described = describe(world, 0)
    references = {name: matcher.enrol(described[name]) for name, matcher in world.matchers.items()}
    template = Template(world.id, 1, references, {name: rows[0] for name, rows in described.items()})
    with Storage.open(folder) as storage:
        storage.worlds.settle(StoredWorld(world.id, world.profile, world.to_bytes()), named=True)
        storage.subjects.put(SUBJECT, template, actor="fixture", consent=True)
        storage.attempts.end(storage.attempts.begin(SUBJECT), accepted=False, actor="fixture")
    (folder / "scores.json").write_text(json.dumps(scores(world, template), indent=2) + "\n")


if __name__ == "__main__":
    make(FIXTURES / f"v{sys.argv[1]}")
