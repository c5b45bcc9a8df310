import json
import shutil
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from tests.gateway.material import ADA, BLANK, STRANGER, frames, jpeg, photo
from tests.media.cameras import free_port
from visavis.media.pictures import write_clip
from visavis_services.storage.tables import state


@pytest.fixture(scope="module")
def empty_scene(tmp_path_factory):
    shades = [BLANK + np.uint8(shade) for shade in range(20)]
    return write_clip(tmp_path_factory.mktemp("empty") / "empty.mp4", shades, 10)


def assert_one_line(result, *words):
    assert (result.status, result.out) == (2, "")
    errors = [line for line in result.err.splitlines() if not line.endswith("step in front of the camera")]
    assert len(errors) == 1 and errors[0].startswith("error: ") and ";" in errors[0], result.err
    assert all(word in errors[0] for word in words), result.err


def test_exit_status_and_json(cli, ada, files, empty_scene):
    for source, status, outcome in [
        (files.ada, 0, "accept"),
        (files.stranger, 1, "reject"),
        (empty_scene, 3, "undecided"),
    ]:
        result = cli("verify", ada, source, "--json")
        decision = json.loads(result.out)
        assert (result.status, decision["outcome"], decision["liveness"]) == (status, outcome, "not_checked")
        assert decision["reason"] and decision["time"] >= 0


def test_a_clip_with_no_face_gets_guidance_and_a_remedy(cli, ada, empty_scene):
    result = cli("verify", ada, empty_scene)
    assert result.out.startswith("undecided: no face was found; use")
    assert result.err == "empty.mp4: step in front of the camera\n"


@pytest.mark.parametrize("pace", [[], ["--realtime"]])
def test_a_watch_prints_events_and_succeeds_whatever_they_are(cli, ada, files, pace):
    result = cli("verify", ada, files.swap, "--watch", "--json", *pace)
    *events, decision = map(json.loads, result.out.splitlines())
    assert (result.status, events[-1]["event"], decision["outcome"]) == (0, "different_person", "reject")
    assert events[-1]["time"] >= 12 / 15 - 0.1


def test_annotate_draws_the_face_of_each_camera(cli, ada, files, tmp_path):
    assert cli("verify", ada, files.ada, files.photo, "--annotate", tmp_path / "seen.mp4").status == 0
    with av.open(str(tmp_path / "seen.mp4")) as video:
        last = list(video.decode())[-1].to_ndarray(format="bgr24").astype(int)
    green = last[:480, :, 1] - last[:480, :, 2] > 60  # the footage itself is grey
    assert last.shape[1] == 1280
    assert green[:, :640].sum() > 500 and green[:, 640:].sum() > 500
    assert [path.name for path in tmp_path.iterdir()] == ["seen.mp4"]


def test_subjects(cli, new_id, files):
    assert cli("enroll", new_id, files.photo).out == f"enrolled {new_id} from 1 frame\n"
    cli("verify", new_id, files.stranger)
    assert cli("subjects", "list", "--search", new_id).out == f"{new_id}\n"
    assert "failures  1" in cli("subjects", "show", new_id).out
    assert cli("subjects", "unlock", new_id).status == 0
    assert json.loads(cli("subjects", "show", new_id, "--json").out)["failures"] == 0
    assert cli("subjects", "delete", new_id).status == 0
    assert cli("subjects", "list", "--search", new_id, "--json").out == ""


def test_bulk_enrolment_goes_on_past_a_bad_person_and_can_be_run_again(cli, client, tmp_path):
    albums = {"bulk [b]ada": [photo(ADA)] * 20, "bulk blank": [jpeg(BLANK)], "bulk other": [photo(STRANGER)]}
    for name, pictures in albums.items():
        (tmp_path / name).mkdir()
        for number, picture in enumerate(pictures):
            (tmp_path / name / f"{number}.jpg").write_bytes(picture)
    first = cli("enroll", "--people", tmp_path)
    assert first.status == 2
    assert "bulk blank: no face" in first.err and "2 enrolled, 0 already enrolled, 1 failed" in first.err
    assert client.verify("bulk [b]ada", photo(ADA, 1))
    shutil.rmtree(tmp_path / "bulk blank")
    second = cli("enroll", "--people", tmp_path)
    assert (second.status, second.err.splitlines()[-1]) == (0, "0 enrolled, 2 already enrolled, 0 failed")


