"""What a wrong baseline hazard does to a model that ranks people as well as before."""

from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from riskbook.api.comparison import compare
from riskbook.api.result import Result
from riskbook.report.curves import draw_calibration, draw_decision
from riskbook.report.style import new_figure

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
        horizon=validated.horizon,
        **vars(validated.options),
    )
    return Miscalibrated(result, curve.assign(predicted=scale(curve["predicted"])))


def miscalibration_frame(scaled: Miscalibrated) -> Figure:
    """Draw the calibration and decision curves of scaled risks, on axes that do not move with the factor."""
    result = scaled.result
    figure, (left, right) = new_figure(1, 2, height=3.5, layout="none")
    figure.subplots_adjust(left=0.1, right=0.98, bottom=0.14, top=0.91, wspace=0.3)
    draw_calibration(left, scaled.calibration, result.curves.deciles)
    draw_decision(right, result.curves.decision, {"old": "As fitted", "new": "Scaled"})
    ratio, auc = (result.get(name, "new")["estimate"] for name in ("oe_ratio", "auc"))
    top = 100 * (result.participants.observed_risk or 0)
    left.set_title(f"O/E {ratio:.2f}, AUC {auc:.3f}")
    right.set(title="Decision curve", xlim=(0, HIGHEST_THRESHOLD), ylim=(-0.4 * top, 1.05 * top))
    return figure
