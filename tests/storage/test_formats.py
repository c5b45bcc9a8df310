import json
import shutil

import pytest

from tests.storage.formats import FIXTURES, SUBJECT, scores
from tests.storage.made_up import read_admin_key
from visavis.world import World
from visavis_services.storage.backup import restore
from visavis_services.storage.store import Storage

pytestmark = pytest.mark.parametrize("version", ["v1"])


def check(storage, fixture):
    world, template = World.from_bytes(storage.worlds.current().data), storage.subjects.get(SUBJECT).template
    world.check(template)
    assert scores(world, template) == pytest.approx(json.loads((fixture / "scores.json").read_text()), abs=1e-3)
    assert storage.keys.authenticate(read_admin_key(fixture))
    assert storage.attempts.standing(SUBJECT).failures == 1
    assert [entry.details["consent"] for entry in storage.audit.entries(subject=SUBJECT)] == [True]


def test_a_data_folder_of_each_format_opens_and_scores_as_it_did(version, tmp_path):
    with Storage.open(shutil.copytree(FIXTURES / version, tmp_path / "data")) as storage:
        check(storage, FIXTURES / version)


def test_a_backup_of_each_format_restores(version, storage):
    restore(storage, FIXTURES / version / "visavis.db", backup_key=FIXTURES / version / "sealing.key")
    check(storage, FIXTURES / version)
