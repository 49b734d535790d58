"""What the engine asks of a model, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.models.waivers import Waivers
from riskbook.outcome import Outcome

# A model bound to one copy of a cohort. It learns from the people whom the outcome counts, if it learns at all,
# and returns every row's risks, in the outcome's order, for each horizon. It raises Unfittable if it cannot learn.
Learner = Callable[[Outcome], Sequence[Floats]]


def constant(risks: Sequence[Floats]) -> Learner:
    """The learner of a fixed model."""
    return lambda outcome: risks


class Candidate(ABC):
    """A model that can be judged in a cohort."""

    kind: str  # formula, estimator, update, risk, survival, score, cox, logistic, equation or rates
    refits: ClassVar[bool] = False  # whether it learns from the cohort, and so again in each fold
    slow: ClassVar[bool] = False  # too slow to refit in each bootstrap replicate
    ranks_only: bool = False  # its values order people, but are not risks

    @property
    @abstractmethod
    def description(self) -> str:
        """Its formula, column or name, for a reader."""

    @property
    def source(self) -> str | None:
        """The name of the file that it came from."""
        return None

    @property
    @abstractmethod
    def columns(self) -> dict[str, bool]:
        """The columns that it needs, and for each whether it is read only as labels."""

    @property
    def optional_columns(self) -> dict[str, bool]:
        """Other columns that it reads, in which a missing value need not cost a row."""
        return {}

    def suited_to(self, df: pd.DataFrame) -> "Candidate":
        """The model as it reads this table, if it can read several layouts."""
        return self

    def check(self, cohort: Cohort, waived: Waivers) -> list[str]:
        """Refuse a cohort that the model does not suit, and return what a reader should know of the two."""
        return []

    @abstractmethod
    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> Sequence[Learner]:
        """Return a learner for each copy. Horizons are in the cohort's unit; a binary outcome's is `[1]`."""

    def summarise(self, learners: Sequence[Any], cohort: Cohort) -> "Candidate | None":
        """The model that a result keeps, given what `bind` returned. It must hold nothing of the people."""
        return None
