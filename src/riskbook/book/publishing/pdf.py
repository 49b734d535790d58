"""Join the rendered pages into one document, and have Chromium print it."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urldefrag, urljoin

from bs4 import BeautifulSoup, Tag
from docutils.nodes import make_id
from pypdf import PdfReader, PdfWriter

from riskbook.book.faults import BuildError
from riskbook.book.source import MANUAL, pages_of
from riskbook.errors import InputError

_BROWSERS = (
    "chromium",
    "/snap/bin/chromium",  # on Ubuntu, chromium-browser is a script that starts this
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_OPTIONS = (
    "--headless",
    "--no-sandbox",  # containers have none, and the pages come from code that has just run without one
    "--disable-background-networking",
    "--virtual-time-budget=60000",
    "--no-pdf-header-footer",
)
_PATIENCE_SECONDS = 900
_UNPRINTED = (
    ".headerlink, .toctree-wrapper, .slider-frame[hidden], picture source, "
    "details.hide > summary, details.above-input .cell_input"
)


class _Heading(NamedTuple):
    title: str
    anchor: str
    children: Sequence["_Heading"] = ()


def find_browser() -> str:
    """The path of Chromium, Chrome or Edge."""
    for name in _BROWSERS:
        if path := shutil.which(os.path.expandvars(name)):
            return path
    raise InputError(
        "--pdf needs Chromium or Chrome. Install one and put it on the PATH, or leave out --pdf."
    )


def print_book(html: Path, config: Mapping[str, Any], toc: Mapping[str, Any], pdf: Path) -> None:
    """Print the pages of `toc` but the manual's, from the folder `html`, after a title page and contents."""
    with TemporaryDirectory(dir=_snap_folder(find_browser()), ignore_cleanup_errors=True) as scratch:
        printed = Path(scratch, "book.pdf")
        _print_pages(shutil.copytree(html, Path(scratch, "html")), config, toc, printed)
        shutil.copyfile(printed, pdf)


def _snap_folder(browser: str) -> Path | None:
    """The folder of a browser that is a snap, which sees neither /tmp nor most other folders. Else None."""
    if Path(browser).resolve().name != "snap":
        return None
    folder = Path.home() / "snap" / Path(browser).name / "common"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _print_pages(html: Path, config: Mapping[str, Any], toc: Mapping[str, Any], pdf: Path) -> None:
    urls = {page: (html / f"{page}.html").as_uri() for page in pages_of(toc) if not page.startswith(MANUAL)}
    pages = {p: BeautifulSoup((html / f"{p}.html").read_text(encoding="utf-8"), "html.parser") for p in urls}
    head = dict.fromkeys(line for page, soup in pages.items() for line in _resources(soup, urls[page]))
    articles = {page: _article(soup, page, urls) for page, soup in pages.items()}
    parts = _parts(toc, articles)
    title = escape(config["title"])
    subtitle = escape(config.get("description", ""))
    title_page = f'<header class="title-page"><p>{title}</p><p>{subtitle}</p><p>{escape(config["author"])}</p></header>'

    numbers: dict[str, int] = {}
    for _ in range(2):  # the first printing tells where each page begins
        document = (
            f'<!DOCTYPE html><html lang="en" data-theme="light"><meta charset="utf-8"><title>{title}</title>'
            f'{"".join(head)}<body class="whole-book">{title_page}'
            f'{_contents(parts, numbers)}<div class="bd-content">{"".join(map(str, articles.values()))}</div>'
        )
        _print(document, pdf)
        numbers = _page_numbers(pdf)
    _add_bookmarks(pdf, parts, numbers)


def _resources(soup: BeautifulSoup, url: str) -> list[str]:
    """A page's style sheets, MathJax, and the script that fits tables. Its other scripts only fold things away."""
    found = []
    for element in soup.select("head link[rel=stylesheet], head script"):
        if element.name == "link" or re.search(r"(?i)mathjax|phones\.js", str(element)):
            for attribute in {"href", "src"}.intersection(element.attrs):
                element[attribute] = urljoin(url, str(element[attribute]))
            found.append(str(element))
    return found


