"""Imputations that were made elsewhere, and stacked in one table."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from riskbook.arrays import Bools
from riskbook.columns import column, distinct, levels, listed, refuse_rows
from riskbook.errors import InputError, option
from riskbook.io.circularity import outcome_columns
from riskbook.io.options import MOST_IMPUTATIONS, OutcomeOptions
from riskbook.io.people import identifiers

_IMPUTATION = re.compile(r"\.imp|_?imputation_|_mi_m|_mj", re.IGNORECASE)  # as R, SAS, SPSS and Stata call it


def read_imputation(df: pd.DataFrame, name: str | None) -> pd.Categorical | None:
    """Return the imputation to which each row belongs, if they are stacked."""
    if name is None:
        for found in filter(_IMPUTATION.fullmatch, map(str, df.columns)):
            if len(distinct(column(df, found))[1]) > 1:
                raise InputError(
                    f"Column {found!r} numbers stacked imputations, so each person has several rows. "
                    f'Give {option.imputation:"{found}"} to pool them, or choose one with {option.where}.'
                )
        return None
    imputation = levels(df, name, labelled=False)
    refuse_rows(df, imputation.codes < 0, f"Column {name!r} must give every row the number of its imputation")
    if (count := len(imputation.categories)) > MOST_IMPUTATIONS:
        raise InputError(f"Column {name!r} numbers {count:,} imputations; the limit is {MOST_IMPUTATIONS}.")
    return imputation


def differ_by_selection(all_rows: pd.DataFrame, imputation: pd.Categorical, name: str) -> bool:
    """Whether `--where` has kept other people in each imputation, as it does if it tests an imputed value.

    Imputations that differed in size before it too are refused.
    """
    sizes = np.unique(np.bincount(imputation.codes))
    if sizes.size == 1:
        return False
    if levels(all_rows, name, labelled=False).value_counts()[imputation.categories].nunique() > 1:
        raise InputError(
            f"The imputations in column {name!r} have different numbers of rows: {listed(sizes)}. "
            "Stack complete imputed datasets of the same people."
        )
    return True


def has_original_data(all_rows: pd.DataFrame, name: str) -> bool:
    """Whether imputation 0 has more gaps than the others, as the data from before imputation do."""
    gaps = all_rows.isna().sum(axis=1).groupby(levels(all_rows, name, labelled=False), observed=True).sum()
    return bool(gaps.get("0", 0) > gaps.min())


def imputed_cells(
    all_rows: pd.DataFrame, options: OutcomeOptions, names: Iterable[str]
) -> dict[str, Bools] | None:
    """By column, the rows whose value differs between a person's imputations. None if people cannot be matched.

    They are matched by an ID if there is one, and otherwise by their place within each imputation.
    """
    ids = identifiers(all_rows, options)
    person = distinct(ids[0])[0] if ids else np.zeros(len(all_rows), int)
    imputation = levels(all_rows, str(options.imputation), labelled=False).codes
    place = pd.Series(person).groupby([person, imputation]).cumcount().to_numpy()
    _, first, person = np.unique(
        person * np.int64(len(all_rows)) + place, return_index=True, return_inverse=True
    )

    def varies(codes: np.ndarray) -> Bools:
        return (np.bincount(person, codes != codes[first][person]) > 0)[person]

    for name in outcome_columns(all_rows, options):
        codes = distinct(column(all_rows, name))[0]
        if varies(codes).sum() > (len(codes) - np.bincount(codes + 1).max()) / 2:
            return None
    found = {
        str(series.name): varies(distinct(series)[0]) for series in (column(all_rows, name) for name in names)
    }
    return {name: rows for name, rows in found.items() if rows.any()}
