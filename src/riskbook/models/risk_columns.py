"""A model of which only the risks are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from riskbook.arrays import Floats
from riskbook.models.fixed import FixedModel
from riskbook.models.given import Given
from riskbook.models.units import matching


@dataclass(frozen=True, eq=False)
class RiskColumns(FixedModel):
    """Columns of risks that remember their horizons, so that an update of them can be carried to another table."""

    given: Given
    horizons: list[float]  # none for a binary outcome
    kind = "risk"

    @property
    def description(self) -> str:
        return self.given.description

    @property
    def columns(self) -> dict[str, bool]:
        return self.given.columns

    @property
    def timed(self) -> bool:
        return bool(self.horizons)

    def suited_to(self, df: pd.DataFrame) -> Self:
        return replace(self, given=self.given.suited_to(df))

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        at = self.horizons.index(matching(horizon, self.horizons, None, "The model")) if self.timed else 0
        return pd.Series(self.given.suited_to(df).read(df, self.given.names[at]), df.index, name="risk")

    def risks(self, df: pd.DataFrame, horizons: Sequence[float | None], start: float = 0.0) -> list[Floats]:
        return super().risks(df, horizons)  # a column's risks are taken to run from the landmark
