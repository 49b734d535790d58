"""Fit a model to a cohort."""

from typing import Any

import numpy as np
import pandas as pd

from riskbook.cohort import Cohort
from riskbook.columns import fold, value_labels
from riskbook.errors import InputError
from riskbook.inference.pooling import pool
from riskbook.io.cohort import outcome_options, read_cohort
from riskbook.io.follow_up import OutcomeOptions
from riskbook.models.design import Design
from riskbook.models.fitted import Model
from riskbook.models.formula import Formula, parse
from riskbook.models.regression import Regression
from riskbook.solvers.newton import INTERCEPT


def fit(df: pd.DataFrame, formula: str, **outcome: Any) -> Model:
    """Fit a Cox model to a time-to-event outcome, or a logistic model to a binary one.

    Parameters
    ----------
    df : pandas.DataFrame
        One row for each person. Rows with a missing value in a column that is used are left out.
    formula : str
        The right-hand side, such as ``"age + log(sbp) + C(grade) + smoker:age"``.
    **outcome
        `event`, and for a Cox model `time`; and any other keyword of `OutcomeOptions` but `horizon`.

    Returns
    -------
    Model

    Raises
    ------
    ValueError
        For bad input, and for a constant, collinear or separating term, which it names.
    """
    options = outcome_options(outcome)
    if options.horizon is not None:
        raise InputError(
            "A model is fitted on all follow-up, so it takes no horizon. Give that when you predict."
        )
    parsed = read_formula(formula, options)
    cohort = read_cohort(df, options, parsed.columns)
    design = Design.learn(parsed, cohort.rows)
    return summarise(design, regressions(design, cohort, options), cohort, options)


def fit_cox(df: pd.DataFrame, formula: str, **outcome: Any) -> Model:
    """`fit`, for a Cox model: ``fit_cox(df, "age + log(sbp)", time="time", event="event")``."""
    if not outcome_options(outcome).timed:
        raise InputError("A Cox model needs follow-up. Give time=, or use fit_logistic for a binary outcome.")
    return fit(df, formula, **outcome)


def fit_logistic(df: pd.DataFrame, formula: str, **outcome: Any) -> Model:
    """`fit`, for a logistic model: ``fit_logistic(df, "age + bmi", event="diabetes")``."""
    if outcome_options(outcome).timed:
        raise InputError("A logistic model ignores follow-up. Leave time= out, or use fit_cox.")
    return fit(df, formula, **outcome)


def read_formula(text: str, options: OutcomeOptions) -> Formula:
    """Parse a formula, and refuse one that would predict the outcome from itself."""
    if not isinstance(text, str):
        raise InputError(f"A formula must be text, such as 'age + log(sbp)', not {type(text).__name__}.")
    formula = parse(text)
    outcome = {fold(name) for name in (options.event, options.time, options.end) if name is not None}
    for name in formula.columns:
        if fold(name) in outcome:
            raise InputError(f"The formula {text!r} uses {name!r}, which is part of the outcome. Remove it.")
    return formula


def regressions(design: Design, cohort: Cohort, options: OutcomeOptions) -> list[Regression]:
    """Bind a design to each imputation."""
    return [
        Regression(design.matrix(c.rows, c.order), design.names, c.outcome, c.stratum, options.ties)
        for c in cohort.copies
    ]


def summarise(design: Design, fitted: list[Regression], cohort: Cohort, options: OutcomeOptions) -> Model:
    """Keep what a model needs for prediction and reporting, and nothing of the people."""
    fits, outcome = [regression.fit for regression in fitted], fitted[0].outcome
    pooled = pool([f.solutions[0].coef for f in fits], [f.solutions[0].se for f in fits])
    terms = pd.Index([INTERCEPT] * outcome.is_binary + design.names, name="term")
    likelihood = outcome.weight is None  # a weighted one is no likelihood
    used = [*design.formula.columns, *filter(None, [options.strata])]
    return Model(
        design=design,
        equations=[f.equation for f in fits],
        coef=pd.Series(pooled.estimate, terms, name="coef"),
        se=pd.Series(pooled.se, terms, name="se"),
        df=pd.Series(pooled.df, terms, name="df"),
        n=cohort.n,
        events=int(np.count_nonzero(outcome.timeline.event)),
        loglik=float(np.mean([f.loglik for f in fits])),
        r2=float(np.mean([f.r2 for f in fits])) if likelihood else None,
        bic=float(np.mean([f.bic for f in fits])) if likelihood else None,
        last_time=None if outcome.is_binary else float(outcome.timeline.sorted_time[-1]),
        time_unit=options.unit,
        ties=None if outcome.is_binary else options.ties,
        strata=options.strata,
        strata_levels=cohort.strata,
        labels={
            name: labels for name in used if cohort.rows.attrs and (labels := value_labels(cohort.rows, name))
        },
        notes=cohort.notes,
    )
