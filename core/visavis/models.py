"""The neural model files: read from a folder, or downloaded once from their publishers and checked by hash."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from visavis.errors import ModelsMissingError

if TYPE_CHECKING:
    from visavis.world import World

_TIMEOUT_S = 10


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    sha256: str
    urls: tuple[str, ...] = ()  # none for a user's own embedder


@dataclass(frozen=True, slots=True)
class ModelFiles:
    """The files that one world needs. The classical profile needs none."""

    detector: Path | None = None
    embedder: Path | None = None
    liveness: tuple[Path, ...] = ()


def _opencv(folder: str, name: str, sha256: str) -> Model:
    hub = f"https://huggingface.co/opencv/{folder}/resolve/main/{name}"
    return Model(name, sha256, (hub, f"https://github.com/opencv/opencv_zoo/raw/main/models/{folder}/{name}"))


def _minifasnet(name: str, sha256: str) -> Model:
    return Model(name, sha256, (f"https://github.com/yakhyo/face-anti-spoofing/releases/download/weights/{name}",))


YUNET = _opencv(
    "face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = _opencv(
    "face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
LIVENESS = (
    _minifasnet("MiniFASNetV2.onnx", "b32929adc2d9c34b9486f8c4c7bc97c1b69bc0ea9befefc380e4faae4e463907"),
    _minifasnet("MiniFASNetV1SE.onnx", "ebab7f90c7833fbccd46d3a555410e78d969db5438e169b6524be444862b3676"),
)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def locate_models(world: "World", folder: Path | None, liveness: bool) -> ModelFiles:
    if world.embedder is None:
        return ModelFiles()
    embedder = SFACE if world.embedder.sha256 == SFACE.sha256 else world.embedder
    return ModelFiles(
        model_file(YUNET, folder),
        model_file(embedder, folder),
        tuple(model_file(model, folder) for model in LIVENESS if liveness),
    )


def model_file(model: Model, folder: Path | None) -> Path:
    """The file in `folder`; with no folder, the cached download."""
    path = folder / model.name if folder else _download(model, platformdirs.user_cache_path("visavis") / "models")
    if not path.is_file():
        raise _missing(model, f"is not in {folder}")
    # The liveness weights exist in several exports. Scores are calibrated on the others, so those must be exact.
    if model not in LIVENESS and file_hash(path) != model.sha256:
        raise _missing(model, f"in {path.parent} is damaged or another version (its SHA-256 must be {model.sha256})")
    return path.absolute()


def _download(model: Model, cache: Path) -> Path:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    failure = "is this world's own embedder"
    for url in model.urls:
        try:
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_S)
            return Path(pooch.retrieve(url, f"sha256:{model.sha256}", model.name, cache, downloader=downloader))
        except OSError as error:
            failure = f"could not be downloaded from {url} ({type(error).__name__})"
        except ValueError:
            failure = f"came from {url} with the wrong hash"
    raise _missing(model, failure)


def _missing(model: Model, problem: str) -> ModelsMissingError:
    without = "--liveness off or " if model in LIVENESS else ""
    return ModelsMissingError(
        f"the model file {model.name} {problem}; put it in a folder named by --models, "
        f"or use {without}--profile classical"
    )
