"""Works from BibTeX files as plain text, for the book and the reports alike."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pybtex.backends.plaintext import Backend
from pybtex.database import BibliographyData, Entry, Person
from pybtex.database.input.bibtex import Parser
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text

from riskbook.errors import InputError
from riskbook.resources import locate

MOST_AUTHORS = 6
_VENUES = ("journal", "booktitle", "howpublished", "publisher", "institution", "school")


def read_bibliography(files: Iterable[Path]) -> BibliographyData:
    """Return the entries of all the BibTeX `files`."""
    try:
        return Parser(encoding="utf-8").parse_files(map(str, files))
    except PybtexError as error:
        raise InputError(f"{error.get_filename() or 'A .bib file in book/'}: {error}") from None


@cache
def book_bibliography() -> BibliographyData:
    """Return the works that the book and the catalogue of measures cite."""
    return read_bibliography([locate("book", "references.bib")])


class Citations:
    """Numbers a report's references in the order in which it cites them."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, key: str) -> str:
        """Return the mark to put after a phrase, such as " [3]"; nothing for no key."""
        return f" [{self._numbers.setdefault(key, len(self._numbers) + 1)}]" if key else ""

    def references(self) -> list[str]:
        return [reference(book_bibliography().entries[key]) for key in self._numbers]


def authors(entry: Entry) -> str:
    """Name a work's authors as a sentence does: "Cook and Ridker", "Pencina et al."."""
    names = [_surname(person) for person in _people(entry)]
    return (
        f"{names[0]} et al." if len(names) > 2 or "others" in names[1:] else " and ".join(names) or entry.key
    )


def reference(entry: Entry) -> str:
    """Write a work in the Vancouver style of medical journals, with whichever fields it has."""
    people = _people(entry)
    names = [_initialled(person) for person in people[:MOST_AUTHORS] if _surname(person) != "others"]
    fields = {name.lower(): text for name, text in entry.fields.items()}
    venue = next((fields[name] for name in _VENUES if name in fields), "")
    marks = (("year", "{}"), ("volume", ";{}"), ("number", "({})"), ("pages", ":{}"))
    place = "".join(form.format(fields[name]) for name, form in marks if name in fields)
    if len(names) < len(people):
        names.append("et al")
    parts = [", ".join(names), fields.get("title", ""), venue, place]
    text = " ".join(part if part[-1] in ".?!" else f"{part}." for part in map(_plain, parts) if part)
    return text + (f" doi:{fields['doi']}" if "doi" in fields else f" {fields.get('url', '')}".rstrip())


def _people(entry: Entry) -> list[Person]:
    return entry.persons.get("author") or entry.persons.get("editor") or []


def _surname(person: Person) -> str:
    return _plain(" ".join(person.prelast_names + person.last_names))


def _initialled(person: Person) -> str:
    given = _plain(" ".join(person.first_names + person.middle_names)).replace("-", " ")
    initials = "".join(name[0] for name in given.split())
    lineage = _plain(" ".join(person.lineage_names)).rstrip(".")
    return " ".join(filter(None, [_surname(person), initials, lineage]))


@cache
def _plain(latex: str) -> str:
    text = Text.from_latex(latex).render(Backend())  # by name, the backend is sought on the disk each time
    return " ".join(text.split())
