"""The console's server side, without a browser."""

import http.client
import json

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.daemons import eventually
from tests.gateway.material import ADA, photo
from visavis_services.console.bridge import FRAME_HEADER
from visavis_services.storage.keys import Scope


def ask(url, method, path, **headers):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response


def socket(url, path, key, **settings):
    return connect(url.replace("http", "ws") + path, subprotocols=["visavis", key], proxy=None, **settings)


def start(subject):
    return json.dumps({"subject": subject, "cameras": [{"id": "webcam"}]})


def test_other_origins_and_host_names_are_refused_even_with_a_key(url, admin_key):
    authorization = f"Bearer {admin_key}"
    assert ask(url, "GET", "/api/status", Authorization=authorization, Origin=url).status == 200
    for header in ({"Origin": "http://other.invalid"}, {"Origin": "null"}, {"Host": "rebound.invalid"}):
        assert ask(url, "GET", "/api/status", Authorization=authorization, **header).status == 403
    with pytest.raises(InvalidStatus, match="403"):
        socket(url, "/api/verify", admin_key, origin="http://other.invalid")
    assert "frame-ancestors 'none'" in ask(url, "GET", "/").headers["content-security-policy"]


def test_keys_and_scopes_hold_as_over_grpc(url, server_store):
    secret = server_store.keys.create("kiosk", [Scope.VERIFY])[1]
    for method, path in [("GET", "/api/subjects"), ("DELETE", "/api/subjects?subject=a"), ("DELETE", "/api/failures")]:
        assert ask(url, method, path).status == 401
        assert ask(url, method, path, Authorization=f"Bearer {secret}").status == 403
    with socket(url, "/api/verify", "wrong") as stream:
        assert json.loads(stream.recv())["error"]["reason"] == "UNAUTHENTICATED"
    with socket(url, "/api/enroll", secret) as stream:
        stream.send(start("somebody"))
        assert json.loads(stream.recv())["error"]["reason"] == "FORBIDDEN"


@pytest.mark.parametrize(
    "message", ["text", b"", b"\0", FRAME_HEADER.pack(7, 0), FRAME_HEADER.pack(0, float("nan")) + b"x"]
)
def test_a_bad_frame_gets_an_error(url, admin_key, new_id, message):
    with socket(url, "/api/enroll", admin_key) as stream:
        stream.send(start(new_id))
        assert json.loads(stream.recv()) == {"opened": {}}
        stream.send(message)
        assert json.loads(stream.recv())["error"]["reason"] == "BAD_INPUT"


@pytest.mark.parametrize("message", ["{", "[1]", "7", '{"subject": 1}', '{"cameras": [{"url": "x"}]}', b"\xff"])
def test_a_bad_start_gets_an_error(url, admin_key, message):
    with socket(url, "/api/verify", admin_key) as stream:
        stream.send(message)
        assert json.loads(stream.recv())["error"]["reason"] == "BAD_INPUT"


def test_closing_the_page_stores_nothing(url, admin_key, client, new_id):
    with socket(url, "/api/enroll", admin_key) as stream:
        stream.send(start(new_id))
        stream.recv()
        stream.send(FRAME_HEADER.pack(0, 0) + photo(ADA))
    eventually(lambda: client.status().streams == 0)
    assert not list(client.subjects(new_id))
