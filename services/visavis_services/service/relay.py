"""Carries one job's items to the actors and its updates back."""

import asyncio
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import TYPE_CHECKING, Any

from visavis.decision.results import Decision
from visavis.errors import UnavailableError
from visavis.media.chunks import Item
from visavis.pipeline.jobs import Enrolled, Job, Update
from visavis_client.calls import Opened
from visavis_services.service.cameras import check_time

if TYPE_CHECKING:
    from visavis_actors.runtime import Runtime

Interruption = asyncio.Future[Exception]
"""Whoever sets its result ends the stream with that error."""
Handler = Callable[[Update | Opened], Awaitable[None]]

_feeding: set[asyncio.Task[None]] = set()  # the event loop keeps no task alive


def interrupt(interruption: Interruption, error: Exception) -> None:
    if not interruption.done():
        interruption.set_result(error)


async def relay(
    runtime: "Runtime", job: Job, items: AsyncIterable[Item], handle: Handler, interruption: Interruption
) -> Any:
    """Gives `handle` each update but the last, which it returns: `Enrolled` or a `Decision`, as the job asks.

    Items are read by a task of their own, so that a client that is slow to read updates builds up no lag.
    That task ends with its last read, uncancelled: grpc.aio never frees a frame that a cancelled read receives.
    """
    stream, over = runtime.open(job), False

    async def feed() -> None:
        try:
            async for item in items:
                if over:
                    return
                check_time(item)
                await stream.send(item)
            stream.finish()
        except Exception as error:
            if not over:
                interrupt(interruption, error)

    async def listen() -> Decision | Enrolled | Exception:
        try:
            await handle(Opened())
            async for update in stream:
                if isinstance(update, Decision | Enrolled):
                    return update
                await handle(update)
        except Exception as error:
            return error
        return UnavailableError("the stream ended without a result; try again")

    feeding, listening = asyncio.create_task(feed()), asyncio.create_task(listen())
    _feeding.add(feeding)
    feeding.add_done_callback(_feeding.discard)
    try:
        await asyncio.wait((listening, interruption), return_when=asyncio.FIRST_COMPLETED)
    finally:
        over = True
        listening.cancel()
        stream.close()
    result = interruption.result() if interruption.done() else listening.result()
    if isinstance(result, Exception):
        raise result
    return result
