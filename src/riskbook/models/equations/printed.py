"""A model as its paper prints it: a score, with a baseline survival, a link or a table of points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.columns import refuse_rows
from riskbook.errors import InputError, option
from riskbook.models.equations.conversions import Conversion, Survival
from riskbook.models.equations.score import Score
from riskbook.models.fixed import FixedModel
from riskbook.models.ranges import Range, refuse_other_scales
from riskbook.models.screening import Screening
from riskbook.models.units import matching
from riskbook.models.waivers import Waivers
from riskbook.notes import Note

_NO_HORIZON = (
    "The equation does not say by what time its risks are. Add that to its file, as horizon: 10, "
    "with its time_unit if that is not the cohort's."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class PrintedModel(FixedModel):
    """A score, and for each of its groups the conversion of that to a risk by each of `horizons`.

    `competing` says whether its risks allow for competing events, as a Fine–Gray model's do.
    """

    name: str
    score: Score
    conversions: list[Conversion]
    horizons: list[float]  # none if it does not say by what time its risks are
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
    def imputed_columns(self) -> dict[str, bool]:
        return self.score.imputed_columns

    @property
    def survival(self) -> dict[float, float]:
        """By horizon, the survival at a score of 0, if the equation has just one baseline."""
        first, *others = self.conversions
        return first.baseline if isinstance(first, Survival) and not others else {}

    @property
    def timed(self) -> bool:
        return self.last_time is not None

    @property
    def last_time(self) -> float | None:
        return max(self.horizons, default=None)

    @property
    def has_competing(self) -> bool | None:
        return self.competing

    @property
    def stated_ranges(self) -> dict[str, Range]:
        return self.score.ranges

    def suited_to(self, df: pd.DataFrame) -> Self:
        return replace(self, score=self.score.suited_to(df))

    def screen(self, df: pd.DataFrame, waived: Waivers) -> Screening:
        return self.score.screen(df, waived)

    def check_rows(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        return self.score.check(df, waived)

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        if not (self.timed or cohort.datasets[0].outcome.is_binary):
            raise InputError(_NO_HORIZON)
        return super().check(cohort, waived)

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        """Each row's risk by one of the equation's horizons, which may be left out if it has only one.

        It is NaN for a row that is in no group. Predictors in other units than its `ranges` are refused.
        """
        refuse_other_scales(df, self.stated_ranges, "call riskbook.predict with extrapolate=True")
        return pd.Series(self._risk_by(df, horizon), df.index, name="risk")

    def _risk_by(self, df: pd.DataFrame, horizon: float | None) -> Floats:
        if self.horizons:
            horizon = matching(horizon, self.horizons, self.time_unit, "The equation")
        elif horizon is not None:
            raise InputError(f"{_NO_HORIZON} Or leave out {option.horizon}.")
        member, scores = self.score.by_group(df)
        risk = np.full(len(df), np.nan)
        for at, conversion in enumerate(self.conversions):
            rows = member == at
            risk[rows] = conversion.risk(scores[rows], horizon)
        problem = (
            "The equation's table of risks does not list the score of some rows. Check their predictors; or, if "
            'the table is meant to cover them, widen a line of it, as in ">=21" or 5 to <10'
        )
        refuse_rows(df, np.isnan(risk) & ~np.isnan(scores), problem, scores)
        return risk

    def __repr__(self) -> str:
        return "\n".join([self.name, *(f"{label}: {text}" for label, text in self.written())])

    def written(self) -> Iterator[tuple[str, str]]:
        """Yield the labelled lines from which a reader can compute a risk."""
        yield from self.score.preamble()
        unit = f" {self.time_unit}" if self.time_unit else ""
        by = {time: f"Risk by {'' if unit else 'time '}{time:.6g}{unit}" for time in self.horizons}
        for number, (group, conversion) in enumerate(
            zip(self.score.groups, self.conversions, strict=True), 1
        ):
            lines = [
                *((f"Define {name}", text) for name, text in group.defined.items()),
                ("Score", group.score.text),
            ]
            lines += [(label, conversion.written(time)) for time, label in by.items() or [(None, "Risk")]]
            if group.where:
                yield f"Group {number}", group.where.text + (f". {group.note}" if group.note else "")
            yield from ((f"{label}, group {number}" if group.where else label, text) for label, text in lines)
