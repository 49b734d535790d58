"""The options of `compare` and `validate` that say what to measure, each declared once."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import typer

from riskbook.cli.shared import option
from riskbook.evaluation.plan import make_plan
from riskbook.models.waivers import ALLOWABLE

MODEL = (
    "A formula; risk(COL), survival(COL) or score(COL); a model or equation file; "
    "reynolds, gail or rosner-colditz-illustrative."
)


@dataclass(frozen=True)
class Analysis:
    """The keywords of `make_plan`."""

    horizon: Annotated[
        list[str] | None, option("T,T", "The times by which risk is predicted, in the unit of follow-up.")
    ] = None
    thresholds: Annotated[
        list[str] | None,
        option("P,P", "Risks at which a decision is made.  [default: the cuts, or 0.05,0.1,0.2]"),
    ] = None
    by: Annotated[
        list[str] | None,
        option("GROUPS", 'Judge the same models in subgroups: sex, "cut(age, 60, 75)". May be repeated.'),
    ] = None
    within: Annotated[str | None, option("GROUPS", "In C and the AUC, compare people only within these.")] = (
        None
    )
    ages: Annotated[
        list[str] | None, option("A,A", "Over person-years, the edges of the bands of attained age.")
    ] = None
    periods: Annotated[list[str] | None, option("T,T", "The same for periods of follow-up.")] = None
    censoring: Annotated[str, option("auto|independent|FORMULA", "What drop-out may depend on.")] = "auto"
    folds: Annotated[
        str, option("K", "Of cross-validation, or a column of folds; 0 for apparent values.")
    ] = "10"
    bootstrap: Annotated[int, option("N", "Bootstrap replicates; 0 for none.")] = 1000
    seed: Annotated[int, option("S", "The same seed gives the same result, with any --jobs.")] = 1
    jobs: Annotated[int | None, option("N", "Cores to use.  [default: all]")] = None
    label: Annotated[
        list[str] | None, option("COL=TEXT", "Words for a column or a model. May be repeated.")
    ] = None
    extrapolate: Annotated[
        bool,
        typer.Option("--extrapolate", help="Use a fixed model on predictors far outside its own."),
    ] = False
    allow: Annotated[
        list[str] | None,
        option("CHECK", f"Waive one other check of a fixed model: {', '.join(ALLOWABLE)}. May be repeated."),
    ] = None
    external: Annotated[
        bool, typer.Option("--external", help="Your word that the fixed models owe nothing to these people.")
    ] = False

    def keywords(self, cuts: list[str] | None = None) -> dict[str, Any]:
        """Return them with the `cuts`, checked before the file is read."""
        keywords: dict[str, Any] = asdict(self) | {"cuts": cuts}
        make_plan(**keywords)
        return keywords
