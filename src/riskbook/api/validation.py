"""Does a model hold in another cohort?"""

import os
from collections.abc import Iterable
from typing import Any

import pandas as pd

from riskbook.api.evaluation import RiskColumn, evaluate, fixed_model
from riskbook.api.result import Result
from riskbook.errors import InputError
from riskbook.evaluation.plan import Risks, make_plan
from riskbook.io.cohort import outcome_options

THRESHOLDS = (0.05, 0.1, 0.2)


def validate(
    df: pd.DataFrame,
    *,
    risk: str | None = None,
    model: Any = None,
    thresholds: Risks | None = None,
    bootstrap: int = 1000,
    seed: int = 1,
    jobs: int | None = None,
    measures: Iterable[str] | None = None,
    **outcome: Any,
) -> Result:
    """Judge one model's risks, held fixed, in a cohort. The result calls the model `new`.

    Parameters
    ----------
    df : pandas.DataFrame
        One row for each person.
    risk : str
        A column of risks by the horizon.
    model : fitted model or path
        Instead, a model from `riskbook.fit` or lifelines, or the file of a saved one.
    thresholds : list of float, optional
        Risks at which to report net benefit; by default 0.05, 0.1 and 0.2.
    bootstrap, seed, jobs, measures, **outcome
        As for `compare`.

    Returns
    -------
    Result
    """
    options = outcome_options(outcome)
    plan = make_plan(None, THRESHOLDS if thresholds is None else thresholds, bootstrap, seed, jobs, measures)
    if (risk is None) == (model is None):
        raise InputError("Give either --risk, a column of predicted risks, or --model, a fitted model.")
    if isinstance(model, str | os.PathLike):
        from riskbook.io.model_file import load_model  # pydantic is slow to import

        model = load_model(model)
    return evaluate(df, {}, {"new": fixed_model(model) if risk is None else RiskColumn(risk)}, options, plan)
