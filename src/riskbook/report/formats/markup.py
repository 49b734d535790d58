"""A document's blocks as HTML, for a notebook or a page."""

import base64
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape

from riskbook.errors import printable
from riskbook.report.document import Block, Document, Draw, Estimate, Grid, Items, Paragraph, Plot, Row
from riskbook.report.formats.layout import PAGE
from riskbook.report.formats.pictures import picture
from riskbook.report.formats.terminal import plain_text
from riskbook.report.tables import CSS, Table, assemble, cell

_TEXT = "rb-text tex2jax_ignore mathjax_ignore"  # a user's $ starts no formula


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
    parts = (
        (heading(title, 4) if title else "") + fragment(blocks).html for title, blocks in document.sections
    )
    shown.html = "\n".join(parts)
    return shown


def fragment(blocks: Iterable[Block]) -> Fragment:
    """Show blocks one after another."""
    return Fragment("\n".join(map(_block, blocks)))


def heading(title: str, level: int, anchor: str = "") -> str:
    return cell(f"h{level}", printable(title), id=anchor)


def table(grid: Grid) -> Table:
    """Show a table. Each cell carries its headings, so that a narrow page can restack the row."""
    stubs, sides = grid.stubs, ["text" if grid.is_flush_left(at) else "" for at in range(len(grid.columns))]
    head = [
        [cell("td", "")] * len(stubs)
        + [
            cell("th", text, "span", colspan=width) if text else cell("td", "", colspan=width)
            for text, width in row
        ]
        for row in grid.spans()
    ]
    head.append(
        [cell("th", text, "text", scope="col") if text else cell("td", "") for text in stubs]
        + [cell("th", c.heading, side, scope="col") for c, side in zip(grid.columns, sides, strict=True)]
    )
    groups = []
    for title, rows in grid.bands:
        lines = [_row(grid, row, sides, bool(title and not grid.beside)) for row in rows]
        if grid.beside:
            place = {"scope": "rowgroup", "rowspan": len(rows), "data-heading": grid.beside}
            lines[0].insert(0, cell("th", title, "band", **place))
        elif title:
            lines.insert(0, [cell("th", title, "band", scope="rowgroup", colspan=1 + len(grid.columns))])
        groups.append(lines)
    shown = assemble(head if grid.headed else [], groups, grid.title, grid.note)
    return Table(shown.caption, CSS + printable(shown.html.removeprefix(CSS)))


def _row(grid: Grid, row: Row, sides: list[str], inset: bool) -> list[str]:
    cells, last = [cell("th", row.label, "indented" if inset else "", scope="row")], None
    for at, (column, text) in enumerate(zip(grid.columns, row.cells, strict=True)):
        opens = bool(text) and column.over != last
        last = column.over if text else last
        labels = {
            "data-over": ", ".join(column.over) if opens else "",
            "data-heading": column.heading if text else "",
        }
        unbroken = text.parts if isinstance(text, Estimate) else text
        cells.append(cell("td", unbroken, row.marks.get(at, sides[at]), **labels))
    return cells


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
            return (
                f'{CSS}<figure class="rb-figure">{whole}<div>{_images(block.panels)}</div>{caption}</figure>'
            )


def _images(panels: Mapping[str, Draw], is_whole: bool = False) -> str:
    return "".join(
        f'<img alt="{escape(printable(alt))}" src="data:image/svg+xml;base64,'
        f'{base64.b64encode(picture(draw, "svg", is_whole).data).decode("ascii")}">'
        for alt, draw in panels.items()
    )


def _sentences(paragraph: Paragraph) -> str:
    text, lead = (escape(printable(part)) for part in paragraph)
    return f"<strong>{lead}</strong> {text}" if lead else text
