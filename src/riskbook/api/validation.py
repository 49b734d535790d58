"""Does a model hold in this cohort?"""

from typing import TYPE_CHECKING, Any

from riskbook.api.keywords import OPTIONS, with_options
from riskbook.api.result import Result
from riskbook.api.running import Risks, run, with_risks
from riskbook.errors import InputError, option
from riskbook.io.model_choice import ModelChoice, by_name, split_name

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame


@with_options(*OPTIONS)
def validate(
    df: "IntoDataFrame",
    *,
    risk: Risks | None = None,
    model: ModelChoice | None = None,
    **options: Any,
) -> Result:
    """Evaluate one model in a cohort. The result calls it `new`, unless it is given as ``"NAME=MODEL"``.

    Parameters
    ----------
    df : DataFrame
        One row for each person.
    risk : str or array_like
        A column of risks for each horizon, or the risks themselves.
    model : str or model
        Instead, any model that `compare` takes. A formula or an estimator gets an internal validation.
    **options

    Returns
    -------
    Result
        Each measure, with its interval.

    Examples
    --------
    >>> import riskbook
    >>> result = riskbook.validate(
    ...     riskbook.load_example("gbsg"), time="rfstime", event="status", horizon=1826,
    ...     model="age + size + log(nodes)", bootstrap=100,
    ... )
    >>> bool(result.get("calibration_slope").estimate < 1)
    True
    """
    if (risk is None) == (model is None):
        raise InputError(
            f"Give either {option.risk}, a column of predicted risks, or {option.model}, a formula or a fixed model."
        )
    if risk is not None:
        df, model = with_risks(df, risk, "risk")
    name, model = split_name(model)
    return run(df, by_name({name or "new": model}), options)
