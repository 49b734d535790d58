"""The same models evaluated in each subgroup, and over person-years in each decile of risk."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from riskbook.evaluation.characteristics import withheld
from riskbook.evaluation.findings import Group
from riskbook.report import digits
from riskbook.report.document import Band, Column, Grid, Row
from riskbook.report.prose import percent
from riskbook.report.sections.measure_tables import (
    FIT,
    PAPER,
    label,
    measure_tables,
    rows_of,
    topic_title,
    topics,
)
from riskbook.report.sections.people import WITHHELD, WITHHELD_NOTE
from riskbook.report.wording import Words

MOST_IN_FULL = 12  # subgroups, for every measure of each to be printed


def leading_measures(words: Words) -> list[str]:
    """The measures by which subgroups and horizons are compared."""
    return [
        name for name in (words.discrimination, "oe_ratio", "calibration_slope") if name and words.has(name)
    ]


def sizes_table(words: Words) -> Grid:
    def band(by: str | None, groups: list[Group]) -> Band:
        people, cases = np.array([(group.people, group.cases) for group in groups]).T
        hidden = withheld(cases, people, words.findings.fewest_rows) & (by is not None)
        return Band(words.grouping(by) if by else "", list(map(row, groups, hidden)))

    def row(group: Group, hidden: bool) -> Row:
        years = "" if group.person_years is None else f"{group.person_years:,.0f}"
        observed = "" if group.observed_risk is None or hidden else digits.risk(group.observed_risk)
        cases = WITHHELD if hidden else f"{group.cases:,}"
        return Row(group.level or "Everyone", [f"{group.people:,}", years, cases, observed])

    bands = [
        band(by, list(groups)) for by, groups in groupby(words.groups(words.last), lambda group: group.by)
    ]
    note = []
    if any(WITHHELD in row.cells for each in bands for row in each.rows):
        note.append(WITHHELD_NOTE)
    if words.weighted:
        note.append("Counts are unweighted.")
    if words.imputed:
        note.append("Counts are those of the first imputation.")
    if words.over_person_years:
        note.append("A person counts in each band that they pass through.")
    columns = [Column(heading) for heading in ("People", "Person-years", "Cases", "Observed risk")]
    when = "" if words.last is None else f", and their cases {words.within(words.last)}"
    return Grid(f"Subgroups{when}", "Group", columns, bands, " ".join(note)).without_empty_columns()


def subgroup_tables(
    words: Words, measures: Sequence[str], caption: str = "Performance in subgroups"
) -> Iterator[Grid]:
    """Show some measures with the groups down the page."""
    groups = {group.name: words.group(group) for group in words.groups(words.last)}

    def place(row: Any) -> tuple[str, str]:
        when = f" {words.within(row.horizon)}" if len(words.horizons) > 1 else ""
        at = "" if row.threshold is None else f", at a threshold of {percent(row.threshold)}"
        return f"{label(words, row)}{when}{at}", groups[row.group]

    rows = [row for measure in measures for group in groups for row in rows_of(words, [measure], group)]
    return measure_tables(words, caption, rows, place)


def further_tables(words: Words) -> Iterator[Grid]:
    """Show the other measures in each subgroup, if there are not too many."""
    if not 1 < len(words.groups(words.last)) <= 1 + MOST_IN_FULL:
        return
    for topic in (topic for topic in topics(words) if topic not in (FIT, PAPER)):
        names = [name for name, measure in words.catalogue.items() if measure.topic == topic]
        others = [name for name in names if name not in leading_measures(words)]
        yield from subgroup_tables(words, others, f"{topic_title(topic)} in subgroups")


def decile_tables(words: Words) -> Iterator[Grid]:
    """Show observed and expected cases by decile, as Table 7 of Rosner and colleagues (2013) does."""
    if words.findings.deciles is None:
        return
    sums = ["person_years", "observed", "expected"]
    for model, deciles in words.findings.deciles.groupby("model", sort=False):
        decimals = 1 if (deciles["observed"] % 1).any() else 0
        lines: list[Any] = [
            *deciles[["decile", *sums]].itertuples(index=False),
            ("Total", *deciles[sums].sum()),
        ]
        rows = [
            Row(
                str(name),
                [
                    f"{years:,.0f}",
                    f"{seen:,.{decimals}f}",
                    f"{due:,.1f}",
                    digits.fixed(seen / due if due else None, 2),
                ],
            )
            for name, years, seen, due in lines
        ]
        columns = [
            Column(heading) for heading in ("Person-years", "Observed", "Expected", "Observed / expected")
        ]
        note = ["Weighted."] if words.weighted else []
        if words.imputed or words.drawn:
            note.append("Means over any imputations.")
        caption = f"Cases by decile of risk, for {words.model(str(model))}"
        yield Grid(caption, "Decile", columns, [Band("", rows[:-1]), Band("", rows[-1:])], " ".join(note))
