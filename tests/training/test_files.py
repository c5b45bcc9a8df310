"""Worlds, templates and model files, whole and damaged."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from visavis import bundle
from visavis.errors import BadInputError, ModelsMissingError
from visavis.models import YUNET, Model, model_file
from visavis.networks import Network
from visavis.template import Template
from visavis.world import World

VECTORS = {"a": np.arange(3, dtype=np.float32), "b": np.ones(5, np.float32)}
TEMPLATE = Template("world", 2, VECTORS, VECTORS)


def damaged(data, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        copy, at = (
            bytearray(data),
            int(rng.integers(len(data)) if rng.random() < 0.5 else len(data) - rng.integers(1, 400)),
        )
        if rng.random() < 0.3:
            del copy[at:]
        else:
            copy[at] ^= int(rng.integers(1, 256))
        yield bytes(copy)


@pytest.mark.parametrize(("kind", "count"), [(Template, 1500), (World, 40)])
def test_a_damaged_file_is_refused_or_reads_the_same(kind, count):
    whole = TEMPLATE if kind is Template else World.shipped("classical")
    summary = (lambda each: each.to_bytes()) if kind is Template else (lambda each: (each.id, each.links, each.card))
    refused = 0
    for data in damaged(whole.to_bytes(), count):
        try:
            assert summary(kind.from_bytes(data)) == summary(whole)
        except BadInputError:
            refused += 1
    assert refused > count / 2


def test_the_wrong_kind_or_a_newer_format_is_named():
    with pytest.raises(BadInputError, match="is a visavis template, not a world"):
        World.from_bytes(TEMPLATE.to_bytes())
    with pytest.raises(BadInputError, match="upgrade visavis"):
        World.from_bytes(bundle.pack("world", 99, {}, {}))


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves `tmp_path` on loopback, and keeps downloads out of the user's cache."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_model_is_downloaded_once_from_the_first_publisher_with_the_right_file(publisher, tmp_path):
    (tmp_path / "good").write_bytes(b"weights")
    (tmp_path / "bad").write_bytes(b"others")
    digest = hashlib.sha256(b"weights").hexdigest()
    with pytest.raises(ModelsMissingError, match=r"wrong hash.*--models.*--profile classical"):
        model_file(Model("m.onnx", digest, (f"{publisher}/bad",)), None)
    model = Model("m.onnx", digest, tuple(f"{publisher}/{name}" for name in ("gone", "bad", "good")))
    assert model_file(model, None).read_bytes() == b"weights"
    (tmp_path / "good").unlink()
    assert model_file(model, None).read_bytes() == b"weights"


def test_a_missing_or_damaged_model_names_its_remedy(tmp_path):
    with pytest.raises(ModelsMissingError, match=r"--models.*--profile classical"):
        model_file(YUNET, tmp_path)
    (tmp_path / YUNET.name).write_bytes(b"version https://git-lfs")
    with pytest.raises(ModelsMissingError, match="damaged"):
        model_file(YUNET, tmp_path)
    with pytest.raises(BadInputError, match="ONNX"):
        Network(tmp_path / YUNET.name)
