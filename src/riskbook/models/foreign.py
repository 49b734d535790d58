"""Let a fitted lifelines model stand in for one of ours."""

from typing import Any

import numpy as np
import pandas as pd

from riskbook.errors import InputError


class LifelinesModel:
    """A fitted regression model of lifelines, which is never imported here."""

    def __init__(self, fitter: Any) -> None:
        if not (hasattr(fitter, "predict_survival_function") and hasattr(fitter, "params_")):
            raise InputError(
                f"A model must be a formula, a model from riskbook.fit, or a fitted lifelines regression model, "
                f"not {'an unfitted ' if hasattr(fitter, 'fit') else 'a '}{type(fitter).__name__}."
            )
        self._fitter = fitter
        self.formula = f"lifelines {type(fitter).__name__}"
        self.n, self.events = len(fitter.durations), int(np.sum(fitter.event_observed))
        self.has_competing = False

    @property
    def columns(self) -> dict[str, bool]:
        """The columns that a prediction needs. Their values go to lifelines as they are."""
        mappings = self._fitter.regressors.mappings.values()
        names = [name for spec in mappings for name in sorted(getattr(spec, "required_variables", spec))]
        strata = getattr(self._fitter, "strata", None) or []
        strata = [strata] if isinstance(strata, str) else list(strata)
        return {str(name): True for name in names + strata if name != "Intercept"}

    def predict_risk(self, df: pd.DataFrame, horizon: float | None) -> pd.Series:
        last = float(np.max(self._fitter.durations))
        if horizon is None or horizon > last:
            raise InputError(
                f"The {self.formula} needs a horizon within its follow-up, which ends at {last:g}."
            )
        if getattr(self._fitter, "baseline_estimation_method", None) == "breslow":
            # The baseline is a step function, but lifelines interpolates it: ask at the last step.
            steps = self._fitter.baseline_cumulative_hazard_.index
            if horizon < steps.min():
                return pd.Series(0.0, df.index)
            horizon = steps[steps <= horizon].max()
        rows = df.reset_index(drop=True)
        survival = self._fitter.predict_survival_function(rows, times=[horizon]).iloc[0].reindex(rows.index)
        return pd.Series(1 - survival.to_numpy(), df.index)
