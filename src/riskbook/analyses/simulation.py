"""What the synthetic cohorts' generators share."""

from numbers import Integral

from riskbook.errors import InputError


def check_size_and_seed(n: int, seed: int, most: int) -> None:
    if not (isinstance(n, Integral) and 1 <= n <= most):
        raise InputError(f"Cannot simulate n={n!r} people. Give a whole number from 1 to {most:,}.")
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"Cannot use seed={seed!r}. Give a whole number, 0 or more.")
