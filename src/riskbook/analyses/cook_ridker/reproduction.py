"""Every scored value of the paper, from one synthetic cohort."""

import pandas as pd

from riskbook.analyses.cook_ridker import categories, cohort, improvement, reclassification, traditional
from riskbook.analyses.cook_ridker.study import CUTS, PAPER, Study
from riskbook.analyses.cook_ridker.whs import WOMEN, simulate_whs
from riskbook.analyses.papers.published import KEY, keyed, published
from riskbook.measures.discrimination import c_harrell

FOLDS = 10


def reproduce(seed: int, n_whs: int = WOMEN) -> pd.Series:
    """Return the paper's rows of `data/published.csv`, in their units, indexed by (where, quantity, subject).

    The `exact` rows come from the paper's own Figure 1, and the rest from a synthetic cohort. A value that
    is undefined in that cohort is NaN.
    """
    study = Study(simulate_whs(n_whs, seed))
    two = improvement.net_improvement(study.table("age", categories.TWO_CATEGORIES))
    tables = [
        ("Table 1", traditional.discrimination(study).drop(index="full")),
        ("Table 1", traditional.calibration(study)),
        ("Table 2", improvement.idi_table(study)),
        ("text", improvement.yates_slopes(study)),
        ("text", pd.DataFrame({"nri_pct_cut_10": two["nri_pct"]}, index=["age"])),
        ("text", categories.cross_validated(study, FOLDS, seed, predictors=["age", "parental_mi"])),
    ]
    for where, cuts in (("Table 2", CUTS), ("Appendix Table", categories.THREE_CATEGORIES)):
        for table in (reclassification.movement, reclassification.cell_calibration, improvement.nri_table):
            tables.append((where, table(study, cuts)))
    values = pd.concat([tuned_values(study), exact_values(), *(keyed(*table) for table in tables)])
    return values.reindex(pd.MultiIndex.from_frame(published(PAPER)[KEY]))


def tuned_values(study: Study) -> pd.Series:
    """Return the values to which the cohort is tuned, and no `test` value."""
    c_index = c_harrell(study.outcome, study.ranked()).estimate
    return pd.concat(
        [
            keyed("text", cohort.follow_up(study)),
            keyed("Table 1", traditional.overall_fit(study)),
            keyed("Table 1", pd.DataFrame({"c_index": c_index}, index=["full"])),
            keyed("Figure 1", reclassification.margins(study)[["full_model_share_pct"]]),
        ]
    )


def exact_values() -> pd.Series:
    """Return what follows by arithmetic from the published Figure 1."""
    table = reclassification.figure1()
    values = (
        reclassification.tally(table)
        | improvement.net_improvement(table)
        | categories.merged_improvement(table)
    )
    return keyed("Figure 1", pd.DataFrame(values, index=["sbp"]))
