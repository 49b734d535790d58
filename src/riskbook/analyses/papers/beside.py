"""Published values beside their reproduction."""

from collections.abc import Mapping, Sequence

import pandas as pd

from riskbook.analyses.papers.labels import LABELS
from riskbook.analyses.papers.published import decimals, printed
from riskbook.analyses.papers.scoring import ranges
from riskbook.report.tables import MISSING, Table, assemble, cell, column_format, format_p, format_value

NOT_COMPARABLE = (
    "Not comparable: this run does not use the paper's settings. "
    "The published values are shown for reference only."
)


RANGE = "95% range"
MISS = "†"
OF_RANGES = "Ranges are those of the scorecard's cohorts."
OF_MISSES = f"{MISS} Outside its range."


def beside_published(
    paper: str,
    reproduced: pd.Series,
    comparable: bool,
    *,
    caption: str = "",
    labels: Mapping[str, str] | None = None,
    note: str = "",
) -> Table:
    """Set each reproduced value beside the one that the paper prints, at the paper's precision.

    A value that the scorecard scores has its range there too, and a mark if it lies outside. Several quantities
    of several subjects make a grid, of which up to six quantities fit a page. Anything else makes a list.

    Parameters
    ----------
    paper : {"cook-ridker-2009", "rosner-2013"}
    reproduced : Series
        Indexed by (where, quantity, subject), in the printed units and in the order to show. A value
        that the paper does not print stands beside a dash.
    comparable : bool
        Whether the run used the paper's settings. If not, the table says so.
    caption, note : str
        Shown above and below the table.
    labels : mapping, optional
        Words for quantities and subjects, beyond or in place of `report.labels.LABELS`.
    """
    pairs = _as_text(paper, reproduced)
    words = {**LABELS, **(labels or {})}
    for name in ("quantity", "subject"):
        pairs[f"{name}_label"] = [words.get(key, key.replace("_", " ")) for key in pairs[name]]
    order = list(pairs["subject_label"].unique())
    pairs = pairs[(pairs[["published", "reproduced"]] != MISSING).any(axis=1)].copy()
    quantities, subjects = pairs["quantity"].nunique(), pairs["subject"].nunique()
    is_grid = (
        min(quantities, subjects) > 1
        and len(pairs) > 0.6 * quantities * subjects
        and not pairs.duplicated(["quantity", "subject"]).any()
    )
    head, groups = _grid(pairs, order) if is_grid else _list(pairs)
    caption = caption or f"Published and reproduced values ({', '.join(pairs['where'].unique())})"
    if pairs[RANGE].any():
        note = f"{note} {OF_RANGES}".strip()
    if pairs["missed"].any():
        note = f"{note} {OF_MISSES}"
    if not comparable:
        caption, note = f"{caption} (settings differ from the paper's)", f"{NOT_COMPARABLE} {note}".strip()
    return assemble([head], groups, caption, note)


def _as_text(paper: str, reproduced: pd.Series) -> pd.DataFrame:
    values, varying = printed(paper), ranges(paper).query("role != 'exact'").to_dict("index")
    usual_digits = values.map(decimals).groupby("quantity").max()
    unprinted = {quantity: column_format(column) for quantity, column in reproduced.groupby(level=1)}
    rows = []
    for (where, quantity, subject), value in reproduced.items():
        theirs = values.get((where, quantity, subject))
        digits = usual_digits.get(quantity) if theirs is None else decimals(theirs)
        if "p" in quantity.split("_") and pd.notna(value):
            ours = format_p(value, digits or 3)
        else:
            ours = format_value(value, unprinted[quantity] if digits is None else f",.{digits}f")
        if theirs is not None and theirs[0] not in "<≤":
            theirs = format_value(float(theirs), f",.{digits}f")
        span, missed = "", False
        if found := varying.get((where, quantity, subject)):
            missed = not found["inside"]
            span = " to ".join(format_value(found[end], f",.{digits}f") for end in ("lower", "upper"))
        theirs = f"{theirs}{MISS}" if missed else theirs or MISSING
        rows.append((where, quantity, subject, theirs, ours, span, missed))
    columns = ["where", "quantity", "subject", "published", "reproduced", RANGE, "missed"]
    return pd.DataFrame(rows, columns=columns)


def _sources(pairs: pd.DataFrame) -> list[str]:
    return ["published", "reproduced", RANGE] if pairs[RANGE].any() else ["published", "reproduced"]


def _number(row: Mapping, source: str) -> str:
    kinds = {"published": "up" if row["missed"] else "", "reproduced": "ours", RANGE: ""}
    return cell("td", row[source], kinds[source])


def _grid(pairs: pd.DataFrame, order: Sequence[str]) -> tuple[list[str], list[list[list[str]]]]:
    columns = pairs.drop_duplicates("quantity")
    head = [cell("td", "", colspan=2), *(cell("th", name, scope="col") for name in columns["quantity_label"])]
    groups = []
    for label, rows in sorted(pairs.groupby("subject_label"), key=lambda group: order.index(group[0])):
        rows = rows.set_index("quantity").reindex(columns["quantity"], fill_value="")
        first, *others = (
            [cell("th", source, "ours" if source == "reproduced" else "", scope="row")]
            + [_number(row, source) for row in rows.to_dict("records")]
            for source in _sources(pairs)
        )
        groups.append([[cell("th", label, scope="rowgroup", rowspan=1 + len(others)), *first], *others])
    return head, groups


def _list(pairs: pd.DataFrame) -> tuple[list[str], list[list[list[str]]]]:
    sources = _sources(pairs)
    head = [cell("td", ""), *(cell("th", source.capitalize(), scope="col") for source in sources)]

    def lines(rows: pd.DataFrame, label: str) -> list[list[str]]:
        return [
            [cell("th", row[label], scope="row"), *(_number(row, source) for source in sources)]
            for row in rows.to_dict("records")
        ]

    if pairs["subject"].nunique() == 1:
        return head, [lines(pairs, "quantity_label")]
    # A heading for each quantity, in place of a column, leaves a phone room for the numbers side by side.
    return head, [
        [[cell("th", title, "band", scope="rowgroup", colspan=len(head))], *lines(rows, "subject_label")]
        for title, rows in pairs.groupby("quantity_label", sort=False)
    ]
