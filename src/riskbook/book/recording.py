"""How a running chapter hands values to the build."""

import math
from typing import Any


def record(**values: Any) -> None:
    """Put named numbers, text, or lists of them in the build's ``results.json``. Shows nothing."""
    publish(record={name: jsonable(value) for name, value in values.items()})


def publish(text: str = "", **message: Any) -> None:
    """Show `text`, with a `message` for the build in the output's metadata."""
    from IPython.display import display

    display({"text/plain": text}, metadata={"riskbook": message}, raw=True)


def jsonable(value: Any) -> Any:
    """`value` in the types of strict JSON, where an undefined number is null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): jsonable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int | str):
        return value
    raise TypeError(f"Expected a number, text, or a list of them, not a {type(value).__name__}.")
