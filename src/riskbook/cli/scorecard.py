"""`riskbook scorecard`: how close the reproduction comes to each published value."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from riskbook.cli.app import app
from riskbook.cli.shared import Force
from riskbook.cli.sweep import Jobs, NoCache, Scheduler
from riskbook.errors import InputError

ENOUGH_COHORTS = 100


@app.command()
def scorecard(
    cohorts: Annotated[
        int | None,
        typer.Option(
            min=2, max=100_000, metavar="N", help="Draw N cohorts a paper, in place of the stored ones."
        ),
    ] = None,
    paper: Annotated[
        Literal["cook-ridker-2009", "rosner-2013"] | None, typer.Option(help="Score one paper only.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, metavar="S", help="The cohort shown as reproduced. It moves no range.")
    ] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print every row alone, as JSON.")] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the new cohorts' values to DIR/PAPER.csv.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    force: Force = False,
) -> None:
    """Set each published value against its range over many synthetic cohorts."""
    from riskbook.io.output import check_output

    for name, given in {
        "--save": save,
        "--jobs": jobs,
        "--scheduler": scheduler,
        "--no-cache": no_cache,
    }.items():
        if given and not cohorts:
            raise InputError(f"{name} concerns new cohorts, but none are drawn. Add --cohorts 200.")

    import pandas as pd

    from riskbook.analyses.papers.scoring import read_cohorts
    from riskbook.analyses.scorecard.scoring import PAPERS, reproduce, score
    from riskbook.analyses.scorecard.text import as_text

    papers = [paper] if paper else list(PAPERS)
    for file in [save / f"{name}.csv" for name in papers] if save else []:
        check_output(file, kind="scorecard", force=force)

    cards = []
    for name in papers:
        if cohorts:
            from riskbook.book.faults import BuildError
            from riskbook.book.scorecard_runs import draw_cohorts, save_cohorts

            print(f"Drawing {cohorts:,} cohorts for {name}", file=sys.stderr)
            try:
                values = draw_cohorts(name, cohorts, jobs=jobs, scheduler=scheduler, cache=not no_cache)
            except BuildError as error:
                print(f"Error: {error}", file=sys.stderr)
                raise typer.Exit(1) from None
            if save:
                save_cohorts(name, values, save)
        else:
            values = read_cohorts(name)
        cards.append(score(name, values, reproduce(name, seed)))
        if not as_json:
            print(as_text(cards[-1], values.shape[1]), end="\n\n")
    if as_json:
        print(pd.concat(cards).to_json(orient="records", indent=1, double_precision=15))
    if cohorts and cohorts < ENOUGH_COHORTS:
        print(
            f"Note: ranges from {cohorts} cohorts are too narrow, so too many values miss.", file=sys.stderr
        )
