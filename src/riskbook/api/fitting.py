"""Fit a model to a cohort."""

from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from riskbook.api.speaking import announce, spelt_out
from riskbook.errors import InputError
from riskbook.evaluation.plan import make_plan
from riskbook.inference.refitting import FormulaModel
from riskbook.io.intake import outcome_options, read_cohort
from riskbook.io.options import DataKeywords
from riskbook.models.fitted import Model
from riskbook.models.formula import parse

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame


@spelt_out
def fit(df: "IntoDataFrame", formula: str, *, seed: int = 1, **data: Unpack[DataKeywords]) -> Model:
    """Fit a Cox model to a time-to-event outcome, or a logistic model to a binary one.

    With competing events there is a Cox model for each cause. A model takes its horizon when it predicts.

    Parameters
    ----------
    df : DataFrame
        One row for each person. Rows with a gap in a column that is used are left out, unless imputed.
    formula : str
        The right-hand side, such as ``"age + log(sbp) + C(grade) + smoker:age"``.
    seed : int
        For `impute`.
    **data
        `event`, and for a Cox model `time`; and any other keyword of `OutcomeOptions`.

    Raises
    ------
    ValueError
        For bad input, and for a constant, collinear or separating term, which it names.

    Examples
    --------
    >>> gbsg = riskbook.load_example("gbsg")
    >>> model = riskbook.fit(gbsg, "age + C(grade)", time="rfstime", event="status", time_unit="days")
    >>> model.coef.index.tolist()
    ['age', 'grade[2]', 'grade[3]']
    """
    options, parsed = outcome_options(data), parse(formula)
    cohort = read_cohort(df, options, parsed.columns, make_plan(seed=seed).seed)
    model = FormulaModel(parsed, options.ties).fit(cohort)
    return replace(model, notes=announce(model.notes))


@spelt_out
def fit_cox(df: "IntoDataFrame", formula: str, *, seed: int = 1, **data: Unpack[DataKeywords]) -> Model:
    """`fit`, for a Cox model.

    Examples
    --------
    >>> gbsg = riskbook.load_example("gbsg")
    >>> model = riskbook.fit_cox(gbsg, "age + log(nodes)", time="rfstime", event="status")
    >>> len(model.predict_risk(gbsg, horizon=1826))
    686
    """
    if not outcome_options(data).timed:
        raise InputError("A Cox model needs follow-up. Give time=, or use fit_logistic for a binary outcome.")
    return fit(df, formula, seed=seed, **data)


@spelt_out
def fit_logistic(df: "IntoDataFrame", formula: str, *, seed: int = 1, **data: Unpack[DataKeywords]) -> Model:
    """`fit`, for a logistic model.

    Examples
    --------
    >>> riskbook.fit_logistic(riskbook.load_example("gbsg"), "age", event="hormon").coef.index.tolist()
    ['Intercept', 'age']
    """
    if outcome_options(data).timed:
        raise InputError("A logistic model ignores follow-up. Leave time= out, or use fit_cox.")
    return fit(df, formula, seed=seed, **data)
