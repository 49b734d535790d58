"""What text files and spreadsheets leave open: where the table starts, and how its numbers are written."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskbook.columns import fold, is_number, listed
from riskbook.errors import InputError, option

MAX_BYTES = 4_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
HEAD_ROWS = 1_000  # the rows that are examined for the layout
TAIL_ROWS = 200  # and for notes below the table
BLANKS = ["", "NA", "#N/A"]

_SPACES = " \u00a0\u202f'’"
_WRITTEN_WITH = {
    mark: rf"^[-+−]?([1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+|\d*)([{mark}]\d+)?([eE][-+]?\d+)? ?%?$"
    for mark, other in (".,", ",.")
}
_NUMERAL = re.compile(r"-?[\d.,]+")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(notes?|sources?|footnotes?) ?:|[*#†‡]+ |-{3,}$", re.IGNORECASE)


class DoubtfulPoint(InputError):
    """A number such as 1.600, whose meaning the user must state."""

    example: str


def doubtful_point(example: str, setting: str | None = None) -> DoubtfulPoint:
    """`setting` is what states the decimal mark, if the option does not."""
    point, comma = (f'{setting} "{mark}"' if setting else f'{option.decimal:"{mark}"}' for mark in ".,")
    refusal = DoubtfulPoint(
        f"The point in {example} could be either a decimal mark or a mark of thousands. Give {point} "
        f"for the first, or {comma} for the second."
    )
    refusal.example = example
    return refusal


def check_bytes(size: int, verb: str = "is") -> None:
    """Refuse a file past the limit."""
    if size > MAX_BYTES:
        raise InputError(f"It {verb} over {MAX_BYTES / 1e9:g} GB. Save only the columns that you need.")


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"It has {count:,} {what}, and the limit is {limit:,}. Save a part of it.")


def choose_table(names: Sequence[str], sheet: str | None) -> str:
    """Return the one of a file's tables that `sheet` names, or its only one."""
    found = [name for name in names if name == sheet]
    found = found or [name for name in names if sheet is None or fold(name) == fold(sheet)]
    if len(found) != 1:
        problem = "It holds several tables" if sheet is None else f"It has no table {sheet!r}"
        raise InputError(f"{problem}. With {option.sheet}, name one of {listed(names, limit=20)}.")
    return found[0]


def find_header(head: Sequence[Sequence[object]], header_row: int | None) -> int:
    """Return the position of the column names: by default, the first nearly full row below any comments."""
    filled = [len(_filled(row)) for row in head]
    if not any(filled):
        raise InputError("It is empty.")
    if header_row is None:
        comments = count_comments(head)
        nearly_full = 0.75 * max(filled[comments:])
        first = next(row for row in range(comments, len(head)) if filled[row] >= nearly_full)
        numbers = sum(_is_numeral(cell) for cell in head[first])
        is_data = first > 0 and filled[first - 1] > 1 and 2 * numbers >= filled[first]
        # Numbers straight after the comments mean that the names themselves begin with #.
        is_data |= first == comments > 0 and numbers > 0 and filled[first - 1] >= nearly_full
        if is_data:
            return first - 1
        _refuse_second_header(head, first)
        return first
    if not (1 <= header_row <= len(filled) and filled[header_row - 1]):
        raise InputError(
            f"{option.header_row} must be a row that holds column names, from 1 to {len(filled)}."
        )
    return header_row - 1


def count_comments(head: Sequence[Sequence[object]]) -> int:
    """Return how many rows at the top begin with #, or 0 if all do, as when they are numbered #1, #2."""
    marked = [bool(row) and str(row[0]).startswith("#") for row in head]
    count = marked.index(False) if not all(marked) else 0
    return count if any(str(cell).strip() for row in head[count:] for cell in row) else 0


def count_footnotes(upward: Iterable[Sequence[object]], table: Sequence[Sequence[object]]) -> int:
    """Return how many of the last rows, read `upward`, are notes below the `table`, whose first rows are given.

    A note holds no number, and has only its first cell or too few fields. The first note follows an empty row, or
    opens as notes do, or is a phrase in a column of numbers. A row that was cut short is none of these.
    A row of totals counts as a note.
    """
    names, *body = table
    margin = next(at for at, name in enumerate(names) if _filled([name]))
    if len(_filled(names)) < 2:
        return 0

    def is_total(row: Sequence[object]) -> bool:
        return any(map(_TOTAL.fullmatch, _filled(row[margin : margin + 1])))

    def is_note(row: Sequence[object]) -> bool:
        is_alone = not _filled(row[margin + 1 :])
        return is_total(row) or ((is_alone or len(row) < len(names)) and not any(map(_is_numeral, row)))

    candidates = list(takewhile(is_note, upward))[::-1]
    if not any(map(_filled, candidates)):
        return 0
    if not (
        leading := [row[margin] for row in body if not is_note(row) and _filled(row[margin : margin + 1])]
    ):
        return 0
    starts_with_numbers = all(map(_is_numeral, leading))
    for position, row in enumerate(candidates):
        follows_gap = position > 0 and not _filled(candidates[position - 1])
        if is_total(row) and (starts_with_numbers or len(_filled(row)) < len(_filled(names))):
            return len(candidates) - position
        for text in _filled(row)[:1]:
            if follows_gap or _FOOTNOTE.match(text) or (starts_with_numbers and " " in text):
                return len(candidates) - position
    return 0


