"""The paper's design: a full Cox model, and the same without each predictor in turn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.analyses.cook_ridker.whs import WOMEN
from riskbook.arrays import Floats
from riskbook.measures.risk import Risk
from riskbook.measures.table import ReclassificationTable, reclassification_table
from riskbook.models import reynolds
from riskbook.models.design import Design
from riskbook.models.extrapolation import extrapolate
from riskbook.models.formula import parse
from riskbook.models.regression import Fit, Regression
from riskbook.outcome import Outcome

PAPER = "cook-ridker-2009"
HORIZON, DISPLAY_HORIZON = 8, 10
CUTS = (0.05, 0.1, 0.2)
PREDICTORS = list(reynolds.TERMS)
MODELS = ["full", *PREDICTORS]


class Study:
    """Nine Cox models of one cohort, each fitted to all follow-up when first needed.

    A model is named "full", or after the predictor that it leaves out.

    Parameters
    ----------
    cohort : DataFrame
        With the columns of `riskbook.simulate_whs`.
    horizon : float
        Risks, observed risks and case status are taken at this time.
    display_horizon : float
        Risks are shown, and cuts are given, as extrapolated to this time.
    """

    def __init__(
        self, cohort: pd.DataFrame, horizon: float = HORIZON, display_horizon: float = DISPLAY_HORIZON
    ) -> None:
        self.cohort, self.horizon, self.display_horizon = cohort, horizon, display_horizon
        self.outcome = Outcome(cohort["time"], cohort["event"], horizon=horizon)
        self.x = Design.learn(parse(reynolds.formula()), cohort).matrix(cohort)
        self._regressions: dict[str, Regression] = {}
        self._risks: dict[str, Risk] = {}

    def regression(self, model: str = "full") -> Regression:
        """Return a model's design bound to the outcome, from which it can be refitted."""
        if model not in self._regressions:
            dropped = [] if model == "full" else [PREDICTORS.index(model)]
            names = np.delete(list(reynolds.TERMS.values()), dropped).tolist()
            x = np.delete(self.x.T, dropped, axis=0).T
            self._regressions[model] = Regression(x, names, self.outcome)
        return self._regressions[model]

    def fit(self, model: str = "full") -> Fit:
        return self.regression(model).fit

    def score(self, model: str = "full") -> Floats:
        """Return every woman's linear predictor."""
        return self.regression(model).x @ self.fit(model).solutions[0].coef

    def risk(self, model: str = "full") -> Floats:
        """Return every woman's predicted risk by the horizon."""
        return self.ranked(model).values

    def ranked(self, model: str = "full") -> Risk:
        """Return the same risks in the form that lets measures share their sorting."""
        if model not in self._risks:
            self._risks[model] = Risk(self.regression(model).risk(self.fit(model)))
        return self._risks[model]

    def refitted_risk(self, model: str, resampled: Outcome) -> Floats:
        """Return every woman's risk from the model as refitted to `outcome.resampled(counts)`."""
        regression = self.regression(model)
        return regression.risk(regression.refit(resampled))

    def shown(self, risk: ArrayLike) -> Floats:
        """Extrapolate risks from the horizon to the display horizon."""
        return extrapolate(risk, self.horizon, self.display_horizon)

    def at_horizon(self, cuts: Sequence[float]) -> list[float]:
        """Convert cuts on the displayed scale to cuts on risk by the horizon."""
        return extrapolate(cuts, self.display_horizon, self.horizon).tolist()

    def table(self, predictor: str, cuts: Sequence[float] = CUTS) -> ReclassificationTable:
        """Cross-classify women by the model without `predictor` and the full one, at displayed `cuts`."""
        return reclassification_table(
            self.outcome, self.ranked(predictor), self.ranked(), self.at_horizon(cuts)
        )

    def shown_table(self, predictor: str, cuts: Sequence[float] = CUTS) -> ReclassificationTable:
        """Return the same table with its cuts and risks on the displayed scale."""
        table = self.table(predictor, cuts)
        observed, old, new = self.shown([table.observed, table.mean_old, table.mean_new])
        return replace(table, cuts=tuple(cuts), observed=observed, mean_old=old, mean_new=new)

    def comparable(self, cuts: Sequence[float] = CUTS) -> bool:
        """Whether the cohort's size, both horizons and `cuts` are the paper's."""
        settings = len(self.cohort), self.horizon, self.display_horizon, tuple(cuts)
        return settings == (WOMEN, HORIZON, DISPLAY_HORIZON, CUTS)
