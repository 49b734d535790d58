"""R's .rds and .RData files. Only the chosen data frame is converted, and no R code is run.

An R class gives its storage a meaning, as when a date is a count of days. So a column is read only if its class
is known here, and any other is refused when it is used.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.columns import Unreadable, attach_labels, is_unreadable, listed, spell
from riskbook.errors import InputError, option
from riskbook.io import layout
from riskbook.io.dates import UNKNOWN_ZONE
from riskbook.io.r_format import RObject, unserialize
from riskbook.io.unpacking import read_bytes

# Classes that leave the meaning of the values to the other classes, or to the storage if there is none.
_TRANSPARENT = {
    *("logical", "integer", "numeric", "double", "character", "matrix", "array", "table"),
    *("AsIs", "ts", "poly", "noquote", "glue", "units", "impute", "ordered", "POSIXt", "IDate", "hms"),
    *("labelled", "labelled_spss", "haven_labelled", "haven_labelled_spss", "vctrs_vctr"),
}


def read_r(path: Path, sheet: str | None, encoding: str | None, keep_codes: bool) -> pd.DataFrame:
    """Read a data frame from an .rds or .RData file; see `read_table`."""
    try:
        content = unserialize(read_bytes(path), encoding)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"It is damaged ({error}). Save it again with saveRDS, or give {option.encoding}."
        ) from error
    objects = [(path.stem, content)] if _is_frame(content) else content.members()
    frames = {name: each for name, each in objects if _is_frame(each)}
    if not frames:
        raise InputError("It holds no data frame. Save one with saveRDS.")
    return _table(frames[layout.choose_table(list(frames), sheet)], keep_codes)


def _is_frame(content: RObject) -> bool:
    return "data.frame" in content.attribute("class")


def _table(frame: RObject, keep_codes: bool) -> pd.DataFrame:
    length, members = _count_rows(frame), [(name.strip(), vector) for name, vector in frame.members()]
    layout.check_size(length, len(members))
    columns = [column for name, vector in members for column in _columns(name, vector, length)]
    table = pd.DataFrame(dict(enumerate(values for _, values in columns)))
    table.index = pd.RangeIndex(1, len(table) + 1)
    table.columns = pd.Index([name for name, _ in columns], object)
    single = table.columns.drop_duplicates(keep=False)  # a repeated name is refused when it is used
    titles = {}
    for name, vector in members:
        if len(title := vector.attribute("label")) == 1 and title[0]:
            titles[name] = str(title[0])
        if name in single and not is_unreadable(table[name]) and (labels := _value_labels(vector)):
            attach_labels(table, name, labels, keep_codes=keep_codes)
    table.attrs["titles"] = titles
    return table


def _count_rows(frame: RObject) -> int:
    names = frame.attribute("row.names")
    is_compact = len(names) == 2 and pd.isna(names[0])  # c(NA, -n) stands for 1 to n
    return abs(int(names[1])) if is_compact else len(names)


def _meaning(vector: RObject) -> tuple[str, ...]:
    """The classes that say what the storage means."""
    return tuple(name for name in vector.attribute("class") if name not in _TRANSPARENT)


def _value_labels(vector: RObject) -> dict[str, str]:
    """Those that haven keeps from Stata or SPSS."""
    if _meaning(vector) or "labels" not in vector.attributes:
        return {}
    pairs = zip(vector.attribute("labels"), vector.attributes["labels"].attribute("names"), strict=False)
    return {spell(code): spell(label) for code, label in pairs if not pd.isna(code)}


def _columns(name: str, vector: RObject, length: int) -> list[tuple[str, Any]]:
    """One column of a data frame. A matrix of several is followed by each of them, as in `y.time`."""

    def unreadable(reason: str) -> list[tuple[str, Any]]:
        advice = f"{reason}. Convert it in R to plain numbers, text, a factor or dates."
        return [(name, Unreadable(advice).column(length))]

    if (convert := _CONVERTERS.get(_meaning(vector))) is None:
        return unreadable(f"Its R class is {listed(vector.attribute('class'))}")
    try:
        values = convert(vector)
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        return unreadable(f"Its values are not understood ({error})")
    if len(values) == length:
        return [(name, values)]
    parts = [f"{name}.{part}" for part in _matrix_columns(vector)]
    if len(values) != len(parts) * length:
        return unreadable("It does not hold one value in each row")
    whole = Unreadable(f"It is a matrix. Use its columns: {listed(parts)}.").column(length)
    return [(name, whole), *((part, values[at * length :][:length]) for at, part in enumerate(parts))]


def _matrix_columns(vector: RObject) -> list[Any]:
    if len(shape := vector.attribute("dim")) != 2:
        return []
    for names in vector.attributes.get("dimnames", RObject()).items[1:]:
        if names.values is not None:
            return list(names.values)
    return list(range(1, int(shape[1]) + 1))


def _storage(vector: RObject) -> np.ndarray:
    if vector.values is None:
        raise TypeError("they are neither numbers nor text")
    return vector.values


def _floats(vector: RObject) -> Floats:
    """Finite numbers, or NaN. R's own NA is a NaN that makes NumPy warn."""
    values = _storage(vector).astype(float)
    return np.where(np.isfinite(values), values, np.nan)


