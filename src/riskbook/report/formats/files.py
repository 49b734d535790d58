"""A document's tables and figures as separate files, named by their numbers."""

import re
from collections.abc import Iterator

import pandas as pd

from riskbook.errors import printable
from riskbook.io.spreadsheet import without_formulas
from riskbook.report.document import Document, Estimate, Grid, Plot
from riskbook.report.formats.pictures import picture
from riskbook.report.tables import MISSING


def table_files(document: Document) -> Iterator[tuple[str, bytes]]:
    """Yield each table with a file's name. Numbers are as printed, but each limit of an interval has a column."""
    for grid in document.blocks:
        if isinstance(grid, Grid):
            yield f"{_stem(grid.title)}.csv", csv(_frame(grid))


def figure_files(document: Document, format: str) -> Iterator[tuple[str, bytes]]:
    """Yield each panel's image with a file's name."""
    for plot in document.blocks:
        if isinstance(plot, Plot):
            stem = _stem(f"{plot.label} {plot.name}")
            for number, draw in enumerate(plot.printed.values(), start=1):
                name = f"{stem}-{number}" if len(plot.printed) > 1 else stem
                yield f"{name}.{format}", picture(draw, format, is_whole=draw is plot.whole)


def csv(table: pd.DataFrame) -> bytes:
    """The mark at the start tells Excel that the text is UTF-8."""
    return without_formulas(table).to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def _stem(caption: str) -> str:
    kind, number, *words = re.findall(r"[a-z0-9]+", caption.lower())
    padded = re.sub(r"\d+", lambda found: found[0].zfill(2), number)
    return "-".join([kind, padded, *words[:5]])[:60]


def _frame(grid: Grid) -> pd.DataFrame:
    columns = [(grid.stub or "Item", [row.label for row in grid.rows])]
    if any(band.heading for band in grid.bands):
        columns.insert(0, (grid.beside or "Part", [band.heading for band in grid.bands for _ in band.rows]))
    for at, column in enumerate(grid.columns):
        cells = [c.fields if isinstance(c := row.cells[at], Estimate) else {"": c} for row in grid.rows]
        for field in dict.fromkeys(field for cell in cells for field in cell):
            texts = [cell.get(field, "") for cell in cells]
            if not column.text:
                texts = ["" if text == MISSING else text.replace("−", "-").replace(",", "") for text in texts]
            columns.append((", ".join(filter(None, [*column.over, column.heading or "Value", field])), texts))
    rows = zip(*(map(printable, cells) for _, cells in columns), strict=True)
    return pd.DataFrame(rows, columns=[printable(name) for name, _ in columns])
