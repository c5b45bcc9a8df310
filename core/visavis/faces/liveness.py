"""Passive liveness: Minivision's two MiniFASNet networks, each on its own view of the face's surroundings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from visavis.arrays import Pixels

_LIVE_CLASS = 1
_MAX_LOG_ODDS = 6.0  # so that no single frame outvotes the rest
_MIN_COLOUR = 1.5  # grey levels


def _is_greyscale(picture: Pixels) -> bool:
    """Whether all colours lie on one line, as on an infrared camera, tinted or not."""
    return bool(np.linalg.eigvalsh(np.cov(picture[::3, ::3].reshape(-1, 3).T))[1] < _MIN_COLOUR**2)


class LivenessCheck:
    def __init__(self, paths: Sequence[Path]) -> None:
        from visavis.networks import Network

        self._networks = [Network(path) for path in paths]

    def log_odds(self, surroundings: Sequence[Pixels]) -> float | None:
        """How much likelier a live face is than a print. None for grey, which the networks always call a print."""
        if _is_greyscale(surroundings[0]):
            return None
        odds = []
        for network, picture in zip(self._networks, surroundings, strict=True):
            logits = network(picture)[0].ravel()
            odds.append(logits[_LIVE_CLASS] - np.logaddexp.reduce(np.delete(logits, _LIVE_CLASS)))
        return float(np.clip(np.mean(odds), -_MAX_LOG_ODDS, _MAX_LOG_ODDS))
