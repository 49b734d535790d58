"""Refit a scikit-learn, scikit-survival or lifelines estimator in each fold. They are the user's to install."""

import copy
import inspect
import warnings
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.errors import InputError
from riskbook.formula.design import gaps
from riskbook.inference.censoring_strata import EVIDENCE, dependence, linear_predictors, strata
from riskbook.models.adapters import scikit
from riskbook.models.adapters.lifelines_model import (
    is_regression,
    is_step_function,
    lifelines_risks,
    refuse_entry,
)
from riskbook.models.protocol import Learner, RiskModel
from riskbook.models.waivers import Waivers
from riskbook.notes import Note, note
from riskbook.outcome import Outcome

TRIAL_ROWS = 200
_FAILURES = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, NotImplementedError)


def read_estimator(estimator: Any, names: Sequence[str], seed: int) -> "Estimator":
    """Choose the adapter for an estimator, or refuse one that is not understood."""
    if isinstance(estimator, type):
        raise InputError(f"Give an estimator, {estimator.__name__}(), and not its class.")
    if is_regression(estimator):
        return LifelinesEstimator(estimator, names, seed)
    inner = scikit.innermost(estimator)
    if scikit.is_a(inner, "SurvivalAnalysisMixin"):
        return SurvivalEstimator(estimator, names, seed)
    # Until it is fitted, a stack does not know that its default last step gives probabilities.
    gives_risks = hasattr(estimator, "predict_proba") or scikit.is_a(inner, "StackingClassifier")
    if gives_risks and hasattr(estimator, "get_params"):
        return Classifier(estimator, names, seed)
    raise InputError(
        f"{type(inner).__name__} gives no risks from one row of predictors for each person. Give a scikit-learn "
        "classifier with predict_proba, or a regression estimator of scikit-survival or lifelines."
    )


class Estimator(RiskModel):
    """An unfitted estimator, and the columns that it learns from."""

    kind, refits, slow = "estimator", True, True
    is_classifier = False

    def __init__(self, estimator: Any, names: Sequence[str], seed: int) -> None:
        self._estimator, self._names, self._seed = estimator, list(names), seed
        self._name = type(scikit.innermost(estimator)).__name__
        self._optional: dict[str, bool] = {}

    @property
    def description(self) -> str:
        return f"{self._name} of {', '.join(self._names)}"

    @property
    def columns(self) -> dict[str, bool]:
        return {name: False for name in self._names if name not in self._optional}

    @property
    def optional_columns(self) -> dict[str, bool]:
        return self._optional

    @property
    def imputed_columns(self) -> dict[str, bool]:
        return self._optional

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        outcome = cohort.datasets[0].outcome
        line, classifier = outcome.timeline, self.is_classifier
        lacks = {
            "a binary outcome: give time=": outcome.is_binary and not classifier,
            "competing events: give a formula or a classifier": line.has_competing and not classifier,
            "delayed entry: give a formula": line.entry is not None and not self._takes("entry_col"),
            "strata: put that column among its own": bool(cohort.strata),
        }
        for design in (design for design, lacking in lacks.items() if lacking):
            raise InputError(f"{self._name} cannot be fitted with {design}.")
        refuse_entry(self._estimator, line.entry is not None)
        notes = []
        if self.ranks_only:
            wording = "This {estimator} gives no survival curve, so only its discrimination is measured."
            notes.append(note("ranks_only", wording, estimator=self._name))
        if gapped := gaps(cohort.rows, self._optional):
            wording = "Missing values in {columns} were left to the {estimator} to handle."
            notes.append(note("missing_passed_on", wording, columns=", ".join(gapped), estimator=self._name))
        return notes

    def bind(self, cohort: Cohort, horizons: Sequence[float]) -> Sequence[Learner]:
        levels = _levels(cohort.rows, self._names)
        return [
            partial(
                self._risks,
                self._features(each.rows, levels).iloc[each.order].reset_index(drop=True),
                cohort.risk_from,
                horizons,
            )
            for each in cohort.datasets
        ]

    @abstractmethod
    def _learn(
        self, x: pd.DataFrame, start: float, horizons: Sequence[float], outcome: Outcome
    ) -> list[Floats]:
        """Fit to the people whom the outcome counts, all free of the event at `start`, and predict for everyone."""

    def _features(self, rows: pd.DataFrame, levels: dict[str, pd.Index]) -> pd.DataFrame:
        """Numbers as they are, and factors as indicators."""
        return pd.concat([_indicators(rows, name, levels) for name in self._names], axis=1)

    def _takes(self, argument: str) -> bool:
        return argument in inspect.signature(self._estimator.fit).parameters

    def _risks(
        self, x: pd.DataFrame, start: float, horizons: Sequence[float], outcome: Outcome
    ) -> list[Floats]:
        try:
            risks = self._learn(x, start, horizons, outcome)
        except InputError:
            raise
        except _FAILURES as error:
            raise InputError(f"{self._name} could not be fitted: {error}") from error
        if not np.isfinite(risks).all():
            raise InputError(
                f"Some predictions of {self._name} are not finite. Scale its columns, or penalise it."
            )
        return risks


