"""The scales on which models are linear."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from riskbook.arrays import Floats


class Link(NamedTuple):
    """From a risk to a score, and back."""

    score: Callable[[Floats], Floats]
    risk: Callable[[Floats], Floats]


LINKS = {
    "logit": Link(special.logit, special.expit),
    "probit": Link(special.ndtri, special.ndtr),
    "cloglog": Link(
        lambda risk: np.log(-np.log1p(-risk)), lambda score: -np.expm1(-np.exp(np.minimum(score, 9)))
    ),
}
