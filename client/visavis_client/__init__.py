"""Clients of a visavis server.

from visavis_client import Client

with Client() as client:
    client.enroll("ada", "ada.jpg")
    if client.verify("ada", "door.mp4"):
        print("come in")
"""

from visavis.decision.results import Decision, Event, EventKind, Hint, Liveness, Outcome, Progress, Reason
from visavis.errors import VisavisError
from visavis.media.chunks import Camera, Chunk, Encoding, End
from visavis_client.aio import AsyncClient, AsyncPrepared, AsyncStream
from visavis_client.calls import Enrolment, Prepared, ServerStatus, Subject
from visavis_client.client import Client
from visavis_client.stream import Stream

__all__ = [
    "AsyncClient",
    "AsyncPrepared",
    "AsyncStream",
    "Camera",
    "Chunk",
    "Client",
    "Decision",
    "Encoding",
    "End",
    "Enrolment",
    "Event",
    "EventKind",
    "Hint",
    "Liveness",
    "Outcome",
    "Prepared",
    "Progress",
    "Reason",
    "ServerStatus",
    "Stream",
    "Subject",
    "VisavisError",
]
