"""A result of `riskbook.compare`, read in the paper's terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd
from numpy.typing import ArrayLike

from riskbook.analyses.cook_ridker.protocol import DISPLAY_HORIZON, FORMULA, HORIZON, TERMS, extrapolate
from riskbook.api.comparison import compare
from riskbook.api.fitting import fit_cox
from riskbook.api.result import Result
from riskbook.arrays import Floats
from riskbook.measures.table import ReclassificationTable
from riskbook.outcome import Outcome

# The result's name for each model. The paper's tables name a reduced model after what it lacks.
REDUCED = {predictor: f"without {term}" for predictor, term in TERMS.items()}
MODELS = {"full": "full", **REDUCED}


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The paper's nine models in one cohort. Each is named "full", or after the predictor that it lacks.

    Parameters
    ----------
    cohort : DataFrame
        With the columns of `riskbook.simulate_whs`.
    result : Result
        Of ``riskbook.compare(cohort, each_term=FORMULA, ...)``, at one horizon.
    display_horizon : float
        Risks are shown as extrapolated to this time.
    cuts : list of float
        The result's cuts, as risks by the display horizon.
    """

    cohort: pd.DataFrame
    result: Result
    display_horizon: float = DISPLAY_HORIZON
    cuts: Sequence[float] = ()
    _risks: dict[str, Floats] = field(default_factory=dict, init=False)

    @property
    def horizon(self) -> float:
        return self.result.plan.horizons[0]

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(self.cohort["time"], self.cohort["event"], horizon=self.horizon)

    def risk(self, model: str = "full") -> Floats:
        """Return every woman's predicted risk by the horizon."""
        if model not in self._risks:
            # A result holds no one's risk, and its models have rounded baselines so that they can be shared.
            fit = fit_cox(self.cohort, self.result.models[MODELS[model]], time="time", event="event")
            self._risks[model] = fit.predict_risk(self.cohort, self.horizon).to_numpy()
        return self._risks[model]

    def values(self, measure: str) -> pd.DataFrame:
        """Return a measure's row for each model; NaN where it is undefined."""
        rows = self.result.measures
        return _relabelled(
            rows[(rows["measure"] == measure) & (rows["model"] != "difference")], "model", MODELS
        )

    def gains(
        self, measure: str, side: Literal["difference", "reduced", "full"] = "difference"
    ) -> pd.DataFrame:
        """Return a measure's row for adding each predictor. `side` chooses a model, where each has a row."""
        rows = self.result.measures
        wanted = rows["against"] if side == "reduced" else side
        return _relabelled(rows[(rows["measure"] == measure) & (rows["model"] == wanted)], "against", REDUCED)

    def table(self, predictor: str) -> ReclassificationTable:
        """Return the table that crosses the model without `predictor` with the full one."""
        return self.result.tables["full", REDUCED[predictor], self.horizon]

    def shown(self, risk: ArrayLike) -> Floats:
        """Extrapolate risks from the horizon to the display horizon."""
        return extrapolate(risk, self.horizon, self.display_horizon)

    def shown_table(self, table: ReclassificationTable, cuts: Sequence[float]) -> ReclassificationTable:
        """Put a table's risks on the displayed scale, on which its cuts are `cuts`."""
        observed, old, new = self.shown([table.observed, table.mean_old, table.mean_new])
        return replace(table, cuts=tuple(cuts), observed=observed, mean_old=old, mean_new=new)


def run_study(
    cohort: pd.DataFrame, cuts: Sequence[float], measures: Sequence[str], folds: int | str = 0
) -> Study:
    """Make the chapters' call, at the paper's horizons."""
    result = compare(cohort, each_term=FORMULA, measures=measures, folds=folds, **paper_settings(cuts))
    return Study(cohort, result, cuts=cuts)


def paper_settings(cuts: Sequence[float]) -> dict[str, Any]:
    """The keywords of `compare` that are the paper's, for cuts on its displayed scale."""
    by_horizon = extrapolate(cuts, DISPLAY_HORIZON, HORIZON).tolist()
    outcome = {"time": "time", "event": "event", "horizon": HORIZON, "censoring": "independent"}
    return outcome | {"cuts": by_horizon, "bootstrap": 0}


def _relabelled(rows: pd.DataFrame, by: str, names: dict[str, str]) -> pd.DataFrame:
    numbers = rows.set_index(by)[["estimate", "se", "p", "df", "held_out"]].astype(float)
    return numbers.reindex(names.values()).set_axis(list(names))
