"""Grambsch and Therneau's test of proportional hazards: the score test for adding `x * g(t)` to a Cox model."""

from collections.abc import Iterable

import numpy as np

from riskbook.arrays import Floats
from riskbook.outcome import Outcome
from riskbook.outcome.sampling import unit_totals
from riskbook.solvers.cox import CoxSolution

SINGULAR = 1e-9  # the share of a column's information under which its drift cannot be seen


class ProportionalHazards:
    """g(t) is 1 − the Kaplan–Meier curve just before t. With weights or clusters, the variance is a sandwich."""

    def __init__(self, solution: CoxSolution, outcome: Outcome) -> None:
        g, self._sampling = _kaplan_meier_scale(outcome, solution.steps.time), outcome.sampling
        g -= g[solution.steps.exit[solution.steps.failures]].mean()
        score, cross = solution.score_and_information(g)
        explained = cross @ solution.model_covariance  # by estimating the coefficients
        if solution.robust:
            residuals = solution.score_residuals(g) - cross @ solution.influence().T
            totals = unit_totals(residuals, outcome.sampling)
            variance, scale = totals @ totals.T, np.linalg.norm(residuals, axis=1)
        else:
            information = solution.score_and_information(g * g)[1]
            variance, scale = information - explained @ cross, np.sqrt(np.abs(information.diagonal()))
        self._is_seen, scale = scale > 0, np.where(scale > 0, scale, 1)
        self._score, self._variance = score / scale, variance / np.outer(scale, scale)

    def test(self, columns: Iterable[int]) -> tuple[float, int]:
        """The χ² for a drift in the coefficients of some columns, and its degrees of freedom. NaN if there is none."""
        seen = [j for j in columns if self._is_seen[j]]
        variances, directions = np.linalg.eigh(self._variance[seen][:, seen])
        df = int(np.count_nonzero(kept := variances > SINGULAR))
        if not df or (self._sampling is not None and self._sampling.df < len(seen)):
            return np.nan, df
        statistic = float((self._score[seen] @ directions[:, kept]) ** 2 @ (1 / variances[kept]))
        return statistic if self._sampling is None else self._sampling.adjusted_wald(statistic, df), df


def _kaplan_meier_scale(outcome: Outcome, times: Floats) -> Floats:
    """Of everyone, whatever their stratum, with competing events censored."""
    line, mass = outcome.timeline, outcome.sorted_mass
    events = line.events_in_order
    first = np.flatnonzero(np.diff(line.sorted_time[events], prepend=-1))
    when = line.sorted_time[events[first]]
    at_risk = np.cumsum(np.add.reduceat(mass, events[first])[::-1])[::-1]
    if line.entry is not None:
        positions, entry = line.entries
        at_risk -= np.r_[np.cumsum(mass[positions][::-1])[::-1], 0][np.searchsorted(entry, when)]
    survival = np.cumprod(1 - np.add.reduceat(mass[events], first) / at_risk)
    return 1 - np.r_[1, survival][np.searchsorted(when, times)]
