"""Predicted risks, with the work that several measures share done once."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbook.arrays import Floats, Ints, kernel
from riskbook.errors import InputError
from riskbook.outcome import Outcome
from riskbook.vectors import argsort

F = TypeVar("F", bound=Callable[..., Any])


class Risk:
    """One model's risks. Measures take plain arrays too; passing one `Risk` to many saves sorting again."""

    def __init__(self, values: ArrayLike) -> None:
        self.values: Floats = np.require(values, float, ["C", "W", "E"])
        self.memo: WeakKeyDictionary[object, dict[Hashable, Any]] = WeakKeyDictionary()

    @cached_property
    def order(self) -> Ints:
        return argsort(self.values)

    @cached_property
    def sorted(self) -> Floats:
        return self.values[self.order]

    def categories(self, cuts: Sequence[float] | Floats) -> NDArray[np.int16]:
        """Number the categories from 0. A risk equal to a cut belongs to the category above it."""
        category = np.zeros(len(self.values), np.int16)
        for cut in cuts:
            category += self.values >= cut
        return category

    def quantiles(self, outcome: Outcome, probabilities: ArrayLike, weighted: bool = False) -> Floats:
        """Linearly interpolated quantiles, each row repeated as often as the outcome counts it.

        If `weighted`, the same number of people is shared out by the sampling weights.
        """
        people = _running_count(outcome.mass if weighted else outcome.count, self.order)
        if weighted and outcome.weight is not None:
            people = np.round(people * (outcome.count.sum() / people[-1]), 7)
        position = np.round((people[-1] - 1) * np.asarray(probabilities), 7)
        below, above = (
            self.sorted[np.searchsorted(people, at, "right")] for at in (position // 1, np.ceil(position))
        )
        return below + position % 1 * (above - below)


@kernel
def _running_count(count: Floats, order: Ints) -> Floats:
    people, total = np.empty(len(order)), 0.0
    for at in range(len(order)):
        total += count[np.uint64(order[at])]
        people[at] = total
    return people


RiskLike = Risk | ArrayLike


def as_risk(risk: RiskLike) -> Risk:
    """Wrap plain values, unless one is missing."""
    if isinstance(risk, Risk):
        return risk
    wrapped = Risk(risk)
    if (missing := np.flatnonzero(np.isnan(wrapped.values))).size:
        raise InputError(f"The risk at position {missing[0]} (from 0) is missing. Remove those people.")
    return wrapped


def shared(function: F) -> F:
    """Remember `function(risk, partner, *options)` for as long as both the risk and its partner live."""

    @wraps(function)
    def remembering(risk: Risk, partner: object, *options: Hashable) -> Any:
        known, key = risk.memo.setdefault(partner, {}), (function, options)
        if key not in known:
            known[key] = function(risk, partner, *options)
        return known[key]

    return cast(F, remembering)
