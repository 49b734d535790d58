"""How an option is declared. One declaration gives its flag, its keyword, its `help()` and its entry in the manual."""

from collections.abc import Callable
from dataclasses import MISSING, field, fields
from typing import Any, NamedTuple

REQUIRED: Any = MISSING


class Option(NamedTuple):
    """One option of an analysis.

    Attributes
    ----------
    metavar, help : str
        Its value and its meaning, in words that suit the command line and Python alike.
    default
        What a user who leaves it out has given, or `REQUIRED`.
    accepts : type
        What Python may give it. By default, the type of its field.
    typed : type
        What the command line gives it. A list is of a flag that may be repeated.
    read : callable
        Checks what was given, under the option's name, and returns the field's value.
    keyword : str
        Its name, if that is not its field's.
    """

    metavar: str
    help: str
    default: Any = None
    accepts: Any = None
    typed: Any = str
    read: Callable[[Any, str], Any] = lambda value, name: value
    keyword: str = ""


def declare(metavar: str, help: str, **details: Any) -> Any:
    """A field of a dataclass of options. The arguments are those of `Option`."""
    declared = Option(metavar, help, **details)
    return field(default=declared.default, metadata={"option": declared})


def options_of(*groups: Any) -> dict[str, Option]:
    """By keyword, the options that some dataclasses declare."""
    found = {}
    for each in (each for group in groups for each in fields(group)):
        declared = each.metadata["option"]
        found[declared.keyword or each.name] = declared._replace(accepts=declared.accepts or each.type)
    return found
