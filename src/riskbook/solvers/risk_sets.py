"""Sums over Cox risk sets, and their mirror image: sums over the steps at which a row is at risk."""

from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats, Ints, kernel
from riskbook.outcome import Steps
from riskbook.solvers.moments import group_sums


class Lingering(NamedTuple):
    """Fine and Gray's risk sets: after its exit, row `i` stays at step `k` with weight `row[i] * step[k]`."""

    row: Floats
    step: Floats


class RiskSets:
    """Who is at risk at each step."""

    def __init__(self, steps: Steps, lingering: Lingering | None) -> None:
        self.steps, self.lingering = steps, lingering

    def sums(self, columns: Floats, centre: Floats, r: Floats) -> tuple[Floats, Floats]:
        """Sum `r * (1, x - centre)` at each step, over those at risk and over those who fail."""
        steps = self.steps
        sums = group_sums(columns, centre, r, steps.ending, 2 * len(steps))
        at_risk, failing = sums[: len(steps)], sums[len(steps) :]
        at_risk += failing
        if steps.entry is not None:
            at_risk -= group_sums(columns, centre, r, steps.entry, len(steps))
        _accumulate(at_risk, steps.bounds, True)
        if self.lingering is not None:
            gone = group_sums(columns, centre, r * self.lingering.row, steps.exit, len(steps))
            _accumulate(gone, steps.bounds, False)
            at_risk[1:] += self.lingering.step[1:, None] * gone[:-1]
        return at_risk, failing

    def totals(self, per_step: Floats, rebate: Floats) -> Floats:
        """Sum `per_step` over the steps at which each row is at risk, less `rebate` at a step where it fails."""
        steps = self.steps
        so_far = per_step.copy()
        _accumulate(so_far.reshape(-1, 1), steps.bounds, False)
        totals = np.concatenate([so_far, so_far - rebate]).take(steps.ending)
        if steps.entry is not None:
            totals -= so_far.take(steps.entry)
        if self.lingering is not None:
            weighted = np.cumsum(per_step * self.lingering.step)
            totals += self.lingering.row * (weighted[-1] - weighted).take(steps.exit)
        return totals


@kernel
def _accumulate(table: Floats, bounds: Ints, backward: bool) -> None:
    """Replace rows with their running sums within each stratum."""
    for s in range(len(bounds) - 1):
        for offset in range(1, bounds[s + 1] - bounds[s]):
            k = bounds[s + 1] - 1 - offset if backward else bounds[s] + offset
            before = k + 1 if backward else k - 1
            for j in range(table.shape[1]):
                table[k, j] += table[before, j]
