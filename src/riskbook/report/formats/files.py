"""A document's tables and figures as separate files, named by their numbers."""

import re
from collections.abc import Iterator

import pandas as pd

from riskbook.errors import printable
from riskbook.io.spreadsheet import without_formulas
from riskbook.report.document import Document, Grid, Plot
from riskbook.report.formats.pictures import picture
from riskbook.report.tables import MISSING


def table_files(document: Document) -> Iterator[tuple[str, bytes]]:
    """Yield each table with a file's name. Numbers are as printed, but an interval takes two columns."""
    for grid in document.blocks:
        if isinstance(grid, Grid) and grid.caption:
            yield f"{_stem(grid.caption)}.csv", csv(_frame(grid))


def figure_files(document: Document, format: str) -> Iterator[tuple[str, bytes]]:
    """Yield each panel's image with a file's name."""
    for plot in document.blocks:
        if isinstance(plot, Plot):
            stem = _stem(f"{plot.label} {plot.name}")
            for number, draw in enumerate(plot.panels.values(), start=1):
                name = f"{stem}-{number}" if len(plot.panels) > 1 else stem
                yield f"{name}.{format}", picture(draw, format).data


def csv(table: pd.DataFrame) -> bytes:
    """The mark at the start tells Excel that the text is UTF-8."""
    return without_formulas(table).to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def _stem(caption: str) -> str:
    kind, number, *words = re.findall(r"[a-z0-9]+", caption.lower())
    return "-".join([kind, number.zfill(2), *words[:5]])[:60]


def _frame(grid: Grid) -> pd.DataFrame:
    columns = [(grid.stub or "Item", [row.label for row in grid.rows])]
    if any(band.heading for band in grid.bands):
        columns.insert(0, (grid.beside or "Part", [band.heading for band in grid.bands for _ in band.rows]))
    for at, column in enumerate(grid.columns):
        name, cells = (
            ", ".join([*column.over, column.heading or "Value"]),
            [row.cells[at] for row in grid.rows],
        )
        if column.kind != "text":
            cells = ["" if text == MISSING else text.replace("−", "-").replace(",", "") for text in cells]
        if column.kind == "interval":
            lower, _, upper = zip(*(text.partition(" to ") for text in cells), strict=True)
            columns += [(f"{name}, lower", list(lower)), (f"{name}, upper", list(upper))]
        else:
            columns.append((name, cells))
    rows = zip(*(map(printable, cells) for _, cells in columns), strict=True)
    return pd.DataFrame(rows, columns=[printable(name) for name, _ in columns])
