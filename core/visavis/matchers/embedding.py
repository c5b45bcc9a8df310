"""The neural matcher: the cosine between pooled embeddings of SFace or another ArcFace-style network."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from visavis.arrays import Arrays, Floats, Pixels, unit

Embedder = Callable[[Pixels], Floats]


def load_embedder(path: Path) -> Embedder:
    """From one aligned 112x112 BGR face to its embedding."""
    from visavis.networks import Network

    network = Network(path)

    def embed(face: Pixels) -> Floats:
        rgb = face[:, :, ::-1]
        # Exports from MXNet, SFace among them, scale their own input; those from PyTorch expect -1 to 1.
        return unit(network(rgb if network.scales_input else rgb / 127.5 - 1)[0].ravel())

    return embed


@dataclass(frozen=True, eq=False)
class EmbeddingMatcher:
    """Its stage runs the network, which is a model file and no part of the world; `describe` takes the embeddings."""

    kind: ClassVar[str] = "embedding"
    stage: ClassVar[str] = "embedding"

    def describe(self, faces: Floats) -> Floats:
        return faces.astype(np.float32)

    def enrol(self, descriptions: Floats) -> Floats:
        return unit(descriptions.sum(axis=0))

    def compare(self, references: Floats, probes: Floats) -> Floats:
        return references @ unit(probes).T

    def to_arrays(self) -> Arrays:
        return {}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls()
