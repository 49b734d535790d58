"""What the codes in the event column mean: the event, a competing event, or censoring."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbook.arrays import Bools
from riskbook.columns import TRUTH, by_value, captions, column, distinct, listed, refuse_rows, spell
from riskbook.errors import InputError
from riskbook.io.options import OutcomeOptions
from riskbook.outcome import CENSORED, COMPETING, EVENT

BLANK, OTHER = "blank", "other"
_SLIPS = 20
_CENSORING = re.compile(
    r"cnsr|(?<![a-z])cens(?!us)|(?<!un)censor|alive|living|surviv(ed|or)|event.?free|no.event", re.IGNORECASE
)
_CODE_AND_WORDS = re.compile(r"(\d+) ?[:=] ?(\D.*)")  # 1:DECEASED


def read_status(df: pd.DataFrame, options: OutcomeOptions) -> tuple[NDArray[np.int8], Bools, list[str]]:
    """Return each row's CENSORED, EVENT or COMPETING, where the column is blank, and notes on its coding."""
    series = column(df, options.event)
    rows, values = distinct(series)
    words = captions(df, options.event)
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
    coded = {role: [x for x in meaning if meaning[x] == kind] for kind, role in roles.items()}
    parts = [f"{_described(codes, words)} as {role}" for role, codes in coded.items() if codes]
    return status, rows < 0, [f"Column {options.event!r} was read with {'; '.join(parts)}."]


def blank_is_censoring(options: OutcomeOptions) -> bool:
    return options.censor_code is not None and BLANK in map(str.casefold, spelt(options.censor_code))


def spelt(codes: object, whole: Collection[str] = ()) -> list[str]:
    """List one code, several, or text with commas, unless that text is itself one of `whole`."""
    if isinstance(codes, str):
        is_whole = spell(codes).casefold() in map(str.casefold, whole)
        return [spell(code) for code in ([codes] if is_whole else codes.split(","))]
    return (
        [c for code in codes for c in spelt(code, whole)] if isinstance(codes, Iterable) else [spell(codes)]
    )


def _meanings(values: list[str], words: dict[str, str], options: OutcomeOptions) -> dict[str, int]:
    """Give each value of the event column its role, or refuse if the options leave one open."""
    holds = f"Column {options.event!r} holds {_described(values, words) or 'no values'}"
    said = {value: found[2] for value in values if (found := _CODE_AND_WORDS.fullmatch(value))} | words
    meaning, rest_compete = _named(values, said, options, holds)
    left = [value for value in values if value not in meaning]
    if options.event_code is None:
        meaning |= _unaided(values, left, said, options, holds, rest_compete)
        left = [value for value in left if value not in meaning]
    if rest_compete:
        return meaning | dict.fromkeys(left, COMPETING)
    if len(set(map(_key, left))) > (options.censor_code is None):
        raise InputError(
            f"{holds}, and the meaning of {_described(left, words)} is not known. List the values that mean "
            "censoring with --censor-code, and any competing event with --competing-code; "
            "--competing-code other takes all that are left."
        )
    return meaning | dict.fromkeys(left, CENSORED)


def _named(
    values: list[str], said: dict[str, str], options: OutcomeOptions, holds: str
) -> tuple[dict[str, int], bool]:
    """Return the roles that the options give, by code or by label, and whether all other values compete."""
    meaning: dict[str, int] = {}
    rest_compete = False
    for kind, option, codes in (
        (EVENT, "--event-code", options.event_code),
        (CENSORED, "--censor-code", options.censor_code),
        (COMPETING, "--competing-code", options.competing_code),
    ):
        for code in [] if codes is None else spelt(codes, whole=[*values, *said.values()]):
            matches = [value for value in values if said.get(value, value).casefold() == code.casefold()]
            matches = matches or [value for value in values if _key(value) == _key(code)]
            is_rest = kind == COMPETING and code.casefold() == OTHER
            if is_rest and options.censor_code is not None:
                rest_compete = True
                continue
            if is_rest and not matches:  # censoring would compete too
                raise InputError(f"{holds}. With --competing-code other, name censoring with --censor-code.")
            if not matches and kind != CENSORED:
                raise InputError(f"{holds}, and no row has {listed([code])}. Check {option}.")
            if any(meaning.setdefault(value, kind) != kind for value in matches):
                raise InputError(f"{option} names {listed([code])}, which already has another meaning.")
    return meaning, rest_compete


def _unaided(
    values: list[str],
    left: list[str],
    said: dict[str, str],
    options: OutcomeOptions,
    holds: str,
    rest_compete: bool,
) -> dict[str, int]:
    """Read what is `left` as 1 for the event and 0 for censoring, unless anything casts doubt on that."""
    keys = set(map(_key, left))
    has_zero = "0" in map(_key, values) or blank_is_censoring(options)
    contradicted = any(_key(said.get(key, key)) == other for key, other in ("01", "10"))
    if (
        contradicted
        or not (keys <= {"0", "1"} or rest_compete)
        or (left != values and not ("1" in keys and has_zero))
    ):
        third = " Give any third value to --competing-code or --censor-code." if len(values) > 2 else ""
        raise InputError(
            f"{holds}. Only 0/1, yes/no and true/false are read unaided: name the value that marks the "
            f"event with --event-code.{third}"
        )
    labels = [said[value] for value in left if value in said and _key(value) == "1"]
    if _CENSORING.search(labels[0] if labels else str(options.event)) and "0" in keys:
        raise InputError(
            f"{holds}, and its {'label' if labels else 'name'} suggests that 1 means no event. If 0 marks the "
            "event, give --event-code 0. If 1 does, give --event-code 1."
        )
    roles = {"1": EVENT} if rest_compete else {"1": EVENT, "0": CENSORED}
    return {value: roles[_key(value)] for value in left if _key(value) in roles}


def _key(value: str) -> str:
    """What "Yes", "1" and "1:DECEASED" have in common."""
    if found := _CODE_AND_WORDS.fullmatch(value):
        return spell(found[1])
    return str(TRUTH.get(value.casefold(), value.casefold()))


def _described(values: list[str], words: dict[str, str]) -> str:
    return listed(f"{value} = {words[value]}" if value in words else value for value in values)
