"""An exercise's answer, and the check of a student's attempt. A notebook holds only digests of answers."""

import hashlib
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from riskbook.book.parameters import spelt_out
from riskbook.book.recording import jsonable, publish
from riskbook.report.document import Items, Paragraph
from riskbook.report.formats.markup import fragment

_SCALINGS = {
    -1: "The size is right, but not the sign. Check which way round you subtract.",
    0.01: "That is 100 times the answer. Give a fraction: 5% is 0.05.",
    100: "That is a hundredth of the answer. Give it in per cent: 0.05 is 5.",
}


def answer_key(exercise: str, value: Any, decimals: int = 3, slips: Mapping[str, Any] | None = None) -> None:
    """Show an exercise's answer and common mistakes, and give the build what it needs to write the student's check.

    Parameters
    ----------
    exercise : str
        The exercise's label.
    value : float, str, a measure's result, or a list of them
        The right answer for this run's parameters.
    decimals : int
        How many decimals the student is asked for.
    slips : mapping, optional
        For each likely slip, a hint and the wrong value to which it leads. A wrong sign, and per cent in place
        of a fraction or the reverse, need no entry.
    """
    value = reportable(value)
    if not _defined(value):
        raise ValueError(f"The answer to {exercise} is {value}, which no student could match.")
    wrong = {hint: reportable(slip) for hint, slip in (slips or {}).items()}
    answer = {
        "exercise": exercise,
        "value": value,
        "decimals": decimals,
        "key": _key(exercise, value, decimals),
        "hints": {hint: _key(exercise, slip, decimals) for hint, slip in wrong.items() if _defined(slip)},
    }
    publish(f"Answer: {_spelt(value, decimals)}", answer=answer)
    mistakes = {hint: _spelt(slip, decimals) for hint, slip in wrong.items() if _defined(slip)}
    _show_mistakes({hint: slip for hint, slip in mistakes.items() if slip != _spelt(value, decimals)})


def _show_mistakes(mistakes: Mapping[str, str]) -> None:
    from IPython.display import display

    if mistakes:
        items = [Paragraph(hint, f"{slip.replace('-', '−')}:") for hint, slip in mistakes.items()]
        display(fragment([Paragraph("", "Common mistakes"), Items(items)]))


def reportable(value: Any) -> Any:
    """`value` as a number, text or a list. A measure's result, or rows of `Result.measures`, give their estimates."""
    value = getattr(value, "estimate", value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [reportable(item) for item in value]
    return jsonable(float(value) if isinstance(value, Decimal | Fraction) else value)


def verdict(
    exercise: str,
    attempt: Any,
    decimals: int,
    key: str,
    hints: Mapping[str, str],
    reused: Mapping[str, Any] | None = None,
) -> str:
    """What to tell a student about `attempt`, given the `key` and `hints` that `answer_key` published.

    `reused` has the parameters whose names the student has given to something else.
    """
    if not _defined(attempt):
        return "Not yet: your value is undefined. Look for a missing value or a division by zero."

    def matches(value: Any, key: str) -> bool:
        return _digest(exercise, _spelt(value, decimals)) in key.split()

    if matches(attempt, key):
        return "Right."
    found = [hint for hint, slip in hints.items() if matches(attempt, slip)]
    for factor, hint in _SCALINGS.items():
        scaled = _scaled(attempt, factor)
        if matches(scaled, key) and not matches(_scaled(attempt, 0), key):  # any small number rounds to 0
            found.append(hint)
    sentences = [f"Not yet: the answer is not {_spelt(attempt, decimals)}.", *found[:1]]
    if reused:
        sentences.append(f"The answer is for {spelt_out(reused)}, which your code has since changed.")
    return " ".join(sentences)


def _defined(value: Any) -> bool:
    return value is not None and not (isinstance(value, list) and None in value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _scaled(value: Any, factor: float) -> Any:
    if isinstance(value, list):
        return [_scaled(item, factor) for item in value]
    return value * factor if _is_number(value) else value


def _spelt(value: Any, decimals: int, nudge: float = 0) -> str:
    """`value` as a student would report it, after moving it by `nudge` of its last decimal."""
    if isinstance(value, list):
        return ", ".join(_spelt(item, decimals, nudge) for item in value)
    return f"{value + nudge * 10.0**-decimals:z.{decimals}f}" if _is_number(value) else str(value).strip()


def _key(exercise: str, value: Any, decimals: int) -> str:
    """A digest of each way to report `value`: on the edge between two roundings, either will do."""
    return " ".join(sorted({_digest(exercise, _spelt(value, decimals, nudge)) for nudge in (-0.05, 0, 0.05)}))


def _digest(exercise: str, answer: str) -> str:
    return hashlib.sha256(f"{exercise}={answer.casefold()}".encode()).hexdigest()[:16]
