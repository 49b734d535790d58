"""Repeat a simulated study, and judge claims about its average against the Monte Carlo error."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

CONFIDENT = 1e-3  # a claim is shown if the interval that misses this often lies wholly on its side
CERTAIN = 1e-7  # and refuted if the interval that misses this often lies wholly against it


def repeat(study: Callable[..., Mapping[Any, Any]], times: int, seed: int, **design: Any) -> pd.DataFrame:
    """Call ``study(rng, **design)`` many times, and return a row for each. More `times` only add rows."""
    rng = np.random.default_rng(seed)
    rows = [study(rng, **design) for _ in range(times)]
    return pd.DataFrame({name: [row[name] for row in rows] for name in rows[0]})


def interval(results: pd.Series, miss: float = 0.05) -> tuple[float, float]:
    """A two-sided interval for the long-run mean: Clopper and Pearson's for true or false, else Student's."""
    n = len(results)
    if results.dtype == bool:
        k = int(results.sum())
        lower = special.betaincinv(k, n - k + 1, miss / 2) if k else 0.0
        upper = special.betaincinv(k + 1, n - k, 1 - miss / 2) if k < n else 1.0
        return float(lower), float(upper)
    margin = special.stdtrit(n - 1, 1 - miss / 2) * results.sem(skipna=False)
    return float(results.mean() - margin), float(results.mean() + margin)


@dataclass(frozen=True)
class Claim:
    """A statement about the long-run mean of `results`: that it is `above`, `below` or `near` a value.

    No simulation can show that a mean equals a value, so a claim of `near` can only be refuted. `within`
    is the slack that it allows an approximation.
    """

    text: str
    results: pd.Series
    above: float = -np.inf
    below: float = np.inf
    near: float | None = None
    within: float = 0.0

    @property
    def verdict(self) -> str:
        """One of "shown", "consistent", "too few runs" and "refuted"."""
        low, high = self.above, self.below
        if self.near is not None:
            low, high = self.near - self.within, self.near + self.within
        lower, upper = interval(self.results, CERTAIN)
        if not (upper >= low and lower <= high):
            return "refuted"
        if self.near is not None:
            return "consistent"
        lower, upper = interval(self.results, CONFIDENT)
        return "shown" if low < lower and upper < high else "too few runs"


def assert_claims(*claims: Claim, enough_runs: bool) -> pd.DataFrame:
    """Return each claim's mean, Monte Carlo standard error and verdict.

    Raises
    ------
    AssertionError
        If a claim is refuted, or if it is left open although there were `enough_runs` to settle it.
    """
    table = pd.DataFrame(
        [(claim.results.mean(), claim.results.sem(), claim.verdict) for claim in claims],
        index=pd.Index([claim.text for claim in claims], name="Claim"),
        columns=["Mean", "Monte Carlo SE", "Verdict"],
    )
    for text, mean, se, verdict in table.itertuples():
        if verdict == "refuted" or (enough_runs and verdict == "too few runs"):
            raise AssertionError(
                f"The simulation does not bear out the claim {text!r}: "
                f"the mean is {mean:.4g}, with a Monte Carlo standard error of {se:.2g}."
            )
    return table
