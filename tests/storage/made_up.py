"""Templates of nobody, and a clock that the test moves."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from visavis.errors import VisavisError
from visavis.template import Template


def template(number, world_id="world", length=3000):
    """Its `frames` tell which one it is."""
    values = np.random.default_rng(number).normal(size=(2, length)).astype(np.float32)
    return Template(world_id, number, {"matcher": values[0]}, {"matcher": values[1]})


def enrol(storage, subject, number=1, **settings):
    return storage.subjects.put(subject, template(number), actor="test", **settings)


def held(storage, subject):
    """The number of the template that the store gives, checked value for value."""
    found = storage.subjects.get(subject).template
    assert np.array_equal(found.references["matcher"], template(found.frames).references["matcher"])
    return found.frames


def at_once(work, count):
    """What `work(0)` … `work(count - 1)` return or raise, each in its own thread."""

    def outcome(number):
        try:
            return work(number)
        except VisavisError as error:
            return error

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(outcome, range(count)))


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


def read_admin_key(data_dir):
    path = data_dir / "admin.key"
    return path.read_text().strip() if path.exists() else None
