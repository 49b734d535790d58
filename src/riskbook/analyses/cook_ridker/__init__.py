"""Cook and Ridker (2009) on a synthetic cohort: one module for each chapter of Part I.

Tables have a row for each subject and a column for each quantity, named as in `data/published.csv` and in
its units.
"""

from riskbook.analyses.cook_ridker.reproduction import reproduce
from riskbook.analyses.cook_ridker.study import CUTS, PAPER, Study

__all__ = ["CUTS", "PAPER", "Study", "reproduce"]
