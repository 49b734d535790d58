"""One column of a user's table as numbers or as a factor, or a refusal that names the row."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskbook.arrays import Bools, Floats, Ints
from riskbook.errors import InputError, did_you_mean, option, printable
from riskbook.labelled import as_codes, labels_of, set_labels

TRUTH = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}
_NO_NUMBER = {"na", "n/a", "#n/a", "nan", "null"}  # how programs write the absence of a number
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_NEARLY_NUMBER = re.compile(r"[-+]?[\d.,\s]*\d\s*%?")  # 1,5 and 1,234 and 12%
_DECORATED_NUMBER = re.compile(r"\W*\d[\d.,]*\D*")  # <0.3 and 72 kg and (1.5)
_UNCROSSED = re.compile(r"""(?:`[^`]*`|"[^"]*"|'[^']*'|[^:])+""")
_TYPOGRAPHY = str.maketrans("−–‘’", "--''")  # what word processors make of hyphens and apostrophes
_FIRST_ROWS = 1_000  # enough to pass the gaps that a merge may have left in an unreadable column
_MOST_BANDS = 20  # more such values than this are measurements, not the labels of bands


class BadRows(InputError):
    """A refusal of particular rows. `rows` marks them, and `problem` is the message without them."""

    rows: Bools
    problem: str


class Unreadable(str):
    """What fills a column that could not be read. It says why, and the column is refused if it is used."""

    __slots__ = ()

    def column(self, length: int) -> np.ndarray:
        return np.array([self], object).repeat(length)


def is_unreadable(series: pd.Series) -> bool:
    if series.dtype != object:
        return False
    texts = (value for value in series.to_numpy()[:_FIRST_ROWS] if isinstance(value, str))
    return isinstance(next(texts, None), Unreadable)


def column(df: pd.DataFrame, name: str) -> pd.Series:
    """Return the column called `name`, or else the only one that differs from it in case or spacing."""
    series = _find(df, name)
    if is_unreadable(series):
        raise InputError(f"Column {name!r} cannot be read. {series.dropna().iloc[0]}")
    return _without_arrow(series)


def coded(df: pd.DataFrame, name: str) -> pd.Series:
    """Return a column with its file's codes in place of any value labels."""
    return as_codes(df, column(df, name))


def _find(df: pd.DataFrame, name: str) -> pd.Series:
    if not isinstance(df, pd.DataFrame):
        raise InputError(
            f"The data must be a pandas DataFrame, not {type(df).__name__}. riskbook.read_table reads a file."
        )
    if not isinstance(name, str | int):
        raise InputError(f"Give the name of a column, not a {type(name).__name__}.")
    if name in df.columns and isinstance(series := df[name], pd.Series):
        return series
    labels = df.columns.tolist()
    found = [label for label in labels if label == name]
    found = found or [label for label in labels if fold(label) == fold(name)]
    if len(found) == 1:
        return df[found[0]]
    if found:
        raise InputError(f"There are {len(found)} columns called {name!r}. Rename or remove all but one.")
    by_folded = {fold(label): label for label in labels}
    hint = did_you_mean(name, map(str, labels))
    if str(name).startswith("i.") and fold(name)[2:] in by_folded:  # Stata's factor
        hint = f" For categories, write C({str(name)[2:]})."
    raise InputError(f"There is no column {name!r}.{hint} The columns are {listed(labels, limit=20)}.")


def has_column(df: pd.DataFrame, name: str) -> bool:
    """Whether `column` finds anything by that name."""
    return name in df.columns or fold(name) in map(fold, df.columns)


def numbers(df: pd.DataFrame, name: str, *, finite: bool = True) -> Floats:
    """Return a column as floats, NaN where it is missing. The result may share the table's memory.

    Numbers stored as text are read, yes/no, true/false and T/F are 1/0, and a column in which every value
    ends in % is divided by 100. Other text is refused by row; so are infinite values, if they must be `finite`.
    """
    return _numbers(df, name, coded(df, name), finite)


def levels(df: pd.DataFrame, name: str, *, labelled: bool = True) -> pd.Categorical:
    """Return a column as a factor whose levels are text, sorted by value.

    Numbers sort as numbers and 1.0 is spelt "1". A Categorical keeps its order, less unused levels.
    If `labelled`, codes give way to their `value_labels`.
    """
    series = coded(df, name)
    factor = _factor(series, *distinct(series))
    return factor.rename_categories(labels) if labelled and (labels := value_labels(df, name)) else factor


def defined_labels(df: pd.DataFrame, name: str) -> dict[str, str]:
    """Return every value label that a column has, by code, whether or not a row has that code."""
    return labels_of(df, column(df, name))


def value_labels(df: pd.DataFrame, name: str) -> dict[str, str]:
    """Return the label of each code in a column, in the order of its levels, if every one has a label of its own."""
    if not (labels := defined_labels(df, name)):
        return {}
    series = coded(df, name)
    if len(factorize(series)[1]) > len(labels) + 1:  # a measurement; the 1 allows for blank text
        return {}
    found = {code: labels.get(code, "") for code in _factor(series, *distinct(series)).categories}
    return found if all(found.values()) and len(set(found.values())) == len(found) else {}


def attach_labels(
    df: pd.DataFrame, name: str, labels: Mapping[str, str], *, keep_codes: bool = False
) -> None:
    """Give a column of codes its `labels`. If each code has one of its own, it becomes a Categorical of them."""
    set_labels(df, name, labels, coded=True)
    are_distinct = len(set(labels.values())) == len(labels)
    if not keep_codes and are_distinct and value_labels(df, name):
        df[name] = levels(df, name)
        set_labels(df, name, labels, coded=False)


def title(df: pd.DataFrame, name: str) -> str | None:
    """Return the description that a Stata, SPSS or SAS file gave a column."""
    return df.attrs["titles"].get(column(df, name).name) if "titles" in df.attrs else None


def predictor(df: pd.DataFrame, name: str, *, finite: bool = True) -> Floats | pd.Categorical:
    """Return a column as numbers if it holds numbers or yes/no, and otherwise as a factor.

    Three or more codes that all have labels are categories, not numbers. A column of mostly numbers with
    some text is refused, since as a factor it would fit without complaint.
    """
    series, labelled = coded(df, name), value_labels(df, name)
    if len(labelled) > 2:
        return levels(df, name)
    if series.dtype.kind != "O" or (labelled and all(map(is_number, labelled))):
        return _numbers(df, name, series, finite)
    codes, labels = distinct(series)
    given = np.array([label.casefold() not in _NO_NUMBER for label in labels], dtype=bool)
    if all(label.casefold() in TRUTH for label in np.array(labels, dtype=object)[given]):
        return _numbers(df, name, series, finite)
    if not isinstance(series.dtype, pd.CategoricalDtype):
        nearly = _DECORATED_NUMBER if len(labels) > _MOST_BANDS else _NEARLY_NUMBER
        numeric = np.array([bool(_NUMBER.fullmatch(label) or nearly.fullmatch(label)) for label in labels])
        rows = np.bincount(codes[codes >= 0], minlength=len(labels))
        if 2 * rows[numeric].sum() >= rows[given].sum() or 2 * numeric.sum() > given.sum():
            return _numbers(df, name, series, finite, f" If the values are categories, write C({name}).")
    return _factor(series, codes, labels)


def is_complete(df: pd.DataFrame, name: str) -> bool:
    """Whether a column is plainly one of finite numbers, with no gap."""
    values = column(df, name).values
    return isinstance(values, np.ndarray) and values.dtype.kind in "biuf" and bool(np.isfinite(values).all())


def refuse_rows(df: pd.DataFrame, bad: Bools, problem: str, values: ArrayLike | None = None) -> None:
    """If any row is `bad`, raise InputError with `problem` and the first few such rows and their `values`."""
    if not bad.any():
        return
    positions = np.flatnonzero(bad)
    first = positions[:5]
    rows = [f"row {df.index[i]}" if df.index.is_unique else f"position {i} (from 0)" for i in first]
    if values is not None:
        shown = pd.Series(values).iloc[first]
        rows = [f"{row} ({_quoted(value)})" for row, value in zip(rows, shown, strict=True)]
    more = f" and {positions.size - first.size:,} more" if positions.size > first.size else ""
    stop = "" if problem.endswith("?") else "."
    problem = problem.rstrip(".:") + stop
    refusal = BadRows(f"{problem} See {', '.join(rows)}{more}.")
    refusal.rows, refusal.problem = bad, problem
    raise refusal


def factorize(series: pd.Series) -> tuple[Ints, Any]:
    """Return each row's position (-1 if missing) in an array of the different values, and that array."""
    if isinstance(values := series.values, pd.Categorical):
        for some in (values.codes[:1000], values.codes):  # the first rows usually have every level
            if (used := np.bincount(some + np.intp(1), minlength=len(values.categories) + 1)[1:] > 0).all():
                break
        codes = values.codes if used.all() else np.append(np.cumsum(used) - 1, -1).take(values.codes)
        return codes, values.categories[used]
    try:
        return pd.factorize(values, size_hint=64)
    except TypeError as error:
        raise InputError(f"Column {series.name!r} must hold one number or word in each row.") from error


def distinct(series: pd.Series) -> tuple[Ints, list[str]]:
    """Return each row's position (-1 if missing or blank) in a list of the different values, as text."""
    codes, values = factorize(series)
    positions: dict[str, int] = {}
    merged = [positions.setdefault(label, len(positions)) if label else -1 for label in map(spell, values)]
    codes = codes.astype(np.intp) if len(positions) == len(merged) else np.array([*merged, -1]).take(codes)
    return codes, list(positions)


def split_crossing(df: pd.DataFrame, text: str) -> list[str]:
    """Return what the colons in `sex:race` cross. One in quotes, or in a column's own name, crosses nothing."""
    return [text] if has_column(df, text) else [part.strip() for part in _UNCROSSED.findall(text) or [text]]


def crossed(factors: Sequence[tuple[Ints, Sequence[str]]]) -> tuple[Ints, list[str]]:
    """Cross factors, each given as by `distinct`. The levels, such as `F:black`, are those that some row has."""
    if len(factors) > 1:  # a level's own colon must not pass for a crossing
        factors = [(own, [repr(name) if ":" in name else name for name in names]) for own, names in factors]
    codes, labels = factors[0][0].astype(np.int64), list(factors[0][1])
    for own, names in factors[1:]:
        known = (codes >= 0) & (own >= 0)
        cells, places = np.unique((codes * len(names) + own)[known], return_inverse=True)
        codes, labels = (
            np.full(len(codes), -1),
            [f"{labels[k // len(names)]}:{names[k % len(names)]}" for k in cells],
        )
        codes[known] = places
    return codes, labels


def spell(value: Any) -> str:
    """Write a value as a level or code, so that 1, 1.0 and " 1.0" are all "1"."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    text = printable(" ".join(unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).split()))
    if text.isdecimal():
        return text.lstrip("0") or "0"  # not through a float, which would merge long identifiers
    return repr(float(text) + 0.0).removesuffix(".0") if _NUMBER.fullmatch(text) else text


def fold(name: object) -> str:
    """Reduce a column's name to what is left when case, padding and underscores are ignored."""
    return " ".join(unicodedata.normalize("NFC", str(name)).replace("_", " ").casefold().split())


def listed(values: Iterable[Any], limit: int = 8) -> str:
    """Join the first few values for a message."""
    values = list(values)
    more = f" and {len(values) - limit:,} more" if len(values) > limit else ""
    return ", ".join(map(_quoted, values[:limit])) + more


def truth_values(labels: Iterable[str]) -> dict[str, int]:
    """The words for 1 and 0 in a column with these `labels`. R's T and F count together only: F may be female."""
    return {"t": 1, "f": 0} if set(map(str.casefold, labels)) in ({"t"}, {"t", "f"}) else TRUTH


def is_number(label: str) -> bool:
    return bool(_NUMBER.fullmatch(label))


def by_value(label: str) -> tuple[float, str]:
    """Sort key of a level: numbers first and in numerical order, then text."""
    return float(label) if _NUMBER.fullmatch(label) else math.inf, label


def widen(single: np.ndarray) -> Floats:
    """Widen single-precision numbers to the decimals that they stand for: 5.1, and not 5.0999999."""
    exact = single.astype(np.float64)
    with np.errstate(all="ignore"):
        scale = 10.0 ** (6 - np.floor(np.log10(np.abs(exact))).clip(max=6))
        short = np.rint(exact * scale) / scale
    return np.where(short.astype(np.float32) == single, short, exact)


def _without_arrow(series: pd.Series) -> pd.Series:
    if not isinstance(series.dtype, pd.ArrowDtype):
        return series
    import pyarrow as pa

    return pa.array(series).to_pandas(date_as_object=False).set_axis(series.index).rename(series.name)


def _quoted(value: Any) -> str:
    text = spell(value)
    return text if _NUMBER.fullmatch(text) else repr(text if len(text) <= 40 else text[:40] + "...")


def _factor(series: pd.Series, codes: Ints, labels: list[str]) -> pd.Categorical:
    if (
        isinstance(given := series.values, pd.Categorical)
        and not given.ordered
        and labels == list(given.categories)
    ):
        return given
    if not isinstance(given, pd.Categorical):
        order = sorted(range(len(labels)), key=lambda at: by_value(labels[at]))
        codes, labels = np.append(np.argsort(order), -1).take(codes), [labels[at] for at in order]
    return pd.Categorical.from_codes(codes, pd.Index(labels, dtype=object), validate=False)


def _numbers(df: pd.DataFrame, name: str, series: pd.Series, finite: bool, hint: str = "") -> Floats:
    if series.dtype.kind in "mM":
        raise InputError(
            f"Column {name!r} holds dates or durations, such as {series.max()}, where numbers are needed. "
            f"Convert it to a number, or give follow-up as two date columns with {option.start} and {option.end}."
        )
    if series.dtype.type is np.float32:
        values = widen(series.to_numpy(np.float32))
    else:
        values = (
            series.to_numpy(np.float64) if series.dtype.kind in "biuf" else _parse(df, name, series, hint)
        )
    if finite:
        refuse_rows(
            df, np.isinf(values), f"Column {name!r} has infinite values. Correct or blank them", values
        )
    return values


def _parse(df: pd.DataFrame, name: str, series: pd.Series, hint: str) -> Floats:
    codes, labels = distinct(series)
    given = {i: label for i, label in enumerate(map(str.casefold, labels)) if label not in _NO_NUMBER}
    percent = all(label.endswith("%") for label in given.values())
    truth = truth_values(given.values())
    is_truth = all(label in truth for label in given.values())
    values, stray = np.full(len(labels) + 1, np.nan), np.zeros(len(labels) + 1, dtype=bool)
    for i, label in given.items():
        digits = label[:-1].rstrip() if percent else label
        if is_truth:
            values[i] = truth[label]
        elif _NUMBER.fullmatch(digits):
            values[i] = float(digits) / 100 if percent else float(digits)
        else:
            stray[i] = True
    if stray.any():
        example = labels[int(stray.argmax())][:40]
        remedy = (
            f"Write numbers in one way, without separators of thousands; {option.decimal} sets a file's decimal mark, "
            "as does the key decimal in an equation file."
            if example.isprintable() and _NEARLY_NUMBER.fullmatch(example)
            else f'Correct it or, if it means missing, give {option.missing:"{name}={example}"}.'
        )
        problem = f"Column {name!r} has text where numbers are needed. {remedy}{hint}"
        refuse_rows(df, stray[codes], problem, series)
    return values[codes]
