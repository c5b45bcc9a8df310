import logging
import socket
import threading
import time
import traceback
from contextlib import closing
from dataclasses import replace
from itertools import islice

import av.logging
import cv2
import numpy as np
import psutil
import pytest

from tests.media.cameras import LOGIN, RTSP_KINDS, SECRET, MjpegCamera, free_port, wait_for
from tests.media.making import CLIPS, decode_all, difference, talking
from visavis.errors import BadInputError
from visavis.media.chunks import Camera, Encoding, End
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed
from visavis.media.live import LiveReader


@pytest.fixture(scope="module")
def pictures():
    return talking(10)


@pytest.fixture
def web(pictures):
    with MjpegCamera(pictures) as camera:
        yield camera


@pytest.fixture(autouse=True)
def no_password_in_any_output(caplog, capfd):
    caplog.set_level(logging.DEBUG)
    av.logging.set_level(av.logging.DEBUG)
    yield
    av.logging.set_level(None)
    heard = [record.getMessage() for record in caplog.get_records("call")]
    assert SECRET not in "".join([*heard, *capfd.readouterr()])


class Viewer:
    """Decodes what a reader delivers, as the ingestion actor does."""

    def __init__(self, url):
        camera = Camera("door", live=True, url=url)
        self.began = time.monotonic()
        self.reader, self.decoder, self.frames = LiveReader(camera), Decoder(camera), []

    def poll(self):
        self.frames += [frame for chunk in self.reader.drain() for frame in self.decoder.feed(chunk)]
        return self.frames

    def wait_for_width(self, width):
        wait_for(lambda: self.poll() and self.frames[-1].pixels().shape[1] == width)

    def close(self):
        self.reader.close()


def assert_shows(url, pictures, encoding):
    with Feed([url]) as feed:
        chunks = list(islice(feed, 12))
    (camera,) = feed.cameras
    assert camera.live and not camera.named and not camera.url
    assert SECRET not in repr((camera, chunks))
    assert {chunk.encoding for chunk in chunks} == {encoding}
    frames = decode_all(decoder := Decoder(camera), chunks)
    assert (len(frames), decoder.corrupt) == (12, 0)
    assert all(np.diff([frame.time for frame in frames]) > 0)
    assert all(min(difference(frame.pixels(), each) for each in pictures) < 4.5 for frame in frames)


def test_the_rtsp_server_listens_on_one_loopback_port(rtsp):
    addresses = {tuple(each.laddr) for each in psutil.Process(rtsp.process.pid).net_connections()}
    assert addresses == {("127.0.0.1", rtsp.port)}


@pytest.mark.parametrize(
    ("codec", "encoding"), [("h264", Encoding.H264), ("h265", Encoding.H265), ("mjpeg", Encoding.IMAGE)]
)
def test_an_rtsp_camera_is_forwarded_from_a_key_frame_on(rtsp, codec, encoding, pictures):
    with rtsp.publishing(codec, RTSP_KINDS[codec](pictures)) as url:
        assert_shows(url, pictures, encoding)


@pytest.mark.parametrize("path", ["video", "video-unsized"])
def test_an_http_camera_is_forwarded_and_then_hung_up_on(web, path, pictures):
    assert_shows(web.url(path).replace("http", "HTTP"), pictures, Encoding.IMAGE)
    wait_for(lambda: web.viewers == 0)


def test_a_proxy_in_the_environment_is_not_used(web, pictures, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.delenv("no_proxy", raising=False)
    assert_shows(web.url(), pictures, Encoding.IMAGE)


def test_a_webcam_is_read_by_number(pictures, tmp_path, monkeypatch):
    (path := tmp_path / "webcam.avi").write_bytes(CLIPS["avi-mjpeg"](pictures))
    capture, asked = cv2.VideoCapture, []
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: asked.append(number) or capture(str(path)))
    with Feed(["3"]) as feed:
        chunk = next(iter(feed))
    assert (asked[0], feed.cameras) == (3, (Camera("webcam 3", live=True),))
    assert difference(Decoder(feed.cameras[0]).feed(chunk)[0].pixels(), pictures[0]) < 4.5
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: capture())
    with pytest.raises(BadInputError, match="cannot open webcam 3: it is missing or in use"):
        Feed([3])


