"""The per-client SVM in the space of adapted GMMs (Bredin, Dehak and Chollet, section 4.2)."""

from dataclasses import dataclass
from typing import ClassVar, Self

import cv2
import numpy as np

from visavis.arrays import Arrays, Floats, Integers, Pixels, unit
from visavis.matchers.blends import blends, require_people
from visavis.matchers.gmm import GAUSSIANS, Eigenfaces, WorldGmm
from visavis.matchers.kernel import gaussian, squared_distances
from visavis.matchers.projections import sum_by
from visavis.matchers.stored import rounded

CLIENT_MODELS = 4
PSEUDO_IMPOSTORS = 200
REFERENCE_DISTANCE = 1.0  # D_ref of equation 6, which acts as the kernel's width
_PENALTY = 100.0


def normalised(models: Floats) -> Floats:
    """Equation 6."""
    return REFERENCE_DISTANCE * unit(models)


@dataclass(frozen=True, eq=False)
class GmmSvmMatcher:
    """A reference is the client's SVM: its bias, a coefficient for each model, and the client's own models."""

    kind: ClassVar[str] = "gmm_svm"

    eigenfaces: Eigenfaces
    world: WorldGmm
    bank: Floats  # (pseudo-impostors, gaussians × 80), normalised; all clients share it
    client_models: int = CLIENT_MODELS

    @classmethod
    def train(
        cls,
        faces: Pixels,
        people: Integers,
        samples: Integers,
        rng: np.random.Generator,
        *,
        gaussians: int = GAUSSIANS,
        equalise: bool = True,
    ) -> Self:
        require_people(people)
        eigenfaces = Eigenfaces.train(faces, people, equalise)
        frames = eigenfaces.coefficients(faces)
        world = WorldGmm.train(frames, people, gaussians, rng)
        recordings, index = np.unique(np.column_stack([people, samples]), axis=0, return_inverse=True)
        models = normalised(world.adapt(sum_by(index, world.statistics(frames))))
        bank = blends(models, recordings[:, 0], PSEUDO_IMPOSTORS, rng)
        return cls(eigenfaces, world, rounded(normalised(bank)))

    @property
    def stage(self) -> str:
        return "gmm"

    def describe(self, faces: Pixels) -> Floats:
        return self.world.statistics(self.eigenfaces.coefficients(faces))

    def _client_models(self, descriptions: Floats) -> Floats:
        """One model of all the frames, and one of each run of them. Too few runs are repeated."""
        runs = np.array_split(descriptions, min(self.client_models - 1, len(descriptions)) or 1)
        totals = np.array([part.sum(axis=0) for part in (descriptions, *runs)], np.float32)
        return normalised(self.world.adapt(np.resize(totals, (self.client_models, totals.shape[1]))))

    def enrol(self, descriptions: Floats) -> Floats:
        """Trained by OpenCV's port of libSVM: scikit-learn would add 100 MB and a second's pause to a serving actor."""
        clients = self._client_models(descriptions)
        models = np.vstack([clients, self.bank])
        svm = cv2.ml.SVM.create()
        svm.setC(_PENALTY)
        svm.setGamma(1.0)
        svm.setTermCriteria((cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 100_000, 1e-3))
        svm.train(models, cv2.ml.ROW_SAMPLE, (np.arange(len(models)) >= len(clients)).astype(np.int32))
        offset, alphas, order = svm.getDecisionFunction(0)  # positive for class 0, the client
        vectors = np.asarray(svm.getSupportVectors(), np.float32)[order.ravel().astype(int)]
        supports = squared_distances(vectors, models).argmin(axis=1)
        coefficients = np.bincount(supports, alphas.ravel(), len(models))
        return np.concatenate([[-offset], coefficients, clients.ravel()], dtype=np.float32)

    def compare(self, references: Floats, probes: Floats) -> Floats:
        """Equation 7 with the kernel of equation 8."""
        tests, count = normalised(self.world.adapt(probes)), self.client_models
        first_client = 1 + count + len(self.bank)
        clients = references[:, first_client:].reshape(len(references) * count, self.bank.shape[1])
        own = gaussian(clients, tests).reshape(len(references), count, len(tests))
        scores: Floats = (
            references[:, :1]
            + (references[:, None, 1 : 1 + count] @ own)[:, 0]
            + references[:, 1 + count : first_client] @ gaussian(self.bank, tests)
        )
        return scores

    def to_arrays(self) -> Arrays:
        own = {"bank": self.bank.astype(np.float16), "client_models": np.array(self.client_models)}
        return own | self.eigenfaces.to_arrays() | self.world.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        bank, client_models = arrays["bank"].astype(np.float32), int(arrays["client_models"])
        return cls(Eigenfaces.from_arrays(arrays), WorldGmm.from_arrays(arrays), bank, client_models)