def test_each_mistake_gets_one_line_with_cause_and_remedy(cli, ada, files, empty_scene, tmp_path):
    (tmp_path / "noise.jpg").write_bytes(b"not a picture" * 100)
    cv2.imwrite(str(tmp_path / "cut.png"), frames(ADA)[0])
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:200])
    assert_one_line(cli("verify", "nobody", files.ada), "nobody", "enrol")
    assert_one_line(cli("verify", ada, tmp_path / "noise.jpg"), "noise.jpg")
    assert_one_line(cli("verify", ada, tmp_path / "cut.png"))
    assert_one_line(cli("verify", ada, tmp_path / "missing.mp4"), "missing.mp4")
    assert_one_line(cli("verify", ada, files.ada, "--annotate", tmp_path / "seen.txt"), ".mp4")
    assert_one_line(cli("verify", ada, files.ada, "--annotate", tmp_path / "no/seen.mp4"), "folder")
    assert_one_line(cli("verify", ada, "camera:lobby"), "--cameras")
    assert_one_line(cli("verify", ada, files.ada, "--fmr", "1e-30"), "supports")
    assert_one_line(cli("verify", ada, files.ada, "--key", "wrong"), "key")
    assert_one_line(cli("verify", ada, files.ada, "--data-dir", tmp_path), "--key")
    assert_one_line(cli("verify", ada, files.ada, "--server", f"127.0.0.1:{free_port()}"), "visavis serve")
    assert_one_line(cli("enroll", "empty", empty_scene), "no face")
    assert_one_line(cli("enroll", ada, files.photo), "--replace")
    assert_one_line(cli("enroll", "a" * 300, files.photo), "256")
    assert_one_line(cli("enroll", "line\nbreak", files.photo), "control character")
    assert_one_line(cli("subjects", "delete", "nobody"), "nobody")


@pytest.mark.parametrize(
    "words",
    [
        "verify ada {0} --annotate {0}",
        "score --references {0} --probes {0} --output {0}",
        "train {0} --output {0}",
        "calibrate {0} --output {0}",
    ],
)
def test_an_output_never_replaces_an_input(cli, tmp_path, words):
    (path := tmp_path / "only-copy.mp4").write_text("irreplaceable")
    result = cli(*(word.format(path) for word in words.split()))
    assert (result.status, path.read_text()) == (2, "irreplaceable")
    assert "one of the inputs" in result.err


def test_a_template_from_another_world(cli, server_store, ada, files):
    def bind_store(world_id):
        with server_store.database.write() as connection:
            connection.execute(state.update().values(world_id=world_id))

    stored = server_store.subjects.get(ada)
    bind_store("other")
    try:
        foreign = replace(stored.template, world_id="other")
        server_store.subjects.put(ada, foreign, actor="test", expected=stored.subject.revision)
    finally:
        bind_store(stored.template.world_id)
    assert_one_line(cli("verify", ada, files.ada), "another world", "--replace")
    assert cli("enroll", ada, files.photo, "--replace").status == 0


def test_doctor(cli, models, files, tmp_path):
    healthy = cli("doctor", files.ada, "--models", models, "--liveness", "off")
    verdicts = {line.split()[1]: line.split()[0] for line in healthy.out.splitlines()}
    assert healthy.status == 0
    assert [verdicts[part] for part in ("models", "store", "server", "camera")] == ["ok"] * 4

    closed = f"127.0.0.1:{free_port()}"
    (tmp_path / "cameras.csv").write_text(f"name,url\ngate,rtsp://admin:hunter2@{closed}/live\n")
    faults = ["--models", tmp_path, "--cameras", tmp_path / "cameras.csv", "--redis-url", f"redis://{closed}"]
    sick = cli("doctor", *faults, "--server", closed)
    failed = [line.split()[1] for line in sick.out.splitlines() if line.startswith("FAILED")]
    assert (sick.status, failed) == (2, ["models", "cache", "server", "camera"])
    assert "hunter2" not in sick.out + sick.err
