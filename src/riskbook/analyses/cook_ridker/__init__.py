"""Cook and Ridker (2009) on a synthetic cohort: what the chapters of Part I import.

Tables have a row for each subject and a column for each quantity, named as in `data/published.csv` and in
its units.
"""

from riskbook.analyses.cook_ridker.categories import merged_improvement, misfit
from riskbook.analyses.cook_ridker.crossing import (
    cell_calibration,
    figure1,
    movement,
    tally,
)
from riskbook.analyses.cook_ridker.description import baseline, follow_up, hazard_ratios
from riskbook.analyses.cook_ridker.figures import (
    by_predictor_figure,
    calibration_figure,
    cut_figure,
    cut_labels,
    hazard_ratio_figure,
    incidence_figure,
    interval_figure,
    marker_figure,
    risk_scatter,
    roc_figure,
    yates_figure,
)
from riskbook.analyses.cook_ridker.ideas import (
    follow_up_figure,
    mixture_figure,
    movers_figure,
    pairs_figure,
    resampling_figure,
)
from riskbook.analyses.cook_ridker.improvement import (
    added_marker,
    idi_table,
    moves,
    net_improvement,
    nri_table,
    yates_slopes,
)
from riskbook.analyses.cook_ridker.protocol import (
    FORMULA,
    PAPER,
    TERMS,
    at_paper_settings,
    enough_cases,
    extrapolate,
    fewest_events,
    usable_cuts,
    without,
)
from riskbook.analyses.cook_ridker.study import Study
from riskbook.analyses.cook_ridker.traditional import BANDS, calibration, discrimination, overall_fit

__all__ = [
    "BANDS",
    "FORMULA",
    "PAPER",
    "TERMS",
    "Study",
    "added_marker",
    "at_paper_settings",
    "baseline",
    "by_predictor_figure",
    "calibration",
    "calibration_figure",
    "cell_calibration",
    "cut_figure",
    "cut_labels",
    "discrimination",
    "enough_cases",
    "extrapolate",
    "fewest_events",
    "figure1",
    "follow_up",
    "follow_up_figure",
    "hazard_ratio_figure",
    "hazard_ratios",
    "idi_table",
    "incidence_figure",
    "interval_figure",
    "marker_figure",
    "merged_improvement",
    "misfit",
    "mixture_figure",
    "movement",
    "movers_figure",
    "moves",
    "net_improvement",
    "nri_table",
    "overall_fit",
    "pairs_figure",
    "resampling_figure",
    "risk_scatter",
    "roc_figure",
    "tally",
    "usable_cuts",
    "without",
    "yates_figure",
    "yates_slopes",
]
