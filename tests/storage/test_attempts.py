import asyncio

import pytest

from tests.storage.made_up import at_once, enrol
from visavis.errors import LockedOutError
from visavis_services.storage.attempts import IN_FLIGHT_S, Attempt


@pytest.fixture(autouse=True)
def ada(storage):
    return enrol(storage, "ada")


def attempt(storage, accepted=False):
    storage.attempts.end(storage.attempts.begin("ada"), accepted=accepted, actor="test")


def test_the_wait_doubles_up_to_an_hour_and_outlasts_a_restart(open_store, storage, clock):
    for _ in range(4):
        attempt(storage)
    for wait_s in (30, 60, 120, 240, 480, 960, 1920, 3600, 3600):
        attempt(storage)
        with pytest.raises(LockedOutError) as refusal:
            storage.attempts.check("ada")
        assert refusal.value.retry_after_s == wait_s
        clock.now += wait_s - 1
        with pytest.raises(LockedOutError):
            open_store().attempts.begin("ada")
        clock.now += 1
    attempt(storage, accepted=True)
    assert storage.attempts.standing("ada").failures == 0


def test_parallel_and_abandoned_attempts_on_two_gateways_get_five_tries(open_store, clock):
    gateways = [open_store(), open_store()]

    def admitted():
        outcomes = at_once(lambda number: gateways[number % 2].attempts.begin("ada"), 12)
        return sum(isinstance(outcome, Attempt) for outcome in outcomes)

    assert admitted() == 5
    clock.now += IN_FLIGHT_S
    with pytest.raises(LockedOutError):
        gateways[0].attempts.check("ada")
    clock.now += 30 - IN_FLIGHT_S
    assert admitted() == 1


def test_an_accept_does_not_excuse_attempts_that_are_still_running(storage):
    running = [storage.attempts.begin("ada") for _ in range(4)]
    attempt(storage, accepted=True)
    for each in running:
        storage.attempts.end(each, accepted=False, actor="test")
    assert storage.attempts.standing("ada").failures == 4


def test_many_genuine_streams_at_once_all_get_their_turn(storage):
    async def stream():
        admitted = await storage.attempts.admit("ada", patience_s=60)
        await asyncio.sleep(0.02)
        await asyncio.to_thread(storage.attempts.end, admitted, accepted=True, actor="test")

    async def crowd():
        await asyncio.gather(*(stream() for _ in range(20)))

    asyncio.run(crowd())
    assert storage.attempts.standing("ada").failures == 0


def test_only_an_admin_ends_a_lockout_and_zero_turns_it_off(open_store, storage, ada):
    for _ in range(5):
        storage.attempts.begin("ada")
    enrol(storage, "ada", 2, expected=ada.revision)
    with pytest.raises(LockedOutError):
        asyncio.run(storage.attempts.admit("ada", patience_s=0))
    assert open_store(max_failures=0).attempts.begin("ada")
    storage.attempts.reset("ada", actor="test")
    assert storage.attempts.begin("ada")
