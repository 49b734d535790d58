"""Run one chapter over a grid of parameters, and gather what it records in one table."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from riskbook.book.jobs import jobs_for
from riskbook.book.parameters import Parameters, declared, refuse_overridden
from riskbook.book.source import Book
from riskbook.book.sweep.grid import points_of

if TYPE_CHECKING:
    import pandas as pd

    from riskbook.book.sweep.one_run import Recorded

KEPT = ".riskbook-runs"


def sweep(
    book: Book,
    chapter: str,
    grid: Mapping[str, Any],
    kept: Path = Path(KEPT),
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> "pd.DataFrame":
    """Run `chapter` for every combination of the values in `grid`.

    Parameters
    ----------
    book : Book
        The source folder, usually ``Book.find()``.
    chapter : str
        The chapter's file name, without its extension.
    grid : mapping
        A list of values for each parameter that is to vary.
    kept, jobs, scheduler, cache
        As for `runs.run_many`.

    Returns
    -------
    DataFrame
        A row for each run, in the grid's order: its parameters, the values that it recorded, and `error`,
        which is empty unless it failed.
    """
    refuse_overridden(chapter, book.chapter(chapter), grid)
    points = points_of(grid, declared(book.chapter(chapter)))
    (job,) = jobs_for(book, {}, only=[chapter])

    from riskbook.book.sweep.runs import run_many  # slow to import, which a refusal should not wait for

    return tidy(points, run_many(job, points, kept, jobs=jobs, scheduler=scheduler, cache=cache))


def tidy(points: Sequence[Parameters], results: Sequence["Recorded"]) -> "pd.DataFrame":
    """One row a run and one value a cell. Each keeps its type, so a failed run turns no count into a float."""
    import pandas as pd

    rows = []
    for point, result in zip(points, results, strict=True):
        row = {name: _one_cell(value) for name, value in point.items()}
        for name, value in result.values.items():
            row.update(_spread(f"recorded.{name}" if name in point or name == "error" else name, value))
        rows.append(row)
    names = dict.fromkeys(name for row in rows for name in row)
    table = pd.DataFrame({name: pd.array([row.get(name) for row in rows]) for name in names})
    return table.assign(error=[result.error for result in results])


def _one_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else value


def _spread(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, start=1):
            yield from _spread(f"{name}.{key}", item)
    else:
        yield name, value
