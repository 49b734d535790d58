"""The search index: the text of each section and glossary entry, for `static/searchtools.js`.

Sphinx's own will not do: it knows only which page holds a word, and fetches its excerpts, which a browser forbids
when the book is opened from a folder.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from riskbook.book.source import REFERENCES

_FOLDED = "details.hide, .solution.dropdown, .slider-frame[hidden]"
_UNSEARCHED = f"style, script, .headerlink, .cell_input, div.math, {_FOLDED}"
_HEADING = ":is(h1, h2, h3, h4, h5, h6)"
_BLOCKS = ["p", "li", "th", "td", "dt", "dd", "caption", "figcaption", "pre"]
_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_TEX = re.compile(r"\\(?:text|mathrm|operatorname|hat|bar|left|right)\b|\\[(),;!]|[\\{}]")


def setup(app: Sphinx) -> None:
    pages: dict[str, list[dict[str, str]]] = {}

    def read(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
        if doctree:
            pages[page] = list(passages(context["body"], f"{page}.html"))

    def write(app: Sphinx, error: Exception | None) -> None:
        index = json.dumps([passage for page in sorted(pages) for passage in pages[page]], ensure_ascii=False)
        Path(app.outdir, "searchindex.js").write_text(f"Search.passages = {index};", encoding="utf-8")

    app.connect("html-page-context", read)
    app.connect("build-finished", write)


def passages(body: str, url: str) -> Iterator[dict[str, str]]:
    """Each part of a page to which a link can lead, with its title and its own text."""
    soup = BeautifulSoup(body, "html.parser")
    for element in soup.select(_UNSEARCHED):
        element.extract()
    for formula in soup.select("span.math"):
        formula.string = _without_tex(formula.get_text())
    for block in soup.find_all(_BLOCKS):
        block.append(" ")
    page = _text(soup.h1) if soup.h1 else url
    for work in soup.select("ul.references li[id]"):  # a chapter's list would only repeat the book's
        authors, _, rest = _text(work.extract()).partition(". ")
        if url == f"{REFERENCES}.html":
            yield {"url": f"{url}#{work['id']}", "page": page, "title": authors, "text": rest}
    # Innermost first, and taken out once read, so that a section does not repeat the text of its parts.
    for part in reversed(soup.select(f"section[id]:has(> {_HEADING}), dt[id] + dd, div.exercise[id]")):
        if part.name == "dd":
            terms = list(takewhile(lambda tag: tag.name == "dt", part.find_previous_siblings()))[::-1]
            title = ", ".join(_text(term.select_one(".descname") or term) for term in terms)
            link = f"{url}#{terms[-1]['id']}"
            for term in terms:
                term.extract()
        else:
            heading = part.select(f"{_HEADING}, .admonition-title")[0].extract()
            title, link = _text(heading), url if heading.name == "h1" else f"{url}#{part['id']}"
        yield {"url": link, "page": page, "title": title, "text": _text(part.extract())}


def _without_tex(formula: str) -> str:
    r"""A formula as it would be typed in a sentence: `\chi^2` is χ²."""
    formula = re.sub(r"\\([a-z]+)", lambda command: _GREEK.get(command[1], command[0]), formula)
    return _TEX.sub("", re.sub(r"\^(2(?!\d)|\{2\})", "²", formula))


def _text(element: Tag) -> str:
    return " ".join(element.get_text().split())
