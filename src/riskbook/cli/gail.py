"""`riskbook gail`: the NCI's absolute risk of breast cancer for each row of a file."""

from pathlib import Path
from typing import Annotated

import typer

from riskbook.cli.app import app
from riskbook.cli.shared import Force, Source, grouped, option
from riskbook.errors import InputError
from riskbook.io.output import check_output, write_table


@app.command()
@grouped
def gail(
    *,
    out: Annotated[
        Path, option("FILE.csv", "The file to write: the input's columns, then risk, a fraction.")
    ],
    average: Annotated[
        bool, typer.Option("--average", help="Add average_risk, of a woman of the same ages and race.")
    ] = False,
    force: Force = False,
    source: Source,
) -> None:
    """Give each woman's risk of breast cancer from age T1 to T2, by the NCI's Gail model.

    FILE has the columns ID, T1, T2, N_Biop, HypPlas, AgeMen, Age1st, N_Rels and Race (1 to 11).
    99 means unknown, and an Age1st of 98 means no births.
    """
    check_output(out, source.file)
    from riskbook.columns import fold
    from riskbook.io.spreadsheet import without_formulas
    from riskbook.models.gail import COLUMNS, gail_risk, note_unknowns

    women = source.read(text=lambda name: fold(name) not in map(fold, COLUMNS))
    risks = [gail_risk(women), *([gail_risk(women, average=True)] if average else [])]
    for risk in risks:
        if risk.name in women:
            raise InputError(f"{source.file} already has a column {risk.name}. Rename or remove it.")
        women[risk.name] = risk
    write_table(out, without_formulas(women), source.file, kind="gail", force=force)
    for note in note_unknowns(women):
        typer.echo(f"Note: {note}", err=True)
    typer.echo(f"Wrote {out}, with a risk for each row ({len(women):,}).", err=True)