class LifelinesEstimator(Estimator):
    """A regression fitter of lifelines."""

    def _features(self, rows: pd.DataFrame, levels: dict[str, pd.Index]) -> pd.DataFrame:
        named = getattr(self._estimator, "strata", None) or []
        stratified = [named] if isinstance(named, str) else named
        for name in (name for name in stratified if name not in self._names):
            raise InputError(f"{self._name} is stratified by {name!r}. Add that to its columns.")
        x = pd.DataFrame(
            {name: columns.levels(rows, name).astype(str) for name in stratified}, range(len(rows))
        )
        return pd.concat(
            [x, *(_indicators(rows, n, levels) for n in self._names if n not in stratified)], axis=1
        )

    def _learn(
        self, x: pd.DataFrame, start: float, horizons: Sequence[float], outcome: Outcome
    ) -> list[Floats]:
        line, entry = outcome.timeline, outcome.timeline.entry
        if entry is None and start and not is_step_function(self._estimator):
            entry = np.full(len(x), start)  # or a smooth hazard would be fitted to the empty time before it
        given = {
            "duration_col": line.time,
            "event_col": line.event,
            "entry_col": entry,
            "weights_col": outcome.weight,
        }
        given = {f"riskbook_{role}": values for role, values in given.items() if values is not None}
        options: dict[str, Any] = {name.removeprefix("riskbook_"): name for name in given}
        if outcome.weight is not None:
            if not self._takes("robust"):
                raise InputError(f"{self._name} cannot be fitted with sampling weights: give a formula.")
            options["robust"] = True
        if scikit.is_a(self._estimator, "CRCSplineFitter"):  # which fits only with a spline that all share
            spline = {f"gamma{k}_": "1" for k in range(self._estimator.n_baseline_knots)}
            options["regressors"] = {"beta_": list(x.columns), **spline}
        fitter = copy.deepcopy(self._estimator).fit(x.assign(**given)[outcome.count > 0], **options)
        if not start:
            return lifelines_risks(fitter, x, horizons)
        before, *risks = lifelines_risks(fitter, x, [start, *horizons])
        return [1 - (1 - risk) / np.maximum(1 - before, np.finfo(float).tiny) for risk in risks]


class ScikitEstimator(Estimator):
    """One with scikit-learn's interface, which may have its own ways with factors and missing values."""

    def suited_to(self, df: pd.DataFrame) -> Self:
        """Keep the people whose missing values it can handle."""
        suited = copy.copy(self)
        with suppress(InputError):  # whatever is wrong is refused once the table has been checked
            gapped = gaps(df, dict.fromkeys(self._names, False))
            suited._optional = {name: False for name in gapped if self._handles_gaps(df, name)}
        return suited

    def _handles_gaps(self, df: pd.DataFrame, name: str) -> bool:
        """Try a few rows with a made-up outcome: no tag tells which columns a pipeline's imputer reaches."""
        rows = pd.DataFrame({each: _filled(df, each).iloc[:TRIAL_ROWS] for each in self._names})
        position = np.arange(len(rows))
        rows[name] = rows[name].mask(position % 5 == 0)
        x = self._features(rows, _levels(df, self._names))
        try:
            with warnings.catch_warnings(action="ignore"):
                self._risks(x, 0.0, [len(rows) / 2], Outcome(position + 1.0, np.ones(len(rows), int)))
        except InputError:
            return False
        return True

    def _features(self, rows: pd.DataFrame, levels: dict[str, pd.Index]) -> pd.DataFrame:
        if not scikit.encodes(self._estimator):
            return super()._features(rows, levels)
        x = pd.DataFrame({name: _as_given(rows, name, levels) for name in self._names})
        if any(type(part).__module__ == "sksurv.preprocessing" for part in scikit.parts(self._estimator)):
            return x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))  # which it requires
        return x


