"""Tables of the same models in each subgroup, and of whether the groups differ."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from riskbook.evaluation.characteristics import withheld
from riskbook.report import digits
from riskbook.report.document import Entry, Estimate, Grid, pivot
from riskbook.report.prose import capital, those_true
from riskbook.report.sections.measure_tables import basis, measure_column
from riskbook.report.sections.people import WITHHELD, WITHHELD_NOTE
from riskbook.report.wording import Words

MOST_LISTED = 24  # groups times models, for the main table to list them and the supplement to add measures


def sizes_table(words: Words) -> Iterator[Grid]:
    entries: list[Entry] = []
    for by, groups in words.groupings(words.last).items():
        people, cases = np.array([(group.people, group.cases) for group in groups]).T
        for group, hidden in zip(groups, withheld(cases, people, words.findings.fewest_rows), strict=True):
            cells = {
                "People": f"{group.people:,}",
                "Person-years": "" if group.person_years is None else f"{group.person_years:,.0f}",
                "Cases": WITHHELD if hidden else f"{group.cases:,}",
                "Observed risk": "" if hidden else digits.risk(group.observed_risk),
            }
            entries.append((words.grouping(by), group.level or "", cells))
    note = {
        WITHHELD_NOTE: any(WITHHELD in cells.values() for *_, cells in entries),
        "Counts are unweighted.": words.weighted,
        "Counts are those of the first imputation.": words.imputed,
        "A person counts in each band that they pass through.": words.over_person_years,
    }
    when = "" if words.last is None else f", and their cases {words.within(words.last)}"
    return pivot(f"Subgroups{when}", "Group", entries, those_true(note))


def subgroup_table(
    words: Words,
    caption: str,
    measures: Sequence[str],
    horizons: Sequence[float | None],
    groups: bool = True,
    tests: bool = True,
) -> Iterator[Grid]:
    """Show the `groups` down the page and the measures across, and under them the `tests` of a difference."""
    about = words.subjects
    found = {group.name: group for group in words.findings.groups if groups and group.by}
    groupings = list(dict.fromkeys(group.by for group in words.findings.groups))

    def is_chosen(row: Any) -> bool:
        return row.measure in measures and row.horizon in horizons and row.subject in about

    rows = [row for row in words.rows if row.group in found and row.df is None and is_chosen(row)]
    tested = [row for row in words.heterogeneity if tests and is_chosen(row)]
    cells: list[tuple] = [
        (row, found[row.group].by, found[row.group].level, digits.cell(row)) for row in rows
    ]
    cells += [(row, row.by, *each) for row in tested for each in _heterogeneity(row, groups).items()]
    cells.sort(
        key=lambda cell: (cell[0].horizon or 0, groupings.index(cell[1]), about.index(cell[0].subject))
    )

    def band(row: Any, by: Any) -> str:
        who = f": {words.heading(row.subject)}" if len(about) > 1 else ""
        return words.grouping(by) + who + (f", {words.within(row.horizon)}" if len(horizons) > 1 else "")

    order = [measure_column(words, name, at) for name in measures for at in (None, *words.plan.thresholds)]
    entries = [
        (
            band(row, by),
            label or "",
            {measure_column(words, row.measure, getattr(row, "threshold", None)): text},
        )
        for row, by, label, text in cells
    ]
    note = {
        basis(words, rows): rows,
        "Cochran's Q tests whether the groups differ.": tested,
        "I² is the share of their variation that is not chance. The pooled value, with its 95% confidence interval, "
        "is the groups' mean by random effects. The prediction interval is for the true value in a new group like "
        "them.": any(row.i2 is not None for row in tested),
    }
    caption += f", for {words.outcome(horizons[0] if len(horizons) == 1 else None)}"
    return pivot(capital(caption), "Group" if groups else "", entries, those_true(note), order)


def _heterogeneity(row: Any, is_under_groups: bool) -> dict[str, str]:
    cells: dict[str, str] = {} if is_under_groups else {"Groups compared": f"{row.groups}"}
    cells["Cochran's Q (df)"] = digits.chi_squared(row.q, row.df, row.p)
    if row.i2 is not None:
        lower, upper = digits.in_unit(row.measure, row.prediction_lower, row.prediction_upper)
        cells |= {"I², %": f"{100 * row.i2:.0f}", "Pooled value": digits.estimate(row)}
        cells["95% prediction interval"] = Estimate([f"{lower} to {upper}"], {"lower": lower, "upper": upper})
    return cells
