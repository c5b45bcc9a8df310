"""Where a live camera is. An address may hold a password anywhere, so only `public_name` of it is ever shown."""

import re
from urllib.parse import urlsplit

_SCHEMES = ("rtsp", "rtsps", "http", "https")
URL_STARTS = "rtsp://, rtsps://, http:// or https://"


def is_webcam(address: str) -> bool:
    return re.fullmatch(r"[0-9]{1,4}", address) is not None


def scheme_of(address: str) -> str:
    """In lower case; empty if `address` is no URL."""
    match = re.match(r"([A-Za-z][A-Za-z0-9+.-]+)://", address)
    return match[1].lower() if match else ""


def is_address(text: str) -> bool:
    return is_webcam(text) or scheme_of(text) in _SCHEMES


def may_hold_password(text: str) -> bool:
    """Whether `text`, which is no address and no file, could be a mistyped address."""
    return re.search(r"://|:.*@|[?&].*=|^(rtsp|http)s?:", text, re.IGNORECASE | re.DOTALL) is not None


def public_name(address: str) -> str:
    """Scheme, host and port. Cameras take passwords in the user part, the path and the query alike."""
    if is_webcam(address):
        return f"webcam {address}"
    scheme = scheme_of(address)
    try:
        parts = urlsplit(address)
        # An @ further on means a password with a bare / ? or # in it, whose start would pass for the host.
        if parts.hostname and address.count("@") == parts.netloc.count("@"):
            return f"{scheme}://{parts.hostname}" + (f":{parts.port}" if parts.port else "")
    except ValueError:
        pass
    return f"{scheme} camera"
