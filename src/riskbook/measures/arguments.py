"""The one check of what a user passes to a measure."""

import inspect
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

from riskbook.errors import InputError, Undefined
from riskbook.inference.censoring_strata import linear_predictors
from riskbook.inference.delayed_entry import with_entry_weights
from riskbook.measures.docstrings import with_parameters
from riskbook.measures.risk import Risk
from riskbook.measures.within import Within
from riskbook.outcome import CENSORED, Outcome
from riskbook.outcome.checks import as_numbers, refuse, require_length

F = TypeVar("F", bound=Callable[..., Any])


def of_risks(function: F) -> F:
    """Check the arguments of a measure of probabilities, and document them."""
    return _checking(function, probabilities=True)


def of_scores(function: F) -> F:
    """Do the same for a measure that needs only the order of its values."""
    return _checking(function, probabilities=False)


def _checking(function: F, probabilities: bool) -> F:
    names = list(inspect.signature(function).parameters)[1:]

    @wraps(function)
    def checked(outcome: Outcome, *arguments: Any, **keywords: Any) -> Any:
        if not isinstance(outcome, Outcome):
            raise InputError(
                f"{function.__name__} takes a riskbook.Outcome first, not a {type(outcome).__name__}."
            )
        read = [_read(*pair, outcome, probabilities) for pair in zip(names, arguments, strict=False)]
        named = {name: _read(name, value, outcome, probabilities) for name, value in keywords.items()}
        if outcome.timeline.entry is not None and outcome.entry_weight is None and probabilities:
            risks = (each.values for each in (*read, *named.values()) if isinstance(each, Risk))
            outcome = with_entry_weights(outcome, linear_predictors(len(outcome), risks))
        return function(outcome, *read, *arguments[len(names) :], **named)

    checked.__doc__ = with_parameters(function, probabilities)
    return cast(F, checked)


def _read(name: str, value: Any, outcome: Outcome, probabilities: bool) -> Any:
    if isinstance(value, Risk):  # the engine's, whose values were checked when they were read
        require_length(name, value.values, len(outcome))
    elif name in ("risk", "old", "new"):
        _require_follow_up(outcome)
        return Risk(_bounded(name, as_numbers(name, value, len(outcome)), probabilities))
    elif name == "threshold":
        if np.ndim(value):
            raise InputError("threshold must be one number. For several, use decision_curve.")
        _few_points(name, (value,), probabilities)
    elif name in ("thresholds", "at"):
        return _points(name, value, probabilities)
    elif name == "cuts" and value is not None:
        return _few_points(
            name, value if isinstance(value, tuple) else tuple(np.atleast_1d(value)), probabilities
        )
    elif name == "within" and value is not None and not _divides(value, outcome):
        raise InputError("within must be a Within of this outcome. Or give within= to riskbook.validate.")
    return value


def _require_follow_up(outcome: Outcome) -> None:
    line = outcome.timeline
    if len(line) and line.sorted_time[-1] < line.horizon < np.inf and line.sorted_status[-1] == CENSORED:
        raise Undefined(
            f"the horizon, {line.horizon:g}, is after the end of follow-up, {line.sorted_time[-1]:g}. "
            "Choose an earlier one, or check that both use the same unit"
        )


def _divides(within: Any, outcome: Outcome) -> bool:
    return isinstance(within, Within) and sum(map(len, within.rows)) == len(outcome)


def _few_points(name: str, values: tuple[Any, ...], probabilities: bool) -> list[float]:
    """The engine gives the same ones thousands of times, so plain numbers are checked once."""
    is_plain = all(isinstance(value, float) for value in values)
    return (_checked_points if is_plain else _points)(name, values, probabilities).tolist()


def _points(name: str, value: Any, probabilities: bool) -> Any:
    points = np.atleast_1d(value)
    if name == "cuts" and not points.size:
        return points
    points = _bounded(name, as_numbers(name, points), probabilities)
    if name != "at":
        refuse(name, points, np.r_[False, points[1:] < points[:-1]], "is below the one before")
    if probabilities and name.startswith("threshold"):
        refuse(name, points, points == 1, "must be below 1")
    return points


_checked_points = lru_cache(maxsize=256)(_points)


def _bounded(name: str, values: Any, probabilities: bool) -> Any:
    if probabilities:
        refuse(
            name,
            values,
            (values < 0) | (values > 1),
            "must be from 0 to 1. If it is in percent, divide by 100",
        )
    return values
