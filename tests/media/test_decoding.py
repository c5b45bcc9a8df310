import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from tests.media.making import CLIPS, PHOTOS, ClipKind, as_image, chunks_of, decode_all, difference, talking
from visavis.errors import BadInputError, LimitError
from visavis.media.chunks import Camera, Chunk, Encoding
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed


@pytest.fixture(scope="module")
def pictures():
    return talking(30, (160, 128))


@pytest.fixture(scope="module", params=["libx264", "libx265"])
def kind(request):
    return ClipKind(codec=request.param)


@pytest.fixture(scope="module")
def chunks(kind, pictures):
    """Thirty frames, with key frames at 0, 10 and 20."""
    return chunks_of(kind(pictures))


@pytest.fixture
def decoder():
    return Decoder(Camera("a"))


def numbers(frames, chunks):
    """Which frames came out. Each must equal its twin from the undamaged stream."""
    clean = {frame.time: (number, frame) for number, frame in enumerate(decode_all(Decoder(Camera("a")), chunks))}
    assert all(np.array_equal(frame.pixels(), clean[frame.time][1].pixels()) for frame in frames)
    return [clean[frame.time][0] for frame in frames]


def damaged(data, rng):
    data = bytearray(data)
    at = int(rng.integers(len(data) if rng.random() < 0.5 else min(len(data), 200)))
    match rng.integers(4):
        case 0:
            del data[at:]
        case 1:
            data[at] ^= 1 << int(rng.integers(8))
        case 2:
            data[at : at + 8] = rng.bytes(8)
        case _:
            del data[at : at + int(rng.integers(1, 300))]
    return bytes(data)


def test_a_stream_joined_between_key_frames_starts_at_the_next(decoder, chunks):
    assert numbers(decode_all(decoder, chunks[3:]), chunks) == list(range(10, 30))


def test_after_dropped_packets_nothing_comes_until_a_key_frame(decoder, chunks):
    frames = [frame for chunk in chunks[:4] for frame in decoder.feed(chunk)]
    decoder.reset()
    assert numbers(frames + decode_all(decoder, chunks[6:]), chunks) == [*range(4), *range(10, 30)]
    assert decoder.corrupt == 0


@pytest.mark.parametrize("data", [b"", b"not video at all" * 20])
@pytest.mark.parametrize("at", [10, 13])
def test_frames_predicted_from_a_corrupt_one_are_withheld(decoder, chunks, at, data):
    frames = decode_all(decoder, [*chunks[:at], replace(chunks[at], data=data), *chunks[at + 1 :]])
    assert numbers(frames, chunks) == [*range(at), *range(20, 30)]
    assert decoder.corrupt == 1


