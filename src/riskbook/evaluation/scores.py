"""The long table of scores that resamplers draw, and the rows into which they combine them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Number

DIFFERENCE, EVERYONE = "difference", "all"

Pair = tuple[str, str]  # of, against


class Key(NamedTuple):
    """What a number is of. `model` is a name or `difference`; one that concerns a pair has `of` and `against`."""

    measure: str
    model: str
    of: str | None = None
    against: str | None = None
    group: str = EVERYONE
    horizon: float | None = None
    threshold: float | None = None

    @property
    def models(self) -> tuple[str, ...]:
        """The models whose risks it is computed from."""
        return (self.model,) if self.of is None else (str(self.against), self.of)

    @property
    def subjects(self) -> tuple[str, ...]:
        """The models that it describes."""
        return self.models if self.model == DIFFERENCE else (self.model,)


class Score(NamedTuple):
    """A measure in one sample; or in a batch of replicates, with a `value` for each. `reason` says why it has none."""

    key: Key
    value: Number = math.nan
    se: float = math.nan
    df: float = math.nan
    caveat: str | None = None
    reason: str | None = None


@dataclass
class Row:
    """One row of the result, in one imputed dataset. Each resampler adds its part.

    Attributes
    ----------
    estimate : float
        The number to report, unless there is a `reason` why there is none.
    se, split_se, refit_se : float
        The parts of its `standard_error`: with the risks held fixed; for the training data that folds share; and
        with the models refitted in each bootstrap replicate.
    df : float
        If the estimate is a χ² statistic.
    beside : dict
        Other estimates, such as `apparent`. Each becomes a column of the result.
    """

    estimate: float = math.nan
    se: float = math.nan
    split_se: float = 0.0
    refit_se: float = 0.0
    df: float = math.nan
    beside: dict[str, float] = field(default_factory=dict)
    caveat: str | None = None
    reason: str | None = None

    @classmethod
    def of(cls, score: Score) -> "Row":
        return cls(score.value, score.se, df=score.df, caveat=score.caveat, reason=score.reason)

    @property
    def is_test(self) -> bool:
        return not math.isnan(self.df)

    @property
    def standard_error(self) -> float:
        """The larger of the error with the risks held fixed and the one with refits. NaN unless both are known."""
        return float(np.maximum(math.hypot(self.se, self.split_se), self.refit_se))


Table = dict[Key, Row]


def by_key(scores: Iterable[Score]) -> dict[Key, list[Score]]:
    """Group a long table's scores, in the order in which they were drawn."""
    groups: dict[Key, list[Score]] = {}
    for score in scores:
        groups.setdefault(score.key, []).append(score)
    return groups
