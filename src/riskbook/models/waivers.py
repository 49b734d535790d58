"""The checks of a fixed model that a user may waive, each by itself."""

from collections.abc import Iterable
from enum import StrEnum

from riskbook.errors import InputError, option


class Waiver(StrEnum):
    """`--extrapolate`, and the words that `--allow` takes."""

    RANGES = "extrapolate"  # predictors far outside those that the model was made for
    POPULATION = "population"  # people whom an equation's `where` rules out; `--extrapolate` takes them too
    LEVELS = "levels"  # levels or codes that do not seem to be the model's
    HORIZON = "horizon"  # a fitted model of a binary outcome, which does not say by when
    UNITS = "units"  # follow-up that seems to be in another unit of time
    COMPETING = "competing"  # competing events in only one of the model and the outcome
    APPARENT = "apparent"  # the people whom the model was fitted to
    INCIDENCE = "incidence"  # far more or fewer cases than a registry's rates give
    CASE_MIX = "case-mix"  # a registry's rates, carried by the cases of a chosen part of the cohort


Waivers = frozenset[Waiver]
ALLOWABLE = [waiver for waiver in Waiver if waiver is not Waiver.RANGES]


def read_waivers(extrapolate: bool, allow: Iterable[str]) -> Waivers:
    """Check the words of `--allow`, and join `--extrapolate` to them."""
    words = set(allow)
    for word in sorted(words.difference(ALLOWABLE)):
        raise InputError(f"{option.allow} takes one or more of {', '.join(ALLOWABLE)}, not {word!r}.")
    return frozenset(map(Waiver, words | {Waiver.RANGES} if extrapolate else words))
