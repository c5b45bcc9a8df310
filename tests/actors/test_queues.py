from collections import namedtuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visavis.errors import LimitError, UnavailableError
from visavis.media.chunks import Camera, Chunk, Encoding, End
from visavis.pipeline.leases import LEASE_S, Leases
from visavis.pipeline.ordering import Merger
from visavis_actors.inbox import Inbox
from visavis_actors.lane import one_round

Due = namedtuple("Due", "turn_at eager live")


def chunk(time, camera="a", encoding=Encoding.H264):
    return Chunk(camera, time, encoding, b"x")


@settings(derandomize=True)
@given(st.lists(st.lists(st.floats(0, 9)).map(sorted), min_size=1, max_size=4), st.randoms())
def test_recordings_merge_in_timestamp_order_however_they_were_interleaved(times, random):
    cameras = {str(n): [*(chunk(time, str(n)) for time in own), End(str(n))] for n, own in enumerate(times)}
    turns = [name for name, items in cameras.items() for _ in items]

    def merged():
        random.shuffle(turns)
        merger, queues = Merger(cameras), {name: iter(items) for name, items in cameras.items()}
        return [item for name in turns for item in merger.push(next(queues[name]))]

    first = merged()
    assert first == merged() and len(first) == len(turns)
    assert [item.time for item in first if isinstance(item, Chunk)] == sorted(time for own in times for time in own)


def test_a_silent_recording_cannot_make_the_merger_grow():
    merger = Merger("ab")
    assert sum(len(merger.push(chunk(time))) for time in range(10_000)) > 5000


def test_a_live_camera_keeps_its_newest_picture():
    inbox = Inbox([Camera("a", live=True)], 0, enrolling=False)
    for time in range(5):
        inbox.put(chunk(time, encoding=Encoding.IMAGE), time)
    assert inbox.take(recorded=True) == ([chunk(4, encoding=Encoding.IMAGE)], frozenset())


def test_stale_packets_are_dropped_and_the_gap_is_told():
    inbox = Inbox([Camera("a", live=True)], 0, enrolling=False)
    for frame in range(300):
        inbox.put(chunk(frame / 30), frame / 30)
    items, gaps = inbox.take(recorded=True)
    assert gaps == {"a"} and items[0].time > 8 and items[-1] == chunk(299 / 30)
    assert inbox.take(recorded=True) == ([], frozenset())


def test_the_rate_and_the_length_of_an_enrolment_are_limited():
    inbox = Inbox([Camera("a", live=True), Camera("b")], 0, enrolling=True)
    with pytest.raises(LimitError, match="frames a second"):
        for _ in range(1000):
            inbox.put(chunk(0), 0)
    inbox.put(chunk(50, "b"), 0)
    with pytest.raises(LimitError, match="shorter"):
        inbox.put(chunk(700, "b"), 0)


@settings(derandomize=True)
@given(st.lists(st.booleans(), min_size=1, max_size=40), st.randoms())
def test_a_round_takes_every_settled_stream_and_the_four_eager_ones_that_waited_longest(eager, random):
    streams = [Due(turn_at, each, True) for turn_at, each in enumerate(eager)]
    taken = one_round(random.sample(streams, len(streams)))
    assert [each for each in taken if each.eager] == [each for each in streams if each.eager][:4]
    assert [each for each in taken if not each.eager] == [each for each in streams if not each.eager]


def test_state_lapses_unless_it_is_used():
    now, released = [0.0], []
    leases = Leases(released.append, lambda: now[0])
    leases["used"], leases["left"] = "kept", "dropped"
    for now[0] in (0.6 * LEASE_S, 1.2 * LEASE_S):
        assert leases["used"] == "kept"
        leases.expire()
    assert released == ["dropped"]
    with pytest.raises(UnavailableError):
        leases["left"]
