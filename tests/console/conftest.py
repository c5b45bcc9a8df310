import shutil

import av
import pytest
from playwright.sync_api import expect, sync_playwright

from visavis_services.demo.footage import carphone

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
def url(server):
    return server.announced("console on ")


@pytest.fixture(scope="session")
def admin_key(server):
    return (server.data_dir / "admin.key").read_text().strip()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Chromium, whose webcam plays the carphone clip."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium on PATH")
    webcam = tmp_path_factory.mktemp("webcam") / "carphone.y4m"
    with av.open(str(carphone())) as clip, av.open(str(webcam), "w") as copy:
        stream = copy.add_stream("wrapped_avframe", 30, width=384, height=288)
        for frame in clip.decode():
            frame.pts = None
            copy.mux(stream.encode(frame))
    flags = [
        *OFFLINE,
        "--disable-gpu",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={webcam}",
    ]
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=flags) as chromium:
        yield chromium


@pytest.fixture
def page(browser, url):
    """The sign-in page. The test fails on a script error, a blocked resource or a request to anywhere else."""
    faults = []
    with browser.new_context(permissions=["camera"], viewport={"width": 1280, "height": 860}) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        tab.on("request", lambda asked: asked.url.removeprefix("blob:").startswith(url) or faults.append(asked.url))
        tab.goto(url)
        yield tab
    assert faults == []
