"""One position of the miscalibration slider."""

from matplotlib.figure import Figure

from riskbook.analyses.pitfalls.miscalibration import HIGHEST_THRESHOLD, Miscalibrated
from riskbook.report.curves import draw_calibration, draw_decision
from riskbook.report.style import new_figure


def miscalibration_frame(scaled: Miscalibrated) -> Figure:
    """Draw the calibration and decision curves of scaled risks, on axes that do not move with the factor."""
    result = scaled.result
    figure, (left, right) = new_figure(1, 2, height=3.5, layout="none")
    figure.subplots_adjust(left=0.1, right=0.98, bottom=0.14, top=0.91, wspace=0.3)
    draw_calibration(left, scaled.calibration, result.curves.deciles)
    draw_decision(right, result.curves.decision, {"old": "As fitted", "new": "Scaled"})
    ratio, auc = (result.get(name, "new")["estimate"] for name in ("oe_ratio", "auc"))
    top = 100 * result.participants.observed_risk
    left.set_title(f"O/E {ratio:.2f}, AUC {auc:.3f}")
    right.set(title="Decision curve", xlim=(0, HIGHEST_THRESHOLD), ylim=(-0.4 * top, 1.05 * top))
    return figure
