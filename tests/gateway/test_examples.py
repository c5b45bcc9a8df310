import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.gateway.material import ADA, STRANGER, photo
from tests.server import server_environment
from visavis_services.storage.keys import Scope

ROOT = Path(__file__).parents[2]
NODE = ROOT / "examples/node"


def example(name, *arguments, **settings):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, **settings).stdout.splitlines()


def test_door(server, server_store, client, ada, files):
    client.enroll(f"{ada} other", photo(STRANGER))
    environment = server_environment(server) | {"VISAVIS_KEY": server_store.keys.create("door", [Scope.VERIFY])[1]}
    lines = example("door.py", files.ada, files.photo, input=f"{ada}\n{ada} other\nnobody\n", env=environment)
    assert re.fullmatch(r"open: ada.mp4 gave \d+%, ada.jpg gave \d+%", lines[0])
    assert lines[1] == "closed: no_match"
    assert lines[2].startswith("closed: no subject 'nobody'")


def test_exam_watch(server, ada, files):
    lines = example("exam_watch.py", f"{ada}={files.ada}", f"{ada}={files.swap}", env=server_environment(server))
    assert lines[-2:] == [f"{ada}: 0 to review", f"{ada}: 1 to review"]
    assert sum(line.endswith("different_person") for line in lines) == 1


def test_fuse_scores():
    (_, alone), (fmr, fused) = (map(float, re.findall(r"\d\.\d+", line)) for line in example("fuse_scores.py"))
    assert fmr < 2e-3
    assert fused < alone / 2


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js")
def test_node_client(server, new_id, tmp_path):
    if not (NODE / "node_modules").exists():
        flags = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        subprocess.run(["npm", "install", *flags], cwd=NODE, check=True)
    environment = server_environment(server) | {"VISAVIS_KEY": (server.data_dir / "admin.key").read_text().strip()}

    def node(method, subject, picture):
        (tmp_path / "photo.jpg").write_bytes(picture)
        command = ["node", NODE / "client.js", method, subject, tmp_path / "photo.jpg"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        return result.returncode, (result.stdout or result.stderr).strip()

    assert node("enroll", new_id, photo(ADA)) == (0, f"enrolled {new_id}")
    assert node("verify", new_id, photo(ADA, 1)) == (0, "OUTCOME_ACCEPT REASON_MATCH")
    assert node("verify", new_id, photo(STRANGER)) == (1, "OUTCOME_REJECT REASON_NO_MATCH")
    status, message = node("verify", "nobody", photo(ADA))
    assert (status, "nobody" in message) == (2, True)
