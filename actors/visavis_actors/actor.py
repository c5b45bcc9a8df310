"""The actor around a stage: its lifecycle, and no formula."""

import ctypes
import gc
import logging
import os
import pickle
import queue
import threading
import time
from logging.handlers import QueueHandler
from typing import Any

import cv2
import ray

from visavis.errors import UnavailableError, VisavisError

_SWEEP_S = 10.0
_ORPHANED_S = 600.0  # unheard of for this long, an actor belongs to gateways that are gone

logger = logging.getLogger(__name__)


class StageActor:
    """Payloads cross as bytes pickled once a batch, which costs far less than Ray's handling of many small arrays."""

    def __init__(self) -> None:
        cv2.setNumThreads(0)
        self._stage: Any = None
        self._lock = threading.Lock()
        self._logged: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
        for package in ("visavis", "visavis_actors"):
            logging.getLogger(package).addHandler(QueueHandler(self._logged))
        self._heard_at = time.monotonic()
        threading.Thread(target=self._sweep, daemon=True).start()

    def load(self, builder: bytes) -> None:
        """Every gateway that shares this actor calls it; the first one's call counts."""
        with self._lock:
            if self._stage is None:
                self._stage = pickle.loads(builder)()
        gc.collect()
        gc.freeze()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc would keep what loading a network freed
            trim(0)

    def process(self, batch: bytes) -> bytes:
        """Each request's answer or error, the CPU seconds that each took, and what was logged since the last batch."""
        answers, seconds = [], []
        with self._lock:
            for request in pickle.loads(batch):
                began = time.thread_time()
                answers.append(self._answer(request))
                seconds.append(time.thread_time() - began)
        records = [self._logged.get() for _ in range(self._logged.qsize())]
        return pickle.dumps((answers, seconds, records), pickle.HIGHEST_PROTOCOL)

    def ping(self) -> str:
        """The node's address. With threads it answers beside a long batch, telling a busy actor from a frozen one."""
        self._heard_at = time.monotonic()
        return str(ray.util.get_node_ip_address())  # type: ignore[no-untyped-call]

    def _answer(self, request: object) -> object:
        try:
            return self._stage(request)
        except VisavisError as error:
            return error
        except Exception as error:  # one stream's failure must not reach the others in its batch
            logger.exception("a stage failed")
            return UnavailableError(f"a stage failed on this stream ({type(error).__name__}); try again")

    def _sweep(self) -> None:
        while True:
            time.sleep(_SWEEP_S)
            if streams := getattr(self._stage, "streams", None):
                with self._lock:
                    streams.expire()
            if time.monotonic() - self._heard_at > _ORPHANED_S:
                os._exit(0)
