import cv2
import numpy as np
import pytest

from visavis.matchers.registry import train_matchers
from visavis_services.demo.footage import orl_photos


@pytest.fixture(scope="session")
def albums():
    """(28, 10, 128, 96): ORL's people 13 to 40."""
    return np.array([[cv2.resize(photo, (96, 128)) for photo in orl_photos(person)] for person in range(13, 41)])


@pytest.fixture(scope="session")
def train(albums):
    """Trains on the first 16 albums; the other 12 are strangers."""

    def train(people=16, **options):
        faces = albums[:people].reshape(-1, 128, 96)
        index = np.arange(len(faces))
        return train_matchers(faces, index // 10, index // 5, rng=np.random.default_rng(0), **options)

    return train


@pytest.fixture(scope="session")
def matchers(train):
    return train()
