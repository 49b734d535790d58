"""What a build is to run, settled and checked before anything does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from riskbook.book.fingerprint import digest, library_digest, run_digest
from riskbook.book.parameters import Parameters, checked, declared, refuse_overridden, refuse_unknown
from riskbook.book.source import Book


@dataclass(frozen=True)
class Job:
    """One chapter, the settings that concern it, and a digest of all that decides its result."""

    name: str
    text: str
    parameters: Parameters
    digest: str


def jobs_for(book: Book, settings: Mapping[str, Any], only: Collection[str] = ()) -> list[Job]:
    """A job for each chapter, or for those in `only`.

    A setting must suit every chapter that declares it, so one file of settings serves any choice of `only`.
    """
    texts = {name: book.chapter(name) for name in [*book.chapters, *only]}
    defaults = {name: declared(text) for name, text in texts.items()}
    for name in only or texts:
        refuse_overridden(name, texts[name], settings)
    refuse_unknown(settings, {key for names in defaults.values() for key in names})
    parameters = {
        name: checked({key: settings[key] for key in own if key in settings}, own)
        for name, own in defaults.items()
    }
    shared = digest(library_digest(), book.root / "data", book.attachments, sorted(Path.cwd().glob("*.py")))
    return [
        Job(name, text, parameters[name], digest(shared, run_digest(text, parameters[name])))
        for name, text in texts.items()
        if name in only or not only
    ]
