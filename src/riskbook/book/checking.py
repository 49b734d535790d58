"""In a notebook: check a student's attempt against the answer for the parameters that the chapter started with."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from riskbook.book.answers import reportable, verdict
from riskbook.book.fingerprint import digest
from riskbook.book.parameters import Parameters, spelt_out
from riskbook.book.recording import jsonable
from riskbook.book.source import Book
from riskbook.resources import locate


@dataclass
class _Origin:
    """The chapter and the build from which a notebook comes."""

    namespace: dict[str, Any] = field(default_factory=dict)
    chapter: str = ""
    text_digest: str = ""
    parameters: Parameters = field(default_factory=dict)
    hints: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    reassigned: Collection[str] = ()  # parameters to which the chapter's own code gives a new value

    def __post_init__(self) -> None:
        self._loaded = deepcopy({name: self.namespace.get(name, v) for name, v in self.parameters.items()})

    def in_force(self) -> Parameters:
        """The parameters as `start` found them; in a chapter that does not call it, as the first cell did."""
        return {name: _started.get(name, value) for name, value in self._loaded.items()}

    def changes(self) -> Parameters:
        """The parameters in force that differ from the build's."""
        return {
            name: jsonable(value)
            for name, value in self.in_force().items()
            if not _same(value, self.parameters[name])
        }

    def reused(self) -> Parameters:
        """The parameters in force whose names the student has since given to something else."""
        return {
            name: value
            for name, value in self.in_force().items()
            if name not in self.reassigned and not _same(self.namespace.get(name), value)
        }

    def text(self) -> str | None:
        """The chapter's source, if this machine has the very text that was built."""
        books = [book for book in (Book.find(), Book(locate())) if self.chapter in book.chapters]
        texts = (book.chapter(self.chapter) for book in books)
        return next((text for text in texts if digest(text) == self.text_digest), None)


_started: Parameters = {}
_origin = _Origin()
_reruns: dict[str, dict[str, Any]] = {}


def remember_origin(namespace: dict[str, Any], **origin: Any) -> None:
    """Note how the notebook whose variables are `namespace` was built."""
    global _origin
    _origin = _Origin(namespace, **origin)


def remember_start(parameters: Parameters) -> None:
    """Note the values with which the chapter starts. They hold, whatever later cells do with their names."""
    _started.update(deepcopy(parameters))


@contextmanager
def starting_parameters() -> Iterator[None]:
    """Give the parameters' names their starting values for a while, and then the student's again."""
    namespace, reused = _origin.namespace, _origin.reused()
    students = {name: namespace[name] for name in reused if name in namespace}
    namespace.update(deepcopy(reused))
    try:
        yield
    finally:
        namespace.update(students)


def check(exercise: str, attempt: Any, decimals: int, key: str) -> None:
    """Tell a student whether `attempt` is right. The build writes this call, and `key`, into each notebook.

    If the chapter started with other parameters than the build's, the answer is worked out again for those.
    """
    if attempt is None:
        print("Not attempted yet.")
        return
    try:
        attempt = reportable(attempt)
    except TypeError as error:
        print(f"Not checked. {error}")
        return
    hints = _origin.hints.get(exercise, {})
    if changes := _origin.changes():
        if not (text := _origin.text()):
            built = spelt_out({name: _origin.parameters[name] for name in changes})
            print(
                f"Not checked: the parameters have changed to {spelt_out(changes)}, and this notebook knows the "
                f"answer only for {built}. Set them back, or ask for a notebook built with the new ones."
            )
            return
        answer = _answers_under(changes, text)[exercise]
        decimals, key, hints = answer["decimals"], answer["key"], answer["hints"]
    print(verdict(exercise, attempt, decimals, key, hints, _origin.reused()))


def _same(value: Any, parameter: Any) -> bool:
    try:
        return bool(jsonable(value) == jsonable(parameter))
    except TypeError:
        return False


def _answers_under(changes: Parameters, text: str) -> dict[str, Any]:
    """Run the chapter in a kernel of its own, where nothing that the student has done can alter an answer."""
    from riskbook.book.execution import run_chapter

    parameters = _origin.parameters | changes
    if (run := digest(text, parameters)) not in _reruns:
        print(f"Working out the answers for {spelt_out(changes)}, once.", flush=True)
        _reruns[run] = run_chapter(text, parameters, name=_origin.chapter).answer_keys
    return _reruns[run]
