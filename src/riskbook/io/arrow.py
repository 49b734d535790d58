"""Parquet files, and the frames of polars, Arrow and their kin, as pandas frames."""

from pathlib import Path
from typing import Any

import narwhals
import pandas as pd
import pyarrow as pa

from riskbook.columns import Unreadable
from riskbook.errors import InputError
from riskbook.io.layout import check_bytes, check_size

_REMEDY = "Convert it to numbers, text or dates."


def read_parquet(path: Path) -> pd.DataFrame:
    """Read a file, or a folder of them, whose subfolders may be named for a column's values: site=A."""
    from pyarrow import dataset

    try:
        parts = dataset.dataset(path, format="parquet", partitioning="hive")
        check_bytes(sum(Path(file).stat().st_size for file in parts.files))
        schemas = [parts.schema, *(part.physical_schema for part in parts.get_fragments())]
        parts = parts.replace_schema(pa.unify_schemas(schemas, promote_options="permissive"))
        check_size(parts.count_rows(), len(parts.schema))
        table = _to_pandas(parts.to_table())
    except pa.ArrowException as error:
        raise InputError(f"It is damaged, or is not Parquet ({error}). Export it again.") from error
    table.index = pd.RangeIndex(1, len(table) + 1)
    return table


def from_other_library(data: Any) -> pd.DataFrame:
    """Convert any frame that narwhals knows."""
    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(
            f"The data must be a DataFrame, not {type(data).__name__}. riskbook.read_table reads a file."
        )
    return pd.DataFrame({name: _series_values(frame[name]) for name in frame.columns}, copy=False)


def _series_values(series: narwhals.Series) -> Any:
    if series.dtype in (narwhals.Int128, narwhals.UInt128):  # Arrow has neither, and text loses no digit
        series = series.cast(narwhals.String)
    if series.dtype.is_nested() or series.dtype == narwhals.Object:
        return Unreadable(f"Its type is {series.dtype}. {_REMEDY}").column(len(series))
    return _values(series.to_arrow())


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(map(_values, table.columns))))
    return frame.set_axis(table.column_names, axis=1, copy=False)


def _values(column: pa.Array | pa.ChunkedArray) -> Any:
    try:
        return column.to_pandas(date_as_object=False)
    except (pa.ArrowException, ValueError, OverflowError, KeyError) as error:
        return Unreadable(f"Its type is {column.type} ({error}). {_REMEDY}").column(len(column))
