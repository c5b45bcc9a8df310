"""The data folder and its private files."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from visavis.drafts import drafted
from visavis.errors import StorageError

ADMIN_KEY = "admin.key"
SEALING_KEY = "sealing.key"
DATABASE = "visavis.db"


def prepare(data_dir: Path) -> None:
    """Makes the folder, closed to other users. One that already holds files keeps its mode."""
    with _reported(data_dir):
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(data_dir.iterdir()):
            with suppress(PermissionError):  # a mounted volume that belongs to root
                data_dir.chmod(0o700)


def touch_private(path: Path) -> None:
    # Closing any descriptor of a file drops the process's locks on it, so an existing database is never opened.
    with _reported(path), suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)


def write_private(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="ascii")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """`drafted`, for its owner alone."""
    with _reported(path), drafted(path, 0o600) as draft:
        yield draft


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other processes and threads out of their own `locked` block for this folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"cannot write {path}: {error.strerror}; check the folder, its permissions and the free disk space"
        ) from error
