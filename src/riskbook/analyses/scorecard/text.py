"""The scorecard in words, and as plain text for a terminal."""

import pandas as pd

from riskbook.analyses.papers.published import decimals
from riskbook.analyses.scorecard.scoring import tally
from riskbook.report.tables import format_value

TITLES = {"cook-ridker-2009": "Cook and Ridker (2009)", "rosner-2013": "Rosner et al. (2013)"}


def formatted(card: pd.DataFrame) -> pd.DataFrame:
    """Write each row's numbers as text: the published one as printed, and ours with one digit more."""
    rows = []
    for row in card.itertuples():
        digits = decimals(row.value)
        ours = f",.{digits + (abs(float(row.value)) < 100)}f"
        rows.append(
            {
                "Published": format_value(float(row.value), f",.{digits}f"),
                "This run": format_value(row.reproduced, ours),
                "95% range": f"{format_value(row.lower, ours)} to {format_value(row.upper, ours)}",
                "Width": format_value(row.upper - row.lower, ours),
            }
        )
    return pd.DataFrame(rows, card.index, ["Published", "This run", "95% range", "Width"])


def as_text(card: pd.DataFrame, cohorts: int) -> str:
    """One paper's headline, its tallies by role, and the values that miss."""
    inside, total = tally(card)
    others = ("{} of {} {role}".format(*tally(card, role), role=role) for role in ("tune", "exact"))
    lines = [
        f"{TITLES[card['paper'].iloc[0]]}: {inside} of {total} test values ({inside / total:.0%}) "
        f"lie in the central 95% range of {cohorts:,} synthetic cohorts.",
        f"Also inside, but no part of the score: {' and '.join(others)} values.",
    ]
    misses = card[~card["inside"]]
    if len(misses):
        table = misses[["role", "where", "quantity", "subject"]].join(formatted(misses).drop(columns="Width"))
        listing = table.rename(columns=str.capitalize).to_string(index=False).replace("−", "-")
        lines += ["", "Outside the range (--json gives every row):", listing]
    return "\n".join(lines)
