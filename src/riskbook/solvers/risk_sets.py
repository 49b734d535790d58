"""Sums over Cox risk sets, and their mirror image: sums over the steps at which a row is at risk."""

from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats, Ints, kernel
from riskbook.outcome import Outcome, Steps

CHUNK = 64
Layout = tuple[Ints, Ints, Ints, Floats, Floats]  # ending, entry, bounds and lingering; empty if absent
Failures = tuple[Floats, Floats, bool]  # count and mass by step, and whether ties are Efron's
_NO_ENTRY, _NO_LINGERING = np.empty(0, np.int64), (np.empty(0), np.empty(0))


class Lingering(NamedTuple):
    """Fine and Gray's risk sets: after its exit, row `i` stays at step `k` with weight `row[i] * step[k]`."""

    row: Floats
    step: Floats


class RiskSets:
    """Who is at risk at each step, and the `count` and `mass` of those who fail there."""

    def __init__(self, steps: Steps, outcome: Outcome, efron: bool, lingering: Lingering | None) -> None:
        entry = _NO_ENTRY if steps.entry is None else steps.entry
        row, step = lingering or _NO_LINGERING
        self._layout: Layout = (steps.ending, entry, steps.bounds, row, step)
        rows = steps.failures
        self.count, self.mass = (
            np.bincount(steps.exit[rows], each[rows], len(steps)).astype(float, copy=False)
            for each in (outcome.count, outcome.mass)
        )
        self._failures: Failures = (self.count, self.mass, efron)

    def sums(self, columns: Floats, centre: Floats, r: Floats) -> tuple[Floats, Floats, float, Floats]:
        """Sum `r * (1, x - centre)` at each step, over those at risk and those who fail; then `_tie_terms`."""
        return _sums(columns, centre, r, self._layout, self._failures)

    def expect(self, columns: Floats, centre: Floats, r: Floats) -> tuple[float, Floats]:
        """Turn `r`, in place, into each row's expected failures. Return the log sums and `_outer_products`."""
        return _expect(columns, centre, r, self._layout, self._failures)

    def weigh(self, r: Floats, per_step: Floats, rebate: Floats) -> Floats:
        """Multiply `r`, in place, by the sum of `per_step` over each row's steps, less `rebate` where it fails."""
        return _weigh(r, per_step, rebate, self._layout)


@kernel
def _expect(
    columns: Floats, centre: Floats, r: Floats, layout: Layout, failures: Failures
) -> tuple[float, Floats]:
    at_risk, failing, log_sums, terms = _sums(columns, centre, r, layout, failures)
    _weigh(r, terms[0], terms[1], layout)
    return log_sums, _outer_products(at_risk, failing, terms)


@kernel
def _sums(
    columns: Floats, centre: Floats, r: Floats, layout: Layout, failures: Failures
) -> tuple[Floats, Floats, float, Floats]:
    ending, entry, bounds, lingers, lingering_weight = layout
    steps, width = bounds[-1], len(columns) + 1
    sums = _group_sums(columns, centre, r, ending, 2 * steps)
    at_risk, failing = sums[:steps], sums[steps:]
    entering = _group_sums(columns, centre, r[: len(entry)], entry, steps if len(entry) else 0)
    for s in range(len(bounds) - 1):
        for k in range(bounds[s + 1] - 1, bounds[s] - 1, -1):
            for j in range(width):
                later = at_risk[k + 1, j] if k + 1 < bounds[s + 1] else 0.0
                at_risk[k, j] += failing[k, j] + later - (entering[k, j] if len(entry) else 0.0)
    if len(lingers):  # such rows never fail, and there are no strata
        gone = _group_sums(columns, centre, r * lingers, ending, 2 * steps)
        for k in range(1, steps):
            for j in range(width):
                at_risk[k, j] += lingering_weight[k] * gone[k - 1, j]
                gone[k, j] += gone[k - 1, j]
    log_sums, terms = _tie_terms(at_risk, failing, *failures)
    return at_risk, failing, log_sums, terms


