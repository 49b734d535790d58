"""What a reader must be told beside the numbers, kept as data until it is shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from riskbook.errors import option

WARNING = "Warning: "


@dataclass(frozen=True)
class Note:
    """A `code` that says what kind of note this is, and its `facts`. Code that asks about a note looks at those.

    `wording` is a template for `str.format`, which may name the facts and, as in `{option.impute:20}`, options.
    It is always a literal: whatever comes from the user is a fact.
    """

    code: str
    wording: str
    facts: Mapping[str, Any]
    is_warning: bool = False

    @property
    def text(self) -> str:
        return self.wording.format(option=option, **self.facts)

    def __str__(self) -> str:
        return WARNING + self.text if self.is_warning else self.text


def note(code: str, wording: str, /, **facts: Any) -> Note:
    """An assumption or an exclusion."""
    return Note(code, wording, facts)


def warning(code: str, wording: str, /, **facts: Any) -> Note:
    """A note that points to a likely mistake."""
    return Note(code, wording, facts, is_warning=True)


def warnings_first(notes: Iterable[Note]) -> list[Note]:
    """Each note once, with the warnings before the others."""
    return sorted({str(each): each for each in notes}.values(), key=lambda each: not each.is_warning)


def from_text(text: str) -> Note:
    """A note as a model file stores it."""
    return Note("stored", "{text}", {"text": text.removeprefix(WARNING)}, text.startswith(WARNING))
