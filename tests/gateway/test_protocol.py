"""Streams that break the rules, sent without our client."""

import json
import math
import subprocess
import urllib.request
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.daemons import eventually
from tests.gateway.material import ADA, BLANK, STRANGER, end, frame, jpeg, photo, start
from visavis.limits import MAX_BUNDLE, MAX_CAMERAS, MAX_MESSAGE_BYTES
from visavis_api.v1 import visavis_pb2 as pb

CLEAN_REFUSALS = {
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.FAILED_PRECONDITION,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
}
TINY = jpeg(BLANK[:24, :32])
BROKEN = {
    "nothing": (lambda who: [], "start"),
    "frame first": (lambda who: [frame(TINY)], "start"),
    "two starts": (lambda who: [start(who), start(who)], "only once"),
    "empty message": (lambda who: [start(who), pb.VerifyRequest()], "neither"),
    "large bundle": (lambda who: [start(who), bundle([frame(TINY)] * (MAX_BUNDLE + 1))], "neither"),
    "not protobuf": (lambda who: [start(who), b"\xff\xff\xff"], "protobuf"),
    "no subject": (lambda who: [start("")], "empty"),
    "long subject": (lambda who: [start("x" * 100_000)], "at most"),
    "no camera": (lambda who: [pb.VerifyRequest(start=pb.VerifyStart(subject=who))], "no camera"),
    "many cameras": (lambda who: [start(who, *(pb.Camera(id=str(n)) for n in range(MAX_CAMERAS + 1)))], "at most"),
    "twin cameras": (lambda who: [start(who, pb.Camera(id="a"), pb.Camera(id="a"))], "same id"),
    "escape in id": (lambda who: [start(who, pb.Camera(id="\x1b[2J"))], "control"),
    "rotation": (lambda who: [start(who, pb.Camera(id="a", rotation=45))], "rotation"),
    "aspect": (lambda who: [start(who, pb.Camera(id="a", pixel_aspect=math.nan))], "aspect"),
    "rate": (lambda who: [start(who, fmr=math.nan)], "false match rate"),
    "undeclared": (lambda who: [start(who), frame(TINY, "x" * 100_000)], "declare"),
    "after its end": (lambda who: [start(who, pb.Camera(id="door"), pb.Camera(id="b")), end(), frame(TINY)], "end"),
    "no encoding": (lambda who: [start(who), frame(TINY, encoding=0)], "encoding"),
    "nan time": (lambda who: [start(who), frame(TINY, time=math.nan)], "time"),
    "endless time": (lambda who: [start(who), frame(TINY, time=math.inf)], "time"),
    "all corrupt": (lambda who: [start(who), frame(b"junk"), frame(TINY[:99], time=1)], "decod"),
    "flood": (lambda who: [start(who, pb.Camera(id="door", live=True)), *[frame(TINY)] * 20_000], "frames a second"),
}


def bundle(messages):
    return pb.VerifyRequest(frames=pb.Frames(frames=[message.frame for message in messages]))


@pytest.fixture(scope="module")
def enrolled(server):
    with server.client() as client:
        return client.enroll("protocol", photo(ADA)).subject.id


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_stream_is_told_what_is_wrong(raw, enrolled, case):
    messages, word = BROKEN[case]
    refusal = raw.stream("Verify", messages(enrolled))
    assert isinstance(refusal, grpc.RpcError), refusal
    assert refusal.code() is grpc.StatusCode.INVALID_ARGUMENT
    assert word in refusal.details() and ";" in refusal.details() and "\n" not in refusal.details()


def test_an_oversized_message_is_refused(raw, enrolled):
    refusal = raw.stream("Verify", [start(enrolled), frame(bytes(MAX_MESSAGE_BYTES))])
    assert isinstance(refusal, grpc.RpcError)
    assert refusal.code() is grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_client_cannot_make_the_server_open_a_url_or_a_file(raw, enrolled, server, files):
    for name in (str(files.ada), f"http://admin:hunter2@{server.address}/", "0"):
        refusal = raw.stream("Verify", [start(enrolled, pb.Camera(id=name, named=True))])
        assert refusal.code() is grpc.StatusCode.NOT_FOUND
        assert "hunter2" not in refusal.details()


def test_a_corrupt_frame_is_skipped_and_counted(raw, enrolled):
    good = [frame(photo(ADA, number), time=number) for number in (1, 2, 3, 4)]
    last = raw.stream("Verify", [start(enrolled), frame(b"junk"), *good])
    assert last.decision.cameras[0].corrupt == 1


def test_frames_in_one_message_count_as_sent_singly(raw, enrolled):
    good = [frame(photo(ADA, number), time=number) for number in (1, 2, 3, 4)]
    singly = raw.stream("Verify", [start(enrolled), *good])
    assert singly.decision.outcome == pb.OUTCOME_ACCEPT
    assert raw.stream("Verify", [start(enrolled), bundle(good)]) == singly