def test_a_camera_may_start_late_end_and_return_in_another_size_and_codec(rtsp, pictures, caplog):
    with closing(Viewer(rtsp.url("restarts"))) as viewer:
        assert "no stream at that path" in wait_for(lambda: viewer.reader.problem)
        with rtsp.publishing("restarts", RTSP_KINDS["h264"](pictures)):
            viewer.wait_for_width(320)
        wait_for(lambda: viewer.reader.problem)
        returned = time.monotonic() - viewer.began
        with rtsp.publishing("restarts", replace(RTSP_KINDS["h265"], size=(160, 120))(pictures)):
            viewer.wait_for_width(160)
            assert viewer.reader.problem == ""
    assert all(np.diff([frame.time for frame in viewer.frames]) > 0)
    assert returned - 0.5 < viewer.frames[-1].time < time.monotonic() - viewer.began + 0.5
    assert viewer.decoder.corrupt == 0
    assert "reconnecting to camera 'door'" in caplog.text


def test_a_camera_that_goes_silent_is_called_again(web, pictures, monkeypatch):
    monkeypatch.setattr("visavis.media.connections.READ_DEADLINE_S", 0.5)
    with closing(Viewer(web.url())) as viewer:
        viewer.wait_for_width(320)
        web.silent = True
        wait_for(lambda: web.connections > 1)
        assert "in time" in viewer.reader.problem
        web.show([pictures[0][:, :100]])
        web.silent = False
        viewer.wait_for_width(100)


def test_a_reader_that_is_not_drained_drops_and_resumes_at_a_key_frame(rtsp, pictures):
    with rtsp.publishing("slow", RTSP_KINDS["h264"](pictures)) as url, closing(Viewer(url)) as viewer:
        viewer.wait_for_width(320)
        dropped, seen = viewer.reader.dropped, len(viewer.frames)
        wait_for(lambda: viewer.reader.dropped > dropped + 7)
        wait_for(lambda: len(viewer.poll()) > seen)
    assert viewer.frames[seen].time > viewer.frames[seen - 1].time + 0.25
    assert all(min(difference(frame.pixels(), each) for each in pictures) < 4.5 for frame in viewer.frames)


def test_a_camera_that_cannot_be_opened_says_why_and_hides_its_password(rtsp, web, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        for url, cause in [
            (rtsp.url("door", f"admin:not-{SECRET}"), "refused the user name or password"),
            (rtsp.url(f"nothing/{SECRET}"), "no stream at that path"),
            (f"rtsp://{LOGIN}@127.0.0.1:{free_port()}/a", "Connection refused"),
            (web.url(login=f"admin:not-{SECRET}"), "refused the user name or password"),
            (web.url("nothing"), "no stream at that path"),
            (web.url("index.html"), "no RTSP or MJPEG video"),
            (f"rtsp://{LOGIN}@127.0.0.1:{mute.getsockname()[1]}/a", "did not answer in time"),
        ]:
            if "in time" in cause:
                monkeypatch.setattr("visavis.media.connections.OPEN_DEADLINE_S", 0.5)
            with pytest.raises(BadInputError, match=rf"cannot open \w+://127.0.0.1:\d+: .*{cause}") as caught:
                Feed([url])
            assert caught.value.__context__ is None
            assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_a_live_camera_outlasts_a_recording_until_another_thread_closes_the_feed(web, pictures):
    feed, items = Feed([web.url(), pictures]), []
    thread = threading.Thread(target=lambda: items.extend(feed))
    thread.start()
    wait_for(lambda: End("frames") in items[:-1])
    web.silent = True
    feed.close()
    thread.join(30)
    assert not thread.is_alive()
    assert items[-1].camera == feed.cameras[0].id
