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
    cvd = "cvd"


@app.command()
def simulate(
    cohort: Annotated[
        Synthetic,
        typer.Argument(
            help="Women's Health Study, Nurses' Health Study, California Teachers Study, "
            "or men and women for the cardiovascular equations."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", dir_okay=False, help="The CSV file to write.")],
    n: Annotated[
        int | None, typer.Option(metavar="N", help="Number of people.  [default: the study's size]")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same cohort.")] = 1,
    force: Force = False,
) -> None:
    """Write a synthetic cohort, one row per person. No row is a real person."""
    from riskbook.io.output import check_output, write_table

    check_output(out)
    size = {} if n is None else {"n": n}
    people = getattr(riskbook, f"simulate_{cohort}")(seed=seed, **size)
    write_table(out, people, kind="synthetic cohort", force=force)
    who = "people" if cohort is Synthetic.cvd else "women"
    typer.echo(
        f"Wrote {len(people):,} synthetic {who}, {people['event'].sum():,} with an event, to {out}.", err=True
    )
