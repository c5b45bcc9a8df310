"""Watches several candidates at once, and reports what an invigilator should look at.

python examples/exam_watch.py ada=camera:desk-1 grace=camera:desk-2
"""

import asyncio
import sys

from visavis_client import AsyncClient, Event, EventKind, VisavisError

ROUTINE = (EventKind.VERIFIED, EventKind.CAMERA_BACK)


async def watch(client: AsyncClient, candidate: str, source: str) -> str:
    incidents = 0
    try:
        async with client.watch(candidate, source) as updates:
            async for update in updates:
                if isinstance(update, Event):
                    print(f"{update.time:7.1f} s  {candidate}  {update.kind}", flush=True)
                    incidents += update.kind not in ROUTINE
    except VisavisError as error:  # one candidate's trouble must not end the others' watches
        return f"{candidate}: not watched to the end: {error}"
    return f"{candidate}: {incidents} to review"


async def main(seats: list[str]) -> None:
    async with AsyncClient() as client:
        summaries = await asyncio.gather(*(watch(client, *seat.split("=", 1)) for seat in seats))
    print(*summaries, sep="\n")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
