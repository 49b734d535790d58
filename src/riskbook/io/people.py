"""One row for each person, in each imputation."""

import re

import numpy as np
import pandas as pd

from riskbook.columns import column, distinct, has_column, levels, listed, refuse_rows
from riskbook.errors import InputError
from riskbook.io.options import MOST_IMPUTATIONS, OutcomeOptions

# Names, less case and punctuation, that plainly identify people. The first kind that a table has is the one to go by.
_PERSON = "patient|pat|pt|person|participant|subject|subj|respondent|individual"
_IDENTIFIERS = [
    re.compile(
        rf"usubjid|({_PERSON})(id|identifier|no|nr|num|number|barcode)|patient|participant|subject"
        r"|bcrpatientbarcode|mrn|nhs(no|number)|seqn|f?eid|pid|miid"
    ),
    re.compile("(case|record)?id"),
]
_IMPUTATION = re.compile(r"\.imp|_?imputation_|_mi_m|_mj", re.IGNORECASE)  # as R, SAS, SPSS and Stata call it


def read_imputation(df: pd.DataFrame, name: str | None) -> pd.Categorical | None:
    """Return the imputation to which each row belongs, if they are stacked."""
    if name is None:
        for found in filter(_IMPUTATION.fullmatch, map(str, df.columns)):
            if len(distinct(column(df, found))[1]) > 1:
                raise InputError(
                    f"Column {found!r} numbers stacked imputations, so each person has several rows. "
                    f'Give --imputation "{found}" to pool them, or choose one with --where.'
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
            "Stack complete copies of the same people."
        )
    return True


def has_original_data(all_rows: pd.DataFrame, name: str) -> bool:
    """Whether imputation 0 has more gaps than the others, as the data from before imputation do."""
    gaps = all_rows.isna().sum(axis=1).groupby(levels(all_rows, name, labelled=False), observed=True).sum()
    return bool(gaps.get("0", 0) > gaps.min())


def refuse_repeated_people(
    df: pd.DataFrame, options: OutcomeOptions, imputation: pd.Categorical | None
) -> None:
    """Refuse a table in which someone has two rows, by `--id`, or else by a column that plainly identifies people."""
    if options.id is None:
        candidates = _identifiers(df)
    elif str(options.id).casefold() == "none" and not has_column(df, options.id):
        return
    else:
        candidates = [column(df, options.id)]
    repeats = []
    for ids in candidates:
        repeats.append(_repeats(ids, imputation))
        if not repeats[-1].any():  # another may repeat because it numbers people within a site
            return
    if candidates:
        problem = (
            f"Column {candidates[0].name!r} repeats an ID, so some people would count twice. Keep one row for each "
            "with --where, or pool stacked copies with --imputation"
        )
        unless = '. If every row is a different person, give --id "none"' if options.id is None else ""
        refuse_rows(df, repeats[0], problem + unless, candidates[0])


def _identifiers(df: pd.DataFrame) -> list[pd.Series]:
    names = [re.sub(r"[\W_]", "", str(name).casefold()) for name in (*df.columns, *df.index.names)]
    width = df.shape[1]
    for pattern in _IDENTIFIERS:
        if found := [at for at, name in enumerate(names) if pattern.fullmatch(name)]:
            every = [
                df.iloc[:, at] if at < width else pd.Series(df.index.get_level_values(at - width))
                for at in found
            ]
            # A column called "patient" may also be a yes/no.
            if varied := [ids for ids in every if ids.head(1000).nunique() > min(2, len(ids) // 10)]:
                return varied
    return []


def _repeats(ids: pd.Series, imputation: pd.Categorical | None) -> np.ndarray:
    values = ids.to_numpy()
    if values.dtype.kind in "iuf" and (values[1:] > values[:-1]).all():
        return np.zeros(len(ids), bool)
    keys = ids if imputation is None else pd.DataFrame({"person": values, "imputation": imputation.codes})
    repeats = keys.duplicated().to_numpy(copy=True)
    repeats[repeats] = distinct(ids[repeats])[0] >= 0  # a blank is nobody's ID
    return repeats
