"""The two ways in which work is declined."""


class InputError(ValueError):
    """The user's input cannot work. The message names the cause, a value and the remedy."""


class Undefined(ValueError):
    """A measure has no value for these data or this design. The message says why."""


WARNING = "Warning: "


def warning(note: str) -> str:
    """Mark a note as one that points to a likely mistake. A result lists these first."""
    return WARNING + note
