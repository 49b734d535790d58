"""A fitted model, apart from the people it was fitted to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from riskbook import columns
from riskbook.arrays import Floats, Ints
from riskbook.cohort import Cohort
from riskbook.errors import InputError, option
from riskbook.formula import conditions
from riskbook.formula.design import Design, encode, gaps
from riskbook.formula.expression import all_columns
from riskbook.models.coding import Labels, recode
from riskbook.models.fitted.offset import Offset
from riskbook.models.fitted.prediction import CoxEquation, Equation, Hazard
from riskbook.models.fitted.regression import Regression
from riskbook.models.fixed import FixedModel
from riskbook.models.ranges import Range, check_ranges
from riskbook.models.units import SAME_TIME
from riskbook.models.waivers import Waiver, Waivers
from riskbook.notes import Note, warning
from riskbook.solvers.newton import Unfittable

GLOBAL = "GLOBAL"  # as R calls the test of every term at once


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Model(FixedModel):
    """A Cox or logistic model, from `riskbook.fit` or `riskbook.load_model`. It holds no patient's row.

    The one that `fit` returns is exact, and so, like any exact fit, tells something of single people.
    What `save_model` writes, and what a result holds, does not.

    Attributes
    ----------
    kind : str
        `cox` or `logistic`.
    n, events : int
        The people analysed, and their events over all follow-up.
    competing_events : int or None
    loglik, r2, bic : float or None
        The log-likelihood, Nagelkerke's R² and the BIC; with competing events, of both causes' models together.
        The last two are None under sampling weights.
    proportional_hazards : pandas.DataFrame or None
        For a Cox model from `fit`, Grambsch and Therneau's test for each term, and then for all, as `GLOBAL`:
        `chisq`, `df` and `p`. With competing events it concerns the event's own model.
    time_unit : str or None
        The unit of its horizons, if it was stated.
    ranges : dict
        For each numeric column, the coarse range that held nearly all of its people.
    notes : list of str
    """

    kind: str
    design: Design
    offset: Offset | None = None  # the fixed model that its formula names
    equations: list[Equation]  # one for each imputation
    estimates: list[pd.DataFrame]  # for each cause: coef, se, and the df of its t distribution
    n: int
    events: int
    competing_events: int | None
    loglik: float
    r2: float | None
    bic: float | None
    last_times: list[float]  # the end of each stratum's follow-up
    time_unit: str | None = None
    risk_from: float = 0.0
    sound_from: float = 0.0  # earlier jumps of the baseline rest on a handful of late entrants
    ties: str | None
    strata: str | None
    strata_levels: list[str]
    labels: Labels
    ranges: dict[str, Range]
    remarks: list[Note]  # the `notes`, as data
    ph_tests: dict[str, tuple[float, float]] = field(default_factory=dict)  # by term, a χ² and its df
    conceal: "Callable[[], Model] | None" = None  # makes the shareable twin of an exact model
    file: str | None = None

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.remarks))

    @property
    def formula(self) -> str:
        return self.design.formula.text

    @property
    def description(self) -> str:
        return self.formula

    @property
    def source(self) -> str | None:
        return self.file

    @property
    def shareable(self) -> "Model":
        """The model as its file holds it, from which nobody's predictors can be worked out."""
        return replace(self.conceal(), file=self.file) if self.conceal else self

    @property
    def timed(self) -> bool:
        return self.kind == "cox"

    @property
    def last_time(self) -> float | None:
        """The end of follow-up, past which the model predicts nothing. None for a logistic model."""
        return max(self.last_times, default=None)

    @property
    def has_competing(self) -> bool:
        return len(self.estimates) > 1

    @property
    def columns(self) -> dict[str, bool]:
        """The columns that a prediction needs, and for each whether it is read as labels."""
        return all_columns(self._own_columns, self.built_on.columns if self.built_on else {})

    @property
    def optional_columns(self) -> dict[str, bool]:
        return all_columns(self.design.formula.optional_columns, super().optional_columns)

    @property
    def built_on(self) -> FixedModel | None:
        return self.offset.model if self.offset else None

    @property
    def offset_horizon(self) -> float | None:
        """Midway through follow-up, where every stratum has a baseline and no risk rounds to 1."""
        return (self.risk_from + min(self.last_times)) / 2 if self.timed else None

    def suited_to(self, df: pd.DataFrame) -> "Model":
        return replace(self, offset=self.offset.suited_to(df)) if self.offset else self

    @property
    def _own_columns(self) -> dict[str, bool]:
        used = self.design.formula.columns
        return {name: labels or name in self.design.levels for name, labels in used.items()} | (
            {self.strata: True} if self.strata and self.strata not in used else {}
        )

    @property
    def coef(self) -> pd.Series:
        """By term; a logistic model's intercept comes first. With imputations, pooled by Rubin's rules."""
        return self.estimates[0]["coef"]

    @property
    def se(self) -> pd.Series:
        """The standard errors of `coef`."""
        return self.estimates[0]["se"]

    @property
    def df(self) -> pd.Series:
        return self.estimates[0]["df"]

    @property
    def summary(self) -> pd.DataFrame:
        """Each term's coefficient, standard error, 95% interval and P value, in the event's own model."""
        return _summary(self.estimates[0])

    @property
    def competing(self) -> pd.DataFrame | None:
        """The same for the competing event's model, if there is one."""
        return _summary(self.estimates[1]) if self.has_competing else None

    @property
    def proportional_hazards(self) -> pd.DataFrame | None:
        if not self.ph_tests:
            return None
        tests = pd.DataFrame(self.ph_tests.values(), pd.Index(self.ph_tests, name="term"), ["chisq", "df"])
        return tests.assign(p=special.chdtrc(tests["df"], tests["chisq"]))

    @property
    def centre(self) -> pd.Series:
        """The terms of the person whom a Cox model's `baseline` describes."""
        return pd.Series(self._hazards[0][0].centre, self.design.matrix_names, name="centre")

    def baseline(self, times: ArrayLike) -> Floats:
        """The cumulative hazard at `centre`, by cause, stratum and time; over imputations, its geometric mean."""
        centre = self._hazards[0][0].centre
        each = [
            [
                [h.cumulative(t) * np.exp((centre - h.centre) @ h.coef) for t in np.ravel(times)]
                for h in causes
            ]
            for causes in self._hazards
        ]
        with np.errstate(divide="ignore"):
            return np.exp(np.log(each).mean(axis=0)).swapaxes(1, 2)

    def predict_risk(self, df: pd.DataFrame, horizon: float | None = None) -> pd.Series:
        """Predict each row's risk by `horizon`, in the unit of the fitted times; a logistic model takes none.

        The result has the rows' order and index, and is NaN where a predictor is missing. With imputations
        it is the mean of their models' risks.
        """
        return pd.Series(self.risks(df, [horizon])[0], df.index, name="risk")

    def risks(self, df: pd.DataFrame, horizons: Sequence[float | None], start: float = 0.0) -> list[Floats]:
        times = [self._time(horizon, start) for horizon in horizons]
        df = self._as_fitted(df)
        needed = self._own_columns | ({self.offset.column: False} if self.offset else {})
        complete = ~np.any([np.zeros(len(df), bool), *gaps(df, needed).values()], axis=0)
        risks = np.full((len(times), len(df)), np.nan)
        if complete.any():
            rows = df if complete.all() else df[complete]
            x, stratum = self.design.matrix(rows), self._stratum(rows, max(times))
            total = sum(np.array(equation.risks(x, stratum, times, start)) for equation in self.equations)
            risks[:, complete] = total / len(self.equations)
        return list(risks)

    def check_rows(self, df: pd.DataFrame, waived: Waivers) -> list[Note]:
        notes = self.built_on.check_rows(df, waived) if self.built_on else []
        df = recode(df, self.labels, self.ranges)
        if Waiver.LEVELS not in waived:
            named = conditions.named_labels(factor.node for factor in self.design.formula.factors)
            conditions.refuse_missing_words(df, named, f"give {option.allow:levels}")
            conditions.refuse_absent_labels(df, named, f"give {option.allow:levels}")
            conditions.refuse_other_spellings(df, named, f"give {option.allow:levels}")
        return notes + check_ranges(df, self.ranges, waived)

    def check_people(self, cohort: Cohort, waived: Waivers) -> list[Note]:
        if (gain := self._chi_square_if_fitted_to(cohort)) is None:
            return []
        # Optimism is about terms / √χ² standard errors. Past two, the intervals would miss the truth.
        terms = len(self.design.names)
        if terms > 2 * math.sqrt(max(gain, terms)) and Waiver.APPARENT not in waived:
            raise InputError(
                f"The model was fitted to these very people, and its {terms} coefficients would flatter it in them. "
                f'Give its formula, {option.model:"{self.formula}"}, to have it cross-validated. '
                f"For the apparent values, give {option.allow:apparent}."
            )
        wording = (
            "The model was fitted to these very people, so this is its apparent performance, not a validation. "
            "Give its formula to have it cross-validated."
        )
        return [warning("same_people", wording)]

    def _as_fitted(self, df: pd.DataFrame) -> pd.DataFrame:
        """The table as the design reads it: with any offset, and in the codes of the fit."""
        return recode(self.offset.added_to(df, self.timed) if self.offset else df, self.labels, self.ranges)

    def _chi_square_if_fitted_to(self, cohort: Cohort) -> float | None:
        """The model's likelihood-ratio χ², if fitting it to this cohort gives it back."""
        dataset = cohort.datasets[0]
        outcome = dataset.outcome
        if (self.n, self.events, self.timed) != (
            cohort.n,
            outcome.timeline.event.sum(),
            not outcome.is_binary,
        ):
            return None
        rows = self._as_fitted(dataset.rows)
        try:
            stratum = self._stratum(rows, 0.0)
            stratum = None if stratum is None else stratum[dataset.order]
            x = self.design.matrix(rows, dataset.order)
            fit = Regression(x, self.design.names, outcome, stratum, self.ties or "efron").fit
        except Unfittable:
            return None
        # In standard errors; imputations differ from run to run.
        slack = 0.05 if len(self.equations) == 1 else 2
        if not len(self.coef) or (abs(fit.solutions[0].coef - self.coef) > slack * self.se).any():
            return None
        return 2 * (fit.loglik - fit.null_loglik) / float(np.mean(outcome.mass))

    @property
    def _hazards(self) -> list[list[Hazard]]:
        return [equation.hazards for equation in self.equations if isinstance(equation, CoxEquation)]

    def _stratum(self, df: pd.DataFrame, horizon: float) -> Ints | None:
        if not (name := self.strata):
            return None
        stratum = encode(
            df, name, columns.levels(df, name), self.strata_levels, columns.value_labels(df, name)
        )
        refuse_short_strata(name, self.strata_levels, self.last_times, stratum, horizon)
        return stratum

    def _time(self, horizon: float | None, start: float) -> float:
        if not self.timed:
            if horizon is not None or start:
                raise InputError(
                    f"A logistic model has no time. Leave out {option.horizon} and {option.landmark}."
                )
            return math.inf
        last = self.last_time or 0.0
        if horizon is None or not self.risk_from < horizon <= last * (1 + SAME_TIME):
            needs = (
                f"A Cox model needs a horizon above {self.risk_from:g} and within the follow-up that it was fitted "
                f"to, which ends at {last:g}{f' {self.time_unit}' if self.time_unit else ''}"
            )
            raise InputError(
                f"{needs}. Give {option.horizon}, and for a cohort its {option.time} too."
                if horizon is None
                else f"{needs}; it was given {horizon:g}. If the units differ (days against years?), state "
                f"{option.time_unit} when fitting and here, and times are converted."
            )
        if start < self.sound_from:
            raise InputError(
                "This model's baseline has a jump from a time when only a handful of people had entered, so its "
                f"risks cannot be trusted. Fit it with {option.landmark:{self.sound_from:g}}."
            )
        return horizon

    def __repr__(self) -> str:
        title = (
            f"{self.kind.capitalize()} model of {self.n:,} people with {self.events:,} events: {self.formula}"
        )
        parts = [title, self.summary]
        if self.has_competing:
            parts += ["The competing event:", self.competing]
        if self.ph_tests:
            parts += ["The test of proportional hazards:", self.proportional_hazards]
        tables = [
            p.to_string(float_format="{:.4g}".format) if isinstance(p, pd.DataFrame) else p for p in parts
        ]
        return "\n".join(map(str, [*tables, *self.notes]))


def refuse_short_strata(
    name: str, levels: list[str], last_times: list[float], stratum: Ints, horizon: float
) -> None:
    """Refuse the strata, among those of some rows, whose follow-up ends before the horizon."""
    short = (np.array(last_times) * (1 + SAME_TIME) < horizon)[stratum]
    if short.any():
        ends = [f"at {last_times[s]:g} in {levels[s]!r}" for s in np.unique(stratum[short])]
        more = f" and early in {len(ends) - 5:,} more" if len(ends) > 5 else ""
        raise InputError(
            f"Follow-up in the strata of {name} ends {', '.join(ends[:5])}{more}, so there is no risk by "
            f"{horizon:g} there. Choose an earlier {option.horizon}, merge the stratum with another, or put {name} in "
            f"the formula in place of {option.strata}."
        )


def _summary(estimates: pd.DataFrame) -> pd.DataFrame:
    coef, se, df = estimates["coef"], estimates["se"], estimates["df"]
    margin = special.stdtrit(df, 0.975) * se
    p = 2 * special.stdtr(df, -abs(coef / se))
    return pd.DataFrame({"coef": coef, "se": se, "lower": coef - margin, "upper": coef + margin, "p": p})
