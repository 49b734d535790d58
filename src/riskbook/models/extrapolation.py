"""Carrying a risk from one horizon to another."""

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats


def extrapolate(risk: ArrayLike, start: float, end: float) -> Floats:
    """Turn a risk by `start` into a risk by `end`, assuming a constant hazard: 1 − (1 − p)^(end/start)."""
    return 1 - (1 - np.asarray(risk, float)) ** (end / start)
