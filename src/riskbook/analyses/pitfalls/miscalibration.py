"""What a wrong baseline hazard does to a model that ranks people as well as before."""

from typing import NamedTuple

import pandas as pd

from riskbook.api.comparison import compare
from riskbook.api.result import Result

HIGHEST_THRESHOLD = 0.9


class Miscalibrated(NamedTuple):
    """The risks as they were (`old`) and as scaled (`new`), and the smooth calibration curve of the latter."""

    result: Result
    calibration: pd.DataFrame


def miscalibrated(df: pd.DataFrame, risk: str, validated: Result, factor: float) -> Miscalibrated:
    """Multiply the hazard behind the column `risk` by `factor`. `validated` is `validate`'s result for it.

    The calibration curve is a spline in the log of that hazard, which `factor` only shifts. So the curve and
    its band keep their heights, and need no new bootstrap.
    """

    def scale(risks: pd.Series) -> pd.Series:
        return 1 - (1 - risks) ** factor

    name, curve = f"{risk} × {factor:g}", validated.curves.calibration
    result = compare(
        df.assign(**{name: scale(df[risk])}),
        old_risk=risk,
        new_risk=name,
        cuts=[HIGHEST_THRESHOLD],  # so that every decision curve reaches it
        bootstrap=0,
        **vars(validated.options),
    )
    return Miscalibrated(result, curve.assign(predicted=scale(curve["predicted"])))
