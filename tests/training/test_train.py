import csv

import cv2
import numpy as np
import onnx
import pytest
from click.testing import CliRunner
from onnx import numpy_helper

from visavis.datasets import read_dataset
from visavis.engine import Engine
from visavis.errors import BadInputError, ModelsMissingError
from visavis.media.pictures import write_clip
from visavis.models import SFACE, YUNET
from visavis.networks import with_float_weights
from visavis.training.train import split_people, train_world
from visavis.world import World
from visavis_services.cli.main import visavis
from visavis_services.demo.footage import footage, orl_photos, scene


def run(*arguments):
    result = CliRunner().invoke(visavis, [*map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """Sixteen people: most with four photos, one with a frame folder besides, and two with a clip alone."""
    root = tmp_path_factory.mktemp("people")
    for person in range(13, 29):
        folder, photos = root / f"person {person}", orl_photos(person)
        (folder / "frames" if person == 13 else folder).mkdir(parents=True)
        if person >= 27:
            write_clip(folder / "clip.mp4", footage(photos[:1], 30, size=(240, 180)))
            continue
        for number, photo in enumerate(photos[:4]):
            cv2.imwrite(str(folder / f"{number}.png"), scene(photo, (160, 160), height=0.7))
    for number, frame in enumerate(footage(orl_photos(13)[5:6], 5, size=(240, 180))):
        cv2.imwrite(str(root / "person 13" / "frames" / f"{number}.png"), frame)
    return root


@pytest.mark.parametrize(("profile", "family"), [("standard", "pca"), ("classical", "ica")])
def test_a_trained_world_serves_at_the_rate_that_its_trials_support(people, models, tmp_path, profile, family):
    output = tmp_path / "new" / "site.world"
    status, printed = run(
        "train", people, "--output", output, "--models", models, "--profile", profile, "--family", family
    )
    assert status == 0 and "down to 0.2" in printed
    engine = Engine.load(world=output, models=models, fmr=0.2, liveness=False)
    assert f"k{family}_g2" in engine.world.matchers and engine.world.profile == profile
    pictures = {person: scene(orl_photos(person)[0], (160, 160), height=0.7) for person in (30, 35)}
    assert engine.compare(pictures[30], np.roll(pictures[30], 3, axis=1))
    assert engine.compare(pictures[30], pictures[35]).outcome == "reject"
    with pytest.raises(BadInputError, match=r"from 0\.2"):
        engine.world.policy(1e-4)


def test_calibration_keeps_templates_valid(people, models, tmp_path):
    shipped = Engine.load(models=models, liveness=False)
    template = shipped.enroll(orl_photos(30)[0])
    status, printed = run("calibrate", people, "--output", tmp_path / "site.world", "--models", models)
    assert status == 0 and "--fmr 0.05" in printed
    site = Engine.load(world=tmp_path / "site.world", models=models, fmr=0.05, liveness=False)
    assert site.world.id == shipped.world.id
    assert site.world.calibration.threshold(0.05) != shipped.world.calibration.threshold(0.05)
    assert site.verify(template, orl_photos(30)[1]) and not site.verify(template, orl_photos(35)[0])


def test_a_users_embedder_is_trained_on_and_required(people, models, tmp_path):
    """SFace without its own input scaling stands in for a PyTorch export, which expects -1 to 1."""
    model = with_float_weights(models / SFACE.name)
    del model.graph.node[:2]
    model.graph.node[0].input[0] = "data"
    kept = [each for each in model.graph.initializer if numpy_helper.to_array(each).size > 1]
    model.graph.ClearField("initializer")
    model.graph.initializer.extend(kept)
    onnx.save(model, tmp_path / "own.onnx")
    (tmp_path / YUNET.name).symlink_to(models / YUNET.name)
    world = tmp_path / "own.world"
    assert run("train", people, "--output", world, "--models", tmp_path, "--embedder", tmp_path / "own.onnx")[0] == 0
    engine = Engine.load(world=world, models=tmp_path, fmr=0.2, liveness=False)
    assert engine.compare(*orl_photos(30)[:2]) and not engine.compare(orl_photos(30)[0], orl_photos(35)[0])
    with pytest.raises(ModelsMissingError, match=r"own\.onnx"):
        Engine.load(world=world, models=models, fmr=0.2, liveness=False)


def test_no_person_is_on_both_sides_of_the_split(people):
    samples = read_dataset(people)
    training, held_out = split_people(samples, np.random.default_rng(3))
    assert len(training) + len(held_out) == len(samples)
    assert {sample.subject for sample in training}.isdisjoint(sample.subject for sample in held_out)


def test_too_few_people_is_a_clear_error(people):
    with pytest.raises(BadInputError, match="at least 12"):
        train_world(read_dataset(people)[:20], profile="classical")


def test_score_writes_every_pair_and_survives_bad_samples(people, models, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((99, 99), 90, np.uint8))
    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    first, second = people / "person 14", people / "person 15"
    for number in range(20):  # more rows than a stream may have cameras
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.roll(orl_photos(14)[number % 3], number // 3, axis=1))
    many = [f"=a,{number},{number}.png" for number in range(20)]
    (tmp_path / "a.csv").write_text("\n".join(["subject,sample,path", *many, "nobody,1,wall.png"]))
    rows = [f"=a,two views,{first}/{n}.png" for n in (2, 3)] + [f"b,1,{second}/0.png", "b,2,wall.png", "b,3,broken.jpg"]
    (tmp_path / "b.csv").write_text("\n".join(["subject,sample,path", *rows]))
    options = ("--references", tmp_path / "a.csv", "--probes", tmp_path / "b.csv", "--output", tmp_path / "out.csv")
    status, printed = run("score", *options, "--models", models, "--liveness", "off")
    assert status == 0 and "'nobody'" in printed and "broken.jpg" in printed
    header, *table = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["bio_ref_subject_id", "probe_subject_id", "probe_key", "score", "outcome"]
    assert [row[4] for row in table[::2]] == ["accept", "reject", "undecided", "undecided"]
    assert [bool(row[3]) for row in table] == [True, False, True, False, False, False, False, False]
    assert table[0][:3] == ["'=a", "'=a", "two views"]


def test_compare_exits_with_the_outcome(people, models):
    first, second = people / "person 14", people / "person 15"
    assert run("compare", first / "0.png", first / "1.png", "--models", models)[0] == 0
    status, printed = run("compare", first / "0.png", second / "0.png", "--models", models, "--json")
    assert status == 1 and '"liveness": "not_checked"' in printed


@pytest.mark.parametrize("profile", ["standard", "classical"])
def test_a_shipped_world_is_small_and_of_its_profile(profile):
    world = World.shipped(profile)
    assert world.profile == profile and len(world.to_bytes()) < 8_000_000
