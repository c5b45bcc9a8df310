import json

import pytest
from click.testing import CliRunner

from tests.storage.made_up import enrol, held
from visavis.decision.results import Decision, Liveness, Outcome, Reason, Scores
from visavis.errors import AlreadyExistsError, BadInputError, NotFoundError
from visavis_services.cli.main import visavis
from visavis_services.storage.audit import Action
from visavis_services.storage.store import Storage


@pytest.fixture
def run(tmp_path, database_url):
    variables = {"VISAVIS_DATA_DIR": str(tmp_path / "data"), "VISAVIS_DATABASE_URL": database_url}
    return lambda *words: CliRunner().invoke(visavis, [*map(str, words)], env=variables, catch_exceptions=False).stdout


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_keys(storage, run):
    key = storage.keys.authenticate(run("keys", "create", "kiosk", "--scope", "verify", "--scope", "enroll").strip())
    assert "active   enroll,verify  kiosk" in run("keys", "list")
    run("keys", "revoke", key.id)
    assert [each["name"] for each in records(run("keys", "list", "--json")) if each["revoked"]] == ["kiosk"]
    enrol(storage, "ada")
    assert "sealed 1 templates" in run("keys", "rotate")
    assert held(storage, "ada") == 1


def test_the_audit_log_has_decisions_without_scores(storage, run):
    decision = Decision(Outcome.REJECT, Reason.NO_MATCH, Liveness.LIVE, 1.0, 1e-4, scores=Scores(-3.25, 9.0))
    storage.audit.record_decision("ada", decision, actor="key")
    (entry,) = records(run("audit", "--subject", "ada", "--json"))
    assert entry["details"] == {"outcome": "reject", "reason": "no_match", "liveness": "live", "fmr": 1e-4, "watch": 0}
    assert "outcome='reject'" in run("audit", "--action", "decided")
    assert run("audit", "--since", "2100-01-01") == ""
    with pytest.raises(BadInputError):
        run("audit", "--erase-before", "2100-01-01", "--subject", "bob")
    assert run("audit", "--erase-before", "2100-01-01") == "erased 2 entries\n"
    assert [entry["action"] for entry in records(run("audit", "--json"))] == ["pruned"]


def test_a_long_audit_log_is_read_whole(storage):
    with storage.database.write() as connection:
        for number in range(1100):
            storage.audit.append(connection, Action.DELETED, "key", str(number))
    assert [entry.subject for entry in storage.audit.entries(action="deleted")] == list(map(str, range(1100)))


def test_backup_and_restore_move_between_databases(storage, run, tmp_path):
    with Storage.open(tmp_path / "old") as old:
        enrol(old, "ada")
    run("backup", tmp_path / "file", "--database-url", f"sqlite:///{old.database.file}", "--data-dir", tmp_path / "old")
    assert run("restore", tmp_path / "file", "--backup-key", old.keyring.path) == "restored 1 subjects\n"
    assert held(storage, "ada") == 1
    with pytest.raises(AlreadyExistsError):
        run("backup", tmp_path / "file")


def test_a_mistyped_folder_is_not_made_into_a_store(tmp_path):
    result = CliRunner().invoke(visavis, ["keys", "list", "--data-dir", str(tmp_path / "typo")])
    assert isinstance(result.exception, NotFoundError) and not (tmp_path / "typo").exists()