class Classifier(ScikitEstimator):
    """A scikit-learn classifier, fitted for each horizon to the cases and controls under their censoring weights.

    Those follow its own columns, if censoring among the training people does.
    """

    is_classifier = True

    def _learn(
        self, x: pd.DataFrame, start: float, horizons: Sequence[float], outcome: Outcome
    ) -> list[Floats]:
        risks = []
        training = np.flatnonzero(outcome.count)
        numbers = pd.get_dummies(x.iloc[training], dtype=float)
        predictors = linear_predictors(
            len(training), [], numbers.fillna(numbers.mean()).fillna(0).to_numpy(float).T
        )
        for by in map(outcome.among(training).at, horizons):
            if (
                by.censored_early.any()
                and predictors.size
                and (found := dependence(by, predictors)).p < EVIDENCE
            ):
                by = by.with_censoring_strata(strata(by, found.score))
            known = by.weighted_mass > 0
            y, weight = by.case[known].astype(int), by.weighted_mass[known]
            fitted = scikit.fit(self._estimator, x.iloc[training[known]], y, weight, self._seed)
            risks.append(np.asarray(fitted.predict_proba(x)[:, list(fitted.classes_).index(1)], float))
        return risks


class SurvivalEstimator(ScikitEstimator):
    """An estimator of scikit-survival. One with no survival curve is a score."""

    def __init__(self, estimator: Any, names: Sequence[str], seed: int) -> None:
        super().__init__(estimator, names, seed)
        self.ranks_only = not scikit.gives_curves(estimator)

    def _learn(
        self, x: pd.DataFrame, start: float, horizons: Sequence[float], outcome: Outcome
    ) -> list[Floats]:
        line, counted = outcome.timeline, outcome.count > 0
        y = np.empty(len(x), [("event", "?"), ("time", "f8")])
        y["event"], y["time"] = line.event, line.time
        fitted = scikit.fit(self._estimator, x[counted], y[counted], outcome.mass[counted], self._seed)
        if self.ranks_only:
            return [scikit.scores(fitted, x)] * len(horizons)
        return list(1 - scikit.survival(fitted, x, horizons))


def _levels(rows: pd.DataFrame, names: Sequence[str]) -> dict[str, pd.Index]:
    read = {name: columns.predictor(rows, name) for name in names}
    return {name: values.categories for name, values in read.items() if isinstance(values, pd.Categorical)}


def _indicators(rows: pd.DataFrame, name: str, levels: dict[str, pd.Index]) -> pd.DataFrame:
    if name not in levels:
        return pd.DataFrame({name: columns.numbers(rows, name)})
    factor = columns.levels(rows, name).set_categories(levels[name])
    indicators = pd.get_dummies(factor, prefix=name, drop_first=True, dtype=float)
    indicators[factor.isna()] = np.nan
    return indicators


def _as_given(rows: pd.DataFrame, name: str, levels: dict[str, pd.Index]) -> Any:
    """Text and categories in the type that the user's encoder expects; all else as numbers."""
    series = columns.column(rows, name).reset_index(drop=True)
    if series.dtype.kind != "O" and name not in levels:
        return columns.numbers(rows, name)
    factor = columns.levels(rows, name)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series
    if series.dtype.kind == "O" and (name in levels or not any(map(columns.is_number, factor.categories))):
        return series.astype(object).mask(factor.isna(), np.nan) if factor.isna().any() else series
    return factor.set_categories(levels[name]) if name in levels else columns.numbers(rows, name)


def _filled(df: pd.DataFrame, name: str) -> pd.Series:
    """A column's known values, repeated to its full length."""
    known = np.flatnonzero(~pd.isna(columns.predictor(df, name)))
    if not len(known):
        raise InputError(f"Column {name!r} has no values.")
    return columns.column(df, name).iloc[np.resize(known, len(df))].reset_index(drop=True)
