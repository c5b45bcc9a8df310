import unicodedata

import pytest

from tests.gateway.material import ADA, BLANK, STRANGER, frame, frames, live, photo, recording, start, until
from visavis import errors
from visavis_client import Event


def never_read():
    raise AssertionError("a frame was read for a call that should have been refused first")
    yield


def test_enrolment_rules_are_checked_before_any_frame_is_read(client, ada):
    with pytest.raises(errors.AlreadyExistsError, match="--replace"):
        client.enroll(ada, never_read())
    with pytest.raises(errors.NotFoundError):
        client.enroll("nobody", never_read(), add=True)


def test_the_rules_are_checked_again_on_commit(client, new_id, hold):
    with client.enroll_stream(new_id, recording(frames(STRANGER)[:3], hold)) as slower:
        client.enroll(new_id, photo(ADA))
        hold.set()
        with pytest.raises(errors.AlreadyExistsError):
            slower.result()
    assert client.verify(new_id, photo(ADA, 1))


def test_add_takes_the_same_person_only_and_a_failure_changes_nothing(client, ada):
    assert client.enroll(ada, photo(ADA, 1), add=True).subject.frames == 2
    before = client.subject(ada)
    with pytest.raises(errors.EnrolmentError, match="not the person"):
        client.enroll(ada, photo(STRANGER), add=True)
    with pytest.raises(errors.EnrolmentError, match="no face"):
        client.enroll(ada, BLANK, replace=True)
    assert client.subject(ada) == before
    assert client.verify(ada, photo(ADA, 2))


def test_no_stale_match_after_a_replace_or_a_delete(client, ada):
    assert client.verify(ada, photo(ADA, 1))
    client.enroll(ada, photo(STRANGER), replace=True)
    assert not client.verify(ada, photo(ADA, 1))
    assert client.verify(ada, photo(STRANGER, 1))
    client.delete(ada)
    with pytest.raises(errors.NotFoundError):
        client.verify(ada, photo(STRANGER, 1))


@pytest.mark.parametrize("where", ["this gateway", "another gateway"])
def test_deleting_a_subject_ends_their_watch(client, server_store, ada, where):
    with client.watch(ada, live(ADA), timeout=60) as stream:
        assert until(stream, lambda update: isinstance(update, Event)).kind == "verified"
        client.delete(ada) if where == "this gateway" else server_store.subjects.delete(ada, actor="test")
        with pytest.raises(errors.NotFoundError, match="deleted"):
            stream.result()


def test_no_accept_follows_a_replacement_on_another_gateway(client, server_store, ada, hold):
    client.enroll(f"{ada} other", photo(STRANGER))
    other = server_store.subjects.get(f"{ada} other").template

    def late_frames():
        hold.wait(60)
        yield from frames(ADA)

    with client.verify_stream(ada, late_frames()) as stream:
        server_store.subjects.put(ada, other, actor="test", expected=server_store.subjects.describe(ada).revision)
        hold.set()
        with pytest.raises(errors.UnavailableError, match="enrolled again"):
            stream.result()


@pytest.mark.parametrize(
    "name", ['李雷 / o\'Brien: "x"', "'; DROP TABLE subjects; --", "=1+1 <b>[red]%s{0}", "../..\\*", "😀" * 256]
)
def test_an_id_is_opaque_text(client, name):
    assert client.enroll(name, photo(ADA)).subject.id == name
    assert [subject.id for subject in client.subjects(name)] == [name]
    assert client.verify(name, photo(ADA, 1))
    client.delete(name)
    with pytest.raises(errors.NotFoundError) as refusal:
        client.subject(name)
    assert repr(name) in str(refusal.value)


def test_composed_and_decomposed_accents_are_one_id_without_our_client(client, raw):
    client.enroll("Zoë", photo(ADA))
    last = raw.stream("Verify", [start(unicodedata.normalize("NFD", "Zoë")), frame(photo(ADA, 1))])
    assert last.decision.cameras[0].frames == 1


def test_pages_cover_every_subject_once(client, server_store, ada):
    template = server_store.subjects.get(ada).template
    names = [f"paged_{number}" for number in range(7)]
    for name in [*names, "pagedX0"]:
        server_store.subjects.put(name, template, actor="test")
    pages = [client.subject_page("PAGED_", size=3)]
    while pages[-1].next_page_token:
        pages.append(client.subject_page("PAGED_", pages[-1].next_page_token, 3))
    assert [[subject.id for subject in page.subjects] for page in pages] == [names[:3], names[3:6], names[6:]]


def test_the_audit_log_has_consent_decisions_and_deletion(client, server, server_store, new_id):
    client.enroll(new_id, photo(ADA), consent=True)
    client.verify(new_id, photo(STRANGER))
    client.delete(new_id)
    enrolled, decided, deleted = server_store.audit.entries(subject=new_id)
    assert (enrolled.details["consent"], decided.details["outcome"], deleted.action) == (True, "reject", "deleted")
    assert new_id not in server.log.read_text()
