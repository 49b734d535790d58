"""How the results depend on the cuts and on overfitting: the Appendix Table and the text (chapter 5)."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import pandas as pd

from riskbook.analyses.cook_ridker.improvement import net_improvement
from riskbook.analyses.cook_ridker.reclassification import cell_calibration
from riskbook.analyses.cook_ridker.study import CUTS, PREDICTORS, Study
from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.inference.resampling import cross_validate
from riskbook.measures.goodness_of_fit import rc_paper
from riskbook.measures.reclassification import nri_paper
from riskbook.measures.table import ReclassificationTable

THREE_CATEGORIES = (0.05, 0.2)
TWO_CATEGORIES = (0.1,)


def merged_improvement(table: ReclassificationTable) -> dict[str, float]:
    """Give the NRI and its P value after merging the middle two of the paper's four categories."""
    merged = net_improvement(table.merged(THREE_CATEGORIES))
    return {"nri_pct_3_categories": merged["nri_pct"], "nri_p_3_categories": merged["nri_p"]}


def misfit(study: Study, cuts: Sequence[float]) -> pd.Series:
    """Give each reduced model's reclassification calibration statistic per degree of freedom."""
    df = [study.table(name, cuts).large.sum() - 2 for name in PREDICTORS]
    return cell_calibration(study, cuts)["rc_reduced"] / df


def nri_by_cut(study: Study, predictor: str, cuts: Iterable[float]) -> pd.DataFrame:
    """Give the two-category NRI and its parts, in per cent, at each single displayed cut."""
    return pd.DataFrame({cut: net_improvement(study.table(predictor, [cut])) for cut in cuts}).T


def held_out_risk(study: Study, model: str, folds: int, seed: int) -> Floats:
    """Predict each woman's risk from a fit without her fold. A seed gives every model the same folds."""
    return cross_validate(
        lambda counts: study.refitted_risk(model, study.outcome.resampled(counts)),
        len(study.outcome),
        folds,
        seed,
    )


def cross_validated(
    study: Study, folds: int, seed: int, cuts: Sequence[float] = CUTS, predictors: Sequence[str] = PREDICTORS
) -> pd.DataFrame:
    """Give each predictor's NRI and reclassification calibration statistics from held-out risks."""
    new, edges = held_out_risk(study, "full", folds, seed), study.at_horizon(cuts)
    table = pd.DataFrame(
        index=predictors, columns=["nri_pct_cross_validated", "rc_reduced", "rc_full"], dtype=float
    )
    for name in predictors:
        pair = study.outcome, held_out_risk(study, name, folds, seed), new
        table.loc[name, "nri_pct_cross_validated"] = 100 * nri_paper(*pair, edges).estimate
        with suppress(Undefined):  # too few large cells
            table.loc[name, ["rc_reduced", "rc_full"]] = [test.estimate for test in rc_paper(*pair, edges)]
    return table
