"""Excel and OpenDocument workbooks, through Calamine."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from riskbook.errors import InputError
from riskbook.io import layout


def read_workbook(
    path: Path,
    sheet: str | None,
    header_row: int | None,
    decimal: str | None,
    as_typed: Callable[[str], bool] | None,
) -> pd.DataFrame:
    """Read one sheet; see `read_table`."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            chosen = _sheet(book, sheet)
            layout.check_size(chosen.total_height, chosen.total_width)
            rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise InputError(
            f"It is empty, damaged, protected by a password or not a workbook ({error}). Save it again."
        ) from error
    header = layout.find_header(rows[: layout.HEAD_ROWS], header_row)
    tail = rows[header + 1 :][-layout.TAIL_ROWS :]
    footnotes = layout.count_footnotes(reversed(tail), rows[header:][: layout.HEAD_ROWS])
    body = rows[header + 1 : len(rows) - footnotes]
    if not body:
        return pd.DataFrame()
    decimal = decimal or layout.find_decimal(body[: layout.HEAD_ROWS])
    columns = [
        _as_typed(cells) if as_typed and as_typed(str(name).strip()) else _values(cells, decimal)
        for name, cells in zip(rows[header], np.array(body, object).T, strict=True)
    ]
    table = pd.DataFrame(dict(enumerate(columns)))
    table.index += header + 2
    return layout.without_empty(table, rows[header])


def _sheet(book: CalamineWorkbook, name: str | None) -> CalamineSheet:
    """Return the named sheet, the only visible one, or the only one with a table of numbers, as against notes."""
    if name is not None:
        return book.get_sheet_by_name(layout.choose_table(book.sheet_names, name), load_merged_cells=False)
    sheets = {
        about.name: book.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    }
    data = [title for title, sheet in sheets.items() if _holds_numbers(sheet)]
    return sheets[layout.choose_table(data or list(sheets), None)]


def _holds_numbers(sheet: CalamineSheet) -> bool:
    rows = sheet.to_python(nrows=100)
    return (
        sum(sum(isinstance(cell, int | float) or str(cell).isdecimal() for cell in row) > 1 for row in rows)
        > 1
    )


def _as_typed(cells: np.ndarray) -> pd.Series:
    def typed(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0")
        return cell.value if isinstance(cell, CellError) else str(cell)

    return pd.Series([typed(cell) or None for cell in cells], dtype=object)


def _values(cells: np.ndarray, decimal: str | None) -> pd.Series:
    """Tidy the text in a column. An error such as #DIV/0! stays text, to be refused if the column is used."""
    is_text = np.array([isinstance(cell, str | CellError) for cell in cells])
    text = [cell if isinstance(cell, str) else cell.value for cell in cells[is_text]]
    cells[is_text] = layout.plain_text(pa.array(text, pa.string()), decimal).to_pylist()
    return pd.Series(cells.tolist())
