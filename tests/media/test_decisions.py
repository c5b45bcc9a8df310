"""Every kind of file is decided like its clean original: by `score` in process, and by `verify` through gRPC."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tests.media.making import CLIPS, PHOTOS, as_image, chunks_of, png_claiming, talking
from tests.media.probes import FACELESS, GENUINE, write_probes
from tests.server import server_environment
from visavis.errors import BadInputError, LimitError
from visavis.media.chunks import Camera, Chunk, Encoding
from visavis.tables import read_table, write_table
from visavis_client import Prepared
from visavis_services.cli.main import visavis

SUBJECT = "the man in the car"


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    return write_probes(tmp_path_factory.mktemp("données 数据"))


@pytest.fixture(scope="module")
def scored(probes, models):
    """Rows by reference and probe. The manifests hold relative paths."""
    folder, columns = probes.person.parent, ("subject", "sample", "path")
    references = [("person", "1", probes.person.name), ("stranger", "1", probes.stranger.name)]
    write_table(folder / "references.csv", columns, references)
    write_table(folder / "probes.csv", columns, [("person", name, path.name) for name, path in probes.files.items()])
    options = [f"--{name}={folder / name}.csv" for name in ("references", "probes", "output")]
    CliRunner().invoke(visavis, ["score", *options, f"--models={models}", "--liveness=off"], catch_exceptions=False)
    rows = read_table(folder / "output.csv", ("bio_ref_subject_id", "probe_key"))
    return {(row["bio_ref_subject_id"], row["probe_key"]): row for row in rows}


@pytest.fixture(scope="module")
def subject(server, probes):
    with server.client() as client:
        client.enroll(SUBJECT, probes.person)
    return SUBJECT


def verify(server, subject, path):
    arguments = ["verify", "--json", subject, str(path)]
    result = CliRunner().invoke(visavis, arguments, env=server_environment(server), catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout.splitlines()[-1])


@pytest.mark.parametrize("name", GENUINE)
def test_every_kind_of_file_matches_its_person_alone(name, probes, scored, server, subject):
    assert (scored["person", name]["outcome"], scored["stranger", name]["outcome"]) == ("accept", "reject")
    status, decision = verify(server, subject, probes.files[name])
    assert (status, decision["outcome"]) == (0, "accept")
    assert decision["scores"]["fused"] == pytest.approx(float(scored["person", name]["score"]), abs=1e-3)


@pytest.mark.parametrize("name", FACELESS)
def test_a_picture_without_a_face_is_no_match(name, probes, scored, server, subject):
    assert (scored["person", name]["outcome"], scored["person", name]["score"]) == ("undecided", "")
    status, decision = verify(server, subject, probes.files[name])
    assert (status, decision["reason"], decision["scores"]) == (3, "no_face", None)


def test_a_clip_is_still_accepted_after_a_corrupt_start(client, subject):
    first, *rest = chunks_of(CLIPS["mp4"](talking(30)))
    decision = client.verify(subject, Prepared((Camera(first.camera),), [replace(first, data=first.data[:999]), *rest]))
    assert decision
    assert decision.cameras[0].corrupt == 1


def test_a_truncated_photo_alone_is_an_error(server, subject, tmp_path):
    (path := tmp_path / "cut.jpg").write_bytes(PHOTOS["jpeg"](as_image(talking(1)[0]))[:4000])
    with pytest.raises(BadInputError, match="no frame could be decoded"):
        verify(server, subject, path)


def test_the_server_refuses_too_many_pixels_from_any_client(client, subject, probes):
    with pytest.raises(LimitError, match="scale it down"):
        client.verify(subject, Prepared((Camera("a"),), [Chunk("a", 0, Encoding.IMAGE, png_claiming(60_000, 60_000))]))
    assert client.verify(subject, probes.person)
