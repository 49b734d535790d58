"""What a wrong baseline hazard does to a model that ranks people as well as before."""

from typing import Any

import pandas as pd

from riskbook.analyses.comparison import compare
from riskbook.analyses.result import Result

HIGHEST_THRESHOLD = 0.9


def miscalibrated(df: pd.DataFrame, risk: str, factor: float, **options: Any) -> Result:
    """Compare the column `risk`, as `old`, with the same risks after their hazard is multiplied by `factor`.

    `options` are keywords of `compare`. The decision curve reaches `HIGHEST_THRESHOLD` whatever the factor.
    """
    scaled = f"{risk} × {factor:g}"
    df = df.assign(**{scaled: 1 - (1 - df[risk]) ** factor})
    return compare(df, old_risk=risk, new_risk=scaled, cuts=[HIGHEST_THRESHOLD], bootstrap=0, **options)
