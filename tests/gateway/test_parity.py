"""The server and the library run the same stages, so they give the same numbers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gateway.material import ADA, BLANK, STRANGER, frames, photo
from visavis.engine import Engine
from visavis_client import Progress


@pytest.fixture(scope="module")
def engine(models):
    return Engine.load(models=models, liveness=False)


def numbers(decision):
    scores = decision.scores
    matchers = {each.matcher: pytest.approx(each.score, rel=1e-4, abs=1e-5) for each in scores.matchers}
    frames = [report.frames for report in decision.cameras]
    return decision.outcome, decision.time, frames, pytest.approx(scores.fused, abs=1e-3), matchers


def test_scores_are_equal_in_process_and_through_grpc_and_ray(engine, client, new_id, files):
    template = engine.enroll(files.photo, files.ada)
    assert client.enroll(new_id, files.photo, files.ada).subject.frames == template.frames
    probes = [[files.ada], [files.stranger], [photo(ADA, 3)], [frames(STRANGER)], [files.ada, photo(ADA, 4)]]
    served = [client.verify(new_id, *sources) for sources in probes]
    assert [bool(decision) for decision in served] == [True, False, True, False, True]
    for sources, decision in zip(probes, served, strict=True):
        assert numbers(decision) == numbers(engine.verify(template, *sources))


def test_a_watch_has_the_same_events(engine, client, ada, files):
    with client.watch(ada, files.swap) as stream:
        *events, _ = (update for update in stream if not isinstance(update, Progress))
    assert [event.kind for event in events] == ["verified", "different_person"]
    assert events == list(engine.watch(engine.enroll(photo(ADA)), files.swap))[:-1]


def test_compare_is_equal_and_stores_nothing(engine, client, files):
    before = list(client.subjects())
    for probe in (files.ada, photo(STRANGER)):
        assert numbers(client.compare(files.photo, probe)) == numbers(engine.compare(files.photo, probe))
    assert client.compare(BLANK, files.photo) == engine.compare(BLANK, files.photo)
    assert list(client.subjects()) == before


def test_one_person_at_many_doors_gets_the_result_of_one(client, ada, files):
    """More than --max-failures at once: attempts in flight must not lock a genuine person out."""
    alone = client.verify(ada, files.ada)
    with ThreadPoolExecutor(8) as threads:
        crowded = list(threads.map(lambda _: client.verify(ada, files.ada), range(8)))
    assert alone
    assert all(numbers(decision) == numbers(alone) for decision in crowded)
