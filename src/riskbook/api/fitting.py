"""Fit a model to a cohort."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from riskbook.api.keywords import DATA_OPTIONS, among, with_options
from riskbook.api.running import cohort_for
from riskbook.api.warning import warn
from riskbook.errors import InputError
from riskbook.evaluation.plan import make_plan
from riskbook.formula.parser import parse
from riskbook.io.intake import outcome_options
from riskbook.io.missing import declare_missing
from riskbook.io.model_choice import formula_model
from riskbook.io.reading import as_frame
from riskbook.models.fitted.model import Model

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame


@with_options(*DATA_OPTIONS, "seed", "extrapolate", "allow")
def fit(df: "IntoDataFrame", formula: str, **options: Any) -> Model:
    """Fit a Cox model to a time-to-event outcome, or a logistic model to a binary one.

    With competing events there is a Cox model for each cause. A model takes its horizon when it predicts.

    Parameters
    ----------
    df : DataFrame
        One row for each person. Rows with a gap in a column that is used are left out, unless imputed.
    formula : str
        The right-hand side, such as ``"age + log(sbp) + C(grade) + smoker:age"``.
    **options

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
    data, plan = outcome_options(among(options, DATA_OPTIONS)), make_plan(**options)
    unfitted, table = formula_model(parse(formula), data.ties), as_frame(df)
    unfitted = unfitted.suited_to(declare_missing(table, data.missing)) if unfitted.offset else unfitted
    cohort = cohort_for(table, {"new": unfitted}, data, plan)
    model = unfitted.fit(replace(cohort, notes=cohort.notes + unfitted.check(cohort, plan.waived)))
    warn(model.remarks)
    return model


@with_options(*DATA_OPTIONS, "seed", "extrapolate", "allow")
def fit_cox(df: "IntoDataFrame", formula: str, **options: Any) -> Model:
    """`fit`, for a Cox model.

    Parameters
    ----------
    df : DataFrame
        One row for each person.
    formula : str
        The right-hand side.
    **options

    Examples
    --------
    >>> gbsg = riskbook.load_example("gbsg")
    >>> model = riskbook.fit_cox(gbsg, "age + log(nodes)", time="rfstime", event="status")
    >>> len(model.predict_risk(gbsg, horizon=1826))
    686
    """
    if not outcome_options(among(options, DATA_OPTIONS)).timed:
        raise InputError("A Cox model needs follow-up. Give time=, or use fit_logistic for a binary outcome.")
    return fit(df, formula, **options)


@with_options(*DATA_OPTIONS, "seed", "extrapolate", "allow")
def fit_logistic(df: "IntoDataFrame", formula: str, **options: Any) -> Model:
    """`fit`, for a logistic model.

    Parameters
    ----------
    df : DataFrame
        One row for each person.
    formula : str
        The right-hand side.
    **options

    Examples
    --------
    >>> riskbook.fit_logistic(riskbook.load_example("gbsg"), "age", event="hormon").coef.index.tolist()
    ['Intercept', 'age']
    """
    if outcome_options(among(options, DATA_OPTIONS)).timed:
        raise InputError("A logistic model ignores follow-up. Leave time= out, or use fit_cox.")
    return fit(df, formula, **options)
