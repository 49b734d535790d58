"""What the codes in the event column mean: the event, a competing event, or censoring."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Bools
from riskbook.columns import (
    TRUTH,
    by_value,
    coded,
    defined_labels,
    distinct,
    is_number,
    listed,
    refuse_rows,
    spell,
    title,
    truth_values,
)
from riskbook.errors import InputError, option
from riskbook.io.missing import BLANK, list_codes, missing_codes_among
from riskbook.io.options import OutcomeOptions
from riskbook.notes import Note, note
from riskbook.outcome import CENSORED, COMPETING, EVENT

OTHER = "other"
_SLIPS = 20
_CENSORING = re.compile(
    r"cnsr|(?<![a-z])cens(?!us)|(?<!un)censor|alive|living|surviv(ed|or)|event.?free|no.event", re.IGNORECASE
)
_NOT_AN_EVENT = re.compile(r"status|indicator|\d ?=", re.IGNORECASE)  # labels that describe the column
_CODE_AND_WORDS = re.compile(r"(\d+) ?[:=] ?(\D.*)")  # 1:DECEASED


def read_status(df: pd.DataFrame, options: OutcomeOptions) -> tuple[NDArray[np.int8], Bools, list[Note]]:
    """Return each row's CENSORED, EVENT or COMPETING, where the column is blank, and notes on its coding."""
    series = coded(df, options.event)
    rows, values = distinct(series)
    words = defined_labels(df, options.event)
    try:
        meaning = _meanings(sorted(values, key=by_value), words, options)
    except InputError as error:
        counts = np.bincount(rows[rows >= 0])
        if len(values) > 2 and counts.min() <= _SLIPS:  # the rarest value may be a slip, so say where it is
            refuse_rows(df, rows == counts.argmin(), str(error), series)
        raise
    status = np.array([*(meaning[value] for value in values), CENSORED], dtype=np.int8)[rows]

    if all(code is None for code in (options.event_code, options.competing_code, options.censor_code)):
        return status, rows < 0, []
    meaning |= {BLANK: CENSORED} if blank_is_censoring(options) else {}
    roles = {EVENT: "the event", COMPETING: "a competing event"}
    roles[CENSORED] = "censoring" if options.timed else "no event"
    by_role = {role: [x for x in meaning if meaning[x] == kind] for kind, role in roles.items()}
    parts = [f"{_described(codes, words)} as {role}" for role, codes in by_role.items() if codes]
    wording = "Column {column!r} was read with {coding}."
    return status, rows < 0, [note("event_codes", wording, column=options.event, coding="; ".join(parts))]


def blank_is_censoring(options: OutcomeOptions) -> bool:
    return options.censor_code is not None and BLANK in map(str.casefold, list_codes(options.censor_code))


def event_name(df: pd.DataFrame, options: OutcomeOptions) -> str | None:
    """Return the file's own words for the event: the label of its code or, if that is a yes, the column's label."""
    series, labels = coded(df, options.event), defined_labels(df, options.event)
    description = title(df, options.event)
    if series.dtype.kind in "biuf" and not (labels or description):
        return None
    values = sorted(distinct(series)[1], key=by_value)
    meaning, words = _meanings(values, labels, options), _words(values, labels)
    events = [words.get(value, value) for value in values if meaning[value] == EVENT]
    if events and all(_is_word(event) for event in events):
        return " or ".join(events)
    is_yes = len(values) <= 2 and [_key(event, truth_values(values)) for event in events] == ["1"]
    return description if description and is_yes and not _NOT_AN_EVENT.search(description) else None


def _is_word(text: str) -> bool:
    return len(text) > 1 and not is_number(text) and text.casefold() not in (*TRUTH, "event")


def _words(values: list[str], labels: dict[str, str]) -> dict[str, str]:
    """What each value says in words: its label, or the DECEASED of 1:DECEASED."""
    words = {value: found[2] for value in values if (found := _CODE_AND_WORDS.fullmatch(value))}
    return words | labels


