"""A fixed model whose risks have been shifted, and perhaps rescaled, to suit another population."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.errors import InputError, option
from riskbook.formula.links import LINKS
from riskbook.models.fixed import FixedModel
from riskbook.models.units import convert, matching
from riskbook.models.waivers import Waivers
from riskbook.notes import Note, warning


class Shift(NamedTuple):
    """`link(new risk) = intercept + slope × link(risk)`. Risks of 0 and 1 first move in by `margin`."""

    intercept: float
    slope: float
    margin: float

    def score(self, risk: Floats, link: str) -> Floats:
        inside = np.where(risk == 0, self.margin, np.where(risk == 1, 1 - self.margin, risk))
        return self.intercept + self.slope * LINKS[link].score(inside)


def shifted(risks: Sequence[Floats], shifts: Sequence[Shift], link: str) -> list[Floats]:
    """Shift the risks by each of some rising horizons. Nobody's risk may fall from one to the next."""
    each = [LINKS[link].risk(shift.score(risk, link)) for risk, shift in zip(risks, shifts, strict=True)]
    return list(np.maximum.accumulate(each)) if len(each) > 1 else each


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class UpdatedModel(FixedModel):
    """A model from `riskbook.update`. It gives risks by the horizons at which it was updated.

    Attributes
    ----------
    base : model
        The model as it was.
    horizons : list of float
        Rising. None if the outcome was binary.
    n, events : int
        The people in whom it was updated, and their events.
    """

    base: FixedModel
    horizons: list[float]
    shifts: list[Shift]
    n: int
    events: int
    competing: bool | None = None
    time_unit: str | None = None
    risk_from: float = 0.0
    file: str | None = None
    kind = "update"

    @property
    def link(self) -> str:
        """The scale of the update: `cloglog`, which is ln(−ln(1 − risk)), or `logit` for a binary outcome."""
        return "cloglog" if self.timed else "logit"

    @property
    def summary(self) -> pd.DataFrame:
        """The `intercept` and `slope` by horizon: `link(new risk) = intercept + slope × link(risk)`."""
        index = pd.Index(self.horizons or [np.nan], name="horizon")
        return pd.DataFrame(self.shifts, index)[["intercept", "slope"]]

    @property
    def description(self) -> str:
        return f"{self.base.description}, updated"

    @property
    def source(self) -> str | None:
        return self.file

    @property
    def columns(self) -> dict[str, bool]:
        return self.base.columns

    @property
    def built_on(self) -> FixedModel:
        return self.base

    @property
    def timed(self) -> bool:
        return bool(self.horizons)

    @property
    def last_time(self) -> float | None:
        return max(self.horizons, default=None)

    @property
    def has_competing(self) -> bool | None:
        return self.competing

    @property
    def shareable(self) -> Self:
        return replace(self, base=self.base.shareable)

    def suited_to(self, df: pd.DataFrame) -> Self:
        return replace(self, base=self.base.suited_to(df))

    def check_rows(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        return self.base.check_rows(df, waived)

    def check_people(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        notes = []
        if (self.n, self.events) == (cohort.n, cohort.datasets[0].outcome.timeline.event.sum()):
            wording = (
                "Going by their number and events, the update was fitted to these very people, so its calibration "
                "here is apparent. `riskbook update` prints it cross-validated."
            )
            notes.append(warning("same_people", wording))
        return notes

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        """Each row's risk by one of the model's horizons, which may be left out if it has only one."""
        if self.timed:
            at = self.horizons.index(matching(horizon, self.horizons, self.time_unit, "The updated model"))
        elif horizon is None:
            at = 0
        else:
            raise InputError(
                f"The model was updated for a binary outcome, so it has no time. Leave out {option.horizon}."
            )
        risks = base_risks(self.base, df, self.horizons[: at + 1], self.risk_from, self.time_unit)
        return pd.Series(shifted(risks, self.shifts[: at + 1], self.link)[at], df.index, name="risk")

    def __repr__(self) -> str:
        title = f"{self.description} in {self.n:,} people with {self.events:,} events"
        rule = f"{self.link}(new risk) = intercept + slope * {self.link}(risk)"
        return "\n".join(
            [title, rule, self.summary.to_string(index=self.timed, float_format="{:.4g}".format)]
        )


def base_risks(
    base: FixedModel, df: pd.DataFrame, horizons: Sequence[float], start: float, unit: str | None
) -> list[Floats]:
    """The risks that an update starts from, by `horizons` in `unit`; there are none for a binary outcome."""
    own = [convert(horizon, unit, base.time_unit) for horizon in horizons if base.timed]
    return base.risks(df, own or [None], convert(start, unit, base.time_unit))
