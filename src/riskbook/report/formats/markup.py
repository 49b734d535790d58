"""A document's blocks as HTML, for a notebook or a page."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape

from riskbook.errors import printable
from riskbook.report.document import (
    Band,
    Block,
    Cell,
    Document,
    Draw,
    Estimate,
    Grid,
    Items,
    Paragraph,
    Plot,
)
from riskbook.report.formats.layout import PAGE
from riskbook.report.formats.pictures import picture
from riskbook.report.formats.terminal import plain_text
from riskbook.report.tables import CSS, Table, assemble, cell

_TEXT = "rb-text tex2jax_ignore mathjax_ignore"  # a user's $ starts no formula
_SIDES = {"left": "text", "right": ""}  # as classes


@dataclass(frozen=True)
class Fragment:
    """HTML that shows itself in a notebook."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


class View(str):
    """A document as text, which a notebook shows as HTML."""

    html: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html


def view(document: Document) -> View:
    shown = View(plain_text(document))
    parts = [(title and heading(title, 4)) + fragment(each).html for title, each in document.sections.items()]
    shown.html = "\n".join(parts)
    return shown


def fragment(blocks: Iterable[Block]) -> Fragment:
    """Show blocks one after another."""
    return Fragment("\n".join(map(_block, blocks)))


def heading(title: str, level: int, anchor: str = "") -> str:
    return cell(f"h{level}", printable(title), id=anchor)


def table(grid: Grid) -> Table:
    """Show a table. Each cell carries its headings, so that a narrow page can restack the row."""
    head = [map(_heading, cells) for cells in grid.head()]
    groups = [[_row(grid, band, cells) for cells in grid.lines(band)] for band in grid.bands]
    shown = assemble(head, groups, grid.title, grid.note)
    return Table(shown.caption, CSS + printable(shown.html.removeprefix(CSS)))


def _heading(place: Cell) -> str:
    text, role, side, span = place
    if role == "span":
        return cell("th", text, "span", colspan=span) if text else cell("td", "", colspan=span)
    return cell("th", text, _SIDES[side], scope="col") if text else cell("td", "")


def _row(grid: Grid, band: Band, cells: list[Cell]) -> Iterator[str]:
    if len(cells) == 1:
        yield cell("th", band.heading, "band", scope="rowgroup", colspan=cells[0].span)
        return
    if grid.beside and cells[0].text:
        place = {"scope": "rowgroup", "rowspan": len(band.rows), "data-heading": grid.beside}
        yield cell("th", band.heading, "band", **place)
    label, *values = cells[len(grid.stubs) - 1 :]
    yield cell("th", label.text, label.role, scope="row")
    last = None
    for column, (text, mark, side, _) in zip(grid.columns, values, strict=True):
        labels = {}
        if text:
            over = ", ".join(column.over) if column.over != last else ""
            labels, last = {"data-over": over, "data-heading": column.heading}, column.over
        yield cell("td", text.parts if isinstance(text, Estimate) else text, mark or _SIDES[side], **labels)


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return f'<p class="{_TEXT}">{_sentences(block)}</p>'
        case Items(items, numbered):
            tag = "ol" if numbered else "ul"
            lines = "".join(f"<li>{_sentences(item)}</li>" for item in items)
            return f'<{tag} class="{_TEXT}">{lines}</{tag}>'
        case Grid():
            return "\n".join(table(piece).html for piece in PAGE.pieces(block))
        case Plot():
            whole = f'<div class="whole">{_images(block.printed, True)}</div>' if block.whole else ""
            text = f"{block.label} {block.caption}".strip()
            caption = f'<figcaption class="{_TEXT}">{escape(printable(text))}</figcaption>'
            panels = f"<div>{_images(block.panels)}</div>"
            return f'{CSS}<figure class="rb-figure">{whole}{panels}{caption}</figure>'


def _images(panels: Mapping[str, Draw], is_whole: bool = False) -> str:
    return "".join(
        f'<img alt="{escape(printable(alt))}" src="data:image/svg+xml;base64,'
        f'{base64.b64encode(picture(draw, "svg", is_whole)).decode("ascii")}">'
        for alt, draw in panels.items()
    )


def _sentences(paragraph: Paragraph) -> str:
    text, lead = (escape(printable(part)) for part in paragraph)
    return f"<strong>{lead}</strong> {text}" if lead else text
