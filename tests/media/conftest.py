import pytest

from tests.media.cameras import RtspServer


@pytest.fixture(scope="module")
def rtsp(tmp_path_factory):
    with RtspServer(tmp_path_factory.mktemp("mediamtx")) as server:
        yield server
