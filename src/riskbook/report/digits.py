"""The unit and the digits that a number gets, alike in a sentence, a table and a figure."""

import math
from collections.abc import Iterable
from typing import Any

from riskbook.report.document import Estimate
from riskbook.report.tables import SMALLEST_P, format_p, format_value

MOST_DECIMALS = 6
PER = 1000  # people, in net benefit
# By measure: what its value is multiplied by, its fewest decimals, and what follows its label.
_UNITS = {
    **dict.fromkeys(("net_benefit", "benefit_over_all"), (PER, 1, f", per {PER:,} people")),
    **dict.fromkeys(("reclassified", "sensitivity", "specificity", "ppv", "npv"), (100, 1, ", %")),
    **dict.fromkeys(("oe_ratio", "calibration_slope"), (1, 2, "")),
    "bic": (1, 1, ""),
}


def unit(measure: str) -> tuple[int, int, str]:
    return _UNITS.get(measure, (1, 3, ""))


def decimals_for(values: Iterable[float | None], digits: int = 2, least: int = 3) -> int:
    """The decimals that give the largest of `values` this many significant `digits`."""
    size = max((abs(value) for value in values if value is not None and math.isfinite(value)), default=0)
    needed = digits - 1 - math.floor(math.log10(size)) if size > 1e-12 else 0
    return max(least, min(MOST_DECIMALS, needed))


def fixed(value: float | None, decimals: int) -> str:
    """Write a number with these decimals, unless it is too large to print so."""
    if value is not None and math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return format_value(value, ".3g" if value is not None and abs(value) >= 1e9 else f",.{decimals}f")


def in_unit(measure: str, *values: float | None) -> list[str]:
    """Some values of a measure, with the same decimals; nothing for one that is missing."""
    scale, least, _ = unit(measure)
    decimals = decimals_for((scale * value for value in values if value is not None), 2, least)
    return ["" if value is None else fixed(scale * value, decimals) for value in values]


def with_limits(value: str, lower: str = "", upper: str = "") -> Estimate:
    if not (lower and upper):
        return Estimate([value], {"": value})
    return Estimate([value, f"({lower} to {upper})"], {"": value, "lower": lower, "upper": upper})


def estimate(row: Any) -> Estimate:
    """A row's estimate, with any interval in parentheses."""
    return with_limits(*in_unit(row.measure, row.estimate, row.lower, row.upper))


def chi_squared(statistic: float, df: float, p: float | None) -> Estimate:
    value = fixed(statistic, 1)
    return _with_p(Estimate([f"{value} ({df:g})"], {"": value, "df": f"{df:g}"}), p)


def cell(row: Any) -> Estimate:
    """All that a table shows of a row, with a star if a footnote has a caveat on it."""
    shown = _with_p(estimate(row), row.p) if row.df is None else chi_squared(row.estimate, row.df, row.p)
    return shown.followed("*", note="*") if row.caveat else shown


def _with_p(value: Estimate, p: float | None) -> Estimate:
    return value if p is None else value.followed(",", p_equals(p), P=format_p(p))


def p_equals(p: float) -> str:
    return f"P{format_p(p)}" if p < SMALLEST_P else f"P={format_p(p)}"


def risk(value: float | None) -> str:
    """An estimated risk in per cent; nothing for one that is missing."""
    return "" if value is None else f"{100 * value:.{decimals_for([100 * value], 2, 1)}f}%"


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
