"""How each call ends, for the log and the metrics."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Histogram

from visavis.errors import VisavisError

log = logging.getLogger(__name__)

CALLS = Counter("visavis_calls", "Finished calls, by their error's reason, OK or CANCELLED.", ["method", "result"])
SECONDS = Histogram("visavis_call_seconds", "How long calls took.", ["method"])


@contextmanager
def observed(method: str, key: str = "") -> Iterator[None]:
    """Logs and counts the call in the block. A fault of ours leaves it as a `VisavisError` that gives nothing away.

    The log names no subject and quotes no message, so that deleting a subject leaves nothing of them there.
    """
    began, result = time.monotonic(), "OK"
    try:
        yield
    except VisavisError as error:
        result = error.reason
        raise
    except (asyncio.CancelledError, ConnectionError):
        result = "CANCELLED"
        raise
    except Exception as error:
        result = VisavisError.reason
        log.exception("call failed", extra={"method": method})
        raise VisavisError("the server failed unexpectedly; its log has the cause") from error
    finally:
        seconds = time.monotonic() - began
        CALLS.labels(method, result).inc()
        SECONDS.labels(method).observe(seconds)
        level = logging.DEBUG if (method, result) == ("GetStatus", "OK") else logging.INFO
        log.log(level, "call", extra={"method": method, "key": key, "result": result, "seconds": round(seconds, 3)})


def count_refusal(error: VisavisError) -> None:
    """For a call that ended at its key, before it was known who called."""
    CALLS.labels("Authenticate", error.reason).inc()
    log.info("call", extra={"method": "Authenticate", "result": error.reason})
