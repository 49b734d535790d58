"""Rosner and Colditz's published model of breast cancer."""

from riskbook.models.rosner_colditz.log_incidence import LogIncidence, coefficient_table, fit_log_incidence

__all__ = ["LogIncidence", "coefficient_table", "fit_log_incidence"]
