"""Part III: simulations with a known truth in which a measure misleads, and what the real cohorts' chapters share."""

from riskbook.analyses.pitfalls.figures import (
    category_figure,
    censoring_figure,
    noise_figure,
    rejection_figure,
    stretch_figure,
)
from riskbook.analyses.pitfalls.miscalibration import miscalibrated, miscalibration_frame
from riskbook.analyses.pitfalls.monte_carlo import Claim, assert_claims, repeat
from riskbook.analyses.pitfalls.real_cohorts import breast_cohorts, with_interval
from riskbook.analyses.pitfalls.simulations import (
    category_study,
    censoring_study,
    interval_study,
    nested_study,
    noise_study,
    stretch_study,
)

__all__ = [
    "Claim",
    "assert_claims",
    "breast_cohorts",
    "category_figure",
    "category_study",
    "censoring_figure",
    "censoring_study",
    "interval_study",
    "miscalibrated",
    "miscalibration_frame",
    "nested_study",
    "noise_figure",
    "noise_study",
    "rejection_figure",
    "repeat",
    "stretch_figure",
    "stretch_study",
    "with_interval",
]
