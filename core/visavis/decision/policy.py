"""What the operator demands of a verification."""

from dataclasses import dataclass

DEFAULT_FMR = 1e-4


@dataclass(frozen=True, slots=True)
class Policy:
    """Made by `World.policy`, which checks that the world can keep it."""

    fmr: float
    liveness: bool
