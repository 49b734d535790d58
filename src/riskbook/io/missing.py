"""Missing values: the codes that were declared, those that plainly should have been, and who is lost by them."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from riskbook import columns
from riskbook.arrays import Bools, Floats
from riskbook.errors import InputError, option
from riskbook.formula.words import missing_words, says_missing
from riskbook.io.options import MissingCodes

BLANK = "blank"
_NINES = re.compile(r"9+(\.9+)?|9+[678]|77+|88+")  # as in 99, 99.9, 998 and 888


def declare_missing(df: pd.DataFrame, missing: MissingCodes | None) -> pd.DataFrame:
    """Return the table with the declared codes blanked; `df` itself is not changed.

    `missing` maps a column to its codes, or is text such as "age=99,-9", or a list of such texts.
    The column "*" stands for every column.
    """
    if not missing:
        return df
    df = df.copy(deep=False)
    for name, codes in _declarations(missing):
        for each in _readable(df) if name == "*" else [name]:
            if (declared := _among(columns.coded(df, each), codes, columns.defined_labels(df, each))).any():
                series = columns.column(df, each)
                df[series.name] = series.mask(declared)
    return df


def list_codes(codes: object, whole: Collection[str] = ()) -> list[str]:
    """List one code, several, or text with commas, unless that text is itself one of `whole`."""
    if isinstance(codes, str):
        is_whole = columns.spell(codes).casefold() in map(str.casefold, whole)
        return [columns.spell(code) for code in ([codes] if is_whole else codes.split(","))]
    if isinstance(codes, Iterable):
        return [code for each in codes for code in list_codes(each, whole)]
    return [columns.spell(codes)]


def missing_codes_among(values: list[str], labels: Mapping[str, str]) -> list[str]:
    """Return those of an event column's `values` that plainly say that the outcome is not known."""
    numbers = np.array([value for value in values if columns.is_number(value)], float)
    # The rule for a column spares a lone 9 or 99, which may be a real measurement. These are codes.
    far = _far_nines(numbers.repeat(2))
    return [
        value
        for value in values
        if says_missing(labels.get(value, value), True) or (value in far and value not in labels)
    ]


def is_vouched_for(name: str, missing: MissingCodes | None) -> bool:
    """Whether "blank" was declared for a column. That says: its gaps are missing, and the rest means what it says."""
    return any(
        columns.fold(declared) in ("*", columns.fold(name)) and BLANK in map(str.casefold, list_codes(codes))
        for declared, codes in _declarations(missing or ())
    )


def way_out(name: str) -> str:
    """The option that makes `is_vouched_for` true, for a message."""
    return f'{option.missing:"{name}={BLANK}"}'


def refuse_placeholders(df: pd.DataFrame, used: Mapping[str, bool], missing: MissingCodes | None) -> None:
    """Refuse a value that plainly stands for "missing" in a column that is not read only as labels."""
    for name in (name for name, labels in used.items() if not labels and not is_vouched_for(name, missing)):
        series, words = columns.coded(df, name), columns.defined_labels(df, name)
        if series.dtype.kind in "mM":  # only is.na() can read dates
            continue
        is_plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf" and not words
        values = series.to_numpy() if is_plain else columns.predictor(df, name, finite=False)
        if (suspects := _suspects(values, words)) and (rows := _among(series, suspects, {})).any():
            found = columns.distinct(series[rows])[1]
            shown = columns.listed(f"{code} = {words[code]}" if code in words else code for code in found)
            as_level = f"write C({name}) or " if isinstance(values, pd.Categorical) else ""
            problem = (
                f"Column {name!r} has {shown}, which looks like a code for a missing value. Declare it with "
                f'{option.missing:"{name}={",".join(found)}"}. If it is a real value, {as_level}give {way_out(name)}'
            )
            columns.refuse_rows(df, rows, problem)


def refuse_selective_gaps(name: str, gap: Bools, ended: Bools, tolerance: float, remedy: str) -> None:
    """Refuse a column whose gaps follow the outcome: leaving them out would change the risk that is observed.

    The shares with a gap, where follow-up `ended` in an event and where it did not, may differ by `tolerance`,
    or by what chance explains.
    """
    sizes, lost = np.bincount(ended, minlength=2), np.bincount(ended[gap], minlength=2)
    if not sizes.all():
        return
    chance = 3 * np.sqrt(gap.mean() * (1 - gap.mean()) * (1 / sizes).sum())
    if np.ptp(lost / sizes) > max(tolerance, chance):
        raise InputError(
            f"Column {name!r} is missing for {lost[1]:,} of the {sizes[1]:,} people with an event, and for "
            f"{lost[0]:,} of the {sizes[0]:,} without, which would distort every risk. {remedy} "
            f"To go on all the same, give {way_out(name)}."
        )


