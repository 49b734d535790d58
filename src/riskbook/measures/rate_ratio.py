"""Compare the incidence rates of two cohorts."""

import numpy as np

from riskbook.arrays import Floats
from riskbook.measures.estimate import Estimate


def log_rate_ratio(
    cases: Floats, years: Floats, reference_cases: Floats, reference_years: Floats
) -> Estimate:
    """Return the log of the Mantel–Haenszel rate ratio over strata, with Greenland and Robins's error."""
    total = years + reference_years
    above, below = (cases * reference_years / total).sum(), (reference_cases * years / total).sum()
    variance = ((cases + reference_cases) * years * reference_years / total**2).sum() / (above * below)
    return Estimate(np.log(above / below), lambda: np.sqrt(variance))
