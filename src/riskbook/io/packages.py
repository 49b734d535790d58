"""The files of statistics packages: SAS, Stata and SPSS through ReadStat, and R through rdata."""

import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from riskbook.columns import numbers, spell
from riskbook.errors import InputError
from riskbook.io import layout
from riskbook.labelled import Labelled

_READERS = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": "sav", ".zsav": "sav"}
_CARD = 80  # the bytes in each record of a SAS transport file
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD")


def read_stat(path: Path, sheet: str | None, encoding: str | None) -> pd.DataFrame:
    """Read a SAS, Stata or SPSS file; see `read_table`."""
    import pyreadstat

    kind = _READERS[path.suffix.lower()]
    member = _transported(path.read_bytes(), sheet) if kind == "xport" else None

    def read(**settings: bool) -> Any:
        source = path if member is None else io.BytesIO(member)
        return getattr(pyreadstat, f"read_{kind}")(source, encoding=encoding, **settings)

    try:
        _, about = read(metadataonly=True)
        layout.check_size(about.number_rows or 0, about.number_columns)
        table, about = read()
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"It is damaged, or is not a {path.suffix} file ({error}). Export it again, or give --encoding."
        ) from error
    for name, stored in about.readstat_variable_types.items():
        if pd.api.types.infer_dtype(table[name]) in ("date", "datetime"):
            # pandas would count nanoseconds, which do not reach a placeholder such as 9999-12-31.
            dates = pa.array(table[name], from_pandas=True).cast(pa.timestamp("us"))
            table[name] = dates.to_numpy(zero_copy_only=False)
        elif stored == "float" and table[name].dtype.kind == "f":
            table[name] = table[name].astype(np.float32)
    return _described(table, about.variable_value_labels, about.column_names_to_labels)


def read_r(path: Path, sheet: str | None, encoding: str | None) -> pd.DataFrame:
    """Read a data frame from an .rds or .RData file; see `read_table`. No R code is run."""
    import rdata

    classes = rdata.conversion.DEFAULT_CLASS_MAP | {
        "Date": lambda days, _: _since_1970(86_400 * _floats(days)),
        "POSIXct": _r_times,
        "difftime": lambda lengths, _: _floats(lengths),
        "haven_labelled": _r_labelled,
    }
    try:
        with warnings.catch_warnings(
            action="ignore"
        ):  # of each class, such as tibble, that is read as its parent
            found = rdata.read_rds(path, default_encoding=encoding or "utf-8", constructor_dict=classes)
    except (MemoryError, PermissionError):
        raise
    except Exception as error:  # its parser raises errors of every kind
        raise InputError(
            f"It is damaged, or holds more than data ({error}). Save it again with saveRDS."
        ) from error
    objects = found if isinstance(found, dict) else {path.stem: found}
    frames = {str(name): frame for name, frame in objects.items() if isinstance(frame, pd.DataFrame)}
    if not frames:
        raise InputError("It holds no data frame. Save one with saveRDS.")
    return _described(frames[layout.choose_table(list(frames), sheet)], {}, {})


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


def _described(
    table: pd.DataFrame, labels: Mapping[str, Mapping], titles: Mapping[str, str | None]
) -> pd.DataFrame:
    """Number the rows, and attach the labels of values and of columns."""
    table.index = pd.RangeIndex(1, len(table) + 1)
    spelt = {name: _spelt(words) for name, words in labels.items() if table[name].dtype.kind != "M"}
    for name, words in spelt.items():
        table[name] = Labelled.of(
            table[name] if table[name].dtype.kind == "O" else numbers(table, name), words
        )
    table.attrs["value_labels"] = spelt
    table.attrs["titles"] = {name: title for name, title in titles.items() if title}
    return table


def _spelt(labels: Mapping[Any, Any]) -> dict[str, str]:
    return {spell(code): spell(words) for code, words in labels.items()}


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _since_1970(seconds: np.ndarray) -> np.ndarray:
    return np.datetime64(0, "ms") + (1000 * seconds).astype("timedelta64[ms]")


def _r_times(seconds: Any, attributes: Mapping[str, Any]) -> Any:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.DatetimeIndex(_since_1970(_floats(seconds)), tz="UTC").tz_convert(zone).array


def _r_labelled(codes: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that R's haven read from Stata or SPSS."""
    labels = attributes.get("labels", ())
    if not hasattr(labels, "coords"):
        return codes
    words = _spelt(dict(zip(labels.values, labels.coords[labels.dims[0]].values, strict=True)))
    if np.asarray(codes).dtype.kind not in "iuf":
        return Labelled.of(codes, words)
    values = _floats(codes)
    low, high = attributes.get("na_range", (np.inf, np.inf))
    values[np.isin(values, attributes.get("na_values", [])) | ((low <= values) & (values <= high))] = np.nan
    return Labelled.of(values, words)
