"""Makes the two shipped worlds: python -m benchmarks.worlds --data DIR [--models DIR]"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import visavis
from benchmarks import face_sets
from visavis.datasets import Sample

SHIPPED = Path(visavis.__file__).parent / "worlds"
# The classical matchers take a shared room and camera for a shared face, so their rate travels badly.
PROFILES = {"standard": (), "classical": ("--margin", 500, "--strictest-fmr", 0.1)}


def visavis_command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "visavis_services", *map(str, arguments)], check=True)


def training_samples(data: Path, work: Path) -> list[Sample]:
    return [
        *face_sets.lfw_training(data),
        *face_sets.essex(data, work),
        *face_sets.london(data),
        *face_sets.pointing(data, work, probes=12, seed=1),
    ]


def train(samples: list[Sample], profile: str, models: Path | None, work: Path, output: Path) -> None:
    manifest = face_sets.write_manifest(work / "training.csv", samples)
    folder = ["--models", models] if models else []
    visavis_command("train", manifest, "--profile", profile, *PROFILES[profile], "--output", output, *folder)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of face sets")
    parser.add_argument("--models", type=Path, help="the folder of model files")
    return parser


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--profile", choices=PROFILES, action="append")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        samples = training_samples(given.data, Path(folder))
        for profile in given.profile or PROFILES:
            train(samples, profile, given.models, Path(folder), SHIPPED / f"{profile}.world")


if __name__ == "__main__":
    main()
