"""`riskbook update`: make a fixed model's risks right for this population."""

from pathlib import Path
from typing import Annotated

import typer

import riskbook
from riskbook.cli.app import app
from riskbook.cli.delivery import Output, print_model
from riskbook.cli.shared import DataFlags, PlanFlags, Source, grouped, option
from riskbook.io.output import check_output
from riskbook.io.shipped import NAMES


@app.command()
@grouped
def update(
    *,
    model: Annotated[
        str,
        typer.Option(
            "--model",
            metavar="MODEL",
            help=f"A model or equation file; one of {', '.join(NAMES)}; or risk(COL).",
        ),
    ],
    out: Annotated[Path, option("MODEL.json", "The model file to write. It holds no patient's row.")],
    slope: Annotated[
        bool, typer.Option("--slope", help="Rescale the risks too, to a calibration slope of 1.")
    ] = False,
    data: DataFlags,
    plan: PlanFlags,
    output: Output,
    source: Source,
) -> None:
    """Shift a model's risks until their mean is the observed risk, and save it.

    It prints the performance before and, cross-validated, after.
    """
    from riskbook.io.model_file import model_file

    keywords = data | plan
    check_output(out, source.file, model, kind="model", force=output.force)
    output.check(source, model, out)
    updated = riskbook.update(source.read(), model, slope=slope, **keywords)
    output.deliver(updated.result, model_file(updated, out))
    if not output.json:
        print_model(updated)
    typer.echo(f"Wrote {out}.", err=True)
