import io
import subprocess
import sys
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from tests.media.making import (
    CLIPS,
    FPS,
    ClipKind,
    as_image,
    chunks_of,
    decode_all,
    difference,
    read,
    saved,
    sound,
    talking,
)
from visavis.errors import BadInputError, LimitError
from visavis.media.chunks import Camera, Chunk, Encoding
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed


@pytest.fixture(scope="module")
def pictures():
    return talking(20)


def remuxed(data, repeats=1, skip=0):
    """The same packets `repeats` times over, with the first `skip` frames trimmed off by an edit list."""
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as out:
        stream, index = None, -skip
        for _ in range(repeats):
            with av.open(io.BytesIO(data)) as source:
                stream = stream or out.add_stream_from_template(source.streams.video[0])
                for packet in filter(lambda packet: packet.size, source.demux()):
                    packet.pts = packet.dts = int(index / packet.time_base / FPS)
                    packet.stream, index = stream, index + 1
                    out.mux(packet)
    return file.getvalue()


@pytest.mark.parametrize("name", CLIPS)
def test_every_kind_of_clip_gives_the_upright_pictures_at_their_times(name, pictures):
    kind = CLIPS[name]
    frames, times = read(kind(pictures)), kind.times(len(pictures))
    assert len(frames) >= len(pictures) / 2
    assert frames[0].time == 0
    assert all(np.diff([frame.time for frame in frames]) > 0)
    for frame in frames:
        (index,) = np.flatnonzero(np.isclose(times, frame.time, atol=0.001))
        assert difference(frame.pixels(), cv2.resize(pictures[index], kind.size or (320, 240))) < 4.5


@pytest.mark.parametrize("name", ["mp4", "bt709", "full-range", "full-range-bt709-h265", "10-bit-h264", "avi-mjpeg"])
def test_colours_follow_the_clips_matrix_and_range(name):
    colours = np.array([[[20, 30, 220], [40, 200, 30], [15, 15, 15], [240, 240, 240]]], np.uint8)
    (frame,) = read(CLIPS[name]([cv2.resize(colours, (256, 64), interpolation=cv2.INTER_NEAREST)]))
    # FFmpeg's fast conversion rounds down by a few levels; a wrong matrix or range is off by 12 or more.
    assert np.abs(frame.pixels()[32, 32::64].astype(int) - colours[0]).max() <= 6


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("mp4", Encoding.H264), ("ts", Encoding.H264), ("mp4-h265", Encoding.H265), ("avi-mjpeg", Encoding.IMAGE)],
)
def test_what_the_server_decodes_is_forwarded_and_comes_out_without_delay(name, encoding, pictures):
    data = CLIPS[name](pictures)
    chunks, decoder = chunks_of(data), Decoder(Camera("a"))
    assert {chunk.encoding for chunk in chunks} == {encoding}
    assert sum(len(chunk.data) for chunk in chunks) < 1.2 * len(data)
    with av.open(io.BytesIO(data)) as container:
        for chunk, expected in zip(chunks, container.decode(video=0), strict=True):
            (frame,) = decoder.feed(chunk)
            assert frame.time == pytest.approx(chunk.time)
            assert encoding.standalone or np.array_equal(frame.pixels(), expected.to_ndarray(format="bgr24"))


def test_other_codecs_are_thinned_and_lose_nothing_else(pictures):
    data = CLIPS["webm-vp8"](pictures)
    with av.open(io.BytesIO(data)) as container:
        expected = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    assert np.array_equal([frame.pixels() for frame in read(data)], expected[::2])


def test_an_animated_gif_is_a_clip(pictures):
    first, *rest = map(as_image, pictures[:5])
    frames = read(saved(first, "GIF", save_all=True, append_images=rest, duration=100))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert difference(frames[-1].pixels(), pictures[4]) < 3


def test_frames_trimmed_off_in_an_editor_are_not_shown(pictures):
    frames = read(remuxed(CLIPS["mp4"]([np.zeros_like(pictures[0])] * 4 + pictures), skip=4))
    assert frames[0].time == 0
    assert difference(frames[0].pixels(), pictures[0]) < 4.5


@pytest.mark.parametrize("name", ["mkv", "ts", "flv", "avi", "webm-vp8", "mpeg-1"])
def test_a_clip_that_was_cut_off_gives_the_frames_that_it_has(name, pictures):
    data = CLIPS[name](pictures)
    whole = {frame.time: frame.pixels() for frame in read(data)}
    frames = decode_all(Decoder(Camera("a")), chunks_of(data[: len(data) * 3 // 4]))
    assert 3 < len(frames) < len(whole)
    assert all(np.array_equal(frame.pixels(), whole[frame.time]) for frame in frames)


def test_a_file_without_video_fails_on_opening_and_is_named(pictures, tmp_path):
    for name, data in {
        "empty": b"",
        "text": b"hello\n" * 999,
        "sound": sound(),
        "cut": CLIPS["mp4"](pictures)[:3000],
    }.items():
        (path := tmp_path / f"{name}.mp4").write_bytes(data)
        with pytest.raises(BadInputError, match=rf"{name}\.mp4' is not a photo or a clip"):
            Feed([path])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"),
        ("list.ffconcat", "ffconcat version 1.0\nfile other.ts\n"),
    ],
)
def test_a_playlist_opens_no_other_file(name, text, pictures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (other := tmp_path / "other.ts").write_bytes(CLIPS["ts"](pictures))
    (playlist := tmp_path / name).write_text(text.format(other))
    with av.open(str(playlist)) as unguarded:
        assert unguarded.streams.video
    with pytest.raises(BadInputError, match="not a photo or a clip"):
        Feed([playlist])


@pytest.mark.parametrize(
    ("codec", "format", "encoding"), [("libx264", "h264", Encoding.H264), ("libx265", "hevc", Encoding.H265)]
)
def test_video_past_the_pixel_limit_is_refused(codec, format, encoding, pictures, monkeypatch):
    data = ClipKind(format, codec)(pictures[:1])
    for module in ("video", "clips"):
        monkeypatch.setattr(f"visavis.media.{module}.MAX_VIDEO_PIXELS", 50_000)
    monkeypatch.setitem(sys.modules["visavis.media.video"].DECODER_OPTIONS, "max_pixels", "50000")
    with pytest.raises(LimitError, match="320x240"):
        Decoder(Camera("a")).feed(Chunk("a", 0, encoding, data))
    with pytest.raises(LimitError, match="320x240"):
        Feed([data])


_MEMORY = """
import sys, psutil
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed
with Feed([sys.argv[1]]) as feed:
    decoder = Decoder(feed.cameras[0])
    for index, item in enumerate(feed):
        for frame in decoder.feed(item) if hasattr(item, "data") else []:
            frame.pixels()
        if index % 100 == 0:
            print(psutil.Process().memory_info().rss)
"""


@pytest.mark.parametrize("name", ["mp4", "avi-mpeg4-b-frames"])
def test_memory_does_not_grow_with_a_clips_length(name, pictures, tmp_path):
    kind = replace(CLIPS[name], format="mp4", b_frames=0, options={"crf": "5", "flags": "+qscale"})
    (path := tmp_path / "long.mp4").write_bytes(remuxed(kind(pictures), repeats=100))
    sizes = list(map(int, subprocess.check_output([sys.executable, "-c", _MEMORY, path]).split()))
    assert len(sizes) >= 8
    assert sizes[-1] - sizes[1] < 2 << 20 < path.stat().st_size / 4
