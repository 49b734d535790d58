"""Units of time."""

from typing import Any, Literal

from riskbook.errors import InputError, option

Unit = Literal["years", "months", "days", "hours"]
HOURS_IN = {"hours": 1.0, "days": 24.0, "months": 24 * 365.25 / 12, "years": 24 * 365.25}
SAME_TIME = 0.002  # horizons this close, relatively, differ by the calendar alone: 5 years and 1,825 days


def standard_unit(given: Any) -> Any:
    """Write Years or year as years. What is no unit is left for the caller to refuse."""
    plural = str(given).casefold().removesuffix("s") + "s"
    return plural if plural in HOURS_IN else given


def convert(time: float, unit: str | None, into: str | None) -> float:
    """Express a time in another unit. If either is unknown they are taken to be the same."""
    return time if unit is None or into is None or unit == into else time * HOURS_IN[unit] / HOURS_IN[into]


def matching(horizon: float | None, known: list[float], unit: str | None, whose: str) -> float:
    """The one of a model's `known` horizons that is asked for. None asks for its only one."""
    if horizon is None and len(known) == 1:
        return known[0]
    nearest = min(known, key=lambda time: abs(time - (horizon or 0)))
    if horizon is not None and abs(nearest - horizon) <= SAME_TIME * nearest:
        return nearest
    has = f"{whose} gives risks by {', '.join(f'{time:g}' for time in known)}{f' {unit}' if unit else ''}"
    if horizon is None:
        raise InputError(f"{has}. Choose with {option.horizon}, and for a cohort give its {option.time} too.")
    raise InputError(
        f"{has}, and none by {horizon:g}. Choose one of those as {option.horizon}; if follow-up is in another unit, "
        f"state {option.time_unit}{'' if unit else ' here and for the model'}, and it is converted."
    )