def _article(soup: BeautifulSoup, page: str, urls: Mapping[str, str]) -> Tag:
    """A page's own content, with anchors and links that hold in the joined document."""
    article = soup.select("article.bd-article")[0]
    for unprinted in article.select(_UNPRINTED):
        unprinted.extract()
    for folded in article.select("details.hide"):  # what is left in them is output
        folded.unwrap()
    for folded in article.select("details"):
        folded["open"] = ""
    if solutions := article.select(".solution.dropdown"):  # paper cannot fold them, so they go last
        section = soup.new_tag("section", id="printed-solutions")
        article.select("section")[0].append(section)
        section.extend([soup.new_tag("h2", string="Solutions"), *solutions])
    for element in article.select("[id]"):
        element["id"] = _anchor(page, str(element["id"]))
    article["id"] = _anchor(page)
    for image in article.select("img"):
        image["src"] = urljoin(urls[page], str(image["src"]))
    by_url = {url: name for name, url in urls.items()}
    for link in article.select("a[href]"):
        url, fragment = urldefrag(urljoin(urls[page], str(link["href"])))
        if url in by_url:
            link["href"] = f"#{_anchor(by_url[url], fragment)}"
        elif url.startswith("file:"):
            del link["href"]
    return article


def _anchor(page: str, fragment: str = "") -> str:
    return f"{make_id(page)}--{fragment}"


def _parts(toc: Mapping[str, Any], articles: Mapping[str, Tag]) -> list[_Heading]:
    """The book's parts, their pages and the pages' sections. A part may have no title."""

    def page(name: str) -> _Heading:
        headings = articles[name].select("section[id] > h2")
        sections = [_Heading(h.get_text(), str(h.find_parents("section")[0]["id"])) for h in headings]
        return _Heading(articles[name].select("h1")[0].get_text(), _anchor(name), sections)

    parts = [{"root": toc["root"]}, *toc.get("parts", [{"chapters": toc.get("chapters", [])}])]
    return [
        _Heading(part.get("caption", ""), _anchor(pages[0]), [page(name) for name in pages])
        for part in parts
        if (pages := [name for name in pages_of(part) if name in articles])
    ]


def _contents(parts: list[_Heading], numbers: Mapping[str, int]) -> str:
    lines = []
    for part in parts:
        lines.append(f"<p>{escape(part.title)}</p>")
        for page in part.children:
            title, number = escape(page.title), numbers.get(page.anchor, 0)
            lines.append(f'<a href="#{page.anchor}"><span>{title}</span><span>{number}</span></a>')
            # Chromium records the place of an anchor only if something links to it.
            lines += [f'<a href="#{section.anchor}"></a>' for section in page.children]
    return f'<nav class="printed-contents"><h1>Contents</h1>{"".join(lines)}</nav>'


def _add_bookmarks(pdf: Path, parts: list[_Heading], numbers: Mapping[str, int]) -> None:
    writer = PdfWriter(pdf, incremental=True)

    def add(headings: Sequence[_Heading], parent: Any) -> None:
        for title, anchor, children in headings:
            if title and anchor in numbers:
                page = numbers[anchor] - 1
                item = writer.add_outline_item(
                    title=title, page_number=page, parent=parent, is_open=parent is None
                )
                add(children, item)
            else:
                add(children, parent)

    add(parts, None)
    writer.write(pdf)


def _page_numbers(pdf: Path) -> dict[str, int]:
    reader = PdfReader(pdf)
    places = reader.named_destinations.items()
    return {name.lstrip("/"): (reader.get_destination_page_number(place) or 0) + 1 for name, place in places}


def _print(document: str, pdf: Path) -> None:
    with TemporaryDirectory(dir=pdf.parent, ignore_cleanup_errors=True) as scratch:
        source = Path(scratch) / "book.html"
        source.write_text(document, encoding="utf-8")
        command = [find_browser(), *_OPTIONS, f"--user-data-dir={scratch}", f"--print-to-pdf={pdf}"]
        try:
            done = subprocess.run([*command, source.as_uri()], capture_output=True, timeout=_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise BuildError(f"The browser did not print the book in {_PATIENCE_SECONDS} seconds.") from None
    if done.returncode or not pdf.exists():
        raise BuildError(f"The browser could not print the book:\n{done.stderr.decode(errors='replace')}")
