import io
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.media.making import CLIPS, PHOTOS, as_image, chunks_of, difference, png_claiming, read, saved, sound, talking
from visavis.errors import BadInputError, LimitError
from visavis.limits import MAX_CHUNK_BYTES
from visavis.media.chunks import Camera, Chunk, Encoding
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed
from visavis.media.files import open_path


@pytest.fixture(scope="module")
def picture():
    return talking(1)[0]


@pytest.mark.parametrize("kind", PHOTOS)
def test_every_kind_of_photo_gives_the_upright_picture(kind, picture):
    data = PHOTOS[kind](as_image(picture))
    if kind.startswith("grey"):
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    (frame,) = read(data)
    assert frame.pixels().dtype == np.uint8
    assert difference(frame.pixels(), picture) < 3
    assert [chunk.data for chunk in chunks_of(data)] == [data]


def test_the_fast_jpeg_path_gives_pillows_pixels(picture):
    data = PHOTOS["jpeg"](as_image(picture))
    assert np.array_equal(read(data)[0].pixels()[..., ::-1], Image.open(io.BytesIO(data)))


def test_what_transparency_hides_stays_hidden(picture):
    image = as_image(picture)
    image.putalpha(0)
    assert np.ptp(read(saved(image, "PNG"))[0].pixels()) == 0


@pytest.mark.parametrize("name", ["a.mp4", "A.JPG", "a", "a.m3u8", "照片 1.png", "rtsp:a'b\".jpg", "%03d.png", "0"])
def test_a_name_decides_nothing(name, picture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(saved(as_image(picture), "PNG"))
    assert [difference(frame.pixels(), picture) for frame in read(name)] == [0]
    (tmp_path / name).write_bytes(CLIPS["bare-h264"]([picture] * 4))
    assert len(read(name)) == 4


@pytest.mark.parametrize("format", ["EPS", "ICO", "PCX", "TGA", "PDF"])
def test_other_picture_formats_are_refused(format, picture):
    data = saved(as_image(picture), format)
    with pytest.raises(BadInputError, match="not a photo or a clip"):
        Feed([data])
    decoder = Decoder(Camera("a"))
    assert decoder.feed(Chunk("a", 0, Encoding.IMAGE, data)) == []
    assert decoder.corrupt == 1


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side, tmp_path):
    (path := tmp_path / "huge.png").write_bytes(png_claiming(side, side))
    for source in (path, tmp_path):
        with pytest.raises(LimitError, match=r"huge\.png.*120,000,000 pixels"):
            Feed([source])
    with pytest.raises(LimitError, match="scale it down"):
        Decoder(Camera("a")).feed(Chunk("a", 0, Encoding.IMAGE, path.read_bytes()))


def test_a_108_megapixel_photo_opens_without_a_warning():
    script = "import sys, visavis.media.feed as f; f.Feed([sys.stdin.buffer.read()]); print('cv2' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], input=png_claiming(12_000, 9_000), capture_output=True)
    assert (run.stderr, run.stdout.strip()) == (b"", b"False")


def test_a_file_too_big_for_a_message_is_sent_smaller(picture):
    large = cv2.resize(picture, (5600, 4200))
    (chunk,) = chunks_of(cv2.imencode(".bmp", large)[1].tobytes())
    assert len(chunk.data) < MAX_CHUNK_BYTES < large.size
    assert difference(Decoder(Camera("a")).feed(chunk)[0].pixels(), large) < 1


@pytest.mark.parametrize("kind", ["jpeg", "jpeg-progressive", "jpeg-padded", "png", "webp", "bmp", "gif", "heic"])
def test_a_truncated_photo_is_counted_once_and_quietly(kind, picture, capfd):
    data = PHOTOS[kind](as_image(picture))
    decoder = Decoder(Camera("a"))
    frames = decoder.feed(Chunk("a", 0, Encoding.IMAGE, data[: len(data) // 2]))
    assert all(frame.pixels() is None for frame in frames * 2)
    assert decoder.corrupt == 1
    assert capfd.readouterr().err == ""


def test_a_jpeg_that_lost_its_middle_is_corrupt_but_costs_nothing_until_it_is_wanted(picture):
    data = PHOTOS["jpeg"](as_image(picture))
    decoder = Decoder(Camera("a"))
    (frame,) = decoder.feed(Chunk("a", 0, Encoding.IMAGE, data[:2000] + data[-2000:]))
    assert decoder.corrupt == 0
    assert frame.pixels() is None
    assert decoder.corrupt == 1


def test_a_folder_is_read_in_natural_order_without_its_stray_files(tmp_path):
    for number, name in enumerate(["f1.png", "F2.PNG", "f9", "f10.png", "f100.jpg"]):
        (tmp_path / name).write_bytes(saved(Image.new("L", (8, 8), number), "PNG"))
    (tmp_path / ".hidden.png").write_bytes((tmp_path / "f9").read_bytes())
    for name in (".DS_Store", "Thumbs.db", "notes.jpg"):
        (tmp_path / name).write_text("not a picture")
    (tmp_path / "more").mkdir()
    os.mkfifo(tmp_path / "pipe")
    assert [(frame.time, frame.pixels()[0, 0, 0]) for frame in read(tmp_path)] == [(n / 10, n) for n in range(5)]
    with pytest.raises(BadInputError, match="holds no photos"):
        Feed([tmp_path / "more"])
    with pytest.raises(BadInputError, match="a pipe or a device"):
        Feed([tmp_path / "pipe"])


def test_media_are_told_from_stray_files(picture, tmp_path):
    photo = saved(as_image(picture), "JPEG")
    files = {
        "photo": photo,
        "clip": CLIPS["mp4"]([picture]),
        ".hidden": photo,
        "a.wav": sound(),
        "a.txt": b"hello\n" * 99,
    }
    for name, data in {**files, "empty.mp4": b""}.items():
        (tmp_path / name).write_bytes(data)
    assert [open_path(tmp_path / name).still for name in ("photo", "clip")] == [True, False]
    for name in ("a.wav", "a.txt", "empty.mp4"):
        with pytest.raises(BadInputError, match="not a photo or a clip"):
            open_path(tmp_path / name)
    assert open_path(tmp_path).still  # of all these, one is a frame
