import asyncio
import threading

import cv2
import numpy as np
import pytest

from tests.daemons import eventually
from tests.gateway.material import ADA, BLANK, STRANGER, frames, live, photo, recording, until
from visavis import errors
from visavis_client import AsyncClient, AsyncPrepared, Camera, Chunk, Decision, Encoding, Event, Progress


def is_idle(client):
    return client.status().streams == 0


def test_sources_of_every_kind(client, ada, files):
    pixels = cv2.imdecode(np.frombuffer(photo(ADA, 1), np.uint8), cv2.IMREAD_COLOR)
    sources = [files.ada, str(files.ada), files.ada.read_bytes(), pixels, pixels[..., 0], iter(frames(ADA))]
    assert all(client.verify(ada, source) for source in sources)


def test_a_raw_frame_above_grpcs_default_limit(client, ada):
    large = cv2.resize(frames(ADA)[0], (1920, 1440))
    assert large.nbytes > 4 << 20
    assert client.verify(ada, large)


def test_only_an_accept_is_true(client, ada):
    assert not client.verify(ada, photo(STRANGER))
    assert not client.verify(ada, BLANK)
    with client.verify_stream(ada, BLANK) as stream, pytest.raises(TypeError):
        bool(stream)


def test_a_misspelt_option_is_an_error(client, ada):
    with pytest.raises(TypeError, match="frm"):
        client.verify(ada, photo(ADA), frm=1e-5)


def test_a_decision_comes_while_the_camera_still_runs(client, ada):
    *progress, decision = client.verify_stream(ada, live(ADA), timeout=60)
    assert decision
    assert all(isinstance(update, Progress) for update in progress)
    eventually(lambda: is_idle(client))


def test_a_deadline(client, ada, hold):
    with pytest.raises(errors.DeadlineError):
        client.verify(ada, recording([BLANK], hold), timeout=0.3)
    eventually(lambda: is_idle(client))


def test_a_source_that_fails_raises_its_own_error_and_stores_nothing(client, new_id):
    def unplugged():
        yield from frames(ADA)[:2]
        raise OSError("unplugged")

    with pytest.raises(OSError, match="unplugged"):
        client.enroll(new_id, unplugged())
    eventually(lambda: is_idle(client))
    assert not list(client.subjects(new_id))


def test_a_cancelled_enrolment_stores_nothing(client, new_id, hold):
    for _ in range(5):
        with client.enroll_stream(new_id, recording(frames(ADA)[:5], hold)) as stream:
            until(stream, lambda update: update.cameras[0].frames)
    eventually(lambda: is_idle(client))
    assert not list(client.subjects(new_id))


def test_another_thread_can_cancel(client, ada):
    with client.watch(ada, live(ADA)) as stream:
        until(stream, lambda update: isinstance(update, Event))
        threading.Timer(0.1, stream.cancel).start()
        assert not any(isinstance(update, Decision) for update in stream)
        with pytest.raises(errors.VisavisError, match="cancelled"):
            stream.result()
    eventually(lambda: is_idle(client))


def test_the_asyncio_client(server, new_id, files):
    async def camera():
        for pixels in frames(ADA):
            yield pixels

    async def chunks():
        yield Chunk("door", 0.0, Encoding.IMAGE, photo(STRANGER))

    async def main():
        async with AsyncClient(server.address, data_dir=server.data_dir) as client:
            await client.enroll(new_id, files.photo)
            sources = [camera(), AsyncPrepared((Camera("door"),), chunks()), files.ada]
            decisions = await asyncio.gather(*(client.verify(new_id, source) for source in sources))
            assert [decision.outcome for decision in decisions] == ["accept", "reject", "accept"]
            async with client.watch(new_id, files.swap) as stream:
                kinds = [update.kind async for update in stream if isinstance(update, Event)]
            assert kinds == ["verified", "different_person"]
            assert await client.compare(files.photo, files.ada)
            assert await client.subjects(new_id) != []
            await client.unlock(new_id)
            assert (await client.subject(new_id)).failures == 0
            await client.delete(new_id)
            with pytest.raises(errors.NotFoundError):
                await client.verify(new_id, camera())

    asyncio.run(main())


def test_cancelling_a_task_ends_its_stream_and_its_source(server, client, new_id):
    async def main():
        waiting, closed = asyncio.Event(), asyncio.Event()

        async def camera():
            try:
                yield frames(ADA)[0]
                waiting.set()
                await asyncio.sleep(60)
            finally:
                closed.set()

        async with AsyncClient(server.address, data_dir=server.data_dir) as asynchronous:
            task = asyncio.create_task(asynchronous.enroll(new_id, camera()))
            await waiting.wait()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            await asyncio.wait_for(closed.wait(), 30)
            await asyncio.to_thread(eventually, lambda: is_idle(client))

    asyncio.run(main())
    assert not list(client.subjects(new_id))
