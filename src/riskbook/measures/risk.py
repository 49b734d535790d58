"""Predicted risks, with the work that several measures share done once."""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbook.arrays import Floats, Ints, lazy
from riskbook.errors import InputError
from riskbook.measures.selection import values_past
from riskbook.outcome import Outcome
from riskbook.vectors import per_row, sort

F = TypeVar("F", bound=Callable[..., Any])


class Risk:
    """One model's risks, or a batch. Measures take plain arrays too; one `Risk` passed to many is sorted once.

    `starts` keeps the coefficients of fits to these risks in the cohort. Fits in replicates begin there, as do
    those to risks that are `like` these.
    """

    def __init__(self, values: ArrayLike, like: "Risk | None" = None) -> None:
        self.values: Floats = np.require(values, float, ["C", "W", "E"])
        self.memo: WeakKeyDictionary[object, dict[Hashable, Any]] = WeakKeyDictionary()
        self.starts: dict[int, Floats] = {} if like is None else like.starts

    @lazy
    def _ranked(self) -> tuple[Ints, Floats]:
        return sort(self.values)

    @property
    def order(self) -> Ints:
        return self._ranked[0]

    @property
    def sorted(self) -> Floats:
        return self._ranked[1]

    def categories(self, cuts: Sequence[float] | Floats) -> NDArray[np.int32]:
        """Number the categories from 0. A risk equal to a cut belongs to the category above it."""
        category = np.zeros(self.values.shape, np.min_scalar_type(len(cuts)))  # bytes add fastest
        for cut in cuts:
            category += (self.values >= cut).view(np.uint8)
        return category.astype(np.int32)

    def quantiles(self, outcome: Outcome, probabilities: ArrayLike, weighted: bool = False) -> Floats:
        """Linearly interpolated quantiles, each row repeated as often as the outcome counts it.

        If `weighted`, the same number of people is shared out by the sampling weights.
        """
        people = per_row(outcome.people)
        position = np.round((people - 1) * np.asarray(probabilities), 7)
        reach = np.concatenate([position // 1, np.ceil(position)], axis=-1) + 5e-8  # past any rounding
        mass, each = (
            (outcome.population_mass, per_row(outcome.total) / people) if weighted else (outcome.count, 1)
        )
        below, above = np.split(values_past(self.values, mass, reach * each), 2, axis=-1)
        return below + position % 1 * (above - below)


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
