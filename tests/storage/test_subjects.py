import random

import pytest
from sqlalchemy import select, update

from tests.storage.made_up import at_once, enrol, held, template
from visavis.errors import AlreadyExistsError, NotFoundError, StorageError, UnavailableError, WorldMismatchError
from visavis_services.storage import tables
from visavis_services.storage.store import Storage
from visavis_services.storage.subjects import Subject
from visavis_services.storage.worlds import StoredWorld

ODD_IDS = ["100%", "a_b", "a/b", "Robert'); DROP TABLE subjects;--", "Straße", "李 雷", "*", "\U0001f600" * 256]


def test_a_change_needs_the_revision_that_it_started_from(open_store):
    here, there = open_store(), open_store()
    first = enrol(here, "ada", 1)
    with pytest.raises(AlreadyExistsError, match="--replace"):
        enrol(there, "ada", 2)
    second = enrol(there, "ada", 3, expected=first.revision, added=True, consent=True)
    with pytest.raises(UnavailableError, match="another enrolment"):
        enrol(here, "ada", 4, expected=first.revision)
    assert held(here, "ada") == 3
    assert here.subjects.revisions(["ada", "bob"]) == {"ada": second.revision}
    there.subjects.delete("ada", actor="test")
    with pytest.raises(NotFoundError, match="deleted during"):
        enrol(here, "ada", 5, expected=second.revision)
    assert here.subjects.revisions(["ada"]) == {}
    log = [(entry.action, entry.details.get("consent")) for entry in here.audit.entries(subject="ada")]
    assert log == [("enrolled", False), ("added", True), ("deleted", None)]


def test_one_of_many_racing_enrolments_wins_whole(open_store):
    gateways, expected = [open_store(), open_store()], None
    for _ in ("create", "replace"):
        outcomes = at_once(lambda n, expected=expected: enrol(gateways[n % 2], "ada", n, expected=expected), 8)
        (winner,) = [outcome for outcome in outcomes if isinstance(outcome, Subject)]
        assert held(gateways[0], "ada") == winner.frames
        expected = winner.revision


def test_ids_are_opaque_text_in_pages_and_searches(storage):
    for number, subject in enumerate([*ODD_IDS, "Zoe\u0308"]):
        enrol(storage, subject, number)
    assert held(storage, "Zo\u00eb") == len(ODD_IDS)
    listed, after = [], ""
    while after is not None:
        page = storage.subjects.page(after=after, limit=3)
        listed, after = listed + [subject.id for subject in page.subjects], page.next_after
    assert listed == sorted([*ODD_IDS, "Zo\u00eb"])
    for search, found in {"%": ["100%"], "_": ["a_b"], "STRASSE": ["Straße"], "E\u0308": ["Zoë"], "\\": []}.items():
        assert [subject.id for subject in storage.subjects.page(search=search).subjects] == found


def test_a_template_moved_to_another_subject_does_not_open(storage):
    enrol(storage, "ada", 1)
    enrol(storage, "mallory", 2)
    subjects, templates = tables.subjects, tables.templates
    with storage.database.write() as connection:
        row = connection.execute(select(subjects, templates).join(templates).where(subjects.c.id == "mallory")).one()
        moved = {"revision": row.revision, "wrapped_key": row.wrapped_key}
        connection.execute(update(subjects).where(subjects.c.id == "ada").values(moved))
        connection.execute(update(templates).where(templates.c.subject == "ada").values(sealed=row.sealed))
    with pytest.raises(StorageError, match="someone else"):
        storage.subjects.get("ada")


def test_no_file_holds_a_template_in_clear_or_anything_of_an_erased_one(tmp_path):
    rng, erased, current = random.Random(0), [], {}
    with Storage.open(tmp_path) as storage:
        for step in range(400):
            subject = f"subject {rng.randrange(150)}"
            if subject in current:
                with storage.database.read() as connection:
                    query = select(tables.subjects.c.wrapped_key, tables.templates.c.sealed).join(tables.templates)
                    key, sealed = connection.execute(query.where(tables.subjects.c.id == subject)).one()
                erased += [key[-24:], sealed[:24], sealed[len(sealed) // 2 :][:24], sealed[-24:]]
            if subject in current and rng.random() < 0.5:
                storage.subjects.delete(subject, actor="test")
                del current[subject]
            else:
                current[subject] = enrol(storage, subject, step, expected=current.get(subject)).revision
        enrol(storage, "kept", 1)
        files = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
    assert tmp_path.stat().st_mode & 0o777 == 0o700
    assert template(1).references["matcher"].tobytes()[:16] not in files
    assert len(erased) > 500 and not [trace for trace in erased if trace in files]


def test_the_store_keeps_the_world_that_its_templates_use(storage):
    first, upgrade = StoredWorld("world", "standard", b"1"), StoredWorld("newer", "standard", b"2")
    settle = storage.worlds.settle
    assert settle(upgrade, named=False) == upgrade
    with pytest.raises(WorldMismatchError, match="restart"):
        enrol(storage, "ada")
    assert settle(first, named=False) == first  # nobody is enrolled yet
    enrol(storage, "ada")
    assert settle(upgrade, named=False) == settle(upgrade, named=False, profile="standard") == first
    with pytest.raises(WorldMismatchError, match="leave out --world"):
        settle(upgrade, named=True)
    with pytest.raises(WorldMismatchError, match="leave out --profile"):
        settle(StoredWorld("other", "classical", b"3"), named=False, profile="classical")
    recalibrated = StoredWorld("world", "standard", b"4")
    assert settle(recalibrated, named=True) == settle(first, named=False) == recalibrated
