"""Raise a result's warnings as Python's own, which a caller can filter."""

import inspect
import warnings
from collections.abc import Iterable
from pathlib import Path

from riskbook.errors import InputWarning, on_command_line
from riskbook.notes import Note

_PACKAGE = str(Path(__file__).parents[1])


def warn(notes: Iterable[Note]) -> None:
    """The command line prints them with the result instead."""
    for note in notes:
        if note.is_warning and not on_command_line():
            warnings.warn(note.text, InputWarning, stacklevel=_caller())


def _caller() -> int:
    """How many frames above `warn` the user's own code lies."""
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    return level
