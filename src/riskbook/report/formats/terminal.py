"""A document as plain text."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from riskbook.errors import printable
from riskbook.report.document import Block, Document, Estimate, Grid, Items, Paragraph
from riskbook.report.formats.layout import INDENT, Layout

_GAP = "  "
Emphasis = Callable[[str], str]


def plain_text(document: Document, width: int = 100, bold: Emphasis = str) -> str:
    """Lay out everything but the figures. `bold` marks up the titles."""
    parts = []
    for title, blocks in (*document.sections, *document.supplement):
        shown = ["\n".join(lines) for block in blocks for lines in _block(block, width, bold)]
        heading = f"{bold(printable(title))}\n" if title else ""
        parts.append(heading + "\n\n".join(shown))
    return "\n\n".join(parts)


def _block(block: Block, width: int, bold: Emphasis) -> Iterator[list[str]]:
    match block:
        case Paragraph(text, lead):
            first, *rest = _wrap(f"{lead} {text}".strip(), width)
            yield [bold(first[: len(lead)]) + first[len(lead) :] if lead else first, *rest]
        case Items(items):  # each on one line, so that it can be searched for and copied
            yield [printable(" ".join(filter(None, ["-", lead, text]))) for text, lead in items]
        case Grid():
            layout = Layout(width + len(_GAP), len(_GAP), lambda text: cell_len(printable(text)))
            for grid in layout.pieces(block):
                caption, note = (_wrap(text, width) if text else [] for text in (grid.title, grid.note))
                yield [*map(bold, caption), *_grid(grid, [int(w) for w in layout.widths(grid)], width), *note]


def _grid(grid: Grid, widths: list[int], width: int) -> Iterator[str]:
    stubs = len(grid.stubs)
    left = [True] * stubs + [grid.is_flush_left(at) for at in range(len(grid.columns))]
    for span in grid.spans():
        sizes, at = widths[:stubs], stubs
        for _, covered in span:
            sizes.append(sum(widths[at : at + covered]) + len(_GAP) * (covered - 1))
            at += covered
        texts = [""] * stubs + [text for text, _ in span]
        ruled = [
            f" {t} ".center(size, "-") if 0 < len(t) < size - 3 else t
            for t, size in zip(texts, sizes, strict=True)
        ]
        yield from _lines(ruled, sizes, [True] * len(sizes), at_foot=True)
    if grid.headed:
        yield from _lines([*grid.stubs, *(c.heading for c in grid.columns)], widths, left, at_foot=True)
        yield "-" * (sum(widths) + len(_GAP) * (len(widths) - 1))
    for title, rows in grid.bands:
        if title and not grid.beside:
            yield from _wrap(title, width)
        for row in rows:
            if grid.beside:
                labels = [title if row is rows[0] else "", row.label]
            else:
                labels = [" " * INDENT + row.label if title else row.label]
            yield from _lines([*labels, *row.cells], widths, left)


def _lines(cells: Sequence[str], widths: list[int], left: list[bool], at_foot: bool = False) -> list[str]:
    """One row, whose cells may take several lines."""
    step = -1 if at_foot else 1
    wrapped = (
        _wrap(cell, width, hang=not at_foot)[::step] for cell, width in zip(cells, widths, strict=True)
    )
    lines = list(zip_longest(*wrapped, fillvalue=""))[::step]
    return [_GAP.join(map(_pad, line, widths, left)).rstrip() for line in lines]


def _wrap(text: str, width: int, hang: bool = False) -> list[str]:
    """Fill lines by the columns that characters take, which are two for a Chinese one."""
    opening = " " * INDENT if text.startswith(" ") else ""
    indent = opening + " " * INDENT if hang and not isinstance(text, Estimate) else ""
    room = max(width - len(indent), 4)
    if isinstance(text, Estimate):
        words = text.parts
    else:
        words = []
        for word in printable(text).split():
            is_too_long = cell_len((indent if words else opening) + word) > width
            words += chop_cells(word, room) if is_too_long else [word]
    lines = [opening + (words[0] if words else "")]
    for word in words[1:]:
        joined = f"{lines[-1]} {word}"
        lines[-1:] = [joined] if cell_len(joined) <= width else [lines[-1], indent + word]
    return lines


def _pad(text: str, width: int, left: bool) -> str:
    blank = " " * (width - cell_len(text))
    return text + blank if left else blank + text
