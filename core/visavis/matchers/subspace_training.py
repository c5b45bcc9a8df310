"""Training the subspace matchers of one level from its features."""

import numpy as np

from visavis.arrays import Floats, Integers
from visavis.matchers.blends import blends
from visavis.matchers.kernel import gaussian, nystroem
from visavis.matchers.projections import Projection, balance, principal_axes
from visavis.matchers.stored import rounded, rounded_basis
from visavis.matchers.subspace import KernelMatcher, LinearMatcher


def train_linear(
    stage: str, vectors: Floats, people: Integers, family: Projection, rng: np.random.Generator
) -> LinearMatcher:
    mean = balance(people) @ vectors
    return LinearMatcher(stage, mean, rounded_basis(family(vectors - mean, people, 150, rng)))


def train_kernel(
    stage: str, vectors: Floats, people: Integers, family: Projection, rng: np.random.Generator
) -> KernelMatcher:
    weights = balance(people)
    mean = weights @ vectors
    axes, variances = principal_axes(vectors - mean, weights, 300)
    axes = rounded(axes * np.sqrt(0.2 / variances.sum()))
    points = (vectors - mean) @ axes
    landmarks = rounded(blends(points, people, 400, rng))
    span = nystroem(gaussian(landmarks, landmarks))
    values = gaussian(points, landmarks)
    centre = weights @ values
    basis = span @ family((values - centre) @ span, people, 200, rng)
    return KernelMatcher(mean, axes, landmarks, LinearMatcher(stage, centre, rounded_basis(basis)))
