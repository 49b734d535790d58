"""What a chapter calls while it runs."""

import hashlib
import math
from typing import Any

from riskbook.book.parameters import checked, literal_assignments, refuse_unknown

_INJECTED = "# Parameters"  # how papermill heads the cell that it adds


def start(namespace: dict[str, Any]) -> None:
    """Check the chapter's parameters, parse those that arrived as text, and apply the figure style.

    papermill only warns of a misspelt name, and passes ``-p cuts "[0.1, 0.3]"`` as a string.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``. Call this in the first cell after the parameters.
    """
    injected: dict[str, Any] = {}
    for code in reversed(namespace.get("In", [])):
        values = literal_assignments(code)
        if values and code.startswith(_INJECTED + "\n") and not injected:
            injected = values
        elif values:
            refuse_unknown(injected, values)
            namespace.update(checked({name: namespace[name] for name in values}, values))
            break

    from riskbook.report.style import use_style

    use_style()


def record(**values: Any) -> None:
    """Put named numbers, text, or lists of them in the build's ``results.json``. Shows nothing."""
    publish(record={name: _plain(value) for name, value in values.items()})


def answer_key(exercise: str, value: Any, decimals: int = 3) -> None:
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
    value = _plain(value)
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
    elif _key(exercise, _spelt(_plain(attempt), decimals)) in key.split():
        print("Right.")
    else:
        print(
            f"Not yet: the answer is not {_spelt(_plain(attempt), decimals)}. Check its scale too: 5% is 0.05."
        )


def publish(text: str = "", **message: Any) -> None:
    """Show `text`, with a `message` for the build in the output's metadata."""
    from IPython.display import display

    display({"text/plain": text}, metadata={"riskbook": message}, raw=True)


def _plain(value: Any) -> Any:
    """`value` in the types of strict JSON, where an undefined number is null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int | str):
        return value
    raise TypeError(f"Expected a number, text, or a list of them, not a {type(value).__name__}.")


def _spelt(value: Any, decimals: int, nudge: float = 0) -> str:
    """`value` as a student would report it, after moving it by `nudge` of its last decimal."""
    if isinstance(value, list):
        return ", ".join(_spelt(item, decimals, nudge) for item in value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value + nudge * 10.0**-decimals:z.{decimals}f}"
    return str(value).strip()


def _key(exercise: str, answer: str) -> str:
    return hashlib.sha256(f"{exercise}={answer.casefold()}".encode()).hexdigest()[:16]
