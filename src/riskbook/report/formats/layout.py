"""Fit a table to a page or a terminal. Labels wrap, an interval goes under its estimate, and no number is cut."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from rich.cells import cell_len

from riskbook.report.document import Band, Estimate, Grid, Row

NARROWEST, ROOMY, WIDEST = 14, 20, 44  # digits, of a column that wraps
_HEADING = 26  # digits, past which one is broken
INDENT = 2
UNWRAPPED = 99  # parts of a cell on one line, under a heading on one line


def parts(cell: str) -> list[str]:
    return cell.parts if isinstance(cell, Estimate) else [cell]


@dataclass(frozen=True)
class Layout:
    """The `room` across, the `gap` between columns, and the `size` of a text. All are in digits."""

    room: float
    gap: float
    size: Callable[[str], float]

    def pieces(self, grid: Grid) -> list[Grid]:
        """The table, or if it is too wide, parts that continue one another."""
        widths = [self.gap + self._needed(grid, at, 1) for at in range(len(grid.columns))]
        room = self.room - sum(min(each, NARROWEST) + self.gap for each in self._labels(grid))
        kept: list[list[int]] = [[]]
        for _, run in groupby(range(len(widths)), lambda at: grid.columns[at].over):
            together = list(run)
            fits = sum(widths[at] for at in together) <= room
            for unit in [together] if fits else [[at] for at in together]:
                if kept[-1] and sum(widths[at] for at in kept[-1] + unit) > room:
                    kept.append([])
                kept[-1] += unit
        if len(kept) == 1:
            return [grid]
        return [
            replace(
                _keeping(grid, columns),
                caption=grid.caption if columns is kept[0] else f"{grid.caption}, continued",
                note=grid.note if columns is kept[-1] else "",
            )
            for columns in kept
        ]

    def widths(self, grid: Grid) -> list[float]:
        """Of the labels and then of each column, without gaps. Numbers get their due, and words share the rest."""
        labels, columns = self._labels(grid), range(len(grid.columns))
        room = self.room - self.gap * (len(labels) + len(columns))
        for on_a_line in (UNWRAPPED, 3, 2, 1):
            numbers = {at: self._needed(grid, at, on_a_line) for at in columns if not grid.columns[at].text}
            spare = room - sum(numbers.values())
            if spare >= sum(min(each, ROOMY) for each in labels):
                break
        texts = [self._longest(row.cells[at] for row in grid.rows) for at in columns if at not in numbers]
        wanted = [*(min(each, WIDEST) for each in labels), *texts]
        least = [min(each, NARROWEST) for each in wanted]
        share = min(1.0, max(0.0, spare - sum(least)) / (sum(wanted) - sum(least) or 1))
        words = (low + share * (high - low) for low, high in zip(least, wanted, strict=True))
        return [next(words) for _ in labels] + [
            numbers[at] if at in numbers else next(words) for at in columns
        ]

    def _labels(self, grid: Grid) -> list[float]:
        """What each column of labels needs, not to wrap."""
        rows = self._longest([grid.stub, *(row.label for row in grid.rows)])
        if grid.beside:
            return [self._longest([grid.beside, *(band.heading for band in grid.bands)]), rows]
        return [rows + INDENT * any(band.heading for band in grid.bands)]

    def _needed(self, grid: Grid, at: int, on_a_line: int) -> float:
        """What a column needs if a line holds so many parts of a cell."""
        if grid.columns[at].text:
            return NARROWEST
        cells = [parts(row.cells[at]) for row in grid.rows]
        lines = (line for each in cells for line in (" ".join(each[:on_a_line]), *each[on_a_line:]))
        heading = grid.columns[at].heading
        words = max(self._longest(heading.split()), self.size(heading) / (1 if on_a_line == UNWRAPPED else 3))
        return max(min(words, _HEADING), self._longest(lines))

    def _longest(self, texts: Iterable[str]) -> float:
        return max([1, *map(self.size, texts)])


def _keeping(grid: Grid, columns: list[int]) -> Grid:
    """Only these columns, and the rows that have something in them."""

    def narrowed(row: Row) -> Row:
        marks = {to: row.marks[at] for to, at in enumerate(columns) if at in row.marks}
        return Row(row.label, [row.cells[at] for at in columns], marks)

    bands = (Band(heading, [r for r in map(narrowed, rows) if any(r.cells)]) for heading, rows in grid.bands)
    return replace(grid, columns=[grid.columns[at] for at in columns], bands=[b for b in bands if b.rows])


def _printed_size(text: str) -> float:
    """In a proportional font. Letters are taken as bold, as those of a heading are."""
    special = (
        dict.fromkeys("0123456789", 1.0) | dict.fromkeys(" .,ijl()", 0.58) | dict.fromkeys("%mMWw−<≥", 1.5)
    )
    return sum(special.get(letter, 1.1 * cell_len(letter)) for letter in text)


# A4 at 8 points, in DejaVu Sans: a reader who lacks Arial may get that, and it is wider.
PAGE = Layout(94, 1.3, _printed_size)
