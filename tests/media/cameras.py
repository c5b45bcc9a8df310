"""Real cameras on loopback: mediamtx with a publisher for RTSP, and a web server for HTTP MJPEG."""

import io
import itertools
import json
import shutil
import socket
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import av
import cv2

from tests.media.making import FPS, ClipKind

SECRET = "hunter2"
PASSWORD = f"{SECRET}@door"
LOGIN = f"admin:{quote(PASSWORD)}"
RTSP_KINDS = {
    "h264": ClipKind(key_every=5),
    "h265": ClipKind(codec="libx265", key_every=5),
    "mjpeg": ClipKind("mov", "mjpeg", "yuvj420p", options={"huffman": "default", "force_duplicated_matrix": "1"}),
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


@contextmanager
def _running(work):
    stop = threading.Event()
    thread = threading.Thread(target=work, args=(stop,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class RtspServer:
    def __init__(self, folder):
        self.port = free_port()
        self._config = folder / "mediamtx.yml"
        settings = {
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt", "api", "metrics", "pprof", "playback"), False),
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": "admin", "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        self._config.write_text(json.dumps(settings))

    def __enter__(self):
        program = shutil.which("mediamtx")
        assert program, "mediamtx is not on PATH; make test provides it"
        self.process = subprocess.Popen([program, self._config], cwd=self._config.parent, stdout=subprocess.DEVNULL)
        wait_for(self._listening)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _listening(self):
        assert self.process.poll() is None, "mediamtx stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def url(self, path, login=LOGIN):
        return f"rtsp://{login}@127.0.0.1:{self.port}/{path}"

    @contextmanager
    def publishing(self, path, clip):
        """Plays `clip`, which has no B-frames, over and over in real time."""
        address = f"rtsp://127.0.0.1:{self.port}/{path}"
        with (
            av.open(io.BytesIO(clip)) as source,
            av.open(address, "w", "rtsp", options={"rtsp_transport": "tcp"}) as out,
        ):
            stream = out.add_stream_from_template(source.streams.video[0])
            out.start_encoding()
            packets = [packet for packet in source.demux() if packet.size]

            def publish(stop):
                began = time.monotonic()
                for index, packet in enumerate(itertools.cycle(packets)):
                    if stop.wait(began + index / FPS - time.monotonic()):
                        return
                    packet.pts = packet.dts = int(index / packet.time_base / FPS)
                    packet.stream = stream
                    out.mux(packet)

            with _running(publish):
                yield self.url(path)


class MjpegCamera(ThreadingHTTPServer):
    """Serves `pictures` in a loop. While `silent` it keeps its connections open and sends nothing."""

    def __init__(self, pictures):
        super().__init__(("127.0.0.1", 0), _MjpegHandler)
        self.show(pictures)
        self.silent, self.stopped = False, threading.Event()
        self.connections = self.viewers = 0

    def show(self, pictures):
        self.jpegs = [cv2.imencode(".jpg", pixels)[1].tobytes() for pixels in pictures]

    def url(self, path="video", login=LOGIN):
        return f"http://{login}@127.0.0.1:{self.server_port}/{path}?pwd={SECRET}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class _MjpegHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != "Basic " + b64encode(f"admin:{PASSWORD}".encode()).decode():
            self._answer(401, "WWW-Authenticate", 'Basic realm="camera"')
        elif self.path.startswith("/video"):
            self._answer(200, "Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.server.connections += 1
            self.server.viewers += 1
            with suppress(ConnectionError):
                self._stream()
            self.server.viewers -= 1
        else:
            self._answer(200 if self.path.startswith("/index") else 404, "Content-Type", "text/html")
            self.wfile.write(b"<html>Welcome to your camera</html>")

    def _answer(self, status, header, value):
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()

    def _stream(self):
        for index in itertools.count():
            if self.server.stopped.wait(1 / FPS):
                return
            jpeg = self.server.jpegs[index % len(self.server.jpegs)]
            length = b"Content-Length: %d\r\n" % len(jpeg) * ("unsized" not in self.path)
            if not self.server.silent:
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n" + length + b"\r\n" + jpeg + b"\r\n")

    def log_message(self, *_):
        pass
