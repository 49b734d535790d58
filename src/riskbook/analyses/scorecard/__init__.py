"""How the synthetic cohorts score against both papers, and what they assume."""

from riskbook.analyses.papers.scoring import read_cohorts
from riskbook.analyses.scorecard.assumptions import CENTRES, inputs, life_course_source, standings
from riskbook.analyses.scorecard.figures import at_a_glance, folded, score_table
from riskbook.analyses.scorecard.scoring import (
    PAPERS,
    positions,
    reproduce,
    score,
    scores_of_cohorts,
    tally,
    too_wide,
)
from riskbook.analyses.scorecard.text import TITLES

__all__ = [
    "CENTRES",
    "PAPERS",
    "TITLES",
    "at_a_glance",
    "folded",
    "inputs",
    "life_course_source",
    "positions",
    "read_cohorts",
    "reproduce",
    "score",
    "score_table",
    "scores_of_cohorts",
    "standings",
    "tally",
    "too_wide",
]
