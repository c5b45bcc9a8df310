"""The protocols from files, as `visavis evaluate` runs them."""

import cv2
import numpy as np
import pytest

from visavis.datasets import read_dataset
from visavis.engine import Engine
from visavis.errors import BadInputError
from visavis.evaluation.protocols.faces import Unrotated
from visavis.evaluation.protocols.options import ProtocolOptions
from visavis.evaluation.protocols.run import run_protocol
from visavis.evaluation.protocols.summary import Spread
from visavis.faces.geometry import ARCFACE_LANDMARKS, Detection


def run(dataset, **options):
    warnings = []
    return run_protocol(dataset, ProtocolOptions(**options), warn=warnings.append), "\n".join(warnings)


def manifest(folder, columns, cells):
    rows = [f"{s.subject},{s.paths[0]},{cells(s.subject, int(s.paths[0].stem[-4:]))}" for s in read_dataset(folder)]
    (folder.parent / "list.csv").write_text("\n".join([f"subject,path,{columns}", *rows]))
    return folder.parent / "list.csv"


def pairs_file(folder, folds, each):
    lines = [f"{folds} {each}"]
    for first in range(13, 13 + folds * each, each):
        lines += [f"s{first + n} 1 2" for n in range(each)]
        lines += [f"s{first + n}\t1\ts{first + (n + 1) % each}\t2" for n in range(each)]
    (folder.parent / "pairs.txt").write_text("\n".join(lines))
    return folder.parent / "pairs.txt"


def test_three_image_by_covariate(folder):
    listed = manifest(folder([8] * 12 + [1]), "turn", lambda _, number: ["even", "odd"][number % 2])
    result, warnings = run(listed, protocol="three-image", splits=3, cropped=True, covariate="turn", fmr=0.02)
    assert "only one sample, so no genuine trial, for 's25'" in warnings
    assert (result.trials.genuine.sum(), len(result.trials.genuine)) == (12 * 5, 12 * 12 * 5)
    assert list(result.covariates) == ["even", "odd"]
    *_, main = result.summaries.values()
    assert len(set(result.summaries["fda_g0"].eer.values)) == 3
    assert main.gar.mean > 0.85 and main.p_value is None
    assert result.summaries["fda_g0"].p_value < 0.05


def test_two_groups_by_session(folder):
    listed = manifest(folder([8] * 14), "session", lambda _, number: (number - 1) // 4)
    result, _ = run(listed, protocol="two-groups", cropped=True, gaussians=4)
    assert {"five_frames", "gmm_ratio", "gmm_distance", "gmm_svm_1_model", "gmm_svm"} <= set(result.summaries)
    assert result.trials.genuine.sum() == 14 * 8
    assert all(summary.eer.mean < 0.3 for summary in result.summaries.values())
    assert result.summaries["gmm_svm"].gar is None  # 1,344 impostor trials are too few for 1e-3


def test_people_with_found_faces_and_bad_files(folder):
    people = folder([3] * 18)
    for person in people.iterdir():
        cv2.imwrite(str(person / "wall.png"), np.full((100, 100), 128, np.uint8))
    (people / "s20" / "torn.jpg").write_bytes(b"no picture")
    result, warnings = run(people, system="papers", profile="classical")
    assert "'torn.jpg' of 's20'" in warnings
    walls = np.array([result.trials.population.samples[probe].name == "wall.png" for probe in result.trials.probes])
    assert walls.any() and np.isnan(result.trials.scores["monotone"][walls]).all()
    assert result.summaries["monotone"].eer.mean < 0.3


def test_the_product_scores_as_the_engine_does(folder):
    people = folder([4] * 5 + [1])
    listed = manifest(people, "role", lambda _, number: "reference" if number == 3 else "")
    result, warnings = run(listed, profile="classical")
    assert "'s18'" in warnings
    trials, engine = result.trials, Engine.load("classical")
    assert (trials.genuine.sum(), len(trials.genuine), result.fmr) == (15, 90, engine.policy.fmr)
    template = engine.enroll(people / "s14" / "s14_0003.png")
    for index in np.flatnonzero(trials.population.people[trials.references] == 1)[:4]:
        (score,), (outcome,) = engine.score([template], *trials.population.samples[trials.probes[index]].paths)
        assert trials.scores["product"][index] == pytest.approx(score, abs=1e-3)
        assert trials.accepted[index] == (outcome == "accept")


@pytest.mark.parametrize("options", [{"profile": "classical"}, {"system": "papers", "cropped": True}])
def test_pairs(folder, options):
    people = folder([2] * 21)
    result, _ = run(people, protocol="pairs", pairs=pairs_file(people, 3, 7), **options)
    assert (result.splits, result.trials.genuine.sum(), len(result.trials.genuine)) == (3, 21, 42)
    *_, main = result.summaries.values()
    assert main.hter.mean < 0.35


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected the numbers"),
        ("s13 1 2", "line 1: expected the numbers"),
        ("1 1\ns13 1 2", "line 1: promises 2 pairs, and 1 follow"),
        ("1 1\ns13 1 2\n\ns13 1", "line 4: expected `NAME 1 2`"),
        ("1 1\ns13 1 9\ns13 1 s14 1", "line 2: the data set has no photo '9' of 's13'"),
    ],
)
def test_a_bad_pairs_file_is_named_with_its_line(folder, tmp_path, text, message):
    (tmp_path / "pairs.txt").write_text(text)
    with pytest.raises(BadInputError, match=f"pairs.txt, {message}"):
        run(folder([2, 2]), protocol="pairs", pairs=tmp_path / "pairs.txt")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "three-image"}, "needs 6 people with 4 or more samples each, and found 1; .* of 's14'"),
        ({"protocol": "two-groups"}, "needs 12 people with 2 .* of 's14'"),
        ({"system": "papers"}, "needs 18 people with 2 .* of 's14'"),
        ({"profile": "classical"}, "needs 2 people with 2 .* of 's14'"),
        ({"covariate": "pose"}, "no column 'pose'"),
        ({"system": "papers", "family": "lda"}, "no family 'lda'"),
        ({"protocol": "pairs"}, "go together"),
        ({"protocol": "two-groups", "system": "product"}, "trains the papers' matchers"),
        ({"splits": 5}, "no random splits"),
        ({"fmr": 2.0}, "not a false match rate"),
    ],
)
def test_what_cannot_run_is_refused(folder, options, message):
    with pytest.raises(BadInputError, match=message):
        run(folder([4, 1]), **options)


def test_the_t_test_pairs_the_splits():
    first, second = Spread((0.1, 0.5, 0.9)), Spread((0.11, 0.52, 0.93))
    assert first.p_value(second) == pytest.approx(1 - (12 / 14) ** 0.5)  # t² = 12 with two degrees of freedom
    assert (first.p_value(first), Spread((0.1,)).p_value(Spread((0.2,)))) == (1, None)


def test_without_rotation_normalisation_a_tilted_face_keeps_its_place_and_size():
    middle = ARCFACE_LANDMARKS.mean()

    class Tilted:
        median_frames = tilt_gain = 1

        def locate(self, window):
            return [Detection(middle, 90, 110, middle + 2 * np.exp(0.4j) * (ARCFACE_LANDMARKS - middle))]

    (face,) = Unrotated(Tilted()).locate(None)
    assert np.allclose(face.landmarks, middle + 2 * (ARCFACE_LANDMARKS - middle))
