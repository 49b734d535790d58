"""Let a fitted lifelines model stand in for one of ours. lifelines is never imported here."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.errors import InputError, option
from riskbook.models.adapters.scikit import BATCH, is_a
from riskbook.models.fixed import FixedModel, Withheld
from riskbook.models.protocol import Learner
from riskbook.models.ranges import Range, check_ranges, widened
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note, warning


class LifelinesModel(FixedModel):
    """A fitted regression model of lifelines, whose columns get the checks that our own models' get."""

    kind = "lifelines"

    def __init__(self, fitter: Any) -> None:
        name = type(fitter).__name__
        if not hasattr(fitter, "fit"):
            raise InputError(
                f"A model must be a formula, a file, a fitted model or (estimator, columns), not a {name}."
            )
        if not (is_regression(fitter) and hasattr(fitter, "durations")):
            raise InputError(
                f"This {name} is not a fitted lifelines regression of right-censored times. Give an unfitted {name} "
                "with its columns, as (estimator, ['age', 'sbp']), to be refitted in each fold. If it was fitted "
                "elsewhere, give its risks."
            )
        refuse_entry(fitter, getattr(fitter, "entry_col", None) is not None)
        self._fitter, self._levels = fitter, _known_levels(fitter)

    @property
    def description(self) -> str:
        return f"lifelines {type(self._fitter).__name__}"

    @property
    def last_time(self) -> float:
        return float(np.max(self._fitter.durations))

    @property
    def has_competing(self) -> bool:
        return False

    @property
    def columns(self) -> dict[str, bool]:
        mappings = self._fitter.regressors.mappings.values()
        names = [name for spec in mappings for name in sorted(getattr(spec, "required_variables", spec))]
        return {str(name): name in self._levels for name in [*names, *self._levels] if name != "Intercept"}

    @property
    def shareable(self) -> "Withheld":
        """A fitter keeps the time, event and score of everyone whom it was fitted to."""
        return Withheld(self.description, self.columns)

    def summarise(self, learners: Sequence[Learner], cohort: Cohort) -> None:
        return None

    def check_rows(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        """lifelines keeps each column's mean and spread, from which a range is inferred."""
        means, spreads = (getattr(self._fitter, name, pd.Series()) for name in ("_norm_mean", "_norm_std"))
        plain = [
            name
            for name, labels in self.columns.items()
            if not labels and name in means.index and name in spreads.index
        ]
        ranges = {
            n: Range(*widened(means[n] - 2.5 * spreads[n], means[n] + 2.5 * spreads[n]))
            for n in plain
            if spreads[n] > 0.51
        }
        return check_ranges(df, ranges, waived)

    def check(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        notes, line = super().check(cohort, waived), cohort.datasets[0].outcome.timeline
        if not np.array_equal(np.sort(self._fitter.durations), line.sorted_time):
            return notes
        wording = "The {model} was fitted to these very people, so this is its apparent performance, not a validation."
        apparent = warning("same_people", wording, model=self.description)
        if Waiver.APPARENT not in waived:
            raise InputError(
                f"{apparent.text} Give it unfitted, as (estimator, columns), to be cross-validated; "
                f"or give {option.allow:apparent}."
            )
        return [*notes, apparent]

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        if horizon is None or horizon > self.last_time:
            raise InputError(
                f"The {self.description} needs a horizon within its follow-up, which ends at {self.last_time:g}."
            )
        rows = pd.DataFrame({name: self._read(df, name) for name in self.columns}, pd.RangeIndex(len(df)))
        complete, risk = rows.notna().all(axis=1).to_numpy(), np.full(len(df), np.nan)
        if complete.any():
            self._refuse_short_strata(rows[complete], horizon)
            risk[complete] = lifelines_risks(self._fitter, rows[complete], [horizon])[0]
        return pd.Series(risk, df.index, name="risk")

    def _refuse_short_strata(self, rows: pd.DataFrame, horizon: float) -> None:
        """lifelines would carry a stratum's curve flat past the end of its follow-up."""
        if not (_is_breslow(self._fitter) and self._fitter.strata):
            return
        times = self._fitter._predicted_partial_hazards_["T"]  # its only record of who was in which stratum
        strata = list(times.index.names)
        ends = times.groupby(level=strata).max().reset_index()
        for *levels, end in ends[ends["T"] < horizon].itertuples(index=False):
            if (rows[strata] == levels).all(axis=1).any():
                raise InputError(
                    f"Follow-up in the stratum {columns.listed(levels)} of the {self.description} ends at {end:g}, "
                    f"so there is no risk by {horizon:g} there. Choose an earlier {option.horizon}, "
                    f"or leave those people out."
                )

    def _read(self, df: pd.DataFrame, name: str) -> Any:
        if (known := self._levels.get(name)) is None:
            return columns.numbers(df, name)
        own, levels = {columns.spell(level): level for level in known}, columns.levels(df, name)
        problem = (
            f"{name} has a level that the model was not fitted with; its levels are {columns.listed(own)}"
        )
        columns.refuse_rows(df, ~(levels.isin(own) | levels.isna()), problem, levels)
        return np.array([*map(own.get, levels.categories), None], object)[levels.codes]


def _known_levels(fitter: Any) -> dict[str, list]:
    """The levels of each column that the model's formula reads as a factor, and of its strata."""
    levels: dict[str, list] = {}
    for spec in fitter.regressors.mappings.values():
        for factor, (_, state) in getattr(spec, "encoder_state", {}).items():
            if "categories" in state and (
                found := re.fullmatch(r"(?:C\(\s*)?`?([^`(),]+)`?\s*(?:[,)].*)?", factor)
            ):
                levels[found[1]] = list(state["categories"])
    strata = getattr(fitter, "strata", None) or []
    for at, name in enumerate([strata] if isinstance(strata, str) else strata):
        curves = fitter.baseline_cumulative_hazard_.columns  # one for each combination
        levels[name] = list(dict.fromkeys(each[at] if isinstance(each, tuple) else each for each in curves))
    return levels


def is_regression(fitter: Any) -> bool:
    """Whether it is a fitter of lifelines that gives a survival curve from a row of predictors."""
    return is_a(fitter, "CoxPHFitter", "ParametricRegressionFitter", "AalenAdditiveFitter")


def is_step_function(fitter: Any) -> bool:
    return _is_breslow(fitter) or is_a(fitter, "AalenAdditiveFitter")


def lifelines_risks(fitter: Any, rows: pd.DataFrame, horizons: Sequence[float]) -> list[Floats]:
    """Each row's risk by each horizon."""
    times, rows = np.array(horizons, float), rows.reset_index(drop=True)
    if is_a(fitter, "AalenAdditiveFitter"):
        return _additive_risks(fitter, rows, times)
    if _is_breslow(fitter):  # which lifelines would interpolate, so ask at its last step
        steps = np.r_[-1, fitter.baseline_cumulative_hazard_.index]
        times = steps[np.searchsorted(steps, times, "right") - 1]
    asked = np.unique(times.clip(0))
    curves = fitter.predict_survival_function(rows, times=asked)
    if not np.array_equal(curves.index, asked):
        raise InputError(f"{type(fitter).__name__} does not predict at the times asked for. Give its risks.")
    survival = curves.reindex(columns=rows.index).to_numpy()
    return [(1 - survival[np.searchsorted(asked, time)]) * (time >= 0) for time in times]


def refuse_entry(fitter: Any, delayed: bool) -> None:
    if delayed and _is_breslow(fitter):
        raise InputError(
            "The baseline hazard of lifelines' Cox model ignores delayed entry, so its risks are too low. "
            "Give the formula to riskbook.fit or to compare, with entry=."
        )


def _additive_risks(fitter: Any, rows: pd.DataFrame, times: Floats) -> list[Floats]:
    """Aalen's model predicts at all its own times, whichever are asked for. A negative risk is taken as 0."""
    batches = []
    for at in range(0, len(rows), BATCH):
        curves = fitter.predict_survival_function(rows.iloc[at : at + BATCH])
        survival = np.vstack([np.ones(curves.shape[1]), curves.to_numpy()])
        batches.append(survival[np.searchsorted(curves.index, times, "right")])
    return list(1 - np.hstack(batches).clip(max=1))


def _is_breslow(fitter: Any) -> bool:
    return getattr(fitter, "baseline_estimation_method", None) == "breslow"
