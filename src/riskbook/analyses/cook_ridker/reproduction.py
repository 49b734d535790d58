"""Every scored value of the paper, from one synthetic cohort."""

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker import categories, crossing, description, improvement, traditional
from riskbook.analyses.cook_ridker.protocol import CUTS, FORMULA, PAPER, TERMS, WOMEN
from riskbook.analyses.cook_ridker.study import Study, paper_settings, run_study
from riskbook.analyses.cook_ridker.whs import simulate_whs
from riskbook.analyses.papers.published import KEY, keyed, published
from riskbook.api.comparison import compare
from riskbook.formula.parser import parse

FOLDS = 10
TUNED = ["lr_chisq", "r2", "bic", "c_harrell"]  # the measures that `tuned_values` reads


def reproduce(seed: int, n_whs: int = WOMEN) -> pd.Series:
    """Return the paper's rows of `data/published.csv`, in their units, indexed by (where, quantity, subject).

    The `exact` rows come from the paper's own Figure 1, and the rest from a synthetic cohort. A value that
    is undefined in that cohort is NaN.
    """
    women = simulate_whs(n_whs, seed).assign(fold=np.random.default_rng(seed).permutation(n_whs) % FOLDS)
    study = run_study(women, CUTS, [*TUNED, "hl_paper", "rc_paper", "idi_paper"])
    three = run_study(women, categories.THREE_CATEGORIES, ["rc_paper"])
    two = improvement.net_improvement(study.table("age").merged(study.result.plan.cuts[1:2]))
    tables = [
        ("Table 1", traditional.discrimination(study).drop(index="full")),
        ("Table 1", traditional.calibration(study)),
        ("Table 2", improvement.idi_table(study)),
        ("text", improvement.yates_slopes(study)),
        ("text", pd.DataFrame({"nri_pct_cut_10": two["nri_pct"]}, index=["age"])),
        ("text", pd.DataFrame({"nri_pct_cross_validated": 100 * _cross_validated(women)})),
    ]
    for where, source in (("Table 2", study), ("Appendix Table", three)):
        for table in (crossing.movement, crossing.cell_calibration, improvement.nri_table):
            tables.append((where, table(source)))
    values = pd.concat([tuned_values(study), exact_values(), *(keyed(*table) for table in tables)])
    return values.reindex(pd.MultiIndex.from_frame(published(PAPER)[KEY]))


def _cross_validated(women: pd.DataFrame) -> pd.Series:
    """The paper gives a cross-validated NRI for two predictors only."""
    reduced = {name: parse(FORMULA).without(TERMS[name]).text for name in ("age", "parental_mi")}
    result = compare(
        women, models={"full": FORMULA} | reduced, measures="nri_paper", folds="fold", **paper_settings(CUTS)
    )
    # Less the full model.
    return pd.Series({name: -result.get("nri_paper", of=name)["held_out"] for name in reduced})


def tuned_values(study: Study) -> pd.Series:
    """Return the values to which the cohort is tuned, and no `test` value."""
    c_index = study.values("c_harrell").loc["full", "estimate"]
    return pd.concat(
        [
            keyed("text", description.follow_up(study.cohort, study.horizon)),
            keyed("Table 1", traditional.overall_fit(study)),
            keyed("Table 1", pd.DataFrame({"c_index": c_index}, index=["full"])),
            keyed("Figure 1", crossing.category_shares(study)),
        ]
    )


def exact_values() -> pd.Series:
    """Return what follows by arithmetic from the published Figure 1."""
    table = crossing.figure1()
    values = crossing.tally(table) | improvement.net_improvement(table) | categories.merged_improvement(table)
    return keyed("Figure 1", pd.DataFrame(values, index=["sbp"]))
