"""Writes the Python stubs of the .proto beside it. With --check, fails if the committed ones differ."""

import argparse
import sys
import sysconfig
import tempfile
from importlib import resources
from pathlib import Path

from grpc_tools import protoc

ROOT = Path(__file__).parent
PROTO = Path("visavis_api/v1/visavis.proto")


def generate(output: Path) -> None:
    scripts = Path(sysconfig.get_path("scripts"))
    arguments = [
        f"--proto_path={ROOT}",
        f"--proto_path={resources.files('grpc_tools') / '_proto'}",
        *(f"--plugin={scripts / name}" for name in ("protoc-gen-mypy", "protoc-gen-mypy_grpc")),
        *(f"--{language}_out={output}" for language in ("python", "grpc_python")),
        *(f"--{language}_out=quiet:{output}" for language in ("mypy", "mypy_grpc")),
    ]
    if protoc.main(["protoc", *arguments, str(PROTO)]):
        sys.exit("protoc failed")


def check() -> None:
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder))
        for fresh in (Path(folder) / PROTO.parent).iterdir():
            committed = ROOT / PROTO.parent / fresh.name
            if not committed.exists() or committed.read_bytes() != fresh.read_bytes():
                sys.exit(f"{committed} is out of date; run python proto/generate.py")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    if parser.parse_args().check:
        check()
    else:
        generate(ROOT)
