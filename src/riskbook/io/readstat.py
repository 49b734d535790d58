"""SAS, Stata and SPSS files, through ReadStat."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from riskbook.columns import Unreadable, attach_labels, spell
from riskbook.errors import InputError, option
from riskbook.io import layout

_READERS = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": "sav", ".zsav": "sav"}
_CARD = 80  # the bytes in each record of a SAS transport file
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqhb])|d)")  # %d is the old spelling of %td
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
# Formats that show only a part of a date, and that pyreadstat would leave as numbers.
_SPSS_DATES = [f"{name}{width}" for name in ("MOYR", "QYR", "WKYR") for width in range(6, 41)]


def read_stat(path: Path, sheet: str | None, encoding: str | None, keep_codes: bool) -> pd.DataFrame:
    """Read a SAS, Stata or SPSS file; see `read_table`."""
    kind = _READERS[path.suffix.lower()]
    member = _transported(path.read_bytes(), sheet) if kind == "xport" else None

    def read(**settings: Any) -> Any:
        source = path if member is None else io.BytesIO(member)
        return getattr(pyreadstat, f"read_{kind}")(source, encoding=encoding, **settings)

    try:
        _, about = read(metadataonly=True)
        layout.check_size(about.number_rows or 0, about.number_columns)
        table, about = read(disable_datetime_conversion=kind == "dta", extra_date_formats=_SPSS_DATES)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"It is damaged, or is not a {path.suffix} file ({error}). Export it again, or give {option.encoding}."
        ) from error
    table.index = pd.RangeIndex(1, len(table) + 1)
    for name, stored in about.readstat_variable_types.items():
        if kind == "dta" and (date := _STATA_DATE.match(about.original_variable_types[name] or "")):
            table[name] = _stata_dates(table[name].to_numpy(float, na_value=np.nan), date[1] or "d")
        elif pd.api.types.infer_dtype(table[name]) in ("date", "datetime"):
            # pandas would count nanoseconds, which do not reach a placeholder such as 9999-12-31.
            dates = pa.array(table[name], from_pandas=True).cast(pa.timestamp("us"))
            table[name] = dates.to_numpy(zero_copy_only=False)
        else:
            if stored == "float" and table[name].dtype.kind == "f":
                table[name] = table[name].astype(np.float32)
            if labels := about.variable_value_labels.get(name):
                words = {spell(code): spell(label) for code, label in labels.items()}
                attach_labels(table, name, words, keep_codes=keep_codes)
    table.attrs["titles"] = {name: title for name, title in about.column_names_to_labels.items() if title}
    return table


def _stata_dates(counts: np.ndarray, unit: str) -> np.ndarray:
    """Stata counts from 1960, in the `unit` that ends a format such as %tm. A period is read as its first day."""
    if unit == "b":
        return Unreadable("It counts business days. Convert it in Stata with dofb().").column(len(counts))
    months, days = np.zeros_like(counts), counts
    if unit in _MONTHS_IN:
        months, days = _MONTHS_IN[unit] * np.floor(counts), np.zeros_like(counts)
    elif unit == "w":  # every year has 52 weeks, from 1 January
        months, days = 12 * (counts // 52), 7 * (counts % 52)
    milliseconds = counts if unit in "cC" else 86_400_000 * days
    first_day = (np.datetime64("1960-01") + months.astype("timedelta64[M]")).astype("datetime64[ms]")
    return first_day + milliseconds.astype("timedelta64[ms]")


def _transported(data: bytes, sheet: str | None) -> bytes:
    """Return a transport file of one table. ReadStat would read any later table as rows of the first."""
    starts = [found for found in _MEMBER.finditer(data) if found.start() % _CARD == 0]
    if len(data) % _CARD or not starts:  # the format has no count of rows to check
        raise InputError("It is incomplete, or is not a SAS transport file. Export it again.")
    spans: dict[str, slice] = {}
    for found, end in zip(starts, [*(later.start() for later in starts[1:]), len(data)], strict=True):
        name = (
            data[found.start() + 2 * _CARD + 8 :][: 8 if found[1] == b"ER" else 32].decode("latin-1").strip()
        )
        spans[f"{name} {len(spans) + 1}" if name in spans else name] = slice(found.start(), end)
    member = data[spans[layout.choose_table(list(spans), sheet)]]
    return data[: starts[0].start()] + member.partition(data[:_CARD])[0]  # files may have been joined whole
