"""What the codes in a table mean: the event, a competing event, censoring, or a missing value."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Bools
from riskbook.columns import (
    TRUTH,
    by_value,
    column,
    distinct,
    factorize,
    listed,
    refuse_rows,
    spell,
    value_labels,
)
from riskbook.errors import InputError, warning
from riskbook.io.options import Codes, MissingCodes, OutcomeOptions

CENSORED, EVENT, COMPETING = 0, 1, 2
_SLIPS = 20
_CENSORING_NAME = re.compile(r"cnsr|(?<![a-z])cens(?!us)|censor|alive|surviv(ed|or)", re.IGNORECASE)


def declare_missing(df: pd.DataFrame, missing: MissingCodes | None) -> pd.DataFrame:
    """Return the table with the declared codes blanked; `df` itself is not changed.

    `missing` maps a column to its codes, or is text such as "age=99,-9", or a list of such texts.
    The column "*" stands for every column.
    """
    if not missing:
        return df
    df = df.copy(deep=False)
    for name, codes in _declarations(missing):
        for label in df.columns.drop_duplicates(keep=False) if name == "*" else [column(df, name).name]:
            rows, values = factorize(df[label])
            declared = np.append(_among(values, set(_spelt(codes))), False)[rows]
            if declared.any():
                df[label] = df[label].mask(declared)
    return df


def read_status(df: pd.DataFrame, options: OutcomeOptions) -> tuple[NDArray[np.int8], Bools, list[str]]:
    """Return each row's CENSORED, EVENT or COMPETING, where the column is blank, and notes on its coding."""
    series = column(df, options.event)
    rows, labels = distinct(series)
    captions = df.attrs.get("value_labels", {}).get(series.name, {})
    try:
        meaning = _meanings(sorted(labels, key=by_value), captions, options)
    except InputError as error:
        counts = np.bincount(rows[rows >= 0])
        if len(labels) > 2 and counts.min() <= _SLIPS:  # the rarest value may be a slip, so say where it is
            refuse_rows(df, rows == counts.argmin(), str(error), series)
        raise
    status = np.array([*(meaning[label] for label in labels), CENSORED], dtype=np.int8)[rows]

    notes = []
    if any(code is not None for code in (options.event_code, options.competing_code, options.censor_code)):
        roles = {EVENT: "the event", COMPETING: "a competing event", CENSORED: "censoring"}
        if not options.timed:
            roles[CENSORED] = "no event"
        coded = {role: [x for x in meaning if meaning[x] == kind] for kind, role in roles.items()}
        parts = [f"{_described(codes, captions)} as {role}" for role, codes in coded.items() if codes]
        notes.append(f"Column {options.event!r} was read with {'; '.join(parts)}.")
    if options.event_code is None and _CENSORING_NAME.search(str(options.event)):
        notes.append(
            warning(
                f"The name {options.event!r} suggests a flag for censoring, but 1 (or yes, or true) was read as "
                "the event. If 0 marks the event, give --event-code 0."
            )
        )
    return status, rows < 0, notes


def note_labelled_numbers(df: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Warn of columns that are used as numbers, though their file labels them as several categories."""
    return [
        warning(
            f"Column {name!r} has labelled codes, which were used as numbers. For categories, write C({name})."
        )
        for name in names
        if df.attrs and len(value_labels(df, name)) > 2
    ]


def _meanings(labels: list[str], captions: dict[str, str], options: OutcomeOptions) -> dict[str, int]:
    """Give each value of the event column its role, or refuse if the options leave one open."""
    name = options.event
    holds = f"Column {name!r} holds {_described(labels, captions) or 'no values'}"
    meaning: dict[str, int] = {}
    for kind, option, codes in (
        (EVENT, "--event-code", options.event_code),
        (COMPETING, "--competing-code", options.competing_code),
        (CENSORED, "--censor-code", options.censor_code),
    ):
        for code in [] if codes is None else _spelt(codes, whole=[*labels, *captions.values()]):
            matches = [label for label in labels if captions.get(label, label).casefold() == code.casefold()]
            matches = matches or [label for label in labels if _key(label) == _key(code)]
            if not matches and kind != CENSORED:
                raise InputError(f"{holds}, and no row has {listed([code])}. Check {option}.")
            if any(meaning.setdefault(label, kind) != kind for label in matches):
                raise InputError(f"{option} names {listed([code])}, which already has another meaning.")

    left = [label for label in labels if label not in meaning]
    if options.event_code is None:
        keys, all_keys = set(map(_key, left)), set(map(_key, labels))
        contradicted = any(_key(captions.get(key, key)) == other for key, other in ("01", "10"))
        if keys <= {"0", "1"} and not contradicted and (not meaning or ("1" in keys and "0" in all_keys)):
            return meaning | {label: EVENT if _key(label) == "1" else CENSORED for label in left}
        third = " Give any third value to --competing-code or --censor-code." if len(labels) > 2 else ""
        raise InputError(
            f"{holds}. Only 0/1, yes/no and true/false are read unaided: name the value that marks the "
            f"event with --event-code (event_code= in Python).{third}"
        )
    if len(set(map(_key, left))) > (options.censor_code is None):
        raise InputError(
            f"{holds}, and the meaning of {_described(left, captions)} is not known. List the values that "
            "mean censoring with --censor-code, and any competing event with --competing-code "
            "(censor_code= and competing_code= in Python)."
        )
    return meaning | dict.fromkeys(left, CENSORED)


def _key(label: str) -> str:
    return str(TRUTH.get(label.casefold(), label.casefold()))


def _described(labels: list[str], captions: dict[str, str]) -> str:
    return listed(f"{label} = {captions[label]}" if label in captions else label for label in labels)


def _spelt(codes: Codes, whole: Iterable[str] = ()) -> list[str]:
    """List one code, several, or text with commas, unless that text is itself one of `whole`."""
    if isinstance(codes, str):
        return [spell(code) for code in ([codes] if codes.strip() in whole else codes.split(","))]
    return (
        [c for code in codes for c in _spelt(code, whole)] if isinstance(codes, Iterable) else [spell(codes)]
    )


def _among(values: NDArray, codes: set[str]) -> Bools:
    if values.dtype.kind in "iuf":
        return np.isin(np.asarray(values), pd.to_numeric(list(codes), errors="coerce"))
    return np.array([spell(value) in codes for value in values], dtype=bool)


def _declarations(missing: MissingCodes) -> list[tuple[str, Codes]]:
    if isinstance(missing, Mapping):
        return list(missing.items())
    declarations: list[tuple[str, Codes]] = []
    for text in missing if isinstance(missing, list | tuple) else [missing]:
        name, equals, codes = str(text).rpartition("=")
        if not equals:
            raise InputError(
                f'--missing needs a column and its codes: "age={text}", or "*={text}" for every column.'
            )
        declarations.append((name, codes))
    return declarations
