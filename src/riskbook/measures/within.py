"""Pool a measure of pairs over groups, so that only people of one group are compared."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskbook.arrays import Floats, Ints
from riskbook.errors import Undefined
from riskbook.measures.estimate import Estimate
from riskbook.measures.risk import Risk, shared
from riskbook.outcome import Outcome


class Tally(NamedTuple):
    """The weight of the pairs that a model gets right, ties counting half, and that of all pairs.

    `influence(c)` is each row's influence on `right − c × pairs`.
    """

    right: float
    pairs: float
    influence: Callable[[float], Floats]


class Within:
    """An outcome's rows by their `labels`, such as age bands. Each group has its own censoring weights."""

    def __init__(self, outcome: Outcome, labels: ArrayLike) -> None:
        group = np.unique(np.asarray(labels), return_inverse=True)[1]
        self.rows: list[Ints] = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        self._outcomes = [outcome.among(rows) for rows in self.rows]

    def outcomes(self, counted: Outcome) -> list[Outcome]:
        """Each group's outcome, under the counts of `counted`."""
        return [
            part.resampled(counted.count[rows]) for part, rows in zip(self._outcomes, self.rows, strict=True)
        ]


def pooled(
    tally: Callable[[Outcome, Risk], Tally], outcome: Outcome, risk: Risk, within: Within | None
) -> Estimate:
    """The share of pairs that are right, in everyone or over the groups."""
    found: list[tuple[Ints | slice, Tally]] = []
    if within is None:
        found.append((slice(None), tally(outcome, risk)))
    else:
        for rows, part, risks in zip(
            within.rows, within.outcomes(outcome), _split(risk, within), strict=True
        ):
            with suppress(Undefined):  # a group with no pair adds none
                found.append((rows, tally(part, risks)))
    if not (pairs := sum(each.pairs for _, each in found)) > 0:
        raise Undefined("no case can be compared with anyone" + " of the same group" * (within is not None))
    share = min(max(sum(each.right for _, each in found) / pairs, 0.0), 1.0)

    def influence() -> Floats:
        by_row = np.zeros(len(outcome))
        for rows, each in found:
            by_row[rows] = each.influence(share) / pairs
        return by_row

    return Estimate(share, influence)


@shared
def _split(risk: Risk, within: Within) -> list[Risk]:
    return [Risk(risk.values[rows]) for rows in within.rows]
