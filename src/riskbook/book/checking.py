"""In a notebook: check a student's attempt against the answer for the parameters now in force."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from riskbook.book.answers import verdict
from riskbook.book.fingerprint import digest
from riskbook.book.parameters import Parameters, spelt_out
from riskbook.book.recording import jsonable
from riskbook.book.source import Book
from riskbook.resources import locate


@dataclass
class _Origin:
    """The chapter and the build from which a notebook comes."""

    namespace: Mapping[str, Any] = field(default_factory=dict)
    chapter: str = ""
    text_digest: str = ""
    parameters: Parameters = field(default_factory=dict)
    hints: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def changes(self) -> Parameters:
        now = {name: jsonable(self.namespace.get(name, value)) for name, value in self.parameters.items()}
        return {name: value for name, value in now.items() if value != jsonable(self.parameters[name])}

    def text(self) -> str | None:
        """The chapter's source, if this machine has the very text that was built."""
        books = [book for book in (Book.find(), Book(locate())) if self.chapter in book.chapters]
        texts = (book.chapter(self.chapter) for book in books)
        return next((text for text in texts if digest(text) == self.text_digest), None)


_origin = _Origin()
_reruns: dict[str, dict[str, Any]] = {}


def remember_origin(namespace: Mapping[str, Any], **origin: Any) -> None:
    """Note how the notebook whose variables are `namespace` was built."""
    global _origin
    _origin = _Origin(namespace, **origin)


def check(exercise: str, attempt: Any, decimals: int, key: str) -> None:
    """Tell a student whether `attempt` is right. The build writes this call, and `key`, into each notebook.

    If the notebook's parameters have changed since, the answer is worked out again for the new ones.
    """
    if attempt is None:
        print("Not attempted yet.")
    elif not (changes := _origin.changes()):
        print(verdict(exercise, attempt, decimals, key, _origin.hints.get(exercise, {})))
    elif text := _origin.text():
        answer = _answers_under(changes, text)[exercise]
        print(verdict(exercise, attempt, answer["decimals"], answer["key"], answer["hints"]))
    else:
        built = {name: _origin.parameters[name] for name in changes}
        print(
            f"Not checked: the parameters have changed to {spelt_out(changes)}, and this notebook knows the "
            f"answer only for {spelt_out(built)}. Set them back, or ask for a notebook built with the new ones."
        )


def _answers_under(changes: Parameters, text: str) -> dict[str, Any]:
    """Run the chapter in a kernel of its own, where nothing that the student has done can alter an answer."""
    from riskbook.book.execution import run_chapter

    parameters = _origin.parameters | changes
    if (run := digest(text, parameters)) not in _reruns:
        print(f"Working out the answers for {spelt_out(changes)}, once.", flush=True)
        _reruns[run] = run_chapter(text, parameters, name=_origin.chapter).answer_keys
    return _reruns[run]
