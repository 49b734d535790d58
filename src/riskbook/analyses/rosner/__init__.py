"""The analyses of Rosner et al. (2013): a model fitted in one cohort and validated in another."""

from riskbook.analyses.rosner.nhs_cts import N_CTS, mechanism
from riskbook.analyses.rosner.reproduction import reproduce
from riskbook.analyses.rosner.study import PAPER, Study, at_paper_settings

__all__ = ["N_CTS", "PAPER", "Study", "at_paper_settings", "mechanism", "reproduce"]
