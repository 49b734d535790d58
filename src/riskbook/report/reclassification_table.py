"""A reclassification table, laid out like Figure 1 of Cook and Ridker (2009)."""

from collections.abc import Sequence

import numpy as np

from riskbook.measures.table import ReclassificationTable
from riskbook.report.prose import category_labels
from riskbook.report.tables import MISSING, Table, assemble, cell, format_value

_TINTS = {1: "up", 0: "", -1: "down"}
_LINES = {"persons": "Women", "cases": "Cases", "controls": "Controls", "observed": "Observed"}
_KEY = "Orange cells, above the diagonal, move up a category or more; blue cells, below it, move down."


def show_table(
    table: ReclassificationTable, predictor: str, caption: str, lines: Sequence[str] = tuple(_LINES)
) -> Table:
    """Show a table with each row's total, and the shares of it that move down and up.

    `lines` chooses among "persons", "cases", "controls" and "observed".
    """
    labels = category_labels(table.cuts)
    head = [
        [
            *_stub(predictor, 2),
            cell("th", f"With {predictor}", "span", colspan=len(labels)),
            cell("td", ""),
            cell("th", "Moved", "span", colspan=2),
        ],
        [cell("th", name, scope="col") for name in [*labels, "Total", "down", "up"]],
    ]
    groups = [
        [
            [*_row_labels(label, line, lines), *_cells([table], line, row), *_margin(table, line, row)]
            for line in lines
        ]
        for row, label in enumerate(labels)
    ]
    return assemble(head, groups, caption, _KEY)


def show_tables(
    published: ReclassificationTable,
    reproduced: ReclassificationTable,
    predictor: str,
    caption: str,
    note: str = "",
) -> Table:
    """Show two tables with the same cuts, cell beside cell."""
    labels = category_labels(published.cuts)
    head = [
        [*_stub(predictor, 3), cell("th", f"With {predictor}", "span", colspan=2 * len(labels))],
        [cell("th", name, "span", colspan=2) for name in labels],
        [cell("th", source, scope="col") for _ in labels for source in ("paper", "here")],
    ]
    groups = [
        [
            [*_row_labels(label, line, list(_LINES)), *_cells([published, reproduced], line, row)]
            for line in _LINES
        ]
        for row, label in enumerate(labels)
    ]
    return assemble(head, groups, caption, f"{note} {_KEY}".strip())


def _stub(predictor: str, depth: int) -> list[str]:
    return [cell("th", f"Without {predictor}", "text", colspan=2, rowspan=depth)]


def _row_labels(category: str, line: str, lines: Sequence[str]) -> list[str]:
    group = [cell("th", category, scope="rowgroup", rowspan=len(lines))] if line == lines[0] else []
    return [*group, cell("th", _LINES[line], scope="row")]


def _cells(tables: Sequence[ReclassificationTable], line: str, row: int) -> list[str]:
    form = ".1%" if line == "observed" else ",d"
    return [
        cell("td", format_value(getattr(table, line)[row, column], form), _TINTS[way])
        for column, way in enumerate(tables[0].direction[row])
        for table in tables
    ]


def _margin(table: ReclassificationTable, line: str, row: int) -> list[str]:
    if line == "observed":
        return [cell("td", "")] * 3
    counts = getattr(table, line)[row]
    total, moved = np.sum(counts), (counts[:row], counts[row + 1 :])
    shares = [f"{part.sum() / total:.1%}" if total and len(part) else MISSING for part in moved]
    return [cell("td", text) for text in [f"{total:,}", *shares]]
