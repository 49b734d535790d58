"""Fit a model to a cohort."""

from dataclasses import replace
from typing import Any

import pandas as pd

from riskbook.cohort import Cohort
from riskbook.columns import fold
from riskbook.errors import InputError
from riskbook.inference.refitting import FormulaModel, FormulaRegression
from riskbook.io.cohort import outcome_options, read_cohort
from riskbook.io.follow_up import OutcomeOptions
from riskbook.models.design import Design
from riskbook.models.fitted import Model
from riskbook.models.formula import Formula, parse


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
    return replace(FormulaModel(parsed, options.ties).fit(cohort), strata=options.strata)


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


def regressions(design: Design, cohort: Cohort, options: OutcomeOptions) -> list[FormulaRegression]:
    return [FormulaRegression(design, copy, options.ties, []) for copy in cohort.copies]


def summarise(
    design: Design, fitted: list[FormulaRegression], cohort: Cohort, options: OutcomeOptions
) -> Model:
    return replace(
        FormulaModel(design.formula, options.ties).summarise(fitted, cohort), strata=options.strata
    )
