"""What text files and spreadsheets leave open: where the table starts, and how its numbers are written."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskbook.errors import InputError

MAX_BYTES = 4_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
HEAD_ROWS = 1_000  # the rows that are examined for the layout
BLANKS = ["", "NA", "#N/A"]

_SPACES = " \u00a0\u202f'’"
_WRITTEN_WITH = {
    mark: rf"^[-+−]?([1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+|\d*)([{mark}]\d+)?([eE][-+]?\d+)? ?%?$"
    for mark, other in (".,", ",.")
}


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"It has {count:,} {what}, and the limit is {limit:,}. Save a part of it.")


def find_header(head: Sequence[Sequence[object]], header_row: int | None) -> int:
    """Return the position of the column names: the first nearly full row, unless `header_row` says."""
    filled = [sum(str(cell).strip() != "" for cell in row) for row in head]
    if not any(filled):
        raise InputError("It is empty.")
    if header_row is None:
        nearly_full = 0.75 * max(filled)
        first = next(position for position, count in enumerate(filled) if count >= nearly_full)
        numbers = sum(bool(re.fullmatch(r"-?[\d.,]+", str(cell))) for cell in head[first])
        is_data = first > 0 and filled[first - 1] > 1 and 2 * numbers >= filled[first]
        return first - 1 if is_data else first
    if not (1 <= header_row <= len(filled) and filled[header_row - 1]):
        raise InputError(f"--header-row must be a row that holds column names, from 1 to {len(filled)}.")
    return header_row - 1


def find_decimal(head: Iterable[Sequence[object]], commas: bool = True) -> str | None:
    """Return the decimal mark if some number shows it and none shows the other: 12,5 does, 1,234 does not.

    `commas` says whether decimal commas are to be expected in such a file.
    """
    shown: set[str] = set()
    doubtful = []
    for cells in zip_longest(*head):
        text = {cell.strip() for cell in cells if isinstance(cell, str)}
        point, comma = (set(filter(re.compile(_WRITTEN_WITH[mark]).match, text)) for mark in ".,")
        shown.update(mark for mark, only in ((".", point - comma), (",", comma - point)) if only)
        if point == comma:
            doubtful += sorted(cell for cell in point if "." in cell)
    if "," in shown and not commas:
        return None
    if len(shown) == 2 and doubtful:
        raise InputError(
            f'It has decimal commas and points, so {doubtful[0]} could be either. Give --decimal "," or ".".'
        )
    return shown.pop() if len(shown) == 1 else None


def plain_text(cells: pa.Array, decimal: str | None) -> pa.Array:
    """Trim text, make blanks null, and rewrite numbers such as 1.234,5 as 1234.5."""
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(BLANKS)), None, cells)
    if decimal is None:
        return cells
    other = "," if decimal == "." else "."
    number = pc.match_substring_regex(cells, _WRITTEN_WITH[decimal])
    if pc.any(pc.and_not(pc.match_substring_regex(cells, _WRITTEN_WITH[other]), number)).as_py():
        return cells  # this column uses the other mark, so its 1.234 is not a thousand
    ungrouped = pc.replace_substring_regex(cells, f"[{other}{_SPACES}]", "")
    return pc.if_else(number, pc.replace_substring(ungrouped, decimal, "."), cells)


def without_empty(table: pd.DataFrame, names: Sequence[object]) -> pd.DataFrame:
    """Name the columns, and drop empty rows and the empty columns that have no name."""
    filled = table.notna().to_numpy()
    table.columns = pd.Index(names, dtype=object)
    rows, columns = filled.any(axis=1), filled.any(axis=0) | [str(name).strip() != "" for name in names]
    return table if rows.all() and columns.all() else table.loc[rows, columns]
