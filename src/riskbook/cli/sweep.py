"""`riskbook sweep`: run one chapter over a grid of parameters."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from riskbook.cli.app import app
from riskbook.cli.shared import Force

Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Runs side by side. By default, one a core, up to 6.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler instead.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Do every run again, even those that were kept.")]


@app.command()
def sweep(
    chapter: Annotated[str, typer.Argument(metavar="CHAPTER", help="Such as 04-nri-idi.")],
    grid: Annotated[
        Path, typer.Option(metavar="FILE.yml", help="A list of values for each parameter: `seed: [1, 2]`.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The table to write, with a row a run.")],
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    force: Force = False,
) -> None:
    """Run one chapter for every combination of values in a grid.

    After an interruption, the same command does only the runs that are left. If some runs fail, the table
    holds the others, and the exit status is 1.
    """
    from riskbook.book.source import Book
    from riskbook.book.sweep import KEPT, sweep
    from riskbook.book.sweep.grid import read_grid
    from riskbook.io.output import check_output, write_csv

    settings = read_grid(grid)
    named = [value for values in settings.values() if isinstance(values, list) for value in values]
    inputs = [value for value in named if isinstance(value, str) and value.endswith(out.name)]
    check_output(out, grid, *inputs, kind="sweep", force=force)
    table = sweep(
        Book.find(), chapter, settings, out.parent / KEPT, jobs=jobs, scheduler=scheduler, cache=not no_cache
    )

    from riskbook.io.spreadsheet import without_formulas

    failed = int((table["error"] != "").sum())
    if failed == len(table):
        print(f"Error: every run failed, so {out} was not written.", file=sys.stderr)
        raise typer.Exit(1)
    write_csv(out, without_formulas(table), "sweep")
    print(out)
    if failed:
        print(f"Error: {failed} of {len(table)} runs failed. The column `error` says why.", file=sys.stderr)
        raise typer.Exit(1)
