"""Executed cells as one HTML page that needs no other file, no network and no script."""

import base64
import re
from collections.abc import Iterator, Sequence
from html import escape
from importlib import resources

from markdown_it import MarkdownIt
from nbformat import NotebookNode

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_HEADING = re.compile(r"<h2>(.*?)</h2>")
_STYLE = re.compile(r"<style>.*?</style>", re.DOTALL)


def page(title: str, cells: Sequence[NotebookNode]) -> str:
    """Lay out the cells' plain Markdown, HTML outputs and SVG figures. Their code is left out."""
    body = "\n".join(part for cell in cells for part in _parts(cell))
    styles = dict.fromkeys(_STYLE.findall(body))  # each table brings the same one
    links = "".join(f'<li><a href="#{_slug(text)}">{text}</a></li>' for text in _HEADING.findall(body))
    body = _HEADING.sub(lambda found: f'<h2 id="{_slug(found[1])}">{found[1]}</h2>', _STYLE.sub("", body))
    css = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title>{''.join(styles)}<style>{css}</style></head>\n"
        f'<body><main><h1>{escape(title)}</h1><nav aria-label="Contents"><ul>{links}</ul></nav>\n'
        f"{body}\n</main></body></html>\n"
    )


def _parts(cell: NotebookNode) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield _MARKDOWN.render(cell.source)
    for data in (output.get("data", {}) for output in cell.get("outputs", [])):
        if "image/svg+xml" in data:
            yield _figure(data["image/svg+xml"], cell.metadata.mystnb)
        elif "text/html" in data:
            yield data["text/html"]


def _figure(svg: str, options: NotebookNode) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode('ascii')}"
    return (
        f'<figure><img src="{source}" alt="{escape(options.image.alt)}">'
        f"<figcaption>{_MARKDOWN.renderInline(options.figure.caption)}</figcaption></figure>"
    )


def _slug(heading: str) -> str:
    return re.sub(r"\W+", "-", heading.lower())