def _meanings(values: list[str], words: dict[str, str], options: OutcomeOptions) -> dict[str, int]:
    """Give each value of the event column its role, or refuse if the options leave one open."""
    holds = f"Column {options.event!r} holds {_described(values, words) or 'no values'}"
    said = _words(values, words)
    meaning, rest_compete = _named(values, said, options, holds)
    left = [value for value in values if value not in meaning]
    if options.event_code is None:
        meaning |= _zero_one_coding(values, left, said, options, holds, rest_compete)
        left = [value for value in left if value not in meaning]
    if rest_compete or (len(left) == 1 and options.censor_code is None):
        unknown = [value for value in missing_codes_among(values, said) if value in left]
        _refuse_unknown_outcomes(unknown, words, options)
    if rest_compete:
        return meaning | dict.fromkeys(left, COMPETING)
    if len(set(map(_key, left))) > (options.censor_code is None):
        raise InputError(
            f"{holds}, and the meaning of {_described(left, words)} is not known. List the values that mean "
            f"censoring with {option.censor_code}, and any competing event with {option.competing_code}; "
            f"{option.competing_code:other} takes all that are left."
        )
    return meaning | dict.fromkeys(left, CENSORED)


def _refuse_unknown_outcomes(codes: list[str], words: dict[str, str], options: OutcomeOptions) -> None:
    """Refuse `codes` such as Unknown, which would otherwise compete or be censored without having been named."""
    if codes:
        raise InputError(
            f"Column {options.event!r} has {_described(codes, words)}, which looks like a code for a missing "
            f'value. Declare it with {option.missing:"{options.event}={",".join(codes)}"}, or add it by name to '
            f"{option.competing_code} or {option.censor_code}."
        )


def _named(
    values: list[str], said: dict[str, str], options: OutcomeOptions, holds: str
) -> tuple[dict[str, int], bool]:
    """Return the roles that the options give, by code or by label, and whether all other values compete."""
    meaning: dict[str, int] = {}
    rest_compete = False
    for kind, named, codes in (
        (EVENT, option.event_code, options.event_code),
        (CENSORED, option.censor_code, options.censor_code),
        (COMPETING, option.competing_code, options.competing_code),
    ):
        for code in [] if codes is None else list_codes(codes, whole=[*values, *said.values()]):
            matches = [value for value in values if said.get(value, value).casefold() == code.casefold()]
            matches = matches or [value for value in values if _key(value) == _key(code)]
            is_rest = kind == COMPETING and code.casefold() == OTHER
            if is_rest and options.censor_code is not None:
                rest_compete = True
                continue
            if is_rest and not matches:  # censoring would compete too
                raise InputError(
                    f"{holds}. With {option.competing_code:other}, name censoring with {option.censor_code}."
                )
            if not matches and kind != CENSORED:
                raise InputError(f"{holds}, and no row has {listed([code])}. Check {named}.")
            if any(meaning.setdefault(value, kind) != kind for value in matches):
                raise InputError(f"{named} names {listed([code])}, which already has another meaning.")
    return meaning, rest_compete


def _zero_one_coding(
    values: list[str],
    left: list[str],
    said: dict[str, str],
    options: OutcomeOptions,
    holds: str,
    rest_compete: bool,
) -> dict[str, int]:
    """Read what is `left` as 1 for the event and 0 for censoring, unless anything casts doubt on that."""
    key_of = {value: _key(value, truth_values(values)) for value in values}
    keys = {key_of[value] for value in left}
    has_zero = "0" in key_of.values() or blank_is_censoring(options)
    contradicted = any(_key(said.get(key, key)) == other for key, other in ("01", "10"))
    if (
        contradicted
        or not (keys <= {"0", "1"} or rest_compete)
        or (left != values and not ("1" in keys and has_zero))
    ):
        third = (
            f" Give any third value to {option.competing_code} or {option.censor_code}."
            if len(values) > 2
            else ""
        )
        raise InputError(
            f"{holds}. Only 0/1, yes/no, true/false and T/F are read unaided: name the value that marks the "
            f"event with {option.event_code}.{third}"
        )
    labels = [said[value] for value in left if value in said and key_of[value] == "1"]
    if _CENSORING.search(labels[0] if labels else str(options.event)) and "0" in keys:
        raise InputError(
            f"{holds}, and its {'label' if labels else 'name'} suggests that 1 means no event. If 0 marks the "
            f"event, give {option.event_code:0}. If 1 does, give {option.event_code:1}."
        )
    roles = {"1": EVENT} if rest_compete else {"1": EVENT, "0": CENSORED}
    return {value: roles[key_of[value]] for value in left if key_of[value] in roles}


def _key(value: str, truth: dict[str, int] = TRUTH) -> str:
    """What "Yes", "1" and "1:DECEASED" have in common."""
    if found := _CODE_AND_WORDS.fullmatch(value):
        return spell(found[1])
    return str(truth.get(value.casefold(), value.casefold()))


def _described(values: list[str], words: dict[str, str]) -> str:
    return listed(f"{value} = {words[value]}" if value in words else value for value in values)
