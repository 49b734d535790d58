"""`riskbook fit`: develop a model, to be validated elsewhere."""

from pathlib import Path
from typing import Annotated, Any

import typer

import riskbook
from riskbook.cli.app import app
from riskbook.cli.delivery import print_model
from riskbook.cli.shared import (
    PLAN_OPTIONS,
    DataFlags,
    Force,
    Source,
    flags,
    grouped,
    option,
)
from riskbook.evaluation.plan import make_plan
from riskbook.io.output import check_output


@app.command()
@grouped
def fit(
    *,
    formula: Annotated[
        str, typer.Option("--formula", metavar="FORMULA", help='Such as "age + log(sbp) + C(grade)".')
    ],
    out: Annotated[Path, option("MODEL.json", "The model file to write. It holds no patient's row.")],
    data: DataFlags,
    plan: Annotated[dict[str, Any], flags(PLAN_OPTIONS, "seed", "extrapolate", "allow"), make_plan],
    force: Force = False,
    source: Source,
) -> None:
    """Fit a Cox model, or a logistic one to a binary outcome, and save it."""
    check_output(out, source.file, kind="model", force=force)
    model = riskbook.fit(source.read(), formula, **data, **plan)
    riskbook.save_model(model, out)
    print_model(model)
    typer.echo(f"Wrote {out}.", err=True)
