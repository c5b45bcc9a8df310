"""The operator's list of cameras that the server may read."""

from pathlib import Path

from visavis.errors import BadInputError
from visavis.ids import canonical_id
from visavis.media.addresses import URL_STARTS, is_address, may_hold_password
from visavis.media.chunks import Camera
from visavis.tables import at_line, read_table


def read_cameras(path: Path) -> dict[str, Camera]:
    """The cameras in a table with columns `name` and `url`, by name. No error quotes an address."""
    try:
        rows = read_table(path, ("name", "url"))
    except OSError as error:
        raise BadInputError(f"cannot read the cameras file {path}: {error.strerror}; check the path") from None
    cameras: dict[str, Camera] = {}
    for row in rows:
        with at_line(path, row.line):
            if may_hold_password(row["name"]):  # names go to clients and logs
                raise BadInputError("the name looks like an address; put the address in the url column")
            name = canonical_id(row["name"], "camera")
            if name in cameras:
                raise BadInputError(f"camera {name!r} is listed twice; rename one")
            if not is_address(row["url"]):
                raise BadInputError(f"the url is no camera's; give a webcam's number or start it with {URL_STARTS}")
            cameras[name] = Camera(name, live=True, named=True, url=row["url"])
    if not cameras:
        raise BadInputError(f"{path} lists no camera; add a row such as door,rtsp://HOST/PATH")
    return cameras
