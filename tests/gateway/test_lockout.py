from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from tests.daemons import eventually
from tests.gateway.material import ADA, BLANK, STRANGER, frames, photo, recording, start, until
from visavis.errors import LockedOutError

LIMIT = 5


def fail(client, subject, times):
    assert [client.verify(subject, photo(STRANGER)).outcome for _ in range(times)] == ["reject"] * times


def test_failures_in_a_row_lock_the_subject_until_an_admin_unlocks(client, raw, ada):
    fail(client, ada, LIMIT)
    refusal = raw.stream("Verify", [start(ada)])
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    first, second = rpc_status.from_call(refusal).details
    assert first.Unpack(info) and second.Unpack(retry)
    assert (refusal.code(), info.reason, info.domain) == (grpc.StatusCode.RESOURCE_EXHAUSTED, "LOCKED_OUT", "visavis")
    assert 0 < retry.retry_delay.ToTimedelta().total_seconds() <= 30
    with pytest.raises(LockedOutError):
        client.verify(ada, photo(ADA, 1))
    assert client.subject(ada).failures == LIMIT
    assert client.subject(ada).locked_s > 0
    client.unlock(ada)
    assert client.verify(ada, photo(ADA, 1))


def test_an_accept_resets_the_count_and_an_empty_scene_does_not_count(client, ada):
    fail(client, ada, LIMIT - 1)
    assert client.verify(ada, BLANK).outcome == "undecided"
    assert client.subject(ada).failures == LIMIT - 1
    assert client.verify(ada, photo(ADA, 1))
    assert client.subject(ada).failures == 0


def test_parallel_streams_get_no_more_attempts(client, ada, hold):
    def late_photo():
        hold.wait(60)
        yield from frames(STRANGER)[:6]

    def scored(stream):
        seen = []
        try:
            seen.extend(stream)
        except LockedOutError:
            assert not any(update.scores for update in seen)
            return False
        return True

    streams = [client.verify_stream(ada, late_photo()) for _ in range(2 * LIMIT)]
    hold.set()
    with ThreadPoolExecutor(len(streams)) as threads:
        assert sum(threads.map(scored, streams)) == LIMIT


@pytest.mark.parametrize("call", ["verify_stream", "watch"])
def test_abandoned_streams_count(client, server_store, ada, hold, call):
    for _ in range(LIMIT):
        with getattr(client, call)(ada, recording(frames(STRANGER)[:8], hold)) as stream:
            until(stream, lambda update: getattr(update, "scores", None))
    eventually(lambda: not server_store.attempts.standing(ada).in_flight)
    with pytest.raises(LockedOutError):
        client.verify(ada, photo(ADA, 1))


def test_each_stranger_in_a_watch_is_an_attempt(client, ada):
    fail(client, ada, LIMIT - 1)
    crowd = [*frames(STRANGER), *[BLANK] * 30, *frames(ADA)]
    with pytest.raises(LockedOutError):
        client.watch(ada, recording(crowd)).result()
