"""Pool a measure of pairs over groups, so that only people of one group are compared."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints, Number
from riskbook.errors import Undefined
from riskbook.measures.estimate import Estimate, provided
from riskbook.measures.risk import Risk, shared
from riskbook.outcome import Outcome
from riskbook.vectors import pick, rows_by_group


class PairCounts(NamedTuple):
    """The weight of the concordant pairs, ties counting half, and that of all comparable pairs.

    `influence(c)` is each row's influence on `concordant − c × comparable`.
    """

    concordant: Number
    comparable: Number
    influence: Callable[[float], Floats]


class Within:
    """An outcome's rows by their `labels`, such as age bands. Each group has its own censoring weights."""

    def __init__(self, outcome: Outcome, labels: ArrayLike) -> None:
        group = np.unique(np.asarray(labels), return_inverse=True)[1]
        self.rows = rows_by_group(group)
        self._outcomes = [outcome.among(rows) for rows in self.rows]
        self._counted: WeakKeyDictionary[Outcome, list[Outcome]] = WeakKeyDictionary()

    def outcomes(self, counted: Outcome) -> list[Outcome]:
        """Each group's outcome, under the counts of `counted`."""
        if counted not in self._counted:
            parts = zip(self._outcomes, self.rows, strict=True)
            self._counted[counted] = [part.resampled(pick(counted.count, rows)) for part, rows in parts]
        return self._counted[counted]


def pooled(
    count_pairs: Callable[[Outcome, Risk], PairCounts], outcome: Outcome, risk: Risk, within: Within | None
) -> Estimate:
    """The share of comparable pairs that are concordant, in everyone or over the groups."""
    found: list[tuple[Ints | slice, PairCounts]] = []
    if within is None:
        found.append((slice(None), count_pairs(outcome, risk)))
    else:
        for rows, part, risks in zip(
            within.rows, within.outcomes(outcome), _split(risk, within), strict=True
        ):
            with suppress(Undefined):  # a group with no pair adds none
                found.append((rows, count_pairs(part, risks)))
    concordant = sum(np.where(np.isnan(each.concordant), 0, each.concordant) for _, each in found)
    comparable = sum(np.where(np.isnan(each.concordant), 0, each.comparable) for _, each in found)
    reason = "no case can be compared with anyone" + ("" if within is None else " of the same group")
    share = np.clip(concordant / provided(comparable > 0, comparable, reason), 0, 1)

    def influence() -> Floats:
        by_row = np.zeros(len(outcome))
        for rows, each in found:
            by_row[rows] = each.influence(share) / comparable
        return by_row

    return Estimate(share, influence)


@shared
def _split(risk: Risk, within: Within) -> list[Risk]:
    return [Risk(pick(risk.values, rows)) for rows in within.rows]
