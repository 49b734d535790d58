"""The two ways in which work is declined, and how a message names an option."""

import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_on_command_line = False
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class InputError(ValueError):
    """The user's input cannot work. The message names the cause, a value and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__("\n".join(map(printable, message.split("\n"))))


class Undefined(ValueError):
    """A measure has no value for these data or this design. The message says why."""


class InputWarning(UserWarning):
    """The input can be used, but points to a likely mistake. A result's `notes` say the same."""


def printable(text: str) -> str:
    """Write as escapes the characters that would steer a terminal, reorder a line or break an XML file."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def did_you_mean(word: object, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that suggests the `known` name most like `word`. Empty if none is."""
    by_folded = {name.casefold(): name for name in known}
    folded = str(word).casefold()
    containing = [name for name in by_folded if len(folded) > 2 and folded in name]
    nearest = get_close_matches(folded, by_folded, n=1) or containing
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


class _Option:
    """Names an option as the caller would write it, on the command line or in Python.

    ``f"{option.censor_at}"`` is `--censor-at` or `censor_at=`. A value goes after a colon:
    ``f"{option.horizon:{time:g}}"``, ``f"{option.censor_code:blank}"``, and for a flag ``f"{option.slope:True}"``.
    A user's text goes in double quotes, ``f'{option.where:"{text}"}'``, which give way to others if it needs them.
    """

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __getattr__(self, name: str) -> "_Option":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Option(name)

    def __format__(self, value: str) -> str:
        flag = "--" + self._name.replace("_", "-")
        if value in ("", "True"):
            return flag if _on_command_line else f"{self._name}={value}"
        if len(value) > 1 and value[0] == value[-1] == '"':
            value = _quoted(value[1:-1])
        elif value[0].isalpha() and not (_on_command_line and shlex.quote(value) == value):
            value = _quoted(value)
        return f"{flag} {value}" if _on_command_line else f"{self._name}={value}"


def _quoted(text: str) -> str:
    """In double quotes, unless the shell or Python would then read something else."""
    if _on_command_line:
        return shlex.quote(printable(text)) if set(text) & set('"\\\n$`') else f'"{text}"'
    return repr(text) if set(text) & set('"\\\n') else f'"{text}"'


option = _Option()


def on_command_line() -> bool:
    return _on_command_line


@contextmanager
def command_line() -> Iterator[None]:
    """While a command runs, messages name options as the command line does."""
    global _on_command_line
    _on_command_line = True
    try:
        yield
    finally:
        _on_command_line = False
