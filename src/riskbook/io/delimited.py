"""CSV and TSV files, through Arrow."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from bs4.dammit import UnicodeDammit

from riskbook.errors import InputError, option
from riskbook.io import layout
from riskbook.io.unpacking import read_bytes

_HEAD_CHARACTERS = 1_000_000
_TAIL_CHARACTERS = 50_000
_BLOCK_BYTES = 4_000_000  # also the longest row
_LINE = re.compile(r".*\n|.+")
_QUOTED = r'"(?:[^"]++|"")*+"'
# Outside quoted fields, all but one space.
_PADDING = re.compile(rf"((?<![^ \n]){_QUOTED})| +$|(?<![^ \n]) +", re.MULTILINE)
_LOCAL_TIMES = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M"]  # a stamp with a zone stays text


def read_delimited(
    path: Path,
    header_row: int | None,
    separator: str | None,
    decimal: str | None,
    encoding: str | None,
    as_typed: Callable[[str], bool] | None,
) -> pd.DataFrame:
    """Read a text file; see `read_table`."""
    text = _read_text(path, encoding)
    start = text[:_HEAD_CHARACTERS]
    if "\0" in start.partition("\n")[0]:
        raise InputError(
            f"It is not text, or does not say that it is UTF-16. Try {option.encoding:utf-16-le}."
        )
    separator = _checked(separator) if separator else _find_separator(start)
    if separator == " ":  # Arrow would see an empty field between two spaces
        text = _PADDING.sub(r"\1", text)
        start = text[:_HEAD_CHARACTERS]
    head = _head(start, separator, layout.HEAD_ROWS)
    header = layout.find_header(head, header_row)
    if (end := _end_of_table(text, separator, head[header:])) < len(text):
        text = text[:end]
        head = _head(text[:_HEAD_CHARACTERS], separator, layout.HEAD_ROWS)
    names = _names(head, header, separator, start)
    could_be_long = len(text) > min(layout.MAX_ROWS, layout.MAX_CELLS // len(names))
    layout.check_size(text.count("\n") - header - 1 if could_be_long else 0, len(names))
    if (
        not any(cell.strip() for row in head[header + 1 :] for cell in row)
        and len(head) < layout.HEAD_ROWS
        and len(text) < csv.field_size_limit()
    ):
        return pd.DataFrame()
    decimal = decimal or layout.find_decimal(head[header + 1 :], separator)
    if separator != " " and '"' in text and ' "' in text:  # one character is far quicker to seek
        # Arrow sees a quotation mark only at the very start of a field, and cannot be told to skip spaces.
        text = re.sub(rf"(?<![^{re.escape(separator)}\n]) *({_QUOTED})", r"\1", text)
    data = text.encode()
    del text

    kept = [str(position) for position, name in enumerate(names) if as_typed and as_typed(name.strip())]
    conversion = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(kept, pa.string()),
        null_values=layout.BLANKS,
        decimal_point=decimal or ".",
        timestamp_parsers=_LOCAL_TIMES,
    )
    table, skipped = _parse(data, separator, conversion, header, len(names))
    del data
    rows = pd.RangeIndex(header + 2, header + 2 + len(table) + len(skipped)).difference(skipped)
    for position, cells in enumerate(table.columns):
        if pa.types.is_string(cells.type):
            words = pc.unique(cells)  # usually a few, so the work is done on them
            if pc.any(pc.match_substring(words, "\n")).as_py():
                _refuse_swallowed_rows(cells, rows, separator, len(names))
            if str(position) in kept:
                values = pc.if_else(pc.equal(words, ""), None, words)
            else:
                values = _numbers_or_text(layout.plain_text(words, decimal))
            if not values.equals(words):
                table = table.set_column(position, str(position), values.take(pc.index_in(cells, words)))
    # Not with `split_blocks`, under which Arrow lends its memory read-only: a caller may want to correct a value.
    frame = table.to_pandas(date_as_object=False, self_destruct=True)
    frame.index = rows
    pa.default_memory_pool().release_unused()
    return layout.without_empty(frame, names)


def _read_text(path: Path, encoding: str | None) -> str:
    """Return the file as text, with every kind of line ending as a line feed, by which its rows are counted."""
    data = read_bytes(path)
    try:
        if encoding is None:
            text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        else:
            text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{option.encoding:{encoding}} does not fit it. Try utf-8, cp1252 or utf-16."
        ) from error
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text.removeprefix("\ufeff"), final=True)


def _end_of_table(text: str, separator: str, table: list[list[str]]) -> int:
    """Return where any notes below the table begin. `table` is its first rows, from the names on."""
    lines = text[-_TAIL_CHARACTERS:].split("\n")[1:]
    upward = (next(iter(_head(line, separator, 1)), []) for line in reversed(lines[-layout.TAIL_ROWS :]))
    if not (count := layout.count_footnotes(upward, table)):
        return len(text)
    end = len(text) - len("\n".join(lines[-count:]))
    return len(text) if text.count('"', 0, end) % 2 else end  # they may be the last lines of a quoted value


def _find_separator(text: str) -> str:
    """Return the mark that divides the first rows most evenly. A space has to do far better than the others."""
    evenness = {mark: _evenness(text, mark) for mark in ",;\t|"}
    best = max(evenness, key=evenness.__getitem__)
    return " " if _evenness(_PADDING.sub(r"\1", text[:20_000]), " ")[0] > 2 * evenness[best][0] else best


def _names(head: list[list[str]], header: int, separator: str, text: str) -> list[str]:
    """Return the column names, with a blank one if every row has a field more: a trailing one, or R's row name."""
    names, rows = head[header], [row for row in head[header + 1 :] if row]
    if any(len(row) != len(names) + 1 for row in rows) or not rows:
        return names
    if not any(row[-1].strip() for row in rows):
        return [*names, ""]
    # Between commas, the extra field could be half of a number. R would have put its row names in quotes.
    named = len({row[0] for row in rows}) == len(rows) and (separator != "," or f'\n"{rows[0][0]}",' in text)
    return ["", *names] if named else names


