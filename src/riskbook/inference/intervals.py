"""Confidence intervals that stay inside a measure's range."""

import math

from scipy import special

Z = float(special.ndtri(0.975))


def interval(
    estimate: float, se: float, low: float, high: float, critical: float = Z, plain: bool = False
) -> tuple[float, float]:
    """Return the estimate ± `critical` standard errors, on the logit or log scale that its bounds call for.

    The `plain` interval is instead cut at the bounds. An estimate on a bound can have no other.
    """
    margin = critical * se
    above, below = estimate - low, high - estimate
    if plain or min(above, below) <= 1e-12 or math.isinf(min(above, below)) or not margin:
        return max(estimate - margin, low), min(estimate + margin, high)
    stretch = math.exp(min(margin * (1 / above + 1 / below), 300))
    if math.isinf(below):
        return low + above / stretch, low + above * stretch
    if math.isinf(above):
        return high - below * stretch, high - below / stretch
    odds = above / below
    return high - (high - low) / (1 + odds / stretch), high - (high - low) / (1 + odds * stretch)
