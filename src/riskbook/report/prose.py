"""Words for computed results, so that a sentence reads well whatever they are."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")
_NUMBERS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def how_many(flags: Collection[bool]) -> str:
    """Count the true flags in words: "all eight", "three of the eight" or "none of the eight"."""
    true, total = (_NUMBERS[n] if n < len(_NUMBERS) else f"{n:,}" for n in (sum(flags), len(flags)))
    if len(flags) == 1:
        return "the one" if all(flags) else "none"
    return f"{true} of the {total}" if not all(flags) else "both" if len(flags) == 2 else f"all {total}"


def category_labels(cuts: Sequence[float]) -> list[str]:
    """Name the categories that `cuts` make: "<5%", "5 to <10%", "≥10%"."""
    edges = [f"{100 * cut:g}" for cut in cuts]
    return [f"<{edges[0]}%", *(f"{lower} to <{upper}%" for lower, upper in pairwise(edges)), f"≥{edges[-1]}%"]


def listing(words: Iterable[str], last: str = "and") -> str:
    """Join words as in a sentence: "a, b and c"."""
    each = list(words)
    return f" {last} ".join(filter(None, [", ".join(each[:-1]), *each[-1:]]))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun: "1 case", "1,200 cases"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(risk: float) -> str:
    """Write a chosen risk, such as a cut-point, with the digits that it was given."""
    return f"{100 * risk:.6g}%"


def percents(risks: Iterable[float]) -> str:
    return listing(map(percent, risks))


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Gather the items of which the same can be said, in the order first met."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def holding(texts: Mapping[str, object]) -> list[str]:
    """The texts whose conditions hold."""
    return [text for text, holds in texts.items() if holds]


def those_true(sentences: Mapping[str, object]) -> str:
    """Join the sentences whose conditions hold."""
    return " ".join(holding(sentences))


def capital(text: str) -> str:
    """Open a sentence with `text`, leaving its other letters as they are."""
    return text[:1].upper() + text[1:]