def _checked(separator: str) -> str:
    separator = "\t" if separator in ("tab", r"\t") else separator
    if len(separator) > 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(
            f'{option.separator} must be one character, such as ";", or "tab", not {separator!r}.'
        )
    return separator


def _head(text: str, separator: str, count: int) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # an endless field ends the head; the full parse says where it is
        lines = (line[0] for line in _LINE.finditer(text))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
        rows.extend(islice(reader, count))
    return rows


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """Return how many of the first rows `separator` divides into the commonest number of fields, and that."""
    head = _head(text, separator, layout.HEAD_ROWS // 5)
    widths = Counter(len(row) for row in head[layout.count_comments(head) :] if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _parse(
    data: bytes, separator: str, conversion: arrow_csv.ConvertOptions, header: int, width: int
) -> tuple[pa.Table, list[int]]:
    """Return the rows below the header, and the numbers of the blank lines that were passed over."""
    uneven: list[arrow_csv.InvalidRow] = []

    def skip_if_blank(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row)
        return "error" if row.text.strip(f" \t\x1a{separator}") else "skip"

    def read(threads: bool) -> pa.Table:
        uneven.clear()
        names = [str(position) for position in range(width)]
        return arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                use_threads=threads,
                block_size=_BLOCK_BYTES,
                skip_rows_after_names=header + 1,
                column_names=names,
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=None if threads else skip_if_blank,
            ),
            conversion,
        )

    with suppress(pa.ArrowInvalid):
        return read(threads=True), []
    try:
        return read(threads=False), [row.number for row in uneven]  # only a single thread can number rows
    except pa.ArrowInvalid as error:
        if not uneven:
            raise InputError("A row never ends. Look for a quotation mark that is not closed.") from error
        raise InputError(
            f"Row {uneven[-1].number} has {uneven[-1].actual_columns} fields separated by {separator!r}, but "
            f"the column names in row {header + 1} have {width}. Correct that row (is a quotation mark "
            f"missing?), or give {option.separator} or {option.header_row}."
        ) from error


def _numbers_or_text(words: pa.Array) -> pa.Array:
    try:
        words[:10].cast(pa.float64())  # Arrow is slow to fail on many
        return words.cast(pa.float64())
    except pa.ArrowInvalid:
        return words


def _refuse_swallowed_rows(cells: pa.ChunkedArray, rows: pd.Index, separator: str, width: int) -> None:
    """Refuse a value that holds a whole row, as one does after a quotation mark that is not closed."""
    mark = re.escape(separator)
    whole_row = pc.count_substring_regex(cells, rf"{mark}[^ ]")
    swallowed = pc.and_(pc.greater_equal(whole_row, max(width - 1, 1)), pc.match_substring(cells, "\n"))
    if (position := pc.index(swallowed, True).as_py()) >= 0:
        raise InputError(f"A quotation mark in row {rows[position]} is not closed. Close or remove it.")
