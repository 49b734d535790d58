"""`riskbook simulate`: write a synthetic cohort."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import riskbook
from riskbook.cli.app import app
from riskbook.cli.shared import Force


class Synthetic(StrEnum):
    whs = "whs"
    nhs = "nhs"
    cts = "cts"


@app.command()
def simulate(
    cohort: Annotated[
        Synthetic,
        typer.Argument(help="Women's Health Study, Nurses' Health Study or California Teachers Study."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", dir_okay=False, help="The CSV file to write.")],
    n: Annotated[
        int | None, typer.Option(metavar="N", help="Number of women.  [default: the study's size]")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same cohort.")] = 1,
    force: Force = False,
) -> None:
    """Write a synthetic cohort, one row per woman. No row is a real person."""
    from riskbook.io.output import check_output, write_table

    check_output(out)
    size = {} if n is None else {"n": n}
    women = getattr(riskbook, f"simulate_{cohort}")(seed=seed, **size)
    write_table(out, women, kind="synthetic cohort", force=force)
    typer.echo(
        f"Wrote {len(women):,} synthetic women, {women['event'].sum():,} with an event, to {out}.", err=True
    )
