"""The value labels of Stata, SPSS and haven, in pandas' own types.

A column whose every code has a label is a Categorical of the labels, and any other keeps its codes. The table's
``attrs["value_labels"]`` maps codes to labels, and ``attrs["coded"]`` lists the columns that kept their codes.
pandas does not update `attrs` when a column is recoded, so they count only while the column is as they describe it.
"""

from collections.abc import Hashable, Mapping

import pandas as pd


def set_labels(df: pd.DataFrame, name: Hashable, labels: Mapping[str, str], *, coded: bool) -> None:
    """Record a column's `labels`, such as ``{"1": "Never"}``, and whether it holds the codes or the labels."""
    df.attrs.setdefault("value_labels", {})[name] = dict(labels)
    others = [other for other in df.attrs.get("coded", []) if other != name]
    df.attrs["coded"] = [*others, name] if coded else others


def labels_of(df: pd.DataFrame, series: pd.Series) -> dict[str, str]:
    """Return the labels of one of the table's columns, by code, whether or not a row has that code."""
    labels = df.attrs.get("value_labels", {}).get(series.name, {})
    if not labels or series.name in df.attrs.get("coded", []):
        return labels
    is_factor = isinstance(series.dtype, pd.CategoricalDtype)
    return labels if is_factor and series.cat.categories.isin(labels.values()).all() else {}


def as_codes(df: pd.DataFrame, series: pd.Series) -> pd.Series:
    """Return one of the table's columns with its file's codes, as text, in place of any labels."""
    if series.name in df.attrs.get("coded", []) or not (labels := labels_of(df, series)):
        return series
    return series.cat.rename_categories({label: code for code, label in labels.items()})
