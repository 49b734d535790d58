"""Does a new model do better than an old one?"""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from riskbook.api.evaluation import Fixed, RiskColumn, evaluate, fixed_model
from riskbook.api.fitting import read_formula
from riskbook.api.result import Result
from riskbook.errors import InputError
from riskbook.evaluation.plan import Risks, make_plan
from riskbook.io.cohort import outcome_options


def compare(
    df: pd.DataFrame,
    *,
    cuts: Risks,
    old: Any = None,
    new: Any = None,
    old_risk: str | None = None,
    new_risk: str | None = None,
    thresholds: Risks | None = None,
    bootstrap: int = 1000,
    seed: int = 1,
    jobs: int | None = None,
    measures: Iterable[str] | None = None,
    **outcome: Any,
) -> Result:
    """Compare two risk models on the same complete rows.

    Parameters
    ----------
    df : pandas.DataFrame
        One row for each person.
    cuts : list of float
        Risks by the horizon that divide the categories.
    old, new : str or fitted model
        Two formulas, which are fitted here and again in every bootstrap replicate. Or fitted models, from
        `riskbook.fit` or lifelines, which are held fixed.
    old_risk, new_risk : str
        Instead, columns of risks by the horizon, which are held fixed.
    thresholds : list of float, optional
        Risks at which to report net benefit; by default the cuts.
    bootstrap : int
        The number of replicates. With 0, only fixed risks get intervals, and only analytic ones.
    seed, jobs : int
        A seed gives the same result with any number of threads; by default every core is used, from 10,000 rows.
    measures : list of str, optional
        Compute only these measures, and those of the likelihood: much faster in a simulation.
    **outcome
        `event`; `time` and `horizon`, unless the outcome is binary; and any other keyword of `OutcomeOptions`.

    Returns
    -------
    Result

    Raises
    ------
    ValueError
        For bad input, naming the cause.
    """
    if cuts is None:
        raise InputError("Give --cuts, the risks that divide the categories, such as 0.05,0.1,0.2.")
    options, plan = outcome_options(outcome), make_plan(cuts, thresholds, bootstrap, seed, jobs, measures)
    formulas, fixed = {}, dict[str, Fixed]()
    for name, model, column in (("old", old, old_risk), ("new", new, new_risk)):
        if (model is None) == (column is None):
            raise InputError(f"Give the {name} model either as --{name} FORMULA or as --{name}-risk COLUMN.")
        if isinstance(model, str):
            formulas[name] = read_formula(model, options)
        else:
            fixed[name] = fixed_model(model) if column is None else RiskColumn(column)
    if formulas and fixed:
        raise InputError(
            "One model is a formula and the other has fixed risks, which would favour the one fitted here. "
            "Give --old and --new as formulas, or --old-risk and --new-risk as columns."
        )
    return evaluate(df, formulas, fixed, options, plan)
