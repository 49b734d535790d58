"""Sums over Cox risk sets, and their mirror image: sums over the steps at which a row is at risk."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from riskbook.arrays import Floats, Ints, Number, kernel
from riskbook.outcome import Outcome, Steps
from riskbook.vectors import of_replicates, pick, stacked, sums_by

CHUNK, BLOCK = 16, 256  # rows, and steps, at a time


class FineGrayWeights(NamedTuple):
    """Fine and Gray's risk sets: after its exit, `rows[i]` stays at step `k` with the weight `weight[i] * step[k]`.

    These rows had a competing event, and share one curve of censoring. The model has no strata.
    """

    rows: Ints
    weight: Floats
    step: Floats


class Sums(NamedTuple):
    """At each step, the sums of `r * (1, x - centre)` over those at risk and over those who fail.

    The `d` tied failures of a step are taken in turn, the risk set losing a share `f = 0, 1/d, ...` of them. With
    `S` what is left and `w` their mean weight, `logs` is the sum of `w ln S`, and `terms` holds by step the sums of
    `w/S`, `w f/S`, `w/S²`, `w f/S²` and `w f²/S²`. `outer_products` sums, over failures, that of the risk set's
    mean predictors.
    """

    at_risk: Floats
    failing: Floats
    logs: Number
    terms: Floats
    outer_products: Floats


class RiskSets:
    """Who is at risk at each step, and the `count` and `mass` of those who fail there."""

    def __init__(
        self, steps: Steps, outcome: Outcome, efron: bool, fine_gray: Sequence[FineGrayWeights]
    ) -> None:
        self._steps, self._efron, self._fine_gray = steps, efron, fine_gray
        rows = steps.failures
        self.count = self.mass = sums_by(steps.exit[rows], pick(outcome.count, rows), len(steps))
        if outcome.weight is not None:
            self.mass = sums_by(steps.exit[rows], pick(outcome.mass, rows), len(steps))
        self._most_turns = len(steps) + int(self.count.sum(axis=-1).max()) * efron + 1

    def of_replicates(self, which: Ints | None) -> Self:
        part = copy(self)
        part.count, part.mass = of_replicates(self.count, which), of_replicates(self.mass, which)
        part._fine_gray = [
            FineGrayWeights(rows, of_replicates(weight, which), of_replicates(step, which))
            for rows, weight, step in self._fine_gray
        ]
        return part

    def sums(self, columns: Floats, centre: Floats, r: Floats) -> Sums:
        steps, size, batch = self._steps, len(self._steps), r.shape[:-1]
        sums = _sums_by_group(columns, centre, r, steps.ending, 2 * size)
        leaving, failing = sums[..., :size], sums[..., size:]
        if steps.entry is not None:
            leaving -= _sums_by_group(columns, centre, r, steps.entry, size)
        for rows, weight, step in self._fine_gray:
            competing = _sums_by_group(
                columns.take(rows, axis=-1), centre, pick(r, rows) * weight, steps.exit[rows], size
            )
            staying = np.cumsum(competing[..., :-1], axis=-1) * step[..., None, 1:]
            leaving[..., 1:] += staying
            leaving[..., :-1] -= staying
        p = columns.shape[-2]
        logs, terms, outer = np.empty(batch), np.empty((5, *batch, size)), np.zeros((*batch, p, p))
        found = logs.reshape(-1), terms.reshape(5, -1, size), stacked(outer, 2)
        given = stacked(self.count), stacked(self.mass), steps.bounds, self._efron
        scratch = np.zeros(self._most_turns, np.int64), np.empty((3, self._most_turns))
        _accumulate(stacked(sums, 2), *found, *given, *scratch)  # type: ignore[arg-type]
        at_risk = leaving  # summed in place
        return Sums(at_risk, failing, logs[()], terms, outer)

    def weigh(self, r: Floats, per_step: Floats, tie_correction: Floats) -> Floats:
        """Multiply `r` in place by the sum of `per_step` over a row's steps, less `tie_correction` where it fails."""
        steps, afterwards = self._steps, []
        for rows, weight, step in self._fine_gray:
            so_far = np.cumsum(per_step * step, axis=-1)
            afterwards.append(
                (rows, pick(r, rows) * weight * (so_far[..., -1:] - pick(so_far, steps.exit[rows])))
            )
        entry = steps.exit[:0] if steps.entry is None else steps.entry
        given = stacked(per_step), stacked(tie_correction), steps.ending, entry, steps.bounds
        _weigh(stacked(r), np.empty(2 * len(steps)), *given)
        for rows, more in afterwards:
            r[..., rows] += more
        return r


def _sums_by_group(columns: Floats, centre: Floats, r: Floats, group: Ints, groups: int) -> Floats:
    """Sum `r * (1, x - centre)` over each group's rows."""
    sums = np.zeros((*r.shape[:-1], columns.shape[-2] + 1, groups))
    _add_by_group(stacked(sums, 2), stacked(columns, 2), stacked(centre), stacked(r), group)
    return sums


