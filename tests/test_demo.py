import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize("profile", ["standard", "classical"])
def test_the_demo_keeps_impostors_out_and_lets_most_people_in(profile, models, tmp_path):
    """The classical run is the one that a user gets when the model files cannot be had."""
    command = [
        sys.executable,
        "-m",
        "visavis_services",
        "demo",
        "--models",
        models if profile == "standard" else tmp_path,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert f"Profile {profile}" in done.stdout and "composed from photos" in done.stdout
    assert ("weaker classical profile" in done.stdout) == (profile == "classical")
    accepted, genuine, impostors = map(
        int, re.search(r"(\d+) of (\d+) genuine attempts and (\d+) of", done.stdout).groups()
    )
    assert impostors == 0 and accepted >= 0.8 * genuine
