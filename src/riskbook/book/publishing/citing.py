"""Turn citation roles into text and links, and bibliography blocks into lists, in chapters and pages alike.

sphinxcontrib-bibtex works only inside Sphinx, and the notebooks and reports need the same citations without it.
"""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape

from nbformat import NotebookNode
from pybtex.database import BibliographyData, Entry

from riskbook.book.faults import BuildError
from riskbook.book.publishing.myst import Block, blocks
from riskbook.book.roles import prose_of
from riskbook.book.source import REFERENCES
from riskbook.report.references import authors, reference

_ROLE = re.compile(
    r"^(?P<fence>`{3,})\w.*?^(?P=fence)$|(?<!`)``[^`\n][^\n]*?``(?!`)"  # examples, which stay as they are
    r"|\{(?:foot)?cite(?::(?P<form>\w+))?\}`(?P<keys>[^`]+)`",
    re.DOTALL | re.MULTILINE,
)


def cite_in_chapter(notebook: NotebookNode, bibliography: BibliographyData, name: str) -> None:
    """Write out a chapter's citations, which link to its own list of references."""
    texts = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    citer = _Citer(bibliography, name, "" if any(_lists_in(cell.source) for cell in texts) else None)
    for cell in notebook.cells:
        for owner, key in prose_of(cell):
            owner[key] = citer.cited(owner[key])
    for cell in texts:
        cell.source = citer.listed(cell.source)


def cite_in_page(text: str, bibliography: BibliographyData, page: str, pages: Iterable[str]) -> str:
    """Write out the citations of one of the book's other `pages`, which link to the page of references."""
    link = posixpath.relpath(f"{REFERENCES}.html", posixpath.dirname(page)) if REFERENCES in pages else None
    citer = _Citer(bibliography, page, "" if _lists_in(text) else link)
    return citer.listed(citer.cited(text))


def _lists_in(text: str) -> list[Block]:
    return [block for block in blocks(text) if block.name in ("bibliography", "footbibliography")]


@dataclass
class _Citer:
    bibliography: BibliographyData
    name: str
    list_url: str | None
    works: dict[str, Entry] = field(default_factory=dict)

    def cited(self, text: str) -> str:
        return _ROLE.sub(lambda role: self._citation(role) if role["keys"] else role[0], text)

    def listed(self, text: str) -> str:
        for block in _lists_in(text):
            works = self.bibliography.entries if "all" in block.options else self.works
            texts = {entry.key: reference(entry) for entry in works.values()}
            items = [_item(key, texts[key]) for key in sorted(texts, key=lambda key: texts[key].casefold())]
            text = text.replace(block.source, "\n".join(['<ul class="references">', *items, "</ul>"]))
        return text

    def _citation(self, role: re.Match[str]) -> str:
        textual, links = role["form"] in ("t", "ts"), []
        for key in (key.strip() for key in role["keys"].split(",")):
            if key not in self.bibliography.entries:
                raise BuildError(f"{self.name} cites {key}, which is in no .bib file in book/.")
            entry = self.bibliography.entries[key]
            self.works[entry.key] = entry
            year = entry.fields.get("year", "n.d.")
            text = escape(
                f"{authors(entry)} ({year})" if textual else f"{authors(entry)}, {year}", quote=False
            )
            links.append(
                text if self.list_url is None else f'<a href="{self.list_url}#cite-{entry.key}">{text}</a>'
            )
        return "; ".join(links) if textual else f"({'; '.join(links)})"


def _item(key: str, work: str) -> str:
    text = re.sub(r"https?://\S+$", r'<a href="\g<0>">\g<0></a>', escape(work))
    text = re.sub(r"doi:(\S+)$", r'<a href="https://doi.org/\1">\g<0></a>', text)
    return f'<li id="cite-{key}">{text}</li>'