def _plain(vector: RObject) -> np.ndarray:
    """Numbers or text, less the values that haven declares missing, as SPSS does."""
    values = pd.Series(_storage(vector))
    missing = values.isna() | values.isin(vector.attribute("na_values"))
    if bounds := vector.attribute("na_range"):
        missing |= values.between(*bounds)
    return (values.mask(missing) if missing.any() else values).to_numpy()


def _factor(vector: RObject) -> pd.Categorical:
    """A level of NA, as `addNA` makes, is missing."""
    code_of_level, levels = pd.factorize(np.array(vector.attribute("levels"), object))
    codes = np.r_[-1, code_of_level][np.nan_to_num(_floats(vector)).astype(int)]
    return pd.Categorical.from_codes(codes, levels, ordered="ordered" in vector.attribute("class"))


def _integer64(vector: RObject) -> Any:
    """bit64 keeps the bits of each integer in a double."""
    integers = _storage(vector).view(np.int64)
    missing = integers == np.iinfo(np.int64).min
    return pd.arrays.IntegerArray(integers, missing) if missing.any() else integers


def _instants(vector: RObject) -> Any:
    """Without a zone, R showed these on the clock of the computer that wrote them, which the file does not name."""
    zone = next(iter(vector.attribute("tzone")), "") or UNKNOWN_ZONE
    return pd.DatetimeIndex(_since_1970(_floats(vector)), tz="UTC").tz_convert(zone).array


def _clock_times(vector: RObject) -> np.ndarray:
    """A POSIXlt is a list of what the clock and the calendar showed."""
    second, minute, hour, day, month, year = map(_floats, vector.items[:6])
    months = np.datetime64("1900-01") + (12 * year + month).astype("timedelta64[M]")
    seconds = 86_400 * (day - 1) + 3600 * hour + 60 * minute + second
    return months.astype("datetime64[ms]") + (1000 * seconds).astype("timedelta64[ms]")


def _survival_times(vector: RObject) -> np.ndarray:
    if vector.attribute("type") not in (["right"], ["counting"]):  # in the others, status 1 is not the event
        raise ValueError(f"it is a Surv of type {listed(vector.attribute('type'))}")
    return _plain(vector)


def _since_1970(seconds: Floats) -> np.ndarray:
    return np.datetime64(0, "ms") + (1000 * seconds).astype("timedelta64[ms]")


_CONVERTERS: dict[tuple[str, ...], Callable[[RObject], Any]] = {
    (): _plain,
    ("factor",): _factor,
    ("integer64",): _integer64,
    ("difftime",): _floats,
    ("Date",): lambda days: _since_1970(86_400 * _floats(days)),
    ("POSIXct",): _instants,
    ("POSIXlt",): _clock_times,
    ("Surv",): _survival_times,
}
