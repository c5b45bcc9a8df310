import cv2
import numpy as np
import pytest

from visavis.datasets import Sample
from visavis.evaluation.protocols.faces import Faces
from visavis_services.demo.footage import orl_photos


@pytest.fixture(scope="session")
def faces():
    """18 people with six photos, six with two, and one with one."""
    counts = dict(enumerate([6] * 18 + [2] * 6 + [1], 13))
    photos = {(person, n): photo for person in counts for n, photo in enumerate(orl_photos(person)[: counts[person]])}
    samples = [Sample(f"s{person}", str(number), ()) for person, number in photos]
    return Faces.of(samples, [cv2.resize(photo, (96, 128))[np.newaxis] for photo in photos.values()])


@pytest.fixture
def folder(tmp_path):
    """Writes a folder of people, with as many photos each as asked, named as LFW's are."""

    def write(counts):
        for person, count in enumerate(counts, 13):
            (tmp_path / "people" / f"s{person}").mkdir(parents=True)
            for number, photo in enumerate(orl_photos(person)[:count], 1):
                cv2.imwrite(str(tmp_path / "people" / f"s{person}" / f"s{person}_{number:04}.png"), photo)
        return tmp_path / "people"

    return write
