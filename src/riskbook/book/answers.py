"""An exercise's answer, and the check of a student's attempt."""

import hashlib
from collections.abc import Mapping
from typing import Any

from riskbook.book.recording import plain, publish


def answer_key(exercise: str, value: Any, decimals: int = 3, slips: Mapping[str, Any] | None = None) -> None:
    """Show an exercise's answer, and give the build what it needs to write the student's check.

    Parameters
    ----------
    exercise : str
        The exercise's label.
    value : float, str, or a list of them
        The right answer for this run's parameters.
    decimals : int
        How many decimals the student is asked for.
    """
    value = plain(value)
    if value is None or (isinstance(value, list) and None in value):
        raise ValueError(f"The answer to {exercise} is {value}, which no student could match.")
    # A value on the edge between two roundings may be reported as either.
    keys = sorted({_key(exercise, _spelt(value, decimals, nudge)) for nudge in (-0.05, 0, 0.05)})
    answer = {"exercise": exercise, "value": value, "decimals": decimals, "key": " ".join(keys)}
    publish(f"Answer: {_spelt(value, decimals)}", answer=answer)


def check(exercise: str, attempt: Any, decimals: int, key: str) -> None:
    """Tell a student whether `attempt` is right. `key` is a digest of the answer, written by the build."""
    if attempt is None:
        print("Not attempted yet.")
    elif _key(exercise, _spelt(plain(attempt), decimals)) in key.split():
        print("Right.")
    else:
        print(
            f"Not yet: the answer is not {_spelt(plain(attempt), decimals)}. Check its scale too: 5% is 0.05."
        )


def _spelt(value: Any, decimals: int, nudge: float = 0) -> str:
    """`value` as a student would report it, after moving it by `nudge` of its last decimal."""
    if isinstance(value, list):
        return ", ".join(_spelt(item, decimals, nudge) for item in value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value + nudge * 10.0**-decimals:z.{decimals}f}"
    return str(value).strip()


def _key(exercise: str, answer: str) -> str:
    return hashlib.sha256(f"{exercise}={answer.casefold()}".encode()).hexdigest()[:16]
