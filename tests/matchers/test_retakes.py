import numpy as np

from visavis.matchers.features import appearance
from visavis.training.retakes import with_retakes


def test_each_retake_is_another_picture_of_the_face_in_its_place(albums):
    faces = albums[:, 0]
    first, *rounds = with_retakes(faces, np.random.default_rng(0)).reshape(3, *faces.shape)
    assert np.array_equal(first, faces)
    for retakes in rounds:
        assert (retakes != faces).mean(axis=(1, 2)).min() > 0.5
        nearest = (appearance(retakes) @ appearance(faces).T).argmax(axis=1)
        assert nearest.tolist() == list(range(len(faces)))


def test_retakes_do_not_multiply_a_large_set():
    faces = np.zeros((10_001, 128, 96), np.uint8)
    assert len(with_retakes(faces, np.random.default_rng(0))) == len(faces)
