"""Print a result or a fitted model. Users' text is never read as markup or as a control code."""

import json
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from riskbook.errors import WARNING
from riskbook.report.cohort import summary

if TYPE_CHECKING:
    from riskbook.api.result import Result
    from riskbook.models.fitted import Model

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_ASCII = str.maketrans({"≥": ">=", "–": "-", "χ": "chi", "²": "2"})
_LABEL_WIDTH = 18  # labels wrap down to this; numbers never do


def print_result(result: "Result", as_json: bool = False, curves: bool = False) -> None:
    """Print the tables and notes; or JSON alone, with any `curves`, and the notes on standard error."""
    if as_json:
        print(json.dumps(result.to_dict(curves), indent=2, allow_nan=False))
        for note in result.notes:
            print(_text(note if note.startswith(WARNING) else f"Note: {note}"), file=sys.stderr)
    else:
        _print(summary.overview(result), summary.sections(result), result.notes)


def print_model(model: "Model") -> None:
    """Print a fitted model's coefficients and notes."""
    _print(summary.model_overview(model), [summary.coefficients(model)], model.notes)


def _print(facts: dict[str, str], sections: list[summary.Section], notes: list[str]) -> None:
    console = Console()
    console.print(_pairs(facts.items()))
    for section in sections:
        console.print("", _text(section.title, "bold"), sep="\n")
        table, needed = _table(section, console.width)
        Console(width=max(console.width, needed)).print(table)
        if section.note:
            console.print(_text(section.note, "dim"))
    if notes:
        console.print("", _text("Notes", "bold"), sep="\n")
        for note in notes:  # each on one line, so that it can be searched for and copied
            console.print(_text(f"- {note}", "bold" * note.startswith(WARNING)), soft_wrap=True)


def _pairs(pairs: Iterable[tuple[str, str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, text in pairs:
        grid.add_row(_text(name), _text(text))
    return grid


def _table(section: summary.Section, width: int) -> tuple[Table, int]:
    """Return the table, with each row on one line if that fits, and the least width that it needs."""
    frame = section.table
    rows = [[frame.index.name, *frame.columns], *map(list, frame.itertuples(name=None))]
    flat = [[_one_line(text) for text in row] for row in rows]
    if sum(_widths(flat)) <= width:
        rows = flat

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    table.add_column(_text(rows[0][0]), overflow="fold")
    for heading in rows[0][1:]:
        table.add_column(_text(heading), no_wrap=True)
    for row in rows[1:]:
        table.add_row(*map(_with_detail, row))
    return table, _LABEL_WIDTH + sum(_widths(rows)[1:])


def _one_line(text: str) -> str:
    first, _, detail = text.partition("\n")
    if not detail:
        return first
    return f"{first}, {detail}" if first.endswith(")") else f"{first} ({detail})"


def _widths(rows: list[list[str]]) -> list[int]:
    columns = zip(*rows, strict=True)
    return [
        2 + max(cell_len(x) for text in cells for x in _text(text).plain.split("\n")) for cells in columns
    ]


def _with_detail(text: str) -> Text:
    shown = _text(text)
    shown.highlight_regex(r"\n.*", "dim")
    return shown


def _text(text: str, style: str = "") -> Text:
    text = _CONTROL.sub("?", text).replace("−", "-")
    return Text(text if "utf" in (sys.stdout.encoding or "utf").lower() else text.translate(_ASCII), style)
