"""How many digits a number gets, in a sentence or a table."""

import math
from collections.abc import Iterable
from typing import Any

from riskbook.report.tables import SMALLEST_P, format_p, format_value

MOST_DECIMALS = 6


def decimals_for(values: Iterable[float | None], digits: int = 2, least: int = 3) -> int:
    """The decimals that give the largest of `values` this many significant `digits`."""
    size = max((abs(value) for value in values if value is not None and math.isfinite(value)), default=0)
    return (
        max(least, min(MOST_DECIMALS, digits - 1 - math.floor(math.log10(size)))) if size > 1e-12 else least
    )


def fixed(value: float | None, decimals: int) -> str:
    """Write a number with these decimals, unless it is too large to print so."""
    if value is not None and math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return format_value(value, ".3g" if value is not None and abs(value) >= 1e9 else f",.{decimals}f")


def interval(row: Any, decimals: int, scale: float = 1) -> str:
    """A row's interval, or nothing."""
    if row.lower is None or row.upper is None:
        return ""
    return f"{fixed(scale * row.lower, decimals)} to {fixed(scale * row.upper, decimals)}"


def estimate(row: Any, least: int = 3, scale: float = 1) -> str:
    """A row's estimate for a sentence, with its interval in parentheses."""
    decimals = decimals_for(
        (scale * x for x in (row.estimate, row.lower, row.upper) if x is not None), 2, least
    )
    ends = interval(row, decimals, scale)
    value = fixed(scale * row.estimate, decimals)
    return f"{value} ({ends})" if ends else value


def p_equals(p: float) -> str:
    return f"P{format_p(p)}" if p < SMALLEST_P else f"P={format_p(p)}"


def risk(value: float) -> str:
    """An estimated risk in per cent."""
    return f"{100 * value:.{decimals_for([100 * value], 2, 1)}f}%"


def measurements(values: Iterable[float]) -> list[str]:
    """Values of one quantity with even decimals. A year is 1986, and never 1,986."""
    values = list(values)
    spread = max(values) - min(values)
    size = max(map(abs, values))
    if size and not 1e-4 <= size < 1e9:
        return [format_value(value, ".4g") for value in values]
    decimals = max(decimals_for(values, 3, 0), decimals_for([spread], 1, 0))
    if all(float(value).is_integer() for value in values):
        decimals = 0
    separator = "," if size >= 10_000 else ""
    return [format_value(value, f"{separator}.{decimals}f") for value in values]
