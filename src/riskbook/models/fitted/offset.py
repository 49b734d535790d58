"""A fixed model as the offset of a formula, as in `offset(pce) + log(crp)`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from riskbook.columns import has_column, refuse_rows
from riskbook.errors import InputError
from riskbook.formula.expression import offset_column
from riskbook.formula.links import LINKS
from riskbook.models.fixed import FixedModel
from riskbook.notes import Note, note
from riskbook.outcome import Outcome


@dataclass(frozen=True)
class Offset:
    """The formula's `term` is the link of the risk that the `model` gives by its `offset_horizon`.

    That holds each group's baseline, and does not change with the horizon of an analysis.
    """

    term: str
    name: str  # of the model, in the term
    model: FixedModel

    def is_a_column_of(self, df: pd.DataFrame) -> bool:
        """Whether `offset(pce)` means a column of that name. If it could mean either, it is refused."""
        if self.term != f"offset({self.name})" or not has_column(df, self.name):
            return False
        if all(has_column(df, name) for name in self.model.columns) and self._is_computable:
            raise InputError(
                f"{self.term} could mean the column {self.name!r}, or the model of that name. For the model, write "
                f'offset("{self.name}"). For the column, write offset(I({self.name})); or, if it holds risks, '
                f"offset(cloglog({self.name}))."
            )
        return True

    @property
    def _is_computable(self) -> bool:
        return not self.model.timed or self.model.offset_horizon is not None

    def suited_to(self, df: pd.DataFrame) -> Self:
        return replace(self, model=self.model.suited_to(df))

    @property
    def shareable(self) -> Self:
        return replace(self, model=self.model.shareable)

    def added_to(self, df: pd.DataFrame, timed: bool) -> pd.DataFrame:
        """Return the table with the column that the term reads, for a Cox model if `timed`. NaN is no risk."""
        if not self._is_computable:
            raise InputError(
                f"{self.term} cannot be computed, since that model has no horizon of its own. Write its risks to a "
                "column with `riskbook predict`, and give offset(cloglog(risk))."
            )
        risk = self.model.risks(df, [self.model.offset_horizon], self.model.risk_from)[0]
        problem = (
            f"{self.term} is infinite where the model gives a risk of exactly 0 or 1. Check those rows' predictors; "
            "or, in a table of risks, give a value just inside"
        )
        refuse_rows(df, np.isin(risk, (0, 1)), problem, risk)
        added = df.copy(deep=False)
        added[self.column] = LINKS["cloglog" if timed else "logit"].score(risk)
        return added

    @property
    def column(self) -> str:
        return offset_column(self.name)

    def described(self, outcome: Outcome) -> Note:
        time, unit = self.model.offset_horizon, self.model.time_unit
        by = "" if time is None else f" by {time:.6g} {unit}" if unit else f" by time {time:.6g}"
        wording = "{term} is {scale}, where p is the risk{by} from: {model}. "
        wording += "Its coefficient is 1, and the {level} is fitted to these people."
        scale, level = ("ln(−ln(1 − p))", "baseline") if not outcome.is_binary else ("logit(p)", "intercept")
        if outcome.timeline.has_competing:
            wording += " In the competing event's model, its coefficient is estimated."
        return note(
            "offset", wording, term=self.term, scale=scale, by=by, model=self.model.description, level=level
        )
