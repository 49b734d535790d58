"""Check the values that the options of a `Plan` are given. Each reader takes a value and its option's name."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral

from riskbook.errors import InputError, option

MOST_BANDS, MOST_GROUPINGS, MOST_REPLICATES, MOST_FOLDS = 30, 30, 100_000, 100

Numbers = str | float | Iterable[float | str]
Names = str | Sequence[str]


def _words(given: Numbers) -> list[str]:
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return [word.strip() for item in items for word in str(item).strip("[]() ").split(",")]


def read_times(given: Numbers | None, name: str, most: int) -> tuple[float, ...]:
    if given is None:
        return ()
    words, named = _words(given), getattr(option, name)
    try:
        times = tuple(map(float, words))
    except ValueError:
        times = ()
    if not times or not all(0 < time < math.inf for time in times):
        raise InputError(f"{named} must be a positive number, or several, not {','.join(words)[:100]!r}.")
    if len(set(times)) < len(times) or len(times) > most:
        raise InputError(
            f"{named:{','.join(words)[:100]}} must have no value twice, and at most {most} values."
        )
    return times


def read_edges(given: Numbers | None, name: str) -> tuple[float, ...]:
    return tuple(sorted(read_times(given, name, MOST_BANDS)))


def read_risks(given: Numbers | None, name: str, most: int) -> tuple[float, ...]:
    if given is None:
        return ()
    words, named = _words(given), getattr(option, name)
    remedy = f"Give 1 to {most} rising risks between 0 and 1, such as 0.05,0.1,0.2 or 5%,10%,20%."
    try:
        risks = [float(f"{word[:-1].strip()}e-2" if word.endswith("%") else word) for word in words]
    except ValueError:
        raise InputError(
            f"{named} has {','.join(words)[:100]!r}, which is no list of numbers. {remedy}"
        ) from None
    inside = tuple(risk for risk in risks if 0 < risk < 1)  # the ends, 0 and 1, go without saying
    if not all(0 <= risk <= 1 for risk in risks):
        problem = "has a value outside 0 to 1"
    elif any(low >= high for low, high in pairwise(risks)):
        problem = "does not rise"
    elif not 1 <= len(inside) <= most:
        problem = f"has {len(inside)} values between 0 and 1"
    else:
        return inside
    raise InputError(f"{named:{','.join(words)[:100]}} {problem}. {remedy}")


def read_whole(value: object, name: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{getattr(option, name)} must be a whole number from {low} to {high:,}, not {value!r}."
        )
    return int(value)


def read_text(given: str | None, name: str) -> str | None:
    if not isinstance(given, str | None):
        raise InputError(f"{getattr(option, name)} must be text, not {type(given).__name__}.")
    return given


def read_texts(given: Iterable[str] | None, name: str) -> tuple[str, ...]:
    items: tuple = (
        () if given is None else tuple(given) if isinstance(given, list | tuple | set) else (given,)
    )
    if odd := [item for item in items if not isinstance(item, str)]:
        raise InputError(
            f"{getattr(option, name)} takes a name or a list of names, not a {type(odd[0]).__name__}."
        )
    return items


def read_names(given: Names | None, name: str) -> tuple[str, ...]:
    return tuple(_words(read_texts(given, name)))


def read_groupings(given: Names | None, name: str) -> tuple[str, ...]:
    if len(groupings := tuple(dict.fromkeys(read_texts(given, name)))) > MOST_GROUPINGS:
        raise InputError(f"{option.by} is given {len(groupings)} times; the limit is {MOST_GROUPINGS}.")
    return groupings


def read_folds(given: int | str, name: str) -> int | str:
    if isinstance(given, str) and not given.lstrip("-").isdecimal():
        return given
    if (folds := read_whole(int(given) if isinstance(given, str) else given, name, 0, MOST_FOLDS)) == 1:
        raise InputError(f"{option.folds:1} holds nobody out. Use 10, or 0 for apparent values.")
    return folds


def read_replicates(given: int, name: str) -> int:
    if given == 1:
        raise InputError(f"{option.bootstrap:1} gives no standard error. Use 0 for none, or several hundred.")
    return read_whole(given, name, 0, MOST_REPLICATES)


def read_labels(given: Mapping[str, str] | Names | None, name: str) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {str(column): str(text) for column, text in given.items()}
    labels = {}
    for item in read_texts(given, name):
        column, equals, text = (part.strip() for part in item.partition("="))
        if not (column and equals and text) or column in labels:
            raise InputError(
                f'{option.label} takes a column and its words, once each: "death=death from any cause", not {item!r}.'
            )
        labels[column] = text
    return labels
