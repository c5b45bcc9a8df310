import subprocess
import sys
from types import SimpleNamespace

import pytest

from visavis import errors
from visavis.decision.results import (
    CameraReport,
    Decision,
    Event,
    EventKind,
    Hint,
    Liveness,
    MatcherScore,
    Outcome,
    Progress,
    Reason,
    Scores,
)
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client import Camera, Chunk, Encoding, End
from visavis_client.addresses import Address
from visavis_client.calls import VerifyStart
from visavis_client.connection import Connection
from visavis_client.wire import requests, responses, status
from visavis_services.explanations import EXPLANATIONS

SCORES = Scores(1.5, 0.25, (MatcherScore("sface", 0.5, 1.5),))
REPORTS = (CameraReport("a", 1.0, (0.0, 0.0, 0.0, 0.0), None, 3, 1.0, 2), *(CameraReport("b", hint=h) for h in Hint))
ERRORS = [kind for kind in vars(errors).values() if isinstance(kind, type) and issubclass(kind, errors.VisavisError)]
ERRORS.remove(errors.RetryableError)  # only a base


@pytest.mark.parametrize(
    "answer",
    [
        *(Decision(outcome, Reason.MATCH, Liveness.LIVE, 1.0, 1e-4, REPORTS, SCORES) for outcome in Outcome),
        *(Decision(Outcome.REJECT, reason, Liveness.SPOOF, 0.0, 1e-3) for reason in Reason),
        *(Progress(2.0, REPORTS, None, liveness, 0.5) for liveness in Liveness),
        *(Event(3.0, kind, "door") for kind in EventKind),
    ],
)
def test_every_answer_crosses_the_wire_unchanged(answer):
    data = pb.VerifyResponse(**responses.encode_answer(answer)).SerializeToString()
    assert responses.decode_answer(pb.VerifyResponse.FromString(data)) == answer


def test_every_reason_has_words():
    assert set(EXPLANATIONS) == set(Reason)


def test_an_unknown_outcome_is_an_error_and_no_decision():
    with pytest.raises(errors.VisavisError, match="upgrade"):
        responses.decode_decision(pb.Decision(outcome=99, reason=pb.REASON_MATCH, liveness=pb.LIVENESS_LIVE))


@pytest.mark.parametrize("item", [End("a"), *(Chunk("a", 0.5, each, b"xy", 2, 1) for each in Encoding)])
def test_every_item_crosses_the_wire_unchanged(item):
    assert list(requests.decode_items(requests.encode_item(pb.VerifyRequest, item))) == [item]


@pytest.mark.parametrize(("fmr", "liveness"), [(None, None), (1e-5, False)])
def test_a_start_tells_unset_from_false(fmr, liveness):
    start = VerifyStart("ada", (Camera("a", True, 90, 1.5),), True, fmr, liveness)
    assert requests.decode_verify_start(requests.encode_verify_start(start).start) == start


@pytest.mark.parametrize("kind", ERRORS)
def test_every_error_comes_back_as_itself(kind):
    error = kind("größe; retry", 12.5) if issubclass(kind, errors.RetryableError) else kind("größe; retry")
    sent = status.encode_error(error)
    call = SimpleNamespace(
        code=lambda: sent.code, details=lambda: sent.details, trailing_metadata=lambda: sent.trailing_metadata
    )
    received = status.decode_error(call, "server")
    assert (type(received), received.args, vars(received)) == (kind, error.args, vars(error))


@pytest.mark.parametrize(
    ("text", "loopback"),
    [("127.0.0.1:1", True), ("[::1]:1", True), ("localhost:1", True), ("0.0.0.0:1", False), ("127.example:1", False)],
)
def test_addresses(text, loopback):
    assert (str(Address.parse(text)), Address.parse(text).loopback) == (text, loopback)


@pytest.mark.parametrize("text", ["50051", "host", "host:", "host:70000", "http://host:1"])
def test_bad_addresses(text):
    with pytest.raises(errors.BadInputError, match="HOST:PORT"):
        Address.parse(text)


def test_the_local_key_goes_only_to_loopback(monkeypatch, tmp_path):
    """A channel connects at its first call, and none is made here."""
    (tmp_path / "admin.key").write_text("secret\n")
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path)
    for name in ("VISAVIS_KEY", "VISAVIS_DATA_DIR"):
        monkeypatch.delenv(name, raising=False)
    assert Connection("127.0.0.1:1", {}).metadata() == (("authorization", "Bearer secret"),)
    assert Connection("server.invalid:1", {}).metadata() == ()


def test_the_client_imports_no_server_part():
    code = "import sys, visavis_client; print({'ray', 'redis', 'sqlalchemy', 'av', 'cv2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
