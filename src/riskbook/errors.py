"""The two ways in which work is declined."""


class InputError(ValueError):
    """The user's input cannot work. The message names the cause, a value and the remedy."""


class Undefined(ValueError):
    """A measure has no value for these data or this design. The message says why."""
