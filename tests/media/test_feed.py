import threading
import time
import traceback
import unicodedata

import numpy as np
import pytest

from tests.media.cameras import SECRET
from tests.media.making import CLIPS, PHOTOS, as_image, read, talking
from visavis.errors import BadInputError, LimitError
from visavis.ids import canonical_id
from visavis.limits import MAX_CAMERAS
from visavis.media.chunks import Camera, Chunk, End
from visavis.media.feed import Feed
from visavis.media.sources import open_source


@pytest.fixture(scope="module")
def pictures():
    return talking(6, (64, 48))


def test_cameras_are_interleaved_by_time_and_each_ends_once(pictures):
    timed = [(100 + index / 7, pixels) for index, pixels in enumerate(pictures)]
    with Feed([CLIPS["ts"](pictures), iter(pictures), timed, pictures[0]]) as feed:
        items = list(feed)
    assert [camera.id for camera in feed.cameras] == ["bytes", "frames", "frames (2)", "picture"]
    times = [item.time for item in items if isinstance(item, Chunk)]
    assert times == sorted(times)
    for camera, fps, count in zip(feed.cameras, [25, 10, 7, 1], [6, 6, 6, 1], strict=True):
        *chunks, end = (item for item in items if item.camera == camera.id)
        assert [chunk.time for chunk in chunks] == pytest.approx(np.arange(count) / fps)
        assert end == End(camera.id)


def test_arrays_arrive_unchanged(pictures):
    assert np.array_equal([frame.pixels() for frame in read(np.stack(pictures))], pictures)
    mirrored = pictures[0][:, ::-1]
    assert np.array_equal(read(mirrored)[0].pixels(), mirrored)
    assert np.array_equal(read(mirrored[..., 1])[0].pixels()[..., 2], mirrored[..., 1])


def test_an_endless_iterator_is_read_only_as_far_as_asked(pictures):
    frames = iter(pictures * 1000)
    next(iter(Feed([frames])))
    assert len(list(frames)) == 5999


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.zeros((8, 8, 3)), "float64 array"),
        (np.zeros((8, 8, 4), np.uint8), r"shape \(8, 8, 4\)"),
        (np.zeros((0, 8), np.uint8), "shape"),
        (["a.jpg", "b.jpg"], "several files as several sources"),
        (None, "a NoneType is no source"),
        (-1, "the first webcam is 0"),
        (b"text", "not a photo or a clip"),
        ("missing\x1b.mp4", r"no file or folder 'missing\\x1b.mp4'"),
        ("a\0b", "no file or folder"),
        ("camera:", "camera id is empty"),
    ],
)
def test_a_wrong_source_gets_its_cause(source, message):
    with pytest.raises(BadInputError, match=message):
        list(Feed([source]))


def test_the_number_of_cameras_is_limited(pictures):
    assert len({camera.id for camera in Feed([pictures[0]] * MAX_CAMERAS).cameras}) == MAX_CAMERAS
    with pytest.raises(LimitError, match="at most 16"):
        Feed([pictures[0]] * (MAX_CAMERAS + 1))
    assert len({camera.id for camera in Feed([pictures[0]] * 500, max_cameras=None).cameras}) == 500
    with pytest.raises(BadInputError, match="no source"):
        Feed([])


def test_any_file_name_gives_a_valid_id(pictures, tmp_path):
    names = ["line\nbreak", "  ", "\udcff.jpg", "x" * 255, "é.jpg", unicodedata.normalize("NFD", "é.jpg"), "وجه"]
    for name in names:
        (tmp_path / name).write_bytes(PHOTOS["png"](as_image(pictures[0])))
    ids = [camera.id for camera in Feed([tmp_path / name for name in names]).cameras]
    assert len({canonical_id(each) for each in ids}) == len(names)
    assert ids[-3:] == ["é.jpg", "é.jpg (2)", "وجه"]


def test_the_servers_cameras_are_declared_and_not_read(pictures):
    feed = Feed([pictures[0], "camera:picture"])
    assert feed.cameras == (Camera("picture (2)"), Camera("picture", live=True, named=True))
    assert {item.camera for item in feed} == {"picture (2)"}
    with pytest.raises(BadInputError, match="given twice"):
        Feed(["camera:door", "camera:door"])


def test_realtime_makes_clips_live_and_sends_nothing_early(pictures):
    feed = Feed([CLIPS["mp4"](pictures), pictures[0], PHOTOS["png"](as_image(pictures[0]))], realtime=True)
    assert [camera.live for camera in feed.cameras] == [True, False, False]
    began = time.monotonic()
    assert all(time.monotonic() - began >= item.time for item in feed if isinstance(item, Chunk))


def test_closing_ends_a_wait_for_a_distant_frame(pictures):
    feed = Feed([[(0, pictures[0]), (1e11, pictures[1])]], realtime=True)
    items = iter(feed)
    next(items)
    threading.Timer(0.05, feed.close).start()
    assert list(items) == []


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("rtsp://admin:{}@10.0.0.7:554/main", "rtsp://10.0.0.7:554"),
        ("RTSP://admin:p@{}@door/main", "rtsp://door"),
        ("rtsp://door/user=admin&password={}&channel=1", "rtsp://door"),
        ("https://door/video.cgi?pwd={}", "https://door"),
        ("rtsp://admin:{}/x@door/main", "rtsp camera"),
        ("rtsp://admin:1234#{}@door/main", "rtsp camera"),
        ("http://door/video?pwd=a@{}", "http camera"),
        ("rtsp://admin:{}", "rtsp camera"),
        ("rtsp://admin:[{}@door/" + "long" * 2000, "rtsp camera"),
    ],
)
def test_a_cameras_name_holds_no_password(url, name):
    opened = open_source(url.format(SECRET))  # contacts nothing
    assert opened[0] == name
    assert SECRET not in repr(opened)


@pytest.mark.parametrize(
    "text",
    ["rtps://admin:{}@door/", "rtsp:/admin:{}@door", "admin:{}@door/1", "door/video?pwd={}", "camera:rtsp://a:{}@door"],
)
def test_a_mistyped_address_is_not_quoted(text):
    with pytest.raises(BadInputError, match="start a URL with rtsp://") as caught:
        open_source(text.format(SECRET))
    assert SECRET not in "".join(traceback.format_exception(caught.value))
