import base64
import os

import pytest

from tests.storage.made_up import at_once, enrol, held, read_admin_key
from visavis.errors import BadInputError, ForbiddenError, NotFoundError, StorageError, UnauthenticatedError
from visavis_services.storage.keys import Scope


def key_line():
    return base64.b64encode(os.urandom(32)) + b"\n"


def test_scopes_and_revocation_on_another_gateway(open_store, tmp_path):
    here, there = open_store(), open_store()
    admin = there.keys.authenticate(read_admin_key(tmp_path / "data"))
    assert all(admin.allows(scope) for scope in Scope)
    key, secret = here.keys.create("door", [Scope.VERIFY])
    with pytest.raises(ForbiddenError):
        there.keys.authenticate(secret).require(Scope.ENROLL)
    assert not [path for path in (tmp_path / "data").iterdir() if secret[-32:].encode() in path.read_bytes()]
    here.keys.revoke(key.id)
    assert there.keys.active([key.id, admin.id]) == {admin.id}
    for wrong in (secret, "", None, "\ud800\0"):
        with pytest.raises(UnauthenticatedError):
            there.keys.authenticate(wrong)
    with pytest.raises(NotFoundError):
        here.keys.revoke(key.id)


def test_a_missing_or_wrong_sealing_key_is_refused_and_never_made_anew(open_store, storage):
    enrol(storage, "ada")
    path = storage.keyring.path
    right = path.read_bytes()
    path.unlink()
    with pytest.raises(StorageError, match="put it back"):
        open_store()
    assert not path.exists()
    for content, words in ((key_line(), "sealed with key"), (b"", "not a sealing key"), (b"\xff", "not a sealing key")):
        path.write_bytes(content)
        with pytest.raises(StorageError, match=words):
            open_store()
    path.write_bytes(right)
    assert held(open_store(), "ada") == 1


def test_after_a_rotation_beside_enrolments_the_old_key_is_not_needed(open_store, storage):
    for number in range(1, 5):
        enrol(storage, f"before {number}", number)
    operator = open_store()
    at_once(lambda number: enrol(storage, f"during {number}", number) if number else operator.rotation.rotate(), 8)
    newest, _ = storage.keyring.path.read_text().split()
    storage.keyring.path.write_text(newest)
    for gateway in (storage, open_store()):
        subjects = gateway.subjects.page().subjects
        assert len(subjects) == 11 and all(held(gateway, each.id) == each.frames for each in subjects)


def test_a_named_key_file_is_only_read(open_store, tmp_path):
    path = tmp_path / "mounted.key"
    with pytest.raises(StorageError, match="cannot read"):
        open_store(sealing_key_file=path)
    path.write_bytes(key_line())
    storage = open_store(sealing_key_file=path)
    enrol(storage, "ada")
    with pytest.raises(BadInputError, match="already in use"):
        storage.rotation.rotate()
    path.write_bytes((newest := key_line()) + path.read_bytes())
    assert storage.rotation.rotate() == 1
    path.write_bytes(newest)
    assert held(open_store(sealing_key_file=path), "ada") == 1