@kernel
def _add_by_group(sums: Floats, columns: Floats, centre: Floats, r: Floats, group: Ints) -> None:
    """Rows may come in any order. In time order, most chunks lie in one group and are summed as vectors."""
    for b in range(len(sums)):
        x, c = columns[b % len(columns)], centre[b % len(centre)]
        for start in range(0, len(group), CHUNK):
            rs, gs = r[b, start : start + CHUNK], group[start : start + CHUNK]
            others, total = 0, 0.0
            for i in range(len(gs)):
                others |= gs[i] ^ gs[0]
                total += rs[i]
            if others:
                for i in range(len(gs)):
                    sums[b, 0, np.uint64(gs[i])] += rs[i]
                for j in range(len(x)):
                    xs, mean = x[j, start : start + CHUNK], c[j]
                    for i in range(len(gs)):
                        sums[b, j + 1, np.uint64(gs[i])] += rs[i] * (xs[i] - mean)
            else:
                sums[b, 0, gs[0]] += total
                for j in range(len(x)):
                    xs, total = x[j, start : start + CHUNK], 0.0
                    for i in range(len(rs)):
                        total += rs[i] * (xs[i] - c[j])
                    sums[b, j + 1, gs[0]] += total


@kernel
def _accumulate(
    sums: Floats,
    logs: Floats,
    terms: Floats,
    outer: Floats,
    count: Floats,
    mass: Floats,
    bounds: Ints,
    efron: bool,
    opens: Ints,
    scratch: Floats,
) -> None:
    """Sum those who leave and those who fail, from the last step back, and then go through the ties.

    The last two arguments are scratch: the step that each later turn `opens`, if any, which starts as zeros; each
    step's 1/d; and what is `left` of the risk set at each turn, with the weight of `each` failure.
    """
    steps, share, left, each = bounds[-1], scratch[0], scratch[1], scratch[2]
    for b in range(len(sums)):
        for j in range(sums.shape[1]):
            at_risk, failing = sums[b, j, :steps], sums[b, j, steps:]
            for s in range(len(bounds) - 1):
                later = 0.0
                for back in range(bounds[s + 1] - bounds[s]):
                    k = np.uint64(bounds[s + 1] - 1 - back)
                    later += at_risk[k] + failing[k]
                    at_risk[k] = later
        at_risk, failing = sums[b, 0, :steps], sums[b, 0, steps:]
        tied, weight = count[b % len(count)], mass[b % len(mass)]
        t0, t1, t2, t3, t4 = terms[0, b], terms[1, b], terms[2, b], terms[3, b], terms[4, b]
        for step in range(steps):  # the first turn of every step, as vectors
            share[step] = 1 / np.floor(tied[step] + 0.5) if efron and tied[step] >= 1.5 else 1.0
            inverse = 1 / at_risk[step] if weight[step] > 0 else 0.0
            t0[step] = h = weight[step] * share[step] * inverse
            t2[step] = h * inverse
        turns = later_turns = np.uint64(0)
        for step in range(steps):  # with no branch: a step that has no turn is overwritten by the next
            left[turns], each[turns] = at_risk[step], weight[step] * share[step]
            turns += np.uint64(weight[step] > 0)
            opens[later_turns], t1[step], t3[step], t4[step] = step, 0.0, 0.0, 0.0
            later_turns += np.uint64((tied[step] - 0.5) * (efron & (tied[step] >= 1.5)))
        at, f = np.uint64(0), 0.0
        # In one flat loop, as the number of ties at a step cannot be foreseen.
        for turn in range(later_turns):
            is_new = opens[turn] > 0
            at, opens[turn] = np.uint64(opens[turn]) if is_new else at, 0
            f = f * (not is_new) + share[at]
            left[turns + turn] = remaining = at_risk[at] - f * failing[at]
            each[turns + turn] = w = weight[at] * share[at]
            inverse = 1 / remaining
            h = w * inverse
            t0[at] += h
            t1[at] += h * f
            t2[at] += h * inverse
            t3[at] += h * inverse * f
            t4[at] += h * inverse * f * f
        opens[later_turns] = 0
        total, product, power = 0.0, 1.0, 0.0  # one logarithm serves a run of equal weights
        for turn in range(turns + later_turns):
            if abs(each[turn] - power) > 1e-14 * power or not 1e-300 < product * left[turn] < 1e300:
                total, product, power = total + power * np.log(product), 1.0, each[turn]
            product *= left[turn]
        logs[b] = total + power * np.log(product)
        for start in range(0, steps, BLOCK):
            size = BLOCK if start + BLOCK < steps else steps - start
            u, v, w2 = terms[2, b, start:], terms[3, b, start:], terms[4, b, start:]
            for j in range(outer.shape[1]):
                s1, d1 = sums[b, j + 1, start:], sums[b, j + 1, steps + start :]
                for m in range(j + 1):
                    s2, d2, total = sums[b, m + 1, start:], sums[b, m + 1, steps + start :], 0.0
                    for i in range(size):
                        of_risk, of_ties = u[i] * s1[i] - v[i] * d1[i], w2[i] * d1[i] - v[i] * s1[i]
                        total += of_risk * s2[i] + of_ties * d2[i]
                    outer[b, j, m] = outer[b, m, j] = outer[b, j, m] + total


@kernel
def _weigh(
    r: Floats,
    so_far: Floats,
    per_step: Floats,
    tie_correction: Floats,
    ending: Ints,
    entry: Ints,
    bounds: Ints,
) -> None:
    steps = np.uint64(bounds[-1])
    for b in range(len(r)):
        for s in range(len(bounds) - 1):
            total = 0.0
            for k in range(np.uint64(bounds[s]), np.uint64(bounds[s + 1])):
                total += per_step[b, k]
                so_far[k], so_far[steps + np.uint64(k)] = total, total - tie_correction[b, k]
        for i in range(len(ending)):
            r[b, i] *= so_far[np.uint64(ending[i])] - (so_far[np.uint64(entry[i])] if len(entry) else 0.0)
