"""The data folder and its private files. Imports nothing heavy: client commands use it to find the admin key."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from visavis.errors import StorageError

ADMIN_KEY = "admin.key"
SEALING_KEY = "sealing.key"
DATABASE = "visavis.db"


def read_admin_key(data_dir: Path) -> str | None:
    """The key that the server's first start wrote, or None if this user has no such file."""
    try:
        return (data_dir / ADMIN_KEY).read_text(encoding="ascii", errors="replace").strip()
    except (FileNotFoundError, PermissionError):
        return None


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
    """An empty 0600 file that takes the place of `path`, whole and durably, if the block succeeds."""
    with _reported(path), tempfile.TemporaryDirectory(prefix=".draft-", dir=path.parent) as drafts:
        draft = Path(drafts, path.name)
        draft.touch(mode=0o600)
        yield draft
        _sync(draft)
        draft.replace(path)
        _sync(path.parent)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other processes and threads out of their own `locked` block for this folder."""
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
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
