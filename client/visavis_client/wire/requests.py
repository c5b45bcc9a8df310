"""What a client sends."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from visavis.errors import BadInputError
from visavis.limits import MAX_BUNDLE
from visavis.media.chunks import Camera, Chunk, Encoding, End, Item
from visavis_api.v1 import visavis_pb2 as pb
from visavis_client.calls import EnrolMode, EnrolStart, Prepared, VerifyStart

Request = TypeVar("Request", pb.EnrollRequest, pb.VerifyRequest)

_ENCODING_NUMBERS = {encoding: pb.Encoding.Value(f"ENCODING_{encoding.name}") for encoding in Encoding}
_ENCODINGS = {number: encoding for encoding, number in _ENCODING_NUMBERS.items()}
_MODE_NUMBERS = {
    EnrolMode.NEW: pb.ENROLL_MODE_UNSPECIFIED,
    EnrolMode.ADD: pb.ENROLL_MODE_ADD,
    EnrolMode.REPLACE: pb.ENROLL_MODE_REPLACE,
}
_MODES = {number: mode for mode, number in _MODE_NUMBERS.items()}


def encode_enrol_start(start: EnrolStart) -> pb.EnrollRequest:
    cameras, mode = map(_encode_camera, start.cameras), _MODE_NUMBERS[start.mode]
    return pb.EnrollRequest(
        start=pb.EnrollStart(subject=start.subject, cameras=cameras, mode=mode, consent=start.consent)
    )


def decode_enrol_start(start: pb.EnrollStart) -> EnrolStart:
    if start.mode not in _MODES:
        raise BadInputError(f"{start.mode} is no enrolment mode; use a value of EnrollMode")
    return EnrolStart(start.subject, tuple(map(_decode_camera, start.cameras)), _MODES[start.mode], start.consent)


def encode_verify_start(start: VerifyStart) -> pb.VerifyRequest:
    cameras = map(_encode_camera, start.cameras)
    return pb.VerifyRequest(
        start=pb.VerifyStart(
            subject=start.subject, cameras=cameras, watch=start.watch, fmr=start.fmr, liveness=start.liveness
        )
    )


def decode_verify_start(start: pb.VerifyStart) -> VerifyStart:
    return VerifyStart(
        start.subject,
        tuple(map(_decode_camera, start.cameras)),
        start.watch,
        start.fmr if start.HasField("fmr") else None,
        start.liveness if start.HasField("liveness") else None,
    )


def encode_item(kind: type[Request], item: Item) -> Request:
    if isinstance(item, End):
        return kind(end=pb.CameraEnd(camera=item.camera))
    return kind(frame=_encode_frame(item))


def encode_bundle(chunks: Sequence[Chunk]) -> pb.VerifyRequest:
    return pb.VerifyRequest(frames=pb.Frames(frames=map(_encode_frame, chunks)))


def decode_items(request: pb.EnrollRequest | pb.VerifyRequest) -> Iterable[Item]:
    if request.HasField("frame"):
        frame = request.frame
        return (_decode_frame(frame.camera, frame),)
    if request.HasField("end"):
        return (End(request.end.camera),)
    if isinstance(request, pb.VerifyRequest) and 0 < len(frames := request.frames.frames) <= MAX_BUNDLE:
        return (_decode_frame(frame.camera, frame) for frame in frames)
    raise BadInputError(
        f"a message after the first holds neither 1 to {MAX_BUNDLE} frames nor a camera's end; send `start` only once"
    )


def encode_recording(recording: Prepared) -> pb.Recording:
    camera = recording.cameras[0]
    frames = (_encode_frame(item) for item in recording.items if isinstance(item, Chunk))
    return pb.Recording(frames=frames, rotation=camera.rotation, pixel_aspect=camera.pixel_aspect)


def decode_recording(camera: str, recording: pb.Recording) -> Prepared:
    declared = Camera(camera, rotation=recording.rotation, pixel_aspect=recording.pixel_aspect or 1.0)
    return Prepared((declared,), (_decode_frame(camera, frame) for frame in recording.frames))


def _encode_camera(camera: Camera) -> pb.Camera:
    return pb.Camera(
        id=camera.id, live=camera.live, rotation=camera.rotation, pixel_aspect=camera.pixel_aspect, named=camera.named
    )


def _decode_camera(camera: pb.Camera) -> Camera:
    return Camera(camera.id, camera.live, camera.rotation, camera.pixel_aspect or 1.0, camera.named)


def _encode_frame(chunk: Chunk) -> pb.Frame:
    return pb.Frame(
        camera=chunk.camera,
        time=chunk.time,
        encoding=_ENCODING_NUMBERS[chunk.encoding],
        data=chunk.data,
        width=chunk.width,
        height=chunk.height,
    )


def _decode_frame(camera: str, frame: pb.Frame) -> Chunk:
    if (encoding := _ENCODINGS.get(frame.encoding)) is None:
        raise BadInputError("a frame has no known encoding; set it, for instance to ENCODING_IMAGE for a JPEG")
    return Chunk(camera, frame.time, encoding, frame.data, frame.width, frame.height)
