"""Figures from the result of `compare` or `validate`. They show curves and groups, never a person.

Each takes a result and returns a matplotlib figure. `names` says what to call the models, `models` chooses among
them, and `horizon` is by default the last.
"""

from riskbook.report.curves.agreement import calibration_plot
from riskbook.report.curves.decisions import decision_plot, reclassification_plot, roc_plot
from riskbook.report.curves.forest import horizon_plot, subgroup_plot, term_plot

__all__ = [
    "calibration_plot",
    "decision_plot",
    "horizon_plot",
    "reclassification_plot",
    "roc_plot",
    "subgroup_plot",
    "term_plot",
]
