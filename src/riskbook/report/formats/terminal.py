"""A document as plain text. Labels wrap to the width; a number is never cut."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, zip_longest

from rich.cells import cell_len, chop_cells

from riskbook.errors import printable
from riskbook.report.document import Block, Document, Grid, Items, Paragraph

_GAP = "  "
_NARROWEST = 14  # characters: no label or heading is wrapped to less
Emphasis = Callable[[str], str]


def plain_text(document: Document, width: int = 100, bold: Emphasis = str) -> str:
    """Lay out everything but the figures. `bold` marks up the titles."""
    parts = []
    for title, blocks in document.sections:
        shown = ["\n".join(lines) for block in blocks if (lines := _block(block, width, bold))]
        heading = f"{bold(printable(title))}\n" if title else ""
        parts.append(heading + "\n\n".join(shown))
    return "\n\n".join(parts)


def _block(block: Block, width: int, bold: Emphasis) -> list[str]:
    match block:
        case Paragraph(text, lead):
            first, *rest = _wrap(f"{lead} {text}".strip(), width)
            return [bold(first[: len(lead)]) + first[len(lead) :] if lead else first, *rest]
        case Items(items):  # each on one line, so that it can be searched for and copied
            return [printable(" ".join(filter(None, ["-", lead, text]))) for text, lead in items]
        case Grid():
            caption, note = (_wrap(text, width) if text else [] for text in (block.caption, block.note))
            return [*map(bold, caption), *_grid(block, width), *note]
    return []


def _grid(grid: Grid, width: int) -> Iterator[str]:
    """Give each quantity a column if that fits, and otherwise put each interval under its estimate."""
    groups = [[at] for at in range(len(grid.columns))]
    labels = [
        [(_GAP if grid.is_inset(band, row) else "") + printable(row.label) for row in band.rows]
        for band in grid.bands
    ]
    wanted = max(map(cell_len, chain([grid.stub], *labels)))
    if sum(_widths(grid, groups)) + min(wanted, 2 * _NARROWEST) + len(_GAP) * len(groups) > width:
        groups = _stacked(grid)
    widths = _widths(grid, groups)
    beside = [min(2 * _NARROWEST, max(cell_len(h) for h in [grid.beside, *(b.heading for b in grid.bands)]))]
    if not grid.beside:
        beside = []
    texts = [grid.columns[group[0]].kind == "text" for group in groups]
    room = width - sum(w + len(_GAP) for w in beside + widths)
    stub = max(min(wanted, room), min(wanted, _NARROWEST))
    if any(texts):  # these wrap too, and share what the labels leave
        widths[texts.index(True)] += room - stub
    widths, left = [*beside, stub, *widths], [True] * (len(beside) + 1) + texts

    def lines(cells: Sequence[Sequence[str]], at_foot: bool = False) -> list[str]:
        wrapped = [
            [x for text in cell for x in _wrap(text, w)] for cell, w in zip(cells, widths, strict=True)
        ]
        step = -1 if at_foot else 1
        rows = list(zip_longest(*(cell[::step] for cell in wrapped), fillvalue=""))[::step]
        return [_GAP.join(map(_pad, row, widths, left)).rstrip() for row in rows]

    if grid.headed:
        yield from _spans(grid, groups, widths[-len(groups) :], sum(beside) + len(_GAP) * len(beside) + stub)
        headings = [[grid.columns[at].heading for at in group[:2]] for group in groups]
        yield from lines([[grid.beside]] * len(beside) + [[grid.stub], *headings], at_foot=True)
        yield "-" * (sum(widths) + len(_GAP) * (len(widths) - 1))
    for (title, rows), names in zip(grid.bands, labels, strict=True):
        if title and not beside:
            yield from _wrap(title, width)
        for row, label in zip(rows, names, strict=True):
            opening = [[title if row is rows[0] else ""]] * len(beside)
            yield from lines([*opening, [label], *(_cell(grid, row.cells, group) for group in groups)])


def _stacked(grid: Grid) -> list[list[int]]:
    """Group each interval, and what follows it under the same heading, with the estimate before it."""
    groups: list[list[int]] = []
    for at, column in enumerate(grid.columns):
        follows = at and len(groups[-1]) > 1 and column.over and column.over == grid.columns[at - 1].over
        if at and (column.kind == "interval" or follows):
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _cell(grid: Grid, cells: Sequence[str], group: list[int]) -> list[str]:
    named = [f"{grid.columns[at].heading} {cells[at]}" for at in group[2:] if cells[at]]
    return [cells[at] for at in group[:2] if cells[at]] + named


def _widths(grid: Grid, groups: list[list[int]]) -> list[int]:
    widths = []
    for group in groups:
        column = grid.columns[group[0]]
        texts = [text for row in grid.rows for text in _cell(grid, row.cells, group)]
        needed = _NARROWEST if column.kind == "text" else max(map(cell_len, texts), default=0)
        words = " ".join(grid.columns[at].heading for at in group[:2]).split()
        widths.append(max(needed, *(min(cell_len(w), _NARROWEST) for w in [column.heading, *words])))
    for over, run in groupby(range(len(groups)), lambda at: grid.columns[groups[at][0]].over):
        first, *others = run  # widen the first, so that a short heading over them all stays on one line
        spanned = sum(widths[at] + len(_GAP) for at in others)
        widths[first] = max(
            widths[first], min(cell_len(" ".join(over)), 22 if others else _NARROWEST) - spanned
        )
    return widths


def _spans(grid: Grid, groups: list[list[int]], widths: list[int], indent: int) -> Iterator[str]:
    """The shared headings, each with a rule that shows which columns it covers."""
    paths = [" ".join(grid.columns[group[0]].over) for group in groups]
    runs = [(path, list(run)) for path, run in groupby(range(len(paths)), paths.__getitem__)]
    sizes = [sum(widths[at] + len(_GAP) for at in run) - len(_GAP) for _, run in runs]
    wrapped = [_wrap(path, size)[::-1] for (path, _), size in zip(runs, sizes, strict=True)]
    for row in list(zip_longest(*wrapped, fillvalue=""))[::-1] if any(paths) else []:
        ruled = [
            _ruled(text, size) if len(run) > 1 else _pad(text, size, False)
            for text, size, (_, run) in zip(row, sizes, runs, strict=True)
        ]
        yield _GAP.join([" " * indent, *ruled]).rstrip()


def _ruled(text: str, width: int) -> str:
    spare = width - cell_len(text) - 2
    return (
        f"{'-' * (spare // 2)} {text} {'-' * (spare - spare // 2)}"
        if text and spare > 1
        else _pad(text, width, False)
    )


def _wrap(text: str, width: int) -> list[str]:
    indent = " " * (len(text) - len(text.lstrip(" ")))
    lines = textwrap.wrap(
        printable(text), max(width, 4), subsequent_indent=2 * indent, break_on_hyphens=False
    )
    return [part for line in lines for part in chop_cells(line, max(width, 4))] or [""]


def _pad(text: str, width: int, left: bool) -> str:
    blank = " " * (width - cell_len(text))
    return text + blank if left else blank + text
