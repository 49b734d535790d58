"""Read a user's file as a DataFrame, through the library that knows its format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from riskbook.errors import InputError
from riskbook.io.layout import MAX_BYTES, check_size

DELIMITED = (".csv", ".tsv", ".txt", ".tab", ".dat", ".gz", "")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
READSTAT = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": "sav", ".zsav": "sav"}


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    text: Callable[[str], bool] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, SAS, Stata or SPSS file, chosen by its extension.

    Parameters
    ----------
    sheet
        The name of a workbook's sheet. Needed only if several hold data.
    header_row
        The row that holds the column names, counted from 1. By default, titles above it are passed over.
    separator
        The character between the fields of a text file; "tab" for a tab. By default, whichever of
        comma, semicolon, tab and bar divides the rows evenly.
    decimal
        "." or ",". By default, the one that the file's numbers show to be in use.
    encoding
        Of a text, SAS, Stata or SPSS file. By default UTF-8, or the one that the file declares.
    text
        Given a column's name, says whether to keep its values as typed, as for identifiers such as 007.

    Returns
    -------
    DataFrame
        Indexed by the row number that a spreadsheet or statistics package shows, which messages then
        quote. Empty rows are dropped. Labelled values keep their codes, with the labels in
        ``attrs["value_labels"]``.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in (*DELIMITED, *WORKBOOKS, *PARQUET, *READSTAT):
        raise InputError(
            f"Cannot read {path.name}: {suffix} is not a known format. Save the data as .csv, .tsv, .xlsx, "
            ".parquet, .sas7bdat, .xpt, .dta or .sav."
        )
    for option, value, suffixes in (
        ("--sheet", sheet, WORKBOOKS),
        ("--header-row", header_row, DELIMITED + WORKBOOKS),
        ("--separator", separator, DELIMITED),
        ("--decimal", decimal, DELIMITED + WORKBOOKS),
        ("--encoding", encoding, (*DELIMITED, *READSTAT)),
    ):
        if value is not None and suffix not in suffixes:
            raise InputError(f"{option} does not apply to a file like {path.name}. Leave it out.")
    if decimal not in (None, ".", ","):
        raise InputError(f'--decimal must be "." or ",", not {decimal!r}.')

    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"It is larger than {MAX_BYTES / 1e9:g} GB. Save only the columns that you need."
            )
        if suffix in DELIMITED:
            from riskbook.io.delimited import read_delimited

            table = read_delimited(path, header_row, separator, decimal, encoding, text)
        elif suffix in WORKBOOKS:
            from riskbook.io.workbook import read_workbook

            table = read_workbook(path, sheet, header_row, decimal, text)
        else:
            table = _read_parquet(path) if suffix in PARQUET else _read_stat(path, READSTAT[suffix], encoding)
        check_size(*table.shape)
        if table.empty:
            raise InputError("It has no rows of data.")
    except (InputError, OSError) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise InputError(f"Cannot read {path}. {reason}.") from error
    table.columns = pd.Index([str(name).strip() for name in table.columns])
    return table


def as_frame(data: Any) -> pd.DataFrame:
    """Return a pandas, polars, Arrow or other frame as a pandas one. `data` itself is not changed."""
    if isinstance(data, pd.DataFrame):
        return data
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(
            f"The data must be a DataFrame, not {type(data).__name__}. riskbook.read_table reads a file."
        )
    return frame.to_pandas()


def _read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            table = file.read().to_pandas(ignore_metadata=True, date_as_object=False)
    except pa.ArrowException as error:
        raise InputError(f"It is damaged, or is not a Parquet file ({error}). Export it again.") from error
    table.index = pd.RangeIndex(1, len(table) + 1)
    return table


def _read_stat(path: Path, kind: str, encoding: str | None) -> pd.DataFrame:
    import pyreadstat

    from riskbook.columns import spell

    if kind == "xport" and path.stat().st_size % 80:  # the format has no count of rows to check
        raise InputError("It is incomplete, or is not a SAS transport file. Export it again.")
    read = getattr(pyreadstat, f"read_{kind}")
    try:
        _, about = read(path, metadataonly=True, encoding=encoding)
        check_size(about.number_rows or 0, about.number_columns)
        table, about = read(path, encoding=encoding, dates_as_pandas_datetime=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"It is damaged, or is not a {path.suffix} file ({error}). Export it again, or give --encoding."
        ) from error
    table.index = pd.RangeIndex(1, len(table) + 1)
    table.attrs["value_labels"] = {
        name: {spell(code): spell(label) for code, label in labels.items()}
        for name, labels in about.variable_value_labels.items()
    }
    table.attrs["titles"] = {name: title for name, title in about.column_names_to_labels.items() if title}
    return table
