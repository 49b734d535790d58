"""Words for computed results, so that a sentence reads well whatever they are."""

from collections.abc import Collection, Sequence
from itertools import pairwise

_NUMBERS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def how_many(flags: Collection[bool]) -> str:
    """Count the true flags in words: "all eight", "three of the eight" or "none of the eight"."""
    true, total = (_NUMBERS[n] if n < len(_NUMBERS) else f"{n:,}" for n in (sum(flags), len(flags)))
    return f"all {total}" if all(flags) else f"{true} of the {total}"


def category_labels(cuts: Sequence[float]) -> list[str]:
    """Name the categories that `cuts` make: "<5%", "5 to <10%", "≥10%"."""
    edges = [f"{100 * cut:g}" for cut in cuts]
    return [f"<{edges[0]}%", *(f"{lower} to <{upper}%" for lower, upper in pairwise(edges)), f"≥{edges[-1]}%"]
