"""The options of `compare` and `validate` that do not describe the data. Checking them needs no data."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral

from riskbook.errors import InputError

MOST_CUTS, MOST_THRESHOLDS, MOST_REPLICATES, MOST_JOBS = 30, 100, 100_000, 256
Risks = str | float | Iterable[float | str]
FEWEST_EACH = 50


@dataclass(frozen=True)
class Plan:
    """Categories, decision thresholds and resampling."""

    cuts: tuple[float, ...]
    thresholds: tuple[float, ...]
    bootstrap: int
    seed: int
    jobs: int | None
    measures: tuple[str, ...] | None  # None for all


def replicates_each(replicates: int, imputations: int) -> int:
    """Share replicates among imputations. Their variances are averaged, so it is the total that counts."""
    return max(-(-replicates // imputations), min(replicates, FEWEST_EACH))


def make_plan(
    cuts: Risks | None,
    thresholds: Risks | None,
    bootstrap: int,
    seed: int,
    jobs: int | None,
    measures: Iterable[str] | None = None,
) -> Plan:
    """Check the options. Risks may be a list or text such as "0.05,0.1" or "5%,10%"."""
    edges = () if cuts is None else _risks(cuts, "--cuts", MOST_CUTS)
    if bootstrap == 1:
        raise InputError("--bootstrap 1 gives no standard error. Use 0 for none, or several hundred.")
    return Plan(
        edges,
        edges if thresholds is None else _risks(thresholds, "--thresholds", MOST_THRESHOLDS),
        _whole(bootstrap, "--bootstrap", 0, MOST_REPLICATES),
        _whole(seed, "--seed", 0, 2**63 - 1),
        None if jobs is None else _whole(jobs, "--jobs", 1, MOST_JOBS),
        None if measures is None else (measures,) if isinstance(measures, str) else tuple(measures),
    )


def _risks(given: Risks, option: str, most: int) -> tuple[float, ...]:
    items = given.strip("[]() ").split(",") if isinstance(given, str) else given
    words = [str(item).strip() for item in items] if isinstance(items, Iterable) else [str(items)]
    remedy = f"Give 1 to {most} rising risks between 0 and 1, such as 0.05,0.1,0.2 or 5%,10%,20%."
    try:
        risks = [float(f"{word[:-1].strip()}e-2" if word.endswith("%") else word) for word in words]
    except ValueError:
        raise InputError(f"{option} {','.join(words)[:100]} is not a list of numbers. {remedy}") from None
    inside = tuple(risk for risk in risks if 0 < risk < 1)  # the ends, 0 and 1, go without saying
    if not all(0 <= risk <= 1 for risk in risks):
        problem = "has a value outside 0 to 1"
    elif any(low >= high for low, high in pairwise(risks)):
        problem = "does not rise"
    elif not 1 <= len(inside) <= most:
        problem = f"has {len(inside)} values between 0 and 1"
    else:
        return inside
    raise InputError(f"{option} {','.join(words)[:100]} {problem}. {remedy}")


def _whole(value: object, option: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{option} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)
