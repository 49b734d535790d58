"""What the whole book calls its pages, figures, equations and exercises, read from the source alone.

A build may lack pages, through `--only` or because a teacher has deleted them. The rest keep their numbers,
and a reference to what is missing becomes its name in plain text.
"""

import re
from collections.abc import Collection, Iterator

from riskbook.book.parameters import code_cells
from riskbook.book.source import Book
from riskbook.resources import locate

_TITLE = re.compile(r"^# (.+)", re.MULTILINE)
_SECTION = re.compile(r"^\(([\w:.-]+)\)=\s+#+ (.+)", re.MULTILINE)
_EQUATION = re.compile(r"(?:\$\$ *\(|\{math\}.*\n:label: *)([\w:.-]+)\)? *$", re.MULTILINE)
_EXERCISE = re.compile(r"\{exercise(?:-start)?\}.*\n(?:(?::.*\n)*?:label: *(\S+))?")
_FIGURE = re.compile(r"\bname: *[\"']?([\w:.-]+)|\Z")


def left_out(book: Book, pages: Collection[str]) -> dict[str, str]:
    """The name of each label, and of each page by its path from the root, that a build of `pages` lacks."""
    targets: dict[str, tuple[str, str]] = {}
    for source in dict.fromkeys([Book(locate()), book]):
        numbers = source.chapter_numbers()
        for file in sorted([*source.root.glob("chapters/*.md"), *source.root.glob("book/**/*.md")]):
            page = file.relative_to(source.root).with_suffix("").as_posix()
            names = names_in(file.read_text(encoding="utf-8-sig"), page, numbers.get(page))
            targets.update((target, (page, name)) for target, name in names)
    return {target: name for target, (page, name) in targets.items() if page not in pages}


def names_in(text: str, page: str, chapter: str | None) -> Iterator[tuple[str, str]]:
    """Each target in the source of a page, with its name."""
    title = next(iter(_TITLE.findall(text)), page)
    yield f"/{page}", title
    yield from _SECTION.findall(text)
    figures = [
        _FIGURE.findall(cell["options"])[0] for cell in code_cells(text) if "caption:" in cell["options"]
    ]
    kinds = {"": _EQUATION.findall(text), "Fig. ": figures, "Exercise ": _EXERCISE.findall(text)}
    for kind, labels in kinds.items():
        for number, label in enumerate(labels, start=1):
            if label:
                yield label, f"{kind}{chapter}.{number}" if chapter else f"{kind}{number} in {title}"
