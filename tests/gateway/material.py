"""Faces and raw streams that the gateway's tests share."""

import functools
import itertools
import time

import cv2
import grpc
import numpy as np

from visavis_api.v1 import visavis_pb2 as pb
from visavis_api.v1.visavis_pb2_grpc import VisavisServiceStub
from visavis_client import Camera, Chunk, Encoding, Prepared
from visavis_services.demo.footage import footage, orl_photos, scene

ADA, STRANGER = 5, 22  # people of ORL
SIZE = (320, 240)
BLANK = np.full((240, 320, 3), 90, np.uint8)


def jpeg(pixels):
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()


@functools.cache
def photo(person, number=0):
    return jpeg(scene(orl_photos(person)[number], SIZE, height=0.7))


@functools.cache
def frames(person, count=12):
    return footage(orl_photos(person)[1:3], count, size=(480, 360), seed=person)


def recording(pictures, hold=None):
    """A clip of JPEG frames. With `hold`, an event, it stays open after the last until that is set."""

    def items():
        for index, pixels in enumerate(pictures):
            yield Chunk("door", index / 15, Encoding.IMAGE, jpeg(pixels))
        if hold:
            hold.wait(60)

    return Prepared((Camera("door"),), items())


def live(person):
    """A live camera that shows `person` for as long as it is read."""
    pictures = [jpeg(pixels) for pixels in frames(person, 24)[:12]]

    def items():
        for index, data in enumerate(itertools.cycle(pictures + pictures[-2:0:-1])):
            yield Chunk("door", index / 15, Encoding.IMAGE, data)
            time.sleep(1 / 15)

    return Prepared((Camera("door", live=True),), items())


def until(stream, condition):
    """Reads a stream up to the first update that meets `condition`."""
    return next(update for update in stream if condition(update))


class Raw:
    """The API without our client."""

    def __init__(self, server):
        self.channel = grpc.insecure_channel(server.address)
        self.stub = VisavisServiceStub(self.channel)
        self.metadata = [("authorization", f"Bearer {(server.data_dir / 'admin.key').read_text().strip()}")]

    def stream(self, method, messages):
        """The last response, or the error. A message may be bytes, which go as they are."""
        response = getattr(pb, f"{method}Response")
        call = self.channel.stream_stream(
            f"/visavis_api.v1.VisavisService/{method}",
            lambda message: message if isinstance(message, bytes) else message.SerializeToString(),
            response.FromString,
        )
        try:
            return list(call(iter(messages), metadata=self.metadata, timeout=60))[-1]
        except grpc.RpcError as error:
            return error


def start(subject, *cameras, **fields):
    cameras = cameras or [pb.Camera(id="door")]
    return pb.VerifyRequest(start=pb.VerifyStart(subject=subject, cameras=cameras, **fields))


def frame(data, camera="door", time=0.0, encoding=pb.ENCODING_IMAGE, **fields):
    return pb.VerifyRequest(frame=pb.Frame(camera=camera, time=time, encoding=encoding, data=data, **fields))


def end(camera="door"):
    return pb.VerifyRequest(end=pb.CameraEnd(camera=camera))
