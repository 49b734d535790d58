"""A reclassification table, laid out like Figure 1 of Cook and Ridker (2009)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from riskbook.measures.table import ReclassificationTable
from riskbook.report.document import Band, Column, Grid, Row
from riskbook.report.formats import markup
from riskbook.report.prose import category_labels
from riskbook.report.tables import MISSING, Table, format_value

LINES = {"persons": "People", "cases": "Cases", "controls": "Controls", "observed": "Observed risk"}
_WOMEN = LINES | {"persons": "Women", "observed": "Observed"}
_MARKS = {1: "up", 0: "same", -1: "down"}
_KEY = (
    "People on the diagonal keep their category. Those to its right move up, and those to its left move down."
)


def crossed(
    tables: Mapping[str, ReclassificationTable],
    names: tuple[str, str],
    lines: Mapping[str, str] = LINES,
) -> Grid:
    """Lay out one table with its totals, or several with the same cuts, cell beside cell.

    `names` are the headings of the old and the new model. `lines` chooses among `LINES`, and labels them.
    """
    first = next(iter(tables.values()))
    labels = category_labels(first.cuts)
    shown, margins = range(len(labels)), len(tables) == 1
    columns = [
        Column(labels[j], (names[1],)) if len(tables) == 1 else Column(source, (names[1], labels[j]))
        for j in shown
        for source in tables
    ]
    if margins:
        columns += [Column("Total"), Column("down", ("Moved",)), Column("up", ("Moved",))]

    def row(i: int, line: str) -> Row:
        cells = [_cell(table, line, i, j) for j in shown for table in tables.values()]
        marks = dict(enumerate(_MARKS[first.direction[i, j]] for j in shown for _ in tables))
        if margins:
            cells += _margin(first, line, i)
        return Row(lines[line], cells, marks)

    bands = [Band(label, [row(i, line) for line in lines]) for i, label in enumerate(labels)]
    note = _KEY
    if "observed" in lines and first.carried.any():
        note += " * Nobody in the cell was followed to the horizon, so its risk is at least this."
    return Grid("", "", columns, bands, note, beside=names[0])


def show_table(
    table: ReclassificationTable, predictor: str, caption: str, lines: Sequence[str] = tuple(LINES)
) -> Table:
    """Show a table with each row's total, and the shares of it that move down and up.

    `lines` chooses among "persons", "cases", "controls" and "observed".
    """
    grid = crossed({"": table}, _names(predictor), {line: _WOMEN[line] for line in lines})
    return markup.table(replace(grid, caption=caption))


def show_tables(
    published: ReclassificationTable,
    reproduced: ReclassificationTable,
    predictor: str,
    caption: str,
    note: str = "",
) -> Table:
    """Show two tables with the same cuts, cell beside cell."""
    grid = crossed({"paper": published, "here": reproduced}, _names(predictor), _WOMEN)
    return markup.table(replace(grid, caption=caption, note=f"{note} {grid.note}".strip()))


def _names(predictor: str) -> tuple[str, str]:
    return f"Without {predictor}", f"With {predictor}"


def _cell(table: ReclassificationTable, line: str, i: int, j: int) -> str:
    if line == "observed":
        rare = 0 < np.nanmax(table.observed, initial=0) < 0.05
        risk = format_value(table.observed[i, j], ".2%" if rare else ".1%")
        return f"{risk}*" if table.carried[i, j] else risk
    return _count(table, getattr(table, line)[i, j])


def _count(table: ReclassificationTable, count: float) -> str:
    """Means over imputations need not be whole."""
    return format_value(count, ",.1f" if np.any(table.persons % 1) or np.any(table.cases % 1) else ",.0f")


def _margin(table: ReclassificationTable, line: str, i: int) -> list[str]:
    if line == "observed":
        return [""] * 3
    counts = getattr(table, line)[i]
    total, moved = np.sum(counts), (counts[:i], counts[i + 1 :])
    return [_count(table, total), *(f"{p.sum() / total:.1%}" if total and len(p) else MISSING for p in moved)]