def test_a_truncated_h264_frame_is_not_painted_over(decoder, pictures):
    chunks = chunks_of(CLIPS["mp4"](pictures))
    cut = replace(chunks[10], data=chunks[10].data[: len(chunks[10].data) // 2])
    assert numbers(decode_all(decoder, [*chunks[:10], cut, *chunks[11:]]), chunks) == [*range(10), *range(20, 30)]
    assert decoder.corrupt == 1


def test_a_cameras_malformed_side_messages_do_no_harm(decoder, chunks):
    header = b"\x06" if chunks[0].encoding is Encoding.H264 else b"\x4e\x01"
    overlong = b"\0\0\0\1" + header + b"\x05\xf0" + b"shorter than it claims\x80"
    frames = decode_all(decoder, [replace(chunk, data=overlong + chunk.data) for chunk in chunks])
    assert numbers(frames, chunks) == list(range(30))


def test_a_stream_with_intra_refresh_can_be_joined(decoder, pictures):
    frames = decode_all(decoder, chunks_of(ClipKind(options={"intra-refresh": "1"})(pictures))[3:])
    assert frames
    assert difference(frames[-1].pixels(), pictures[-1]) < 4.5


def test_resolution_and_codec_may_change(decoder, kind, pictures):
    kinds = [
        kind,
        replace(kind, size=(320, 200)),
        CLIPS["avi-mjpeg"],
        replace(CLIPS["10-bit-h264"], size=(96, 64)),
        kind,
    ]
    frames = decode_all(decoder, [chunk for each in kinds for chunk in chunks_of(each(pictures[:3]))])
    assert [frame.pixels().shape[1] for frame in frames] == np.repeat([160, 320, 160, 96, 160], 3).tolist()


def test_raw_pixels_in_each_order(decoder):
    for encoding, data, expected in [
        (Encoding.BGR24, b"\1\2\3", [1, 2, 3]),
        (Encoding.RGB24, b"\1\2\3", [3, 2, 1]),
        (Encoding.GRAY8, b"\7", [7, 7, 7]),
    ]:
        (frame,) = decoder.feed(Chunk("a", 0, encoding, data * 6, 3, 2))
        assert frame.pixels().tolist() == [[expected] * 3] * 2


@pytest.mark.parametrize(
    ("time", "width", "height"), [(0, 3, 3), (0, -2, -3), (0, 0, 0), (math.nan, 3, 2), (math.inf, 3, 2), (-1e300, 3, 2)]
)
def test_a_wrong_size_or_an_absurd_time_is_corrupt(decoder, time, width, height):
    assert decoder.feed(Chunk("a", time, Encoding.GRAY8, bytes(6), width, height)) == []
    assert decoder.corrupt == 1


@pytest.mark.parametrize(
    "declared", [{"rotation": 45}, {"pixel_aspect": 0}, {"pixel_aspect": 1e9}, {"pixel_aspect": math.nan}]
)
def test_an_impossible_camera_is_refused(declared):
    with pytest.raises(BadInputError, match="camera 'a' has"):
        Decoder(Camera("a", **declared))


def assert_pictures(frames):
    for pixels in (frame.pixels() for frame in frames):
        assert pixels is None or (pixels.dtype == np.uint8 and pixels.shape[2:] == (3,) and pixels.size)


@pytest.mark.parametrize("seed", range(10))
def test_any_damage_and_order_leave_a_decoder_that_recovers(decoder, chunks, seed):
    rng = np.random.default_rng(seed)
    for index in rng.choice([0, 0, 10, *range(30)], 100):
        encoding = Encoding(rng.choice(list(Encoding))) if rng.random() < 0.1 else chunks[index].encoding
        with suppress(LimitError):
            assert_pictures(decoder.feed(Chunk("a", rng.normal(0, 100), encoding, damaged(chunks[index].data, rng))))
    assert decoder.corrupt > 0
    decoder.reset()
    assert numbers(decode_all(decoder, chunks), chunks) == list(range(30))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [name for name in PHOTOS if "orientation" not in name or name.endswith("6")])
def test_a_damaged_photo_is_a_picture_or_is_counted(name, pictures):
    data, rng = PHOTOS[name](as_image(pictures[0])), np.random.default_rng(0)
    for _ in range(25):
        decoder = Decoder(Camera("a"))
        with suppress(LimitError):
            frames = decoder.feed(Chunk("a", 0, Encoding.IMAGE, damaged(data, rng)))
            assert_pictures(frames)
            assert decoder.corrupt + sum(frame.pixels() is not None for frame in frames) == 1


@pytest.mark.parametrize(
    "name", ["rotated-90", "mp4-h265", "mkv", "webm-vp9", "avi-b-frames", "avi-mjpeg", "flv", "ts", "mpeg-1"]
)
def test_a_damaged_clip_gives_pictures_or_a_clear_error(name, pictures, capfd):
    data, rng, opened = CLIPS[name](pictures[:8]), np.random.default_rng(0), 0
    for _ in range(40):
        with suppress(BadInputError, LimitError), Feed([damaged(data, rng)]) as feed:
            assert_pictures(decode_all(Decoder(feed.cameras[0]), (item for item in feed if isinstance(item, Chunk))))
            opened += 1
    assert opened > 0
    assert capfd.readouterr().err == ""