def _readable(df: pd.DataFrame) -> list[str]:
    return [name for name in df.columns.drop_duplicates(keep=False) if not columns.is_unreadable(df[name])]


def _suspects(values: Floats | pd.Categorical, words: Mapping[str, str]) -> list[str]:
    labelled = [code for code, label in words.items() if says_missing(label, True)]
    if not isinstance(values, pd.Categorical):
        return labelled + _far_nines(values) + (_labelled_nines(values, words) if words else [])
    if all(map(columns.is_number, values.categories)):
        return labelled + _far_nines(np.array(values.categories, float))
    return labelled + missing_words(values.categories)


def _is_nines(number: float) -> bool:
    return bool(_NINES.fullmatch(f"{abs(number):.7g}"))


def _labelled_nines(values: Floats, words: Mapping[str, str]) -> list[str]:
    """Labelled codes such as 99 and -1, in any language, that lie outside a column's unlabelled measurements."""
    codes = {code: float(code) for code in words if columns.is_number(code)}
    rest = values[~np.isin(values, list(codes.values())) & ~np.isnan(values)]
    return [
        code
        for code, value in codes.items()
        if rest.size and (value < 0 <= rest.min() or (value > rest.max() + 1 and _is_nines(value)))
    ]


def _far_nines(values: Floats) -> list[str]:
    """A 999 or -99 that is farther from the other values than they are from each other; a -9 among positives."""
    found: list[str] = []
    for sign, extreme in ((-1, np.fmin.reduce(values, initial=0)), (1, np.fmax.reduce(values, initial=0))):
        if not _is_nines(extreme):
            continue
        values = values.astype(float)
        beyond = (values / extreme > 0.75) | ((sign < 0) & (values == -9))
        codes, rest = np.unique(values[beyond]), values[~beyond & ~np.isnan(values)]
        is_far = rest.size and 0 < np.ptp(rest) < np.abs(codes).min() - (sign * rest).max()
        is_apart = is_far or (rest.size and extreme < 0 <= rest.min())
        are_codes = all(abs(code) in (7, 8) or _is_nines(code) for code in codes)
        if is_apart and are_codes and (beyond.sum() > 1 or not 0 < extreme < 100):  # one 9 or 99 may be real
            found += map(columns.spell, codes)
    return found


def _among(series: pd.Series, declared: object, words: Mapping[str, str]) -> Bools:
    """Mark the rows whose value, or its label, is one of the codes."""
    codes = {code.casefold() for code in list_codes(declared, whole=list(words.values()))}
    codes |= {code.casefold() for code, label in words.items() if label.casefold() in codes}
    found = np.zeros(len(series), bool)
    if series.dtype.kind in "iuf":
        values = series.to_numpy(float, na_value=np.nan)
        for number in map(float, filter(columns.is_number, codes)):
            # 99.9 in single precision.
            found |= np.isclose(values, number, rtol=1e-6 * (number % 1 > 0), atol=0)
    elif series.dtype.kind == "M":
        days = series.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
        for day in filter(re.compile(r"\d{4}-\d\d-\d\d").match, codes):
            with suppress(ValueError):
                found |= days == np.datetime64(day[:10])
    else:
        rows, labels = columns.distinct(series)
        for code in codes:  # a day stands for any time on it
            same = re.compile(rf"{re.escape(code)}([ t]\d\d?:\d\d.*)?", re.IGNORECASE).fullmatch
            found |= np.array([*(bool(same(label)) for label in labels), False])[rows]
    return found


def _declarations(missing: MissingCodes) -> list[tuple[str, object]]:
    if isinstance(missing, Mapping):
        return list(missing.items())
    declarations: list[tuple[str, object]] = []
    for text in missing if isinstance(missing, list | tuple) else [missing]:
        name, equals, codes = str(text).rpartition("=")
        if not equals:
            raise InputError(
                f'{option.missing} needs a column and its codes: "age={text}", or "*={text}" for every column.'
            )
        declarations.append((name, codes))
    return declarations
