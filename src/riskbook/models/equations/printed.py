"""A model as its paper prints it: a score, with a baseline survival or a link."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from riskbook.cohort import Cohort
from riskbook.errors import InputError, option
from riskbook.formula.links import LINKS
from riskbook.models.equations.score import Score
from riskbook.models.fixed import FixedModel
from riskbook.models.ranges import Range
from riskbook.models.units import matching
from riskbook.models.waivers import Waivers
from riskbook.notes import Note

_NO_HORIZON = (
    "The equation does not say by what time its risks are. Add that to its file, as horizon: 10, "
    "with its time_unit if that is not the cohort's."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class PrintedModel(FixedModel):
    """`risk = 1 - survival[horizon] ** exp(score)`; or, with a `link`, the risk whose link is the score.

    `competing` says whether its risks allow for competing events, as a Fine–Gray model's do.
    """

    name: str
    score: Score
    survival: dict[float, float] = field(default_factory=dict)
    link: str | None = None
    horizon: float | None = None  # of the risk that a link gives
    time_unit: str | None = None
    competing: bool | None = None
    file: str | None = None
    kind = "equation"

    @property
    def description(self) -> str:
        return self.name

    @property
    def source(self) -> str | None:
        return self.file

    @property
    def columns(self) -> dict[str, bool]:
        return self.score.columns

    @property
    def optional_columns(self) -> dict[str, bool]:
        return self.score.optional_columns

    @property
    def timed(self) -> bool:
        return self.last_time is not None

    @property
    def last_time(self) -> float | None:
        return max(self.survival, default=self.horizon)

    @property
    def has_competing(self) -> bool | None:
        return self.competing

    @property
    def stated_ranges(self) -> dict[str, Range]:
        return self.score.ranges

    def suited_to(self, df: pd.DataFrame) -> Self:
        return replace(self, score=self.score.suited_to(df))

    def check_rows(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        return self.score.check(df, waived)

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        if not (self.timed or cohort.datasets[0].outcome.is_binary):
            raise InputError(_NO_HORIZON)
        return super().check(cohort, waived)

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        """Each row's risk by one of the equation's horizons, which may be left out if it has only one."""
        if self.link is None:
            survival = self.survival[matching(horizon, list(self.survival), self.time_unit, "The equation")]
            risk = LINKS["cloglog"].risk(self.score.values(df) + np.log(-np.log(survival)))
        else:
            if self.horizon is not None:
                matching(horizon, [self.horizon], self.time_unit, "The equation")
            elif horizon is not None:
                raise InputError(f"{_NO_HORIZON} Or leave out {option.horizon}.")
            risk = LINKS[self.link].risk(self.score.values(df))
        return pd.Series(risk, df.index, name="risk")

    def __repr__(self) -> str:
        risk = f"link: {self.link}" if self.link else f"survival: {self.survival}"
        if self.horizon is not None:
            risk += f"\nhorizon: {self.horizon:g}"
        return f"{self.name}\nscore: {self.score.text}\n{risk}"
