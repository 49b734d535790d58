"""Who changes category, and whether rightly: Figure 1 and the left of Table 2 (chapter 3)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from riskbook.analyses.cook_ridker.protocol import CUTS, PAPER, TERMS
from riskbook.analyses.cook_ridker.study import Study
from riskbook.measures.table import ReclassificationTable
from riskbook.resources import locate


def figure1() -> ReclassificationTable:
    """Return the paper's own table for systolic pressure. Its cuts and observed risks are at 10 years."""
    cells = pd.read_csv(locate("data", PAPER, "figure1.csv"), encoding="utf-8")
    persons, cases, controls, observed = (
        cells[name].to_numpy().reshape(4, 4) for name in ("persons", "cases", "controls", "observed_pct")
    )
    return ReclassificationTable.from_counts(CUTS, persons, cases, controls, observed / 100)


def category_names(cuts: Sequence[float]) -> list[str]:
    """Name categories as the published values do: "0-5", "5-10", "10-20", "20+"."""
    edges = [f"{100 * cut:g}" for cut in (0, *cuts)]
    return [*(f"{lower}-{upper}" for lower, upper in pairwise(edges)), f"{edges[-1]}+"]


def moved_from(category: str) -> str:
    """Name the quantity that is the share moved out of a category."""
    return f"reclassified_{category.replace('-', '_')}_pct"


def tally(table: ReclassificationTable) -> dict[str, int]:
    """Count those who move, those among them in cells of at least 20, and those who move correctly."""
    moved = table.direction != 0
    return {
        "reclassified": int(table.persons[moved].sum()),
        "reclassified_in_cells_of_20": int(table.persons[moved & table.large].sum()),
        "reclassified_correctly": int(table.persons[table.correct].sum()),
        "cells_of_20": int(table.large.sum()),
    }


def percentages(table: ReclassificationTable, cuts: Sequence[float]) -> dict[str, float]:
    """Give the per cent moved, overall and out of each middle category, and the per cent moved correctly."""
    counts, in_row = tally(table), table.persons.sum(axis=1)
    from_middle = {
        moved_from(name): _percent(in_row[k] - table.persons[k, k], in_row[k])
        for k, name in enumerate(category_names(cuts)[1:-1], start=1)
    }
    return {
        "reclassified_pct": _percent(counts["reclassified"], in_row.sum()),
        **from_middle,
        "correct_pct": _percent(counts["reclassified_correctly"], counts["reclassified_in_cells_of_20"]),
    }


def movement(study: Study) -> pd.DataFrame:
    """Give the per cent of women whom each predictor moves, and the per cent of those moved correctly."""
    return pd.DataFrame([percentages(study.table(name), study.cuts) for name in TERMS], index=list(TERMS))


def cell_calibration(study: Study) -> pd.DataFrame:
    """Give both models' tests over the cells of each predictor's table; NaN with under three large cells."""
    reduced, full = study.gains("rc_paper", "reduced"), study.gains("rc_paper", "full")
    columns = {
        "rc_reduced": reduced["estimate"],
        "rc_reduced_p": reduced["p"],
        "rc_full": full["estimate"],
        "rc_full_p": full["p"],
    }
    return pd.DataFrame(columns)


def category_shares(study: Study) -> pd.DataFrame:
    """Give the per cent of women in each category of the full model."""
    in_column = study.table("sbp").persons.sum(axis=0)
    return pd.DataFrame(
        {"full_model_share_pct": 100 * in_column / in_column.sum()}, category_names(study.cuts)
    )


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else np.nan
