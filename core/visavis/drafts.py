"""Writing a file so that a failure or a crash leaves the earlier one whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafted(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """An empty file that takes the place of `path`, whole and durably, if the block succeeds."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode)
        yield draft
        _sync(draft)
        draft.replace(path)
        _sync(path.parent)


def _sync(path: Path) -> None:
    if os.name != "posix":  # Windows can neither open a folder nor sync a file that is open for reading
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