def find_decimal(head: Iterable[Sequence[object]], separator: str | None = None) -> str | None:
    """Return the decimal mark if some number shows it and none shows the other: 12,5 does, 1,234 does not.

    Commas between fields tell against decimal commas, and semicolons for them.
    """
    shown: set[str] = set()
    doubtful, grouped = [], []
    for cells in zip_longest(*head):
        text = {cell.strip() for cell in cells if isinstance(cell, str)}
        point, comma = (set(filter(re.compile(_WRITTEN_WITH[mark]).match, text)) for mark in ".,")
        shown.update(mark for mark, only in ((".", point - comma), (",", comma - point)) if only)
        if point == comma:
            doubtful += sorted(cell for cell in point if "." in cell)
            grouped += _like_thousands(point)
    if "," in shown and separator == ",":
        return None
    if doubtful and (len(shown) == 2 or (not shown and separator == ";")):
        raise doubtful_point(doubtful[0])
    if grouped and not shown:
        raise doubtful_point(grouped[0])
    return shown.pop() if len(shown) == 1 else None


def refuse_thousands(table: pd.DataFrame) -> None:
    """Refuse a column such as 403, 1.838, 177, 842, in which only the smallest numbers seem to have decimals."""

    def could_be_counts(values: np.ndarray) -> bool:
        values = np.abs(values[np.isfinite(values)])
        return bool(((values == 0) | ((values >= 1) & (values < 1000) & (values.round(3) == values))).all())

    for name, cells in table.items():
        values = cells.to_numpy()
        if values.dtype.kind == "f" and could_be_counts(values[:HEAD_ROWS]) and could_be_counts(values):
            values = np.abs(values[np.isfinite(values)])
            parted = values[values % 1 > 0]
            thousands = parted[parted.round(2) != parted]
            if thousands.size and np.unique(values[values > parted.max()]).size >= 3:
                raise doubtful_point(f"{thousands[0]:.3f} (column {name!r})")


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
    empty, kept = np.ones(len(table), bool), []
    for (_, cells), name in zip(table.items(), names, strict=True):
        if empty.any():  # seldom past the first column
            empty &= cells.isna().to_numpy()
        kept.append(str(name).strip() != "" or bool(cells.notna().any()))
    table.columns = pd.Index(names, dtype=object)
    return table.loc[~empty, kept] if empty.any() or not all(kept) else table


def _like_thousands(numbers: set[str]) -> list[str]:
    """Return the 1.600 of a column such as 400, 1.600, in which every number with a point has three digits after it.

    What writes decimals as 1.600 would write 400.000. Without such a 0, the whole numbers must be the larger.
    """
    pointed = sorted(filter(re.compile(r"\d+\.\d{3}").fullmatch, numbers))
    whole = [int(number) for number in numbers if number.isdecimal()]
    if not (pointed and 0 < max(whole, default=0) < 1000):
        return []
    padded = [number for number in pointed if number.endswith("0")]
    return padded or (pointed if max(whole) >= 100 > max(map(float, pointed)) else [])


def _refuse_second_header(head: Sequence[Sequence[object]], first: int) -> None:
    """Refuse a row of words above every column of numbers: it may be the names, or their units."""
    below = list(islice((at for at in range(first + 1, len(head)) if _filled(head[at])), 50))
    if len(below) < 3:
        return
    words = []
    for cell, *rest in zip_longest(*(head[at] for at in below), fillvalue=""):
        values = [value for value in _filled(rest) if value not in BLANKS]
        if 2 * sum(map(_is_numeral, values)) > len(values):
            words.append(str(cell).strip())
    are_names = all(
        any(map(str.isalpha, word)) and not is_number(word) and word not in BLANKS for word in words
    )
    if are_names and len(set(words)) == len(words) > 1:
        raise InputError(
            f"Rows {first + 1} and {below[0] + 1} could each hold the column names, such as {listed(words, 3)}. "
            f"If they are in the second, give {option.header_row:{below[0] + 1}}. If the second holds units or "
            f"descriptions, remove it; if it is a person's, give {option.header_row:{first + 1}}."
        )


def _filled(row: Iterable[object]) -> list[str]:
    return list(filter(None, map(str.strip, map(str, row))))


def _is_numeral(cell: object) -> bool:
    return bool(_NUMERAL.fullmatch(str(cell).strip()))