def random_stream(rng, subject, pictures):
    """Mostly well formed at first, so that the faults reach the actors."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    names = ["a", "b", "c"][: rng.integers(1, 4)]
    cameras = [pb.Camera(id=name, live=rng.random() < 0.3, rotation=pick(0, 0, 0, 90, 180)) for name in names]
    messages, time = [start(subject, *cameras, watch=rng.random() < 0.3)], 0.0
    for _ in range(rng.integers(8)):
        time = pick(time + 0.1, time + 0.1, time + 0.3, time, time - 5, time + 1e4, 1e11, -1e11)
        picture = pick(*pictures)
        damaged = bytearray(picture)
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        side = pick(0, 1, 8, 2**32 - 1)
        messages.append(
            pick(
                *[frame(picture, pick(*names), time)] * 6,
                frame(bytes(damaged), pick(*names), time),
                frame(picture[: rng.integers(len(picture))], pick(*names), time),
                frame(b"\0\0\0\1" + rng.bytes(40), pick(*names), time, pick(pb.ENCODING_H264, pb.ENCODING_H265)),
                frame(rng.bytes(64), pick(*names), time, pick(4, 5, 6), width=side, height=side),
                end(pick(*names)),
                pick(frame(picture, "z"), frame(picture, "a", math.nan), messages[0], rng.bytes(12)),
            )
        )
    if rng.random() < 0.1:
        rng.shuffle(messages)
    return messages


def assert_clean_and_no_accept(last):
    if isinstance(last, grpc.RpcError):
        assert last.code() in CLEAN_REFUSALS, last.details()
    else:
        assert last.decision.outcome in (pb.OUTCOME_REJECT, pb.OUTCOME_UNDECIDED), last


def test_any_order_of_messages_and_times_ends_cleanly_and_accepts_no_stranger(raw, client, ada):
    pictures = [photo(STRANGER, number) for number in range(3)]
    rejects = 0
    for seed in range(60):
        last = raw.stream("Verify", random_stream(np.random.default_rng(seed), ada, pictures))
        assert_clean_and_no_accept(last)
        rejects += not isinstance(last, grpc.RpcError) and last.decision.outcome == pb.OUTCOME_REJECT
        client.unlock(ada)
    assert rejects >= 5  # faces were really scored


def test_a_thousand_malformed_streams_change_nothing_for_a_genuine_one(raw, client, ada, enrolled, files):
    def malformed(seed):
        messages = random_stream(np.random.default_rng(seed), enrolled, [TINY])
        if seed % 4:
            return raw.stream("Verify", messages)
        name = f"malformed {seed}"  # the two requests differ only in their start
        opening = pb.EnrollRequest(start=pb.EnrollStart(subject=name, cameras=[pb.Camera(id=each) for each in "abc"]))
        return raw.stream("Enroll", [opening, *messages[1:]])

    def genuine():
        return [update for update in client.watch(ada, files.ada) if not hasattr(update, "completion")]

    alone, actors = genuine(), client.status().actors
    with ThreadPoolExecutor(12) as threads:
        endings = [threads.submit(malformed, seed) for seed in range(1000)]
        while not endings[-1].done():
            assert genuine() == alone
    for ending in endings:
        assert_clean_and_no_accept(ending.result())
    assert alone[-1]
    assert not list(client.subjects("malformed"))
    assert set(actors) <= set(client.status().actors)
    eventually(lambda: client.status().streams == 0)


def test_grpcurl_works_through_reflection(raw, server):
    def grpcurl(*arguments, request=None):
        command = ["grpcurl", "-plaintext", "-H", ": ".join(raw.metadata[0]), "-d", "@", server.address, *arguments]
        return subprocess.run(
            command, input=json.dumps(request or {}), capture_output=True, text=True, check=True
        ).stdout

    assert "visavis_api.v1.VisavisService" in grpcurl("list")
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    sides = [{"frames": [{"encoding": "ENCODING_IMAGE", "data": b64encode(photo(ADA, n)).decode()}]} for n in (0, 1)]
    answer = grpcurl("visavis_api.v1.VisavisService/Compare", request={"reference": sides[0], "probe": sides[1]})
    assert json.loads(answer)["decision"]["outcome"] == "OUTCOME_ACCEPT"


def test_metrics_and_logs(server, client, ada):
    def accepts():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        text = opener.open(server.announced("metrics on ")).read().decode()
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return sum(
            s.value for s in samples if (s.name, s.labels.get("outcome")) == ("visavis_decisions_total", "accept")
        )

    before = accepts()
    assert client.verify(ada, photo(ADA, 1))
    assert accepts() == before + 1
    entries = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert any((entry.get("method"), entry.get("result")) == ("Verify", "OK") for entry in entries)
