import pytest

from tests.storage.made_up import at_once, enrol, held
from visavis.errors import AlreadyExistsError, StorageError, UnauthenticatedError, VisavisError
from visavis_services.storage.backup import back_up, restore
from visavis_services.storage.keys import Scope
from visavis_services.storage.store import Storage
from visavis_services.storage.worlds import StoredWorld


def actions(storage):
    return [entry.action for entry in storage.audit.entries()]


def test_a_backup_taken_beside_enrolments_restores_into_a_new_store(storage, tmp_path):
    world, path = storage.worlds.settle(StoredWorld("world", "standard", b"1"), named=False), tmp_path / "backup"
    _, secret = storage.keys.create("door", [Scope.VERIFY])
    enrol(storage, "ada", 100)
    count = at_once(lambda number: enrol(storage, str(number), number) if number else back_up(storage, path), 8)[0]
    assert path.stat().st_mode & 0o777 == 0o600
    with Storage.open(tmp_path / "new") as new:
        with pytest.raises(StorageError, match="--backup-key"):
            restore(new, path)
        assert restore(new, path, backup_key=storage.keyring.path) == count == actions(new).count("enrolled")
    with Storage.open(tmp_path / "new") as new:
        assert held(new, "ada") == 100
        assert all(held(new, each.id) == each.frames for each in new.subjects.page().subjects)
        assert new.worlds.current() == world and new.keys.authenticate(secret).name == "door"


def test_restoring_in_place_keeps_revocations_and_the_log(open_store, storage, tmp_path, clock):
    key, secret = storage.keys.create("door", [Scope.VERIFY])
    first = enrol(storage, "ada", 1)
    back_up(storage, tmp_path / "backup")
    clock.now += 1
    enrol(storage, "ada", 2, expected=first.revision)
    enrol(storage, "bob")
    storage.keys.revoke(key.id)
    storage.rotation.rotate()
    before, operator = actions(storage), open_store()
    with pytest.raises(AlreadyExistsError, match="--replace"):
        restore(operator, tmp_path / "backup")
    restore(operator, tmp_path / "backup", replace=True)
    assert held(storage, "ada") == 1 and storage.subjects.count() == 1
    assert actions(storage) == [*before, "restored"]
    with pytest.raises(UnauthenticatedError):
        storage.keys.authenticate(secret)


def test_a_damaged_backup_changes_nothing(storage, tmp_path):
    path, first = tmp_path / "backup", enrol(storage, "ada", 1)
    back_up(storage, path)
    enrol(storage, "ada", 2, expected=first.revision)
    whole = path.read_bytes()
    bad_template = whole[:-4000] + bytes(100) + whole[-3900:]
    for damaged in (b"", b"text" * 500, whole[: len(whole) // 2], bad_template):
        path.write_bytes(damaged)
        with pytest.raises(VisavisError, match="backup"):
            restore(storage, path, replace=True)
        assert held(storage, "ada") == 2
