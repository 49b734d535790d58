"""The made-up world of the simulations, with no sampling error.

A marker is standard normal in controls and shifted in cases, so the true risk is logistic.
"""

import numpy as np
from scipy.special import expit, logit

from riskbook.arrays import Floats
from riskbook.outcome import Outcome

PREVALENCE = 0.1
SHIFT = 1.7  # an AUC of 0.885


def population() -> tuple[Outcome, Floats]:
    """The whole population and its true risks, as a weighted grid of the marker's values."""
    z = np.arange(-6, 6, 0.005) + 0.0025
    case, marker = np.repeat([True, False], len(z)), np.r_[z + SHIFT, z]
    weight = np.outer([PREVALENCE, 1 - PREVALENCE], np.exp(-(z**2) / 2)).ravel()
    return Outcome.binary(case, weight=weight), expit(logit(PREVALENCE) + SHIFT * marker - SHIFT**2 / 2)


def stretched(risk: Floats, stretch: float) -> Floats:
    """Multiply each risk's distance from the prevalence, in log odds. The ranking stays as it was."""
    return expit(logit(PREVALENCE) + stretch * (logit(risk) - logit(PREVALENCE)))
