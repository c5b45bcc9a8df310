import asyncio
from types import SimpleNamespace

import pytest

from visavis.errors import BadInputError
from visavis.media.chunks import End
from visavis_services.service.relay import relay


class Failing:
    """A stream that ends before the client's first frame."""

    def __init__(self):
        self.sent = []

    async def send(self, item):
        self.sent.append(item)

    async def __aiter__(self):
        raise BadInputError("early")
        yield

    def close(self):
        pass


@pytest.mark.parametrize("late", [End("a"), ConnectionResetError()])
def test_a_read_that_outlasts_its_stream_ends_uncancelled_and_changes_nothing(late):
    """Cancelling it would leak a frame, which `benchmarks.streams soak` shows as steady growth."""

    async def run():
        stream, read, interruption = Failing(), asyncio.Future(), asyncio.Future()

        async def items():
            while True:
                yield await read

        with pytest.raises(BadInputError, match="early"):
            await relay(SimpleNamespace(open=lambda _: stream), None, items(), lambda _: asyncio.sleep(0), interruption)
        assert not read.cancelled()
        (read.set_exception if isinstance(late, Exception) else read.set_result)(late)
        await asyncio.sleep(0)
        assert not stream.sent and not interruption.done()
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(run())
