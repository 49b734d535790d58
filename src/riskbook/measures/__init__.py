"""Measures of performance: pure functions of an outcome and risks."""

from riskbook.measures.accuracy import brier, scaled_brier
from riskbook.measures.calibration import (
    calibration_curve,
    calibration_intercept,
    calibration_slope,
    e50,
    e90,
    ici,
    oe_ratio,
)
from riskbook.measures.classification import npv, ppv, sensitivity, specificity
from riskbook.measures.discrimination import auc, c_harrell, c_uno, roc_curve
from riskbook.measures.goodness_of_fit import calibration_groups, hl, hl_paper, rc, rc_paper
from riskbook.measures.reclassification import (
    idi,
    idi_paper,
    nri,
    nri_events,
    nri_free,
    nri_km,
    nri_nonevents,
    nri_paper,
    reclassified,
)
from riskbook.measures.table import reclassification_table
from riskbook.measures.utility import benefit_over_all, decision_curve, net_benefit

__all__ = [
    "auc",
    "benefit_over_all",
    "brier",
    "c_harrell",
    "c_uno",
    "calibration_curve",
    "calibration_groups",
    "calibration_intercept",
    "calibration_slope",
    "decision_curve",
    "e50",
    "e90",
    "hl",
    "hl_paper",
    "ici",
    "idi",
    "idi_paper",
    "net_benefit",
    "npv",
    "nri",
    "nri_events",
    "nri_free",
    "nri_km",
    "nri_nonevents",
    "nri_paper",
    "oe_ratio",
    "ppv",
    "rc",
    "rc_paper",
    "reclassification_table",
    "reclassified",
    "roc_curve",
    "scaled_brier",
    "sensitivity",
    "specificity",
]
