import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from prometheus_client import REGISTRY

from tests.daemons import Redis, eventually
from tests.storage.made_up import enrol, held
from visavis.errors import NotFoundError
from visavis_services.storage.cache import PREFIX, Cache
from visavis_services.storage.store import Storage


@pytest.fixture
def redis():
    """Its own, as these tests break it."""
    with Redis() as running:
        yield running


@pytest.fixture
def storage(tmp_path, redis):
    with Storage.open(tmp_path, redis_url=redis.url) as opened:
        yield opened


def lookup(storage, subject):
    """The template's number, and whether the cache had it."""

    def hits():
        return REGISTRY.get_sample_value("visavis_template_lookups_total", {"cache": "hit"})

    before = hits()
    return held(storage, subject), hits() != before


def test_a_miss_a_hit_and_nothing_stale_after_a_replace_or_delete(storage, redis):
    first = enrol(storage, "ada", 1)
    assert [lookup(storage, "ada"), lookup(storage, "ada")] == [(1, False), (1, True)]
    enrol(storage, "ada", 2, expected=first.revision)
    assert redis.client.dbsize() == 0
    assert [lookup(storage, "ada"), lookup(storage, "ada")] == [(2, False), (2, True)]
    redis.client.flushall()
    assert lookup(storage, "ada") == (2, False)
    storage.subjects.delete("ada", actor="test")
    assert redis.client.dbsize() == 0
    with pytest.raises(NotFoundError):
        storage.subjects.get("ada")


def test_old_swapped_or_damaged_entries_change_nothing(storage, redis):
    old, deleted = enrol(storage, "ada", 1), enrol(storage, "bob", 2)
    assert [held(storage, "ada"), held(storage, "bob")] == [1, 2]
    redis.client.save()
    new = enrol(storage, "ada", 3, expected=old.revision)
    storage.subjects.delete("bob", actor="test")
    redis.stop()
    redis.start()
    assert redis.client.dbsize() == 2
    for planted in (redis.client.get(PREFIX + old.revision), redis.client.get(PREFIX + deleted.revision), b"x"):
        redis.client.set(PREFIX + new.revision, planted)
        assert lookup(storage, "ada") == (3, False)
    with pytest.raises(NotFoundError):
        storage.subjects.get("bob")


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL])
def test_the_store_works_without_redis(storage, redis, fault, caplog):
    first = enrol(storage, "ada", 1)
    assert held(storage, "ada") == 1
    redis.process.send_signal(fault)
    enrol(storage, "ada", 2, expected=first.revision)
    assert {lookup(storage, "ada") for _ in range(20)} == {(2, False)}
    assert caplog.text.count("Redis is not answering") == 1
    storage.check()


def test_redis_is_left_alone_after_a_failure_and_erased_once_it_is_back(redis, clock):
    cache = Cache(redis.url, clock)
    cache.put("revision", b"sealed")
    redis.client.save()
    redis.stop()
    cache.erase("revision")
    redis.start()
    assert not cache.answers() and redis.client.dbsize() == 1
    clock.now += 5
    assert cache.answers() and redis.client.dbsize() == 0


def test_the_private_redis_has_no_port_and_does_not_outlive_a_kill():
    program = """if True:
        from visavis_services.storage.private_redis import private_redis
        with private_redis() as url:
            print(url, flush=True)
            input()
    """
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        url = owner.stdout.readline().decode().strip()
        eventually(lambda: Cache(url).answers())
        children = psutil.Process(owner.pid).children(recursive=True)
        assert not children[-1].net_connections("inet")
        os.kill(children[-1].pid, signal.SIGSTOP)
        owner.kill()
    eventually(lambda: not Path(url.removeprefix("unix://")).parent.exists())
    assert not children[-1].is_running()


def test_without_a_redis_server_it_says_so(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    with Storage.open(tmp_path, start_redis=True) as storage:
        enrol(storage, "ada")
        assert held(storage, "ada") == 1
    assert "no redis-server on PATH" in caplog.text
