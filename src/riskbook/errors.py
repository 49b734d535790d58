"""The two ways in which work is declined, and how a message names an option."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

WARNING = "Warning: "

_FLAGS = "extrapolate|external|slope"
_KEYWORDS = (
    "time|event|horizon|(?:event|competing|censor)-code|weights|entry|strata|ties|imputation|impute|id|start|end"
    "|date-format|time-zone|time-unit|missing|where|censor-at|landmark|cuts|thresholds|bootstrap|seed|jobs|folds|by|within"
    "|censoring|reference|each-term|(?:old|new)(?:-risk)?|risk|model|formula|label|sheet|header-row|separator"
    "|decimal|encoding|ages|periods|allow"
)
_WORDS = (
    "blank|other|hours|days|months|years|auto|independent|efron|breslow"
    "|levels|horizon|units|competing|apparent|incidence"
)
_OPTION = re.compile(
    rf"""(?<![\w-])--(?:(?P<flag>{_FLAGS})|(?P<name>{_KEYWORDS}))(?![\w-])"""
    rf"""(?:[ ](?=[-\d"'])|[ ](?P<word>{_WORDS})\b)?"""
)
_on_command_line = False
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class InputError(ValueError):
    """The user's input cannot work. The message names the cause, a value and the remedy."""

    def __str__(self) -> str:
        return "\n".join(map(printable, spoken(super().__str__()).split("\n")))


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


def warning(note: str) -> str:
    """Mark a note as one that points to a likely mistake. A result lists these first."""
    return WARNING + note


def spoken(message: str) -> str:
    """Messages are written with options, as in `--event-code 1`. In Python that reads `event_code=1`."""

    def keyword(found: re.Match[str]) -> str:
        value = "True" if found["flag"] else f'"{found["word"]}"' if found["word"] else ""
        return f"{(found['flag'] or found['name']).replace('-', '_')}={value}"

    return message if _on_command_line else _OPTION.sub(keyword, message)


class _Option:
    """Names an option as the caller would write it, on the command line or in Python.

    ``f"{option.censor_at}"`` is `--censor-at` or `censor_at=`. A value goes after a colon:
    ``f"{option.horizon:{time:g}}"``, ``f"{option.censor_code:blank}"``, and for a flag ``f"{option.slope:True}"``.
    """

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __getattr__(self, name: str) -> "_Option":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Option(name)

    def __format__(self, value: str) -> str:
        if _on_command_line:
            flag = "--" + self._name.replace("_", "-")
            return flag if value in ("", "True") else f"{flag} {value}"
        is_word = value[:1].isalpha() and value != "True"
        return f'{self._name}="{value}"' if is_word else f"{self._name}={value}"


option = _Option()


def on_command_line() -> bool:
    return _on_command_line


@contextmanager
def command_line() -> Iterator[None]:
    """While a command runs, messages keep their options."""
    global _on_command_line
    _on_command_line = True
    try:
        yield
    finally:
        _on_command_line = False
