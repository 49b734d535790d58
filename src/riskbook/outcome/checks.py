"""Checks of the arrays that a user passes directly. The compiled loops beneath trust their lengths and ranges."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbook.arrays import Bools, Floats
from riskbook.errors import InputError


def as_numbers(name: str, values: ArrayLike, people: int | None = None) -> Floats:
    """A finite number for each of the `people`, or for any number of them."""
    try:
        if np.asarray(values).dtype.kind in "mMc":
            raise TypeError("not real numbers")
        numbers = np.require(values, float, ["C", "W", "E"])
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers, with none missing ({error}).") from None
    if numbers.ndim != 1 or (not len(numbers) if people is None else len(numbers) != people):
        whom = "person" if people is None else f"of the outcome's {people:,} people"
        raise InputError(f"{name} has shape {np.shape(values)}. Give one value for each {whom}.")
    if isinstance(values, np.ma.MaskedArray):
        numbers = np.where(values.mask, np.nan, numbers)
    if not np.isfinite(numbers).all():
        refuse(name, numbers, np.isnan(numbers), "is missing. Remove those people, or use riskbook.validate")
        refuse(name, numbers, np.isinf(numbers), "must be finite")
    return numbers


def not_negative(name: str, values: ArrayLike, people: int | None = None) -> Floats:
    numbers = as_numbers(name, values, people)
    refuse(name, numbers, numbers < 0, "cannot be negative")
    return numbers


def as_status(event: ArrayLike, people: int, competing: bool) -> NDArray[np.int8]:
    """Codes of 0, 1 and 2. Without any 0, they may be R's 1 for censoring and 2 for the event."""
    codes = as_numbers("event", event, people)
    known = (codes == 0) | (codes == 1) | (codes == 2)
    refuse("event", codes, ~known, "must be 0 for censoring, 1 for the event or 2 for a competing event")
    if not competing and codes.min() > 0 and codes.max() == 2:
        raise InputError(
            "event has 2s and no 0. If 2 is the event, give event == 2. If it is a competing event, and nobody is "
            "censored, give competing=True."
        )
    return codes.astype(np.int8)


def as_horizon(horizon: float) -> float:
    if not (isinstance(horizon, Real) and horizon > 0):
        raise InputError(f"horizon must be a positive number, not {horizon!r}.")
    return float(horizon)


def require_length(name: str, values: NDArray, people: int) -> None:
    """The check of shape alone, which costs a batch of replicates nothing."""
    if values.ndim not in (1, 2) or values.shape[-1] != people:
        raise InputError(
            f"{name} has shape {values.shape}. Give one value for each of the outcome's {people:,} people."
        )


def refuse(name: str, values: NDArray, bad: Bools, problem: str) -> None:
    if bad.any():
        at = int(bad.argmax())
        raise InputError(f"The {name} at position {at} (from 0), {values[at]:g}, {problem}.")
