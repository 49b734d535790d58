"""How the library speaks to a Python caller: keywords that help() lists, and warnings that Python can filter."""

import functools
import inspect
import warnings
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, cast, get_args

from riskbook.errors import WARNING, InputError, InputWarning, on_command_line, spoken
from riskbook.evaluation.plan import make_plan
from riskbook.io.options import OutcomeOptions

F = TypeVar("F", bound=Callable[..., Any])

_SHARED = {**inspect.signature(OutcomeOptions).parameters, **inspect.signature(make_plan).parameters}
_PACKAGE = str(Path(__file__).parents[1])


def spelt_out(function: F) -> F:
    """List each keyword of `**options: Unpack[...]` in the function's signature, and refuse any other."""
    signature = inspect.signature(function)
    *own, packed = signature.parameters.values()
    names = get_args(packed.annotation)[0].__annotations__
    spelt = signature.replace(
        parameters=[*own, *(_SHARED[n].replace(kind=packed.KEYWORD_ONLY) for n in names)]
    )

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - spelt.parameters.keys():
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, spelt.parameters, 1))
            raise InputError(f"{function.__name__} takes no {name}=.{hint}")
        return function(*arguments, **keywords)

    checked.__signature__ = spelt  # type: ignore[attr-defined]
    return cast(F, checked)


def announce(notes: Iterable[str]) -> list[str]:
    """Word notes for whoever called. In Python, each warning among them is also raised as one."""
    notes = [spoken(note) for note in notes]
    for note in () if on_command_line() else notes:
        if note.startswith(WARNING):
            warnings.warn(note.removeprefix(WARNING), InputWarning, stacklevel=_caller())
    return notes


def _caller() -> int:
    """How many frames above `announce` the user's own code lies."""
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    return level
