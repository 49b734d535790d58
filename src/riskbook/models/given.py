"""Models whose predictions are already in the table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.errors import InputError, option
from riskbook.formula.expression import check_values
from riskbook.formula.parser import parse_expression
from riskbook.models.fixed import FixedModel
from riskbook.models.protocol import Learner, RiskModel, constant
from riskbook.models.units import matching


@dataclass
class Given(RiskModel):
    """Columns, or expressions of them, one for each horizon: of `risk`, of `survival`, or of a `score`."""

    kind: str
    names: tuple[str, ...]
    expressions: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        self.ranks_only = self.kind == "score"

    def suited_to(self, df: pd.DataFrame) -> "Given":
        known = set(map(columns.fold, df.columns))
        computed = (
            name for name in self.names if columns.fold(name) not in known and set(name) & set("(+-*/`")
        )
        return Given(self.kind, self.names, frozenset(computed))

    @property
    def description(self) -> str:
        what = {"risk": "", "survival": "survival in ", "score": "score in "}[self.kind]
        return f"{what}{'columns' if len(self.names) > 1 else 'column'} {', '.join(self.names)}"

    @property
    def columns(self) -> dict[str, bool]:
        needs = (
            parse_expression(name).columns if name in self.expressions else {name: False}
            for name in self.names
        )
        optional = self.optional_columns
        return {name: labels for each in needs for name, labels in each.items() if name not in optional}

    @property
    def optional_columns(self) -> dict[str, bool]:
        parsed = map(parse_expression, sorted(self.expressions))
        return {name: each.columns[name] for each in parsed for name in each.optional}

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> Sequence[Learner]:
        names = self.names * len(horizons) if self.ranks_only and len(self.names) == 1 else self.names
        if len(names) != len(horizons):
            example = ", ".join(f"p{horizon:g}" for horizon in horizons)
            raise InputError(
                f"A column of predictions is for one horizon, but {len(horizons)} in {option.horizon} came with "
                f"{len(names)} in {self.kind}({', '.join(names)}). Give one for each, in order: {self.kind}({example})."
            )
        learners = []
        for dataset in cohort.datasets:
            values = [self.read(dataset.rows, name) for name in names]
            if not self.ranks_only:
                _check_rising(names, values, horizons)
            learners.append(constant([each.take(dataset.order) for each in values]))
        return learners

    def read(self, df: pd.DataFrame, name: str) -> Floats:
        if name in self.expressions:
            check_values([parse_expression(name)], df)
        values = parse_expression(name).numbers(df) if name in self.expressions else columns.numbers(df, name)
        if self.ranks_only:
            return values
        problem = f"Column {name!r} must hold {'risks' if self.kind == 'risk' else 'probabilities'} between 0 and 1."
        columns.refuse_rows(
            df, values < 0, f"{problem} Give a linear predictor or a score as the model score({name})", values
        )
        columns.refuse_rows(
            df,
            values > 1,
            f"{problem} If it is in percent, give the model {self.kind}({name}/100); if in points, score({name})",
            values,
        )
        return values if self.kind == "risk" else 1 - values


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
    def built_on(self) -> Given:
        return self.given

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


def _check_rising(names: Sequence[str], risks: Sequence[Floats], horizons: Sequence[float]) -> None:
    """Refuse columns in another order than their horizons."""
    order = np.argsort(horizons)
    for early, late in pairwise(order):
        if risks[late].mean() < risks[early].mean():
            raise InputError(
                f"Column {names[late]!r}, for the horizon {horizons[late]:g}, gives lower risks than {names[early]!r}, "
                f"for {horizons[early]:g}. Risk cannot fall with time: "
                f"give the columns in the order of {option.horizon}."
            )
