"""Refit a scikit-learn, scikit-survival or lifelines estimator in each fold. They are the user's to install."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats
from riskbook.cohort import Cohort
from riskbook.errors import InputError
from riskbook.models.candidate import Candidate, Learner
from riskbook.models.foreign import lifelines_risks, refuse_entry
from riskbook.models.waivers import Waivers
from riskbook.outcome import Outcome

BATCH = 2000  # rows at a time: scikit-survival gives each a whole curve


class Estimator(Candidate):
    """An unfitted estimator, and the columns that it learns from."""

    kind, refits, slow = "estimator", True, True

    def __init__(self, estimator: Any, names: Sequence[str], seed: int) -> None:
        self._estimator, self._names, self._seed = estimator, list(names), seed
        self._last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        self._name = type(self._last).__name__
        parts = (
            self._last,
            getattr(self._last, "estimator", None),
        )  # a search holds the estimator that it tunes
        ancestors = [ancestor for part in parts for ancestor in type(part).__mro__]
        if any(ancestor.__name__ == "RegressionFitter" for ancestor in ancestors):
            self._learn = self._lifelines
        elif any(ancestor.__module__.startswith("sksurv.") for ancestor in ancestors):
            self._learn, self.ranks_only = self._survival, not hasattr(estimator, "predict_survival_function")
        elif hasattr(estimator, "predict_proba"):
            self._learn = self._classifier
        else:
            raise InputError(
                f"{self._name} gives no risks. Give a scikit-learn classifier with predict_proba, or a regression "
                "estimator of scikit-survival or lifelines."
            )

    @property
    def description(self) -> str:
        return f"{self._name} of {', '.join(self._names)}"

    @property
    def columns(self) -> dict[str, bool]:
        return dict.fromkeys(self._names, False)

    def check(self, cohort: Cohort, waived: Waivers) -> list[str]:
        outcome = cohort.copies[0].outcome
        line, classifier = outcome.timeline, self._learn == self._classifier
        lacks = {
            "a binary outcome: give time=": outcome.is_binary and not classifier,
            "competing events: give a formula or a classifier": line.has_competing and not classifier,
            "delayed entry: give a formula": line.entry is not None and self._learn != self._lifelines,
            "strata: put that column among its own": bool(cohort.strata),
        }
        for design in (design for design, lacking in lacks.items() if lacking):
            raise InputError(f"{self._name} cannot be fitted with {design}.")
        refuse_entry(self._estimator, line.entry is not None)
        return []

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> Sequence[Learner]:
        known = {name: columns.predictor(cohort.rows, name) for name in self._names}
        levels = {
            name: values.categories for name, values in known.items() if isinstance(values, pd.Categorical)
        }
        return [
            partial(
                self._risks, self._features(c.rows, levels).iloc[c.order].reset_index(drop=True), horizons
            )
            for c in cohort.copies
        ]

    def _features(self, rows: pd.DataFrame, levels: dict[str, pd.Index]) -> pd.DataFrame:
        """Numbers as they are, and factors as indicators; but a pipeline may have an encoder of its own."""
        x = pd.DataFrame(
            {
                name: columns.levels(rows, name).set_categories(levels[name])
                if name in levels
                else columns.numbers(rows, name)
                for name in self._names
            }
        )
        encodes = hasattr(self._estimator, "steps") and any(
            "Encoder" in type(part).__name__ for part in self._estimator.get_params().values()
        )
        return x if encodes else pd.get_dummies(x, drop_first=True, dtype=float)

    def _risks(self, x: pd.DataFrame, horizons: Sequence[float], outcome: Outcome) -> Sequence[Floats]:
        try:
            return self._learn(x, horizons, outcome)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{self._name} could not be fitted: {error}") from error

    def _classifier(self, x: pd.DataFrame, horizons: Sequence[float], outcome: Outcome) -> list[Floats]:
        """One fit for each horizon, to its cases and controls under their censoring weights."""
        risks = []
        for horizon in horizons:
            by = outcome.at(horizon)
            fitted = self._fitted(x, by.case.astype(int), by.weighted_mass > 0, by.weighted_mass)
            risks.append(np.asarray(fitted.predict_proba(x)[:, list(fitted.classes_).index(1)], float))
        return risks

    def _survival(self, x: pd.DataFrame, horizons: Sequence[float], outcome: Outcome) -> list[Floats]:
        y = np.array(
            list(zip(outcome.timeline.event, outcome.timeline.time, strict=True)),
            [("event", "?"), ("time", "f8")],
        )
        fitted = self._fitted(x, y, outcome.count > 0, outcome.mass)
        if self.ranks_only:
            return [np.asarray(fitted.predict(x), float)] * len(horizons)
        curves = (
            c
            for at in range(0, len(x), BATCH)
            for c in fitted.predict_survival_function(x.iloc[at : at + BATCH])
        )
        # A step function is 1 before its first time, where scikit-survival would give that time's value.
        survival = [np.r_[1, c.a * c.y + c.b][np.searchsorted(c.x, horizons, "right")] for c in curves]
        return list(1 - np.transpose(survival))

    def _lifelines(self, x: pd.DataFrame, horizons: Sequence[float], outcome: Outcome) -> list[Floats]:
        line = outcome.timeline
        given = {
            "duration_col": line.time,
            "event_col": line.event,
            "entry_col": line.entry,
            "weights_col": outcome.weight,
        }
        given = {f"riskbook_{role}": values for role, values in given.items() if values is not None}
        roles: dict[str, Any] = {name.removeprefix("riskbook_"): name for name in given}
        fitter = copy.deepcopy(self._estimator)
        fitter.fit(
            x.assign(**given)[outcome.count > 0],
            **roles,
            **({"robust": True} if "weights_col" in roles else {}),
        )
        return lifelines_risks(fitter, x, horizons)

    def _fitted(self, x: pd.DataFrame, y: np.ndarray, rows: Bools, weight: Floats) -> Any:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        estimator, weight, options = clone(self._estimator), weight[rows], {}
        unseeded = [
            key
            for key, value in estimator.get_params().items()
            if key.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self._seed % 2**32))
        if np.ptp(weight) > 1e-9 * weight.max():
            if not has_fit_parameter(self._last, "sample_weight"):
                raise InputError(
                    f"{self._name} takes no sample_weight, which it needs for sampling weights or for people censored "
                    "before the horizon. Choose an estimator that does."
                )
            step = f"{estimator.steps[-1][0]}__" if hasattr(estimator, "steps") else ""
            options[f"{step}sample_weight"] = weight / weight.mean()
        return estimator.fit(x[rows], y[rows], **options)
