"""The scorecard as a figure and as tables."""

from html import escape

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from riskbook.analyses.papers.labels import LABELS
from riskbook.analyses.rosner.exhibits import PUBLISHED_LABELS
from riskbook.analyses.scorecard.text import formatted
from riskbook.report.style import BLUE, GREY, VERMILION, new_figure
from riskbook.report.tables import Table, assemble, cell

EDGE = 3  # of the figure, in half-ranges
# A quantity belongs to the first family whose prefix it has.
FAMILIES = {
    "c_index_gain": "Gain in c-index",
    "c_index": "c-index",
    "hl_": "Hosmer–Lemeshow χ²",
    "reclassified": "Share reclassified",
    "correct_": "Share moved correctly",
    "rc_reduced": "Reclassification χ², reduced model",
    "rc_full": "Reclassification χ², full model",
    "ri_cases": "NRI of cases",
    "ri_controls": "NRI of controls",
    "nri_": "NRI",
    "idi_": "IDI",
    "mean_risk": "Mean risk",
    "c_log_incidence": "c, log-incidence model",
    "c_gail": "c, Gail model",
    "c_updated": "c, hormone use observed",
    "c_imputed": "c, hormone use imputed",
    "c_se": "Standard error of c",
    "top_to_bottom": "Top over bottom decile",
    "alpha": "α and its standard error",
    "oe_ratio": "Observed / expected",
}


def family(quantity: str) -> str:
    """Name the kind of result that a `test` quantity is."""
    return next((name for prefix, name in FAMILIES.items() if quantity.startswith(prefix)), quantity)


def at_a_glance(card: pd.DataFrame, positions: pd.Series) -> Figure:
    """Draw each published value at its `positions`: a line for each family."""
    rows = card.assign(x=positions).query("role != 'exact'")
    rows["family"] = rows["quantity"].map(family).where(rows["role"] == "test", "Tuned to (not scored)")
    families = rows.sort_values("role", kind="stable").groupby("family", sort=False)
    figure, ax = new_figure(height=1.0 + 0.3 * len(families))
    ax.axvspan(-1, 1, color=BLUE, alpha=0.1, linewidth=0)
    for line, (_, group) in enumerate(families):
        spread = min(0.28, 0.04 * (len(group) - 1))
        y, x = line + np.linspace(-spread, spread, len(group)), group["x"]
        inside = BLUE if group["role"].iloc[0] == "test" else GREY
        marks = {
            "o": group["inside"],
            "D": ~group["inside"] & (x.abs() <= EDGE),
            "<": x < -EDGE,
            ">": x > EDGE,
        }
        for marker, which in marks.items():
            colour = inside if marker == "o" else VERMILION
            ax.scatter(x[which].clip(-EDGE, EDGE), y[which], 16, colour, marker=marker, linewidths=0)
    ax.set(xlim=(-EDGE - 0.2, EDGE + 0.2), ylim=(len(families) - 0.4, -0.6))
    ax.set_xticks([-2, 0, 2], ["Lower", "In range", "Higher"])
    ax.set_xlabel("The published value")
    ax.set_yticks(range(len(families)), [f"{name} ({g['inside'].sum()}/{len(g)})" for name, g in families])
    ax.tick_params(length=0)
    ax.grid(axis="y")
    ax.spines["left"].set_visible(False)
    return figure


def score_table(card: pd.DataFrame, caption: str, brief: bool = False) -> Table:
    """List rows of a scorecard under a heading for each quantity; if `brief`, without this run's value and the role."""
    text = formatted(card)[["Published", "95% range", "Width", *([] if brief else ["This run"])]]
    if not brief:
        text["Role"] = card["role"]
    # The verdict stands beside the row's name, so that a phone shows them together.
    head = [cell("td", ""), *(cell("th", name, scope="col") for name in ["Inside", *text.columns])]
    groups = []
    for (where, quantity), rows in card.groupby(["where", "quantity"], sort=False):
        title = f"{_words(quantity)} ({where})"
        lines = [[cell("th", title, scope="rowgroup", colspan=len(head), style="font-weight:600")]]
        for row in rows.itertuples():
            values = (cell("td", value) for value in text.loc[row.Index])
            verdict = cell("td", "yes") if row.inside else cell("td", "no", "up")
            lines.append([cell("th", _words(row.subject), scope="row"), verdict, *values])
        groups.append(lines)
    return assemble([head], groups, caption)


def folded(table: Table) -> Table:
    """Put a long table behind its caption, to be opened with a click."""
    return Table(table.caption, f"<details><summary>{escape(table.caption)}</summary>{table.html}</details>")


def _words(name: str) -> str:
    return PUBLISHED_LABELS.get(name) or LABELS.get(name, name)