@kernel
def _weigh(r: Floats, per_step: Floats, rebate: Floats, layout: Layout) -> Floats:
    ending, entry, bounds, lingers, lingering_weight = layout
    steps = bounds[-1]
    so_far, to_come = np.empty(2 * steps), np.zeros(2 * steps if len(lingers) else 0)
    for s in range(len(bounds) - 1):
        total = 0.0
        for k in range(bounds[s], bounds[s + 1]):
            total += per_step[k]
            so_far[k], so_far[steps + k] = total, total - rebate[k]
    for k in range(len(lingering_weight) - 1, 0, -1):
        to_come[k - 1] = to_come[k] + per_step[k] * lingering_weight[k]
    for i in range(len(r)):
        total = so_far[np.uint64(ending[i])]
        if len(entry):
            total -= so_far[np.uint64(entry[i])]
        if len(lingers):
            total += lingers[i] * to_come[np.uint64(ending[i])]
        r[i] *= total
    return r


@kernel
def _group_sums(columns: Floats, centre: Floats, r: Floats, group: Ints, groups: int) -> Floats:
    """Return, for each group, the sum of `r * (1, x - centre)` over its rows.

    Rows may come in any order. In time order, most chunks lie in one group and are summed as vectors.
    """
    p = len(columns)
    sums = np.zeros((groups, p + 1))
    for start in range(0, len(r), CHUNK):
        rs, gs = r[start : start + CHUNK], group[start : start + CHUNK]
        others, total = 0, 0.0
        for i in range(len(gs)):
            others |= gs[i] ^ gs[0]
            total += rs[i]
        if others:
            for i in range(len(gs)):
                g, row = np.uint64(gs[i]), np.uint64(start + i)
                sums[g, 0] += rs[i]
                for j in range(p):
                    sums[g, j + 1] += rs[i] * (columns[j, row] - centre[j])
        else:
            sums[gs[0], 0] += total
            for j in range(p):
                x, c, total = columns[j, start : start + CHUNK], centre[j], 0.0
                for i in range(len(rs)):
                    total += rs[i] * (x[i] - c)
                sums[gs[0], j + 1] += total
    return sums


@kernel
def _tie_terms(
    at_risk: Floats, failing: Floats, count: Floats, mass: Floats, efron: bool
) -> tuple[float, Floats]:
    """Go through each step's `d` tied failures, the risk set losing a share `f = 0, 1/d, ...` of them.

    With `S` what is left and `w` their mean weight, return the sum of `w ln S`, and by step the sums of
    `w/S`, `w f/S`, `w/S²`, `w f/S²` and `w f²/S²`.
    """
    terms, log_sums = np.zeros((5, len(count))), 0.0
    for k in range(len(count)):
        if mass[k] > 0:
            d = round(count[k]) if efron else 1
            w = mass[k] / d
            for tied in range(d):
                f = tied / d
                left = at_risk[k, 0] - f * failing[k, 0]
                log_sums += w * np.log(left)
                h = w / left
                terms[0, k] += h
                terms[1, k] += h * f
                terms[2, k] += h / left
                terms[3, k] += h * f / left
                terms[4, k] += h * f * f / left
    return log_sums, terms


@kernel
def _outer_products(at_risk: Floats, failing: Floats, terms: Floats) -> Floats:
    """Sum, over failures, the outer product of the risk set's mean predictors."""
    p = at_risk.shape[1] - 1
    total = np.zeros((p, p))
    for k in range(len(at_risk)):
        a, b, c = terms[2, k], terms[3, k], terms[4, k]
        if a > 0:
            s, d = at_risk[k, 1:], failing[k, 1:]
            for j in range(p):
                by_s, by_d, row = a * s[j] - b * d[j], c * d[j] - b * s[j], total[j]
                for m in range(p):
                    row[m] += by_s * s[m] + by_d * d[m]
    return total
