"""How the results depend on the cuts: the Appendix Table and the text (chapter 5)."""

import pandas as pd

from riskbook.analyses.cook_ridker.improvement import net_improvement
from riskbook.analyses.cook_ridker.study import Study
from riskbook.measures.table import ReclassificationTable

THREE_CATEGORIES = (0.05, 0.2)


def merged_improvement(table: ReclassificationTable) -> dict[str, float]:
    """Give the NRI and its P value after merging the middle two of the paper's four categories."""
    merged = net_improvement(table.merged(THREE_CATEGORIES))
    return {"nri_pct_3_categories": merged["nri_pct"], "nri_p_3_categories": merged["nri_p"]}


def misfit(study: Study) -> pd.Series:
    """Give each reduced model's reclassification calibration statistic per degree of freedom."""
    tests = study.gains("rc_paper", "reduced")
    return tests["estimate"] / tests["df"]
