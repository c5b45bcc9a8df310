import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tests.gateway.material import ADA, BLANK, STRANGER, frames, live, photo, until
from visavis import errors
from visavis.decision.policy import Policy
from visavis.world import World
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client import Event, Progress
from visavis_services.service.permissions import requested_policy
from visavis_services.storage.keys import ApiKey, Scope


@pytest.fixture
def scoped(server, server_store):
    return lambda *scopes: server.client(key=server_store.keys.create("test", scopes)[1])


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Basic d3Jvbmc=", ""])
def test_every_method_needs_a_key(raw, header):
    metadata = [] if header is None else [("authorization", header)]
    calls = [
        lambda method=method: list(
            raw.channel.stream_stream(f"/{method.containing_service.full_name}/{method.name}")(
                iter([b""]), metadata=metadata
            )
        )
        for method in pb.DESCRIPTOR.services_by_name["VisavisService"].methods
    ]
    reflection = reflection_pb2_grpc.ServerReflectionStub(raw.channel).ServerReflectionInfo
    listing = reflection_pb2.ServerReflectionRequest(list_services="")
    for call in [*calls, lambda: list(reflection(iter([listing]), metadata=metadata))]:
        with pytest.raises(grpc.RpcError) as refusal:
            call()
        assert refusal.value.code() is grpc.StatusCode.UNAUTHENTICATED


def test_health_needs_no_key(raw):
    health = health_pb2_grpc.HealthStub(raw.channel)
    serving = health_pb2.HealthCheckResponse(status=health_pb2.HealthCheckResponse.SERVING)
    for name in ("", "liveness", "visavis_api.v1.VisavisService"):
        assert health.Check(health_pb2.HealthCheckRequest(service=name)) == serving
    assert next(health.Watch(health_pb2.HealthCheckRequest())) == serving
    with pytest.raises(grpc.RpcError) as refusal:
        health.Check(health_pb2.HealthCheckRequest(service="other"))
    assert refusal.value.code() is grpc.StatusCode.NOT_FOUND


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        (Scope.VERIFY, {"verify", "compare", "status"}),
        (Scope.ENROLL, {"enroll", "show", "list", "status"}),
        (Scope.ADMIN, {"verify", "compare", "enroll", "show", "list", "status", "unlock", "delete"}),
    ],
)
def test_scopes(scoped, ada, scope, expected):
    client, allowed = scoped(scope), set()
    calls = {
        "verify": lambda: client.verify(ada, BLANK),
        "compare": lambda: client.compare(photo(ADA), BLANK),
        "enroll": lambda: client.enroll(ada, photo(ADA), replace=True),
        "show": lambda: client.subject(ada),
        "list": lambda: list(client.subjects()),
        "status": client.status,
        "unlock": lambda: client.unlock(ada),
        "delete": lambda: client.delete(ada),
    }
    for name, call in calls.items():
        try:
            call()
            allowed.add(name)
        except errors.ForbiddenError:
            pass
    assert allowed == expected
    assert bool(client.status().actors) == (scope is Scope.ADMIN)


def test_a_verify_only_key_gets_guidance_and_no_score(scoped, client, ada):
    door = scoped(Scope.VERIFY)
    updates = [*door.verify_stream(ada, frames(STRANGER)), *door.watch(ada, frames(ADA))]
    scorable = [update for update in updates if not isinstance(update, Event)]
    assert any(isinstance(update, Progress) and update.cameras[0].box for update in scorable)
    assert [update.scores for update in [*scorable, door.compare(photo(ADA), photo(ADA, 1))] if update.scores] == []
    assert door.verify(ada, BLANK).cameras[0].hint == "no_face"
    assert client.verify(ada, frames(STRANGER)).scores


def test_a_verify_only_key_cannot_loosen_the_rate(scoped, client, ada):
    door = scoped(Scope.VERIFY)
    with pytest.raises(errors.ForbiddenError):
        door.verify(ada, photo(ADA, 1), fmr=1e-3)
    with pytest.raises(errors.ForbiddenError):
        door.compare(photo(ADA), photo(ADA, 1), fmr=1e-3)
    assert client.verify(ada, photo(ADA, 1), fmr=1e-3).fmr == 1e-3


def test_a_verify_only_key_may_tighten_but_not_turn_liveness_off():
    world, default = World.shipped("standard"), Policy(1e-3, liveness=True)
    door, admin = (ApiKey("id", "name", frozenset([scope]), 0.0) for scope in (Scope.VERIFY, Scope.ADMIN))
    assert requested_policy(world, default, door, 1e-4, True) == Policy(1e-4, True)
    assert requested_policy(world, default, admin, None, False) == Policy(1e-3, False)
    with pytest.raises(errors.ForbiddenError):
        requested_policy(world, default, door, None, False)


def test_liveness_that_the_server_cannot_check_is_refused(client, ada):
    with pytest.raises(errors.BadInputError, match="--liveness passive"):
        client.verify(ada, photo(ADA, 1), liveness=True)


def test_revoking_a_key_ends_its_streams(server, server_store, ada):
    key, secret = server_store.keys.create("door", [Scope.VERIFY])
    with server.client(key=secret) as door, door.watch(ada, live(ADA), timeout=60) as stream:
        until(stream, lambda update: isinstance(update, Event))
        server_store.keys.revoke(key.id)
        with pytest.raises(errors.UnauthenticatedError, match="revoked"):
            stream.result()
        with pytest.raises(errors.UnauthenticatedError):
            door.status()
    assert secret not in server.log.read_text()


def test_a_refused_key_is_logged_without_its_text(server):
    before = server.log.read_text()
    with server.client(key="hunter2") as client, pytest.raises(errors.UnauthenticatedError):
        client.status()
    news = server.log.read_text().removeprefix(before)
    assert '"result": "UNAUTHENTICATED"' in news and "hunter2" not in news
