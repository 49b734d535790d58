"""The analyses of Rosner et al. (2013): a model fitted in one cohort and validated in another."""

from riskbook.analyses.rosner.reproduction import reproduce
from riskbook.analyses.rosner.study import PAPER, Study, at_paper_settings

__all__ = ["PAPER", "Study", "at_paper_settings", "reproduce"]
