"""The numbers of one copy of a cohort, before they are pooled and given intervals."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

DIFFERENCE, EVERYONE = "difference", "all"

Pair = tuple[str, str]  # of, against


class Key(NamedTuple):
    """A row of results. `model` is a name or `difference`; a row that concerns a pair has `of` and `against`."""

    measure: str
    model: str
    of: str | None = None
    against: str | None = None
    group: str = EVERYONE
    horizon: float | None = None
    threshold: float | None = None

    @property
    def models(self) -> tuple[str, ...]:
        """The models whose risks it judges."""
        return (str(self.of), str(self.against)) if self.model == DIFFERENCE else (self.model,)


class Value(NamedTuple):
    """A row's numbers; NaN where they do not apply."""

    estimate: float
    se: float = math.nan
    df: float = math.nan
    apparent: float = math.nan
    corrected: float = math.nan
    held_out: float = math.nan
    caveat: str | None = None


@dataclass
class Scores:
    """The rows that have a value, the reason why each of the others has none, and the refits that failed."""

    values: dict[Key, Value] = field(default_factory=dict)
    undefined: dict[Key, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
