"""Part III: figures of the ways in which a measure misleads, and what the real cohorts' chapters share."""

from riskbook.analyses.pitfalls.figures import (
    miscalibration_figure,
    noise_figure,
    rejection_figure,
    stretch_figure,
)
from riskbook.analyses.pitfalls.real_cohorts import breast_cohorts, with_interval

__all__ = [
    "breast_cohorts",
    "miscalibration_figure",
    "noise_figure",
    "rejection_figure",
    "stretch_figure",
    "with_interval",
]
