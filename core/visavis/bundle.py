"""The file format of worlds and templates: NumPy's .npz with a JSON header, never pickle."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from visavis.arrays import Arrays
from visavis.errors import BadInputError, VisavisError

_HEADER = "header"
_MAX_UNPACKED_BYTES = 1 << 30


def pack(kind: str, version: int, header: dict[str, Any], arrays: Arrays, *, compress: bool = False) -> bytes:
    text = json.dumps({"kind": kind, "version": version, **header}, sort_keys=True)
    buffer = io.BytesIO()
    save = np.savez_compressed if compress else np.savez
    save(buffer, allow_pickle=False, **{_HEADER: np.frombuffer(text.encode(), np.uint8)}, **arrays)
    return buffer.getvalue()


@contextmanager
def unpacked(data: bytes, kind: str, version: int, name: str) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """The header and arrays of `data`. Whatever goes wrong while the caller reads them is reported as damage."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise BadInputError(f"{name} unpacks to more than 1 GiB, which no visavis {kind} does")
        with np.load(io.BytesIO(data), allow_pickle=False) as members:
            arrays = {key: members[key] for key in members.files}
        header = json.loads(arrays.pop(_HEADER).tobytes())
        if header["kind"] != kind:
            raise BadInputError(f"{name} is a visavis {header['kind']}, not a {kind}")
        if header["version"] > version:
            raise BadInputError(f"{name} has {kind} format {header['version']}; upgrade visavis to read it")
        if any(array.dtype.kind == "f" and not np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("an array holds a value that is not finite")
        yield header, arrays
    except VisavisError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and json each fail in their own ways
        raise BadInputError(f"{name} is damaged or is not a visavis {kind}; restore it or make it again") from error


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{key}": array for key, array in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `prefixed`."""
    return {key.removeprefix(f"{prefix}/"): array for key, array in arrays.items() if key.startswith(f"{prefix}/")}
