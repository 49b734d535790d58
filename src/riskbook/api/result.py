"""What `compare` and `validate` return."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from riskbook.cohort import Cohort
from riskbook.evaluation import likelihood
from riskbook.evaluation.curves import Curves
from riskbook.evaluation.plan import Plan
from riskbook.io.follow_up import OutcomeOptions
from riskbook.measures.catalogue import MEASURES
from riskbook.measures.table import ReclassificationTable
from riskbook.models.fitted import Model
from riskbook.outcome import COMPETING

LABELS = {name: measure.label for name, measure in MEASURES.items()} | likelihood.LABELS


@dataclass(frozen=True)
class Participants:
    """Who was analysed. Counts are of rows; with imputations they are those of the first."""

    given: int
    missing: dict[str, int]  # by column; a row may have several gaps
    analysed: int
    cases: int
    competing: int  # by the horizon
    censored_early: int
    all_events: int  # over all follow-up
    observed_risk: float
    follow_up_quartiles: list[float] | None
    imputations: int

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        outcome = cohort.copies[0].outcome
        line = outcome.timeline
        quartiles = line.sorted_time[(len(line) - 1) * np.arange(1, 4) // 4].tolist()
        return cls(
            given=cohort.given,
            missing=cohort.missing,
            analysed=cohort.n,
            cases=int(outcome.case.sum()),
            competing=int(((line.sorted_status == COMPETING) & (line.sorted_time <= line.horizon)).sum()),
            censored_early=int(outcome.censored_early.sum()),
            all_events=int(line.event.sum()),
            observed_risk=float(np.mean([copy.outcome.observed_risk for copy in cohort.copies])),
            follow_up_quartiles=None if outcome.is_binary else quartiles,
            imputations=len(cohort.copies),
        )


@dataclass(frozen=True, repr=False)
class Result:
    """The performance of one model, called `new`, or of an `old` and a `new` one.

    Attributes
    ----------
    measures : pandas.DataFrame
        A row for each `measure` and `model`, with `estimate` and, where they apply, `se`, `lower` and
        `upper` (95%), `p`, `df`, `corrected` (for optimism), `threshold` and `caveat`.
    table : ReclassificationTable or None
        Of two models.
    curves : Curves
        ROC, calibration and decision curves.
    notes : list of str
        Assumptions, exclusions and warnings.
    participants : Participants
    models : dict
        Each model's formula or column.
    fits : dict
        The models that were fitted here, if any; the estimates are then apparent.
    options, plan
        The options that were used.
    """

    measures: pd.DataFrame
    table: ReclassificationTable | None
    curves: Curves
    notes: list[str]
    participants: Participants
    models: dict[str, str]
    fits: dict[str, Model]
    options: OutcomeOptions
    plan: Plan

    @property
    def n(self) -> int:
        """The number of rows analysed."""
        return self.participants.analysed

    @property
    def events(self) -> int:
        """The number of cases by the horizon."""
        return self.participants.cases

    @property
    def horizon(self) -> float | None:
        return self.options.horizon

    @property
    def apparent(self) -> bool:
        """Whether the models were fitted to the people on whom they are judged."""
        return bool(self.fits)

    def get(self, measure: str, model: str | None = None, threshold: float | None = None) -> pd.Series:
        """Return one row of `measures`: by default the difference if there is one, or else the new model's."""
        rows = self.measures[self.measures["measure"] == measure]
        rows = rows if model is None else rows[rows["model"] == model]
        rows = rows if threshold is None else rows[rows["threshold"] == threshold]
        if rows.empty or rows["threshold"].nunique() > 1:
            raise KeyError(
                f"No single row has measure={measure!r}, model={model!r} and threshold={threshold!r}."
            )
        return rows.iloc[-1]

    def to_dict(self, curves: bool = False) -> dict[str, Any]:
        """The result as strict JSON values, optionally with its curves. Fields that do not apply are absent."""
        document = {
            "n": self.n,
            "events": self.events,
            "horizon": self.horizon,
            "apparent": self.apparent,
            "models": self.models,
            "bootstrap": self.plan.bootstrap,
            "seed": self.plan.seed,
            "participants": asdict(self.participants),
            "notes": self.notes,
            "measures": [
                {name: value for name, value in row.items() if name == "estimate" or not pd.isna(value)}
                for row in self.measures.to_dict("records")
            ],
        }
        if self.table is not None:
            document["table"] = asdict(self.table)
        if curves:
            document["curves"] = {
                name: getattr(self.curves, name).to_dict("records") for name in Curves.NAMES
            }
        return _strict(document)

    def _repr_html_(self) -> str:
        from riskbook.report.cohort.summary import html

        return html(self)

    def __repr__(self) -> str:
        table = self.measures.drop(columns="caveat").dropna(axis=1, how="all")
        text = table.to_string(index=False, na_rep="", float_format="{:.4g}".format)
        return "\n".join([f"{self.n:,} people, {self.events:,} cases", text, *self.notes])


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _strict(value.tolist())
    if isinstance(value, dict):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
