"""AES-256-GCM for templates.

Each revision of a template has a key of its own, kept only in the subject's row and wrapped by a sealing key. So
removing the row makes every stray copy of the template unreadable, and a rotation rewrites 60 bytes a subject.
"""

import base64
import hashlib
import json
import os
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from visavis.errors import StorageError
from visavis_services.storage import folder

_KEY_BYTES = 32
_NONCE_BYTES = 12


def new_key() -> bytes:
    return os.urandom(_KEY_BYTES)


def fingerprint(key: bytes) -> str:
    return hashlib.sha256(b"visavis sealing key" + key).hexdigest()[:16]


def seal(key: bytes, plain: bytes, subject: str, revision: str) -> bytes:
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, plain, _binding(subject, revision))


def unseal(key: bytes, sealed: bytes, subject: str, revision: str) -> bytes:
    try:
        return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], _binding(subject, revision))
    except (InvalidTag, ValueError):
        raise StorageError(
            f"the stored template of {subject!r} is damaged or belongs to someone else; enrol them again with --replace"
        ) from None


def _binding(subject: str, revision: str) -> bytes:
    return json.dumps([subject, revision]).encode()


class Keyring:
    """A file of sealing keys, one a line in base64, the newest first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known: dict[str, bytes] = {}

    def key(self, wanted: str) -> bytes:
        """The key with this fingerprint. Reads the file again for a new one, as another process may have rotated."""
        if wanted not in self._known:
            self._known.update((fingerprint(key), key) for key in self.read())
        if wanted not in self._known:
            raise StorageError(
                f"the store is sealed with key {wanted}, which is not in {self.path}; "
                "put the right file there or name it with --sealing-key-file"
            )
        return self._known[wanted]

    def read(self) -> list[bytes]:
        try:
            keys = [base64.b64decode(line, validate=True) for line in self.path.read_bytes().split()]
        except OSError as error:
            raise StorageError(
                f"cannot read the sealing key {self.path} ({error.strerror}), and templates cannot be opened without "
                "it; put it back or name it with --sealing-key-file"
            ) from error
        except ValueError:
            keys = []
        if {len(key) for key in keys} != {_KEY_BYTES}:
            raise StorageError(f"{self.path} is not a sealing key file; each line must be `openssl rand -base64 32`")
        return keys

    def grow(self) -> None:
        """Puts a new key first. The older ones stay, because backups need them."""
        keys = [new_key(), *(self.read() if self.path.exists() else [])]
        folder.write_private(self.path, "".join(f"{base64.b64encode(key).decode()}\n" for key in keys))

    def newest(self) -> str:
        return fingerprint(self.read()[0])
