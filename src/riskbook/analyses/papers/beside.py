"""Published values beside their reproduction."""

from collections.abc import Mapping, Sequence

import pandas as pd

from riskbook.analyses.papers.labels import LABELS
from riskbook.analyses.papers.published import decimals, printed
from riskbook.report.tables import MISSING, Table, assemble, cell, format_p, format_value

NOT_COMPARABLE = (
    "Not comparable: this run does not use the paper's settings. "
    "The published values are shown for reference only."
)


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

    Several quantities of several subjects make a grid, with a published and a reproduced line for each
    subject; up to six quantities fit a page. Anything else makes a list.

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
    pairs = _as_text(printed(paper), reproduced)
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
    if not comparable:
        caption, note = f"{caption} (settings differ from the paper's)", f"{NOT_COMPARABLE} {note}".strip()
    return assemble([head], groups, caption, note)


def _as_text(values: pd.Series, reproduced: pd.Series) -> pd.DataFrame:
    usual_digits = values.map(decimals).groupby("quantity").max()
    rows = []
    for (where, quantity, subject), value in reproduced.items():
        theirs = values.get((where, quantity, subject))
        digits = usual_digits.get(quantity) if theirs is None else decimals(theirs)
        if "p" in quantity.split("_") and pd.notna(value):
            ours = format_p(value, digits or 3)
        else:
            ours = format_value(value, None if digits is None else f",.{digits}f")
        if theirs is not None and theirs[0] not in "<≤":
            theirs = format_value(float(theirs), f",.{digits}f")
        rows.append((where, quantity, subject, theirs or MISSING, ours))
    return pd.DataFrame(rows, columns=["where", "quantity", "subject", "published", "reproduced"])


def _grid(pairs: pd.DataFrame, order: Sequence[str]) -> tuple[list[str], list[list[list[str]]]]:
    columns = pairs.drop_duplicates("quantity")
    head = [cell("td", "", colspan=2), *(cell("th", name, scope="col") for name in columns["quantity_label"])]
    groups = []
    for label, rows in sorted(pairs.groupby("subject_label"), key=lambda group: order.index(group[0])):
        rows = rows.set_index("quantity").reindex(columns["quantity"], fill_value="")
        theirs, ours = (
            [cell("th", source, kind, scope="row"), *(cell("td", text, kind) for text in rows[source])]
            for source, kind in (("published", ""), ("reproduced", "ours"))
        )
        groups.append([[cell("th", label, scope="rowgroup", rowspan=2), *theirs], ours])
    return head, groups


def _list(pairs: pd.DataFrame) -> tuple[list[str], list[list[list[str]]]]:
    stubs = ["quantity_label", "subject_label"] if pairs["subject"].nunique() > 1 else ["quantity_label"]
    head = [cell("td", "", colspan=len(stubs))]
    head += [cell("th", "Published", scope="col"), cell("th", "Reproduced", scope="col")]
    pairs.loc[pairs["quantity"] == pairs["quantity"].shift(), "quantity_label"] = ""
    rows = [
        [cell("th", row[stub], scope="row") if row[stub] else cell("td", "") for stub in stubs]
        + [cell("td", row["published"]), cell("td", row["reproduced"], "ours")]
        for row in pairs.to_dict("records")
    ]
    return head, [rows]
