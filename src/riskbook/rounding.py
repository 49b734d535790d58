"""Round outward to a few significant digits, where a value is one person's or a limit must still hold."""

import numpy as np

from riskbook.arrays import Number


def round_up(values: Number, digits: int) -> Number:
    """The least number of so many significant `digits` that is not beneath each value."""
    decimals = digits - 1 - np.floor(np.log10(np.where(values, np.abs(values), 1)))
    up, down = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)
    return np.ceil(values * up / down - 1e-7) * down / up + 0.0


def round_down(values: Number, digits: int) -> Number:
    return 0.0 - round_up(-values, digits)
