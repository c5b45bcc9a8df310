"""The neural matcher: the cosine between pooled embeddings of SFace or another ArcFace-style network."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from visavis.arrays import Arrays, Floats, Integers, Pixels, unit

Embedder = Callable[[Pixels], Floats]

_PRIOR_PEOPLE = 20  # with no more people than this, training moves the network's own space only half way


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
    """Its stage runs the network, which is a model file and no part of the world; `describe` takes the embeddings.

    They are centred, since what all faces share makes strangers look alike, and damped in the directions along which
    one person's pictures vary.
    """

    kind: ClassVar[str] = "embedding"
    stage: ClassVar[str] = "embedding"

    mean: Floats  # (d,)
    whitening: Floats  # (d, d)

    @classmethod
    def train(cls, embeddings: Floats, people: Integers) -> Self:
        groups = [embeddings[people == person] for person in np.unique(people)]
        mean = sum(group.mean(axis=0) for group in groups) / (len(groups) + _PRIOR_PEOPLE)
        within = np.vstack([group - group.mean(axis=0) for group in groups])
        variances, directions = np.linalg.eigh(within.T @ within)
        floor = variances.mean() * (1 + _PRIOR_PEOPLE / len(groups)) + 1e-9
        return cls(np.asarray(mean, np.float32), (directions / np.sqrt(1 + variances / floor)).astype(np.float32))

    def describe(self, faces: Floats) -> Floats:
        return unit((faces - self.mean) @ self.whitening)

    def enrol(self, descriptions: Floats) -> Floats:
        return unit(descriptions.sum(axis=0))

    def compare(self, references: Floats, probes: Floats) -> Floats:
        return references @ unit(probes).T

    def to_arrays(self) -> Arrays:
        return {"mean": self.mean, "whitening": self.whitening}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["mean"], arrays["whitening"])
