"""Turn a chapter's citation roles into text and its own list of references, for page and notebook alike."""

import re
from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode
from pybtex.database import BibliographyData, Entry
from pybtex.database.input.bibtex import Parser
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style

from riskbook.book.errors import BuildError
from riskbook.book.execution import prose_of
from riskbook.book.publishing.myst import blocks

_ROLE = re.compile(r"\{(?:foot)?cite(?::(\w+))?\}`([^`]+)`")


def read_bibliography(files: Iterable[Path]) -> BibliographyData:
    """The entries of all the BibTeX `files`."""
    try:
        return Parser(encoding="utf-8").parse_files(files)
    except PybtexError as error:
        raise BuildError(f"{error.get_filename() or 'A .bib file in book/'}: {error}") from None


def cite(notebook: NotebookNode, bibliography: BibliographyData, name: str) -> None:
    """Replace each ``{cite}`` role by author and year, and each bibliography block by the works cited."""
    cited: dict[str, Entry] = {}
    listed = any(re.search(r"\{(foot)?bibliography\}", cell.source) for cell in notebook.cells)

    def citation(role: re.Match[str]) -> str:
        textual, links = role[1] in ("t", "ts"), []
        for key in (key.strip() for key in role[2].split(",")):
            if key not in bibliography.entries:
                raise BuildError(f"{name} cites {key}, which is in no .bib file in book/.")
            entry = cited[key] = bibliography.entries[key]
            year = entry.fields.get("year", "n.d.")
            text = f"{_authors(entry)} ({year})" if textual else f"{_authors(entry)}, {year}"
            links.append(f'<a href="#cite-{key}">{text}</a>' if listed else text)
        return "; ".join(links) if textual else f"({'; '.join(links)})"

    for cell in notebook.cells:
        for owner, key in prose_of(cell):
            owner[key] = _ROLE.sub(citation, owner[key])
    for cell in notebook.cells:
        for block in blocks(cell.source) if cell.cell_type == "markdown" else []:
            if block.name in ("bibliography", "footbibliography"):
                cell.source = cell.source.replace(block.source, _listing(cited.values(), name))


def _authors(entry: Entry) -> str:
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    names = [Text(" ").join(p.rich_prelast_names + p.rich_last_names).render_as("text") for p in people]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names) or entry.key


def _listing(entries: Iterable[Entry], name: str) -> str:
    try:
        formatted = list(Style().format_entries(list(entries)))
    except PybtexError as error:
        raise BuildError(f"A reference of {name} is incomplete: {error}") from None
    items = [f'<li id="cite-{e.key}">{" ".join(e.text.render_as("html").split())}</li>' for e in formatted]
    return "\n".join(['<ul class="references">', *items, "</ul>"])
