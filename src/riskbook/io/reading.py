"""Read a user's file as a DataFrame, through the library that knows its format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from riskbook.errors import InputError, option
from riskbook.io.layout import check_bytes, check_size, refuse_thousands

DELIMITED = (".csv", ".tsv", ".txt", ".tab", ".dat", ".gz", "")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
READSTAT = (".sas7bdat", ".xpt", ".dta", ".sav", ".zsav")
R_DATA = (".rds", ".rda", ".rdata")


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    text: Callable[[str], bool] | None = None,
    keep_codes: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, SAS, Stata, SPSS or R file, chosen by its extension.

    Parameters
    ----------
    sheet
        The name of a workbook's sheet, or of a table in a SAS transport or R file. Needed only if several
        hold data.
    header_row
        The row that holds the column names, counted from 1. By default, titles above it are passed over.
    separator
        The character between the fields of a text file; "tab" for a tab. By default, whichever of
        comma, semicolon, tab, bar and runs of spaces divides the rows evenly.
    decimal
        "." or ",". By default, the one that the file's numbers show to be in use.
    encoding
        Of a text, SAS, Stata, SPSS or R file. By default the one that the file declares; for text that declares
        none, UTF-8 or else Windows-1252.
    text
        Given a column's name, says whether to keep its values as typed, as for identifiers such as 007.
    keep_codes
        Leave the labelled values of a Stata, SPSS or R file as their codes.

    Returns
    -------
    DataFrame
        Indexed by the row number that a spreadsheet or statistics package shows, which messages then
        quote. Empty rows are dropped. A column whose every value has a label is a Categorical of the labels.
        ``attrs["value_labels"]`` gives each column's labels by code.

    Examples
    --------
    >>> riskbook.load_example("gbsg").to_csv("gbsg.csv", sep=";", index=False)
    >>> print(riskbook.read_table("gbsg.csv").loc[2, "age"])  # row 1 holds the names
    49
    """
    path = Path(path)
    suffix = PARQUET[0] if path.is_dir() else path.suffix.lower()
    if suffix not in (*DELIMITED, *WORKBOOKS, *PARQUET, *READSTAT, *R_DATA):
        raise InputError(
            f"Cannot read {path.name}: {suffix} is not a known format. Save the data as .csv, .tsv, .xlsx, "
            ".parquet, .sas7bdat, .xpt, .dta, .sav or .rds."
        )
    for named, value, suffixes in (
        (option.sheet, sheet, (*WORKBOOKS, ".xpt", *R_DATA)),
        (option.header_row, header_row, DELIMITED + WORKBOOKS),
        (option.separator, separator, DELIMITED),
        (option.decimal, decimal, DELIMITED + WORKBOOKS),
        (option.encoding, encoding, DELIMITED + READSTAT + R_DATA),
    ):
        if value is not None and suffix not in suffixes:
            raise InputError(f"{named} does not apply to a file like {path.name}. Leave it out.")
    if decimal not in (None, ".", ","):
        raise InputError(f'{option.decimal} must be "." or ",", not {decimal!r}.')

    try:
        check_bytes(path.stat().st_size)
        if suffix in DELIMITED:
            from riskbook.io.delimited import read_delimited

            table = read_delimited(path, header_row, separator, decimal, encoding, text)
        elif suffix in WORKBOOKS:
            from riskbook.io.workbook import read_workbook

            table = read_workbook(path, sheet, header_row, decimal, text)
        elif suffix in PARQUET:
            from riskbook.io.arrow import read_parquet

            table = read_parquet(path)
        elif suffix in R_DATA:
            from riskbook.io.r_data import read_r

            table = read_r(path, sheet, encoding, keep_codes)
        else:
            from riskbook.io.readstat import read_stat

            table = read_stat(path, sheet, encoding, keep_codes)
        check_size(*table.shape)
        if decimal is None and suffix in DELIMITED + WORKBOOKS:
            refuse_thousands(table)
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
    from riskbook.io.arrow import from_other_library

    return from_other_library(data)
