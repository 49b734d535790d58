"""What the engine asks of a model, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import pandas as pd

from riskbook.arrays import Floats, Ints
from riskbook.cohort import Cohort
from riskbook.errors import InputError, option
from riskbook.models.ranges import Range
from riskbook.models.screening import Screening
from riskbook.models.waivers import Waivers
from riskbook.notes import Note
from riskbook.outcome import Outcome

# A model bound to one imputed dataset. It learns from the people whom the outcome counts, if it learns at all,
# and returns every row's risks, in the outcome's order, for each horizon. It raises Unfittable if it cannot learn.
Learner = Callable[[Outcome], Sequence[Any]]


def constant(risks: Sequence[Floats]) -> Learner:
    """The learner of a fixed model."""
    return lambda outcome: risks


class RiskModel(ABC):
    """A model that can be evaluated in a cohort."""

    kind: str  # formula, estimator, update, risk, survival, score, cox, logistic, equation or rates
    refits: ClassVar[bool] = False  # whether it learns from the cohort, and so again in each fold
    slow: ClassVar[bool] = False  # too slow to refit in each bootstrap replicate
    vectorised: ClassVar[bool] = False  # its learners take a batch of counts, and give a batch of risks
    has_likelihood: ClassVar[bool] = (
        False  # its learners are `Regression`s, which can be tested against each other
    )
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
    def built_on(self) -> "RiskModel | None":
        """The fixed model that it starts from, and whose demands on the rows are therefore its own."""
        return None

    @property
    def optional_columns(self) -> dict[str, bool]:
        """Other columns that it reads, in which a missing value need not cost a row."""
        return self.built_on.optional_columns if self.built_on else {}

    @property
    def imputed_columns(self) -> dict[str, bool]:
        """Those of the `optional_columns` that are to be imputed too, when the others are."""
        return self.built_on.imputed_columns if self.built_on else {}

    @property
    def stated_ranges(self) -> Mapping[str, Range]:
        """By column, the values to which its authors confine it."""
        return self.built_on.stated_ranges if self.built_on else {}

    def screen(self, df: pd.DataFrame, waived: Waivers) -> Screening:
        """Find the rows to which it gives no risk. They are left out of every model, and counted."""
        return self.built_on.screen(df, waived) if self.built_on else Screening()

    def suited_to(self, df: pd.DataFrame) -> "RiskModel":
        """The model as it reads this table, if it can read several layouts."""
        return self

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        """Refuse a cohort that the model does not suit, and return what a reader should know of the two."""
        return []

    def check_person_years(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        """`check`, where there is no horizon. Only a model that gives rates can pass."""
        raise InputError(
            f"Give {option.horizon}, the time by which the model ({self.description}) predicts. Only a model that is "
            "carried by a registry's rates, such as gail, can be evaluated over person-years without one."
        )

    def check_folds(self, learner: Any, fold: Ints, cohort: Cohort) -> None:
        """Refuse folds that hold out people for whom the other folds can give no risk."""
        return None

    def draws_in(self, cohort: Cohort, horizons: Sequence[float]) -> int:
        """How many times to call its learners, if each call draws some of its inputs anew."""
        return 1

    @abstractmethod
    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> Sequence[Learner]:
        """Return a learner for each dataset. Horizons are in the cohort's unit; a binary outcome's is `[1]`.

        With none, a learner gives one `Projection` of rates over person-years.
        """

    def notes_on(self, learners: Sequence[Any]) -> list[Note]:
        """What a reader should know of its fit, given what `bind` returned."""
        return []

    def summarise(self, learners: Sequence[Any], cohort: Cohort) -> "RiskModel | None":
        """The model that a result keeps, given what `bind` returned. It must hold nothing of the people."""
        return None
