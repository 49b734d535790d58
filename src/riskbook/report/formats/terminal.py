"""A document as plain text."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest

from rich.cells import cell_len, chop_cells

from riskbook.errors import printable
from riskbook.report.document import Block, Cell, Document, Estimate, Grid, Items, Paragraph
from riskbook.report.formats.layout import INDENT, Layout

_GAP = "  "
Emphasis = Callable[[str], str]


def plain_text(document: Document, width: int = 100, bold: Emphasis = str) -> str:
    """Lay out everything but the figures. `bold` marks up the titles."""
    parts = []
    for title, blocks in (document.sections | document.supplement).items():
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
    for cells in grid.head():
        yield from _lines(cells, widths, at_foot=True)
    if grid.headed:
        yield "-" * (sum(widths) + len(_GAP) * (len(widths) - 1))
    for band in grid.bands:
        for cells in grid.lines(band):
            yield from _wrap(band.heading, width) if len(cells) == 1 else _lines(cells, widths)


def _lines(cells: Sequence[Cell], widths: list[int], at_foot: bool = False) -> list[str]:
    """One row, whose cells may take several lines."""
    remaining, step, blanks, columns = iter(widths), -1 if at_foot else 1, [], []
    for text, role, side, span in cells:
        width = sum(islice(remaining, span)) + len(_GAP) * (span - 1)
        if role == "span" and 0 < len(text) < width - 3:
            text = f" {text} ".center(width, "-")
        lines = _wrap(" " * INDENT + text if role == "indented" else text, width, hang=not at_foot)
        columns.append([_pad(line, width, side) for line in lines[::step]])
        blanks.append(" " * width)
    rows = list(zip_longest(*columns))[::step]
    return [
        _GAP.join(text or blank for text, blank in zip(row, blanks, strict=True)).rstrip() for row in rows
    ]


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


def _pad(text: str, width: int, side: str) -> str:
    blank = " " * (width - cell_len(text))
    return blank + text if side == "right" else text + blank
