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
        lower, upper = low + above / stretch, low + above * stretch
    elif math.isinf(above):
        lower, upper = high - below * stretch, high - below / stretch
    else:
        lower, upper = (high - (high - low) / (1 + above / below * each) for each in (1 / stretch, stretch))
    # Close to a bound those scales explode: 0.993 ± 0.03 would reach to 0.
    return max(lower, estimate - 2 * margin), min(upper, estimate + 2 * margin)
