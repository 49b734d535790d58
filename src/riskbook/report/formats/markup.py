"""A document's blocks as HTML, for a notebook or a page."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape

from riskbook.errors import printable
from riskbook.report.document import Block, Column, Grid, Items, Paragraph, Plot, Row
from riskbook.report.formats.pictures import picture
from riskbook.report.tables import CSS, Table, assemble, cell

_TEXT = "rb-text tex2jax_ignore mathjax_ignore"  # a user's $ starts no formula


@dataclass(frozen=True)
class Fragment:
    """HTML that shows itself in a notebook."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def fragment(blocks: Iterable[Block]) -> Fragment:
    """Show blocks one after another."""
    return Fragment("\n".join(map(_block, blocks)))


def heading(title: str, level: int, anchor: str = "") -> str:
    return cell(f"h{level}", printable(title), id=anchor)


def table(grid: Grid) -> Table:
    """Show a table. Each cell carries its headings, so that a narrow page can restack the row."""
    stubs = [grid.beside, grid.stub] if grid.beside else [grid.stub]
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
        + [cell("th", c.heading, _alignment(c), scope="col") for c in grid.columns]
    )
    groups = []
    for band in grid.bands:
        title, rows = band
        lines = [_row(grid, row, grid.is_inset(band, row)) for row in rows]
        if grid.beside:
            lines[0].insert(0, cell("th", title, "band", scope="rowgroup", rowspan=len(rows)))
        elif title:
            lines.insert(0, [cell("th", title, "band", scope="rowgroup", colspan=1 + len(grid.columns))])
        groups.append(lines)
    shown = assemble(head if grid.headed else [], groups, grid.caption, grid.note)
    return Table(shown.caption, "\n".join(map(printable, shown.html.split("\n"))))


def _alignment(column: Column) -> str:
    return "text" if column.kind == "text" else ""


def _row(grid: Grid, row: Row, inset: bool) -> list[str]:
    cells, last = [cell("th", row.label, "indented" if inset else "", scope="row")], None
    for at, (column, text) in enumerate(zip(grid.columns, row.cells, strict=True)):
        opens = bool(text) and column.over != last
        last = column.over if text else last
        labels = {
            "data-over": ", ".join(column.over) if opens else "",
            "data-heading": column.heading if text else "",
        }
        cells.append(cell("td", text, row.marks.get(at, _alignment(column)), **labels))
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
            return table(block).html
        case Plot():
            images = "".join(
                f'<img alt="{escape(printable(alt))}" src="data:image/svg+xml;base64,'
                f'{base64.b64encode(picture(draw, "svg").data).decode("ascii")}">'
                for alt, draw in block.panels.items()
            )
            text = f"{block.label} {block.caption}".strip()
            caption = f'<figcaption class="{_TEXT}">{escape(printable(text))}</figcaption>'
            return f'{CSS}<figure class="rb-figure"><div>{images}</div>{caption}</figure>'


def _sentences(paragraph: Paragraph) -> str:
    text, lead = (escape(printable(part)) for part in paragraph)
    return f"<strong>{lead}</strong> {text}" if lead else text
