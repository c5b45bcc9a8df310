import traceback

import pytest

from tests.media.cameras import SECRET
from visavis.errors import BadInputError
from visavis.media.cameras_file import read_cameras
from visavis.media.chunks import Camera

URL = f"rtsp://admin:{SECRET}@door:554/main?a=1&b=2"


@pytest.mark.parametrize(
    "text",
    [
        f"name,url\nEntrée,{URL}\nkiosk,0\n",
        f"\ufeffName;URL\r\nEntre\u0301e;{URL}\r\n;\r\nkiosk;0\r\n",
        f'Our cameras\n\nURL,Name,Notes\n"{URL}", Entrée ,"left, high"\n# spare\n0,kiosk',
        f"name\turl\nEntrée\t{URL}\nkiosk\t0\n",
    ],
)
def test_the_table_reads_the_same_however_it_was_saved(text, tmp_path):
    (path := tmp_path / "cameras.csv").write_bytes(text.encode())
    cameras = read_cameras(path)
    assert cameras == {
        "Entrée": Camera("Entrée", live=True, named=True, url=URL),
        "kiosk": Camera("kiosk", live=True, named=True, url="0"),
    }
    assert SECRET not in repr(cameras)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"door,{URL}", "no column name, url"),
        ("name,url", "lists no camera"),
        (f"name,url\ndoor,{URL}\ndoor,{URL}", "line 3: camera 'door' is listed twice"),
        (f"name,url\n{URL},door", "line 2: the name looks like an address"),
        (f"name,url\n,{URL}", "line 2: the camera id is empty"),
        (f"name,url\ndoor,x{URL}", "line 2: the url is no camera's"),
        ("name,url\ndoor,/videos/door.mp4", "line 2: the url is no camera's"),
        (f"name,url\ndoor,{URL},more", "line 2 has 3 cells"),
        (f"name,url\n{URL}", "line 2 has 1 cell"),
        (f"name,url\nd\udcffoor,{URL}", "not UTF-8"),
    ],
)
def test_a_fault_is_placed_without_quoting_a_password(text, message, tmp_path):
    (path := tmp_path / "cameras.csv").write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(BadInputError, match=message) as caught:
        read_cameras(path)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInputError, match=r"cameras\.csv"):
        read_cameras(tmp_path / "cameras.csv")
