import numpy as np
import pytest

from visavis.limits import MAX_MESSAGE_BYTES
from visavis.media.backlog import STALE_S, Backlog
from visavis.media.chunks import Chunk, Encoding
from visavis.media.live import WallTimeline


@pytest.mark.parametrize("seed", range(20))
def test_what_is_taken_is_fresh_and_every_gap_ends_at_a_key_frame(seed):
    rng = np.random.default_rng(seed)
    backlog, key_every, taken = Backlog(), int(rng.choice([1, 10, 60])), []
    for number in range(3, 1000):
        now = number / 30
        backlog.put(Chunk("a", now, Encoding.H264, b"x"), number % key_every == 0, now)
        if rng.random() < 0.04 or number == 999:
            fresh = backlog.take(now)
            assert all(now - chunk.time <= STALE_S for chunk in fresh)
            taken += [round(chunk.time * 30) for chunk in fresh]
    assert backlog.dropped == 997 - len(taken) > 0
    assert taken
    assert all(
        number == before + 1 or number % key_every == 0 for before, number in zip([0, *taken], taken, strict=False)
    )


def test_a_flood_is_bounded_in_bytes():
    backlog, data = Backlog(), bytes(MAX_MESSAGE_BYTES // 4)
    for number in range(100):
        backlog.put(Chunk("a", number, Encoding.IMAGE, data), True, 0)
    assert [chunk.time for chunk in backlog.take(0)] == [96, 97, 98, 99]


def test_network_jitter_leaves_the_cameras_spacing_alone():
    timeline, stamps = WallTimeline(), np.array([0, 3, 1, 2, 6, 4, 5]) / 30
    arrivals = 7 + np.arange(7) / 30 + [0, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2]
    assert list(map(timeline.time, 5000 + stamps, arrivals)) == pytest.approx(7 + stamps)


@pytest.mark.parametrize("seed", range(20))
def test_times_rise_in_step_with_the_wall_clock_whatever_the_cameras_clock_does(seed):
    rng = np.random.default_rng(seed)
    timeline, rate, stamp, times = WallTimeline(), rng.uniform(0.5, 2), 0.0, []
    for now in np.arange(2000) / 30:
        stamp += rate / 30 + (rng.choice([-1000, 1000]) if rng.random() < 0.005 else 0)
        if rng.random() < 0.005:
            timeline.restart()
        times.append(timeline.time(stamp, now))
        assert abs(times[-1] - now) < 0.51
    assert all(np.diff(times) > 0)
