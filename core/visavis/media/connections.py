"""One connection to a live camera, from opening until it fails or ends."""

import errno
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import av
import av.logging

from visavis.errors import BadInputError, VisavisError
from visavis.media.addresses import is_webcam, scheme_of
from visavis.media.chunks import Chunk
from visavis.media.packets import FORWARDED, forwarded
from visavis.media.raw import Thinner, raw_chunk
from visavis.media.video import DECODER_OPTIONS

OPEN_DEADLINE_S = 10.0
READ_DEADLINE_S = 5.0
NO_ANSWER = "it did not answer in time; check the address and the network"

_OPTIONS = {
    "protocol_whitelist": "tcp,tls,http,https",
    "http_proxy": "",  # cameras are local, and a proxy from the environment would see their passwords
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    # The codec is announced, so there is nothing to learn by holding packets back.
    "probesize": "32",
    "fpsprobesize": "0",
    **DECODER_OPTIONS,
}
_REMEDIES = (
    (
        (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError),
        "it refused the user name or password; check them, and percent-encode any @ : / ? # or % in them",
    ),
    (av.error.HTTPNotFoundError, "it has no stream at that path; check the path"),
    ((av.error.ExitError, TimeoutError), NO_ANSWER),
    ((av.error.InvalidDataError, EOFError), "it sent no RTSP or MJPEG video; check the port and the path"),
)


def connect(camera: str, address: str, clock: Callable[[], float]) -> Generator[tuple[Chunk, bool]]:
    """Chunks as they arrive, and whether decoding can start at each. Pictures are timed by `clock`.

    A failure is a `BadInputError` that holds no part of the address, in its message or in its chain.
    """
    due = clock() + OPEN_DEADLINE_S
    try:
        for arrival in (_webcam if is_webcam(address) else _network)(camera, address, clock):
            yield arrival
            due = clock() + READ_DEADLINE_S
    except VisavisError:
        raise
    except Exception as error:  # whatever it is, it must neither end the reader nor be printed
        # A read that a deadline cuts short can pass for bad data.
        cause = NO_ANSWER if clock() >= due else _cause(error)
    else:
        return
    raise BadInputError(cause)  # outside the handler: FFmpeg's error quotes the address


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno == errno.EIO:
        return "it hung up, or sent no RTSP or MJPEG video; check the port and the path"
    other = error.strerror if isinstance(error, av.FFmpegError) else type(error).__name__
    known = (remedy for kinds, remedy in _REMEDIES if isinstance(error, kinds))
    return next(known, f"{other}; check the address and that the camera is on")


def _network(camera: str, address: str, clock: Callable[[], float]) -> Iterator[tuple[Chunk, bool]]:
    scheme = scheme_of(address)
    with (
        av.logging.Capture(local=True) as log,  # FFmpeg's log quotes the address too, should anyone turn it on
        av.open(
            scheme + address[len(scheme) :],
            "r",
            format="rtsp" if scheme.startswith("rtsp") else "mpjpeg",
            container_options=_OPTIONS,
            options=DECODER_OPTIONS,
            timeout=(OPEN_DEADLINE_S, READ_DEADLINE_S),
            metadata_errors="replace",
        ) as container,
    ):
        usable = [
            each for each in container.streams.video if each.codec_context and each.codec_context.name in FORWARDED
        ]
        if not usable:
            raise BadInputError("it offers no video that can be read; set it to H.264, H.265 or MJPEG")
        for chunk, key in forwarded(camera, usable[0], container.demux(usable[0])):
            log.clear()
            yield replace(chunk, time=clock()) if chunk.encoding.standalone else chunk, key


def _webcam(camera: str, number: str, clock: Callable[[], float]) -> Iterator[tuple[Chunk, bool]]:
    import cv2  # unlike FFmpeg it numbers webcams on every platform, and nothing else in a client needs it

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # or each attempt prints several warnings
    capture, thinner = cv2.VideoCapture(int(number)), Thinner()
    try:
        if not capture.isOpened():
            raise BadInputError("it is missing or in use; check the number, and this program's permission to use it")
        while capture.grab():
            if thinner.wants(time := clock()) and (frame := capture.retrieve())[0]:
                yield raw_chunk(camera, time, frame[1]), True
    finally:
        capture.release()
