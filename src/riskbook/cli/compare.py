"""`riskbook compare`: does one model do better than another?"""

from typing import Annotated

import riskbook
from riskbook.cli.app import app
from riskbook.cli.delivery import Output
from riskbook.cli.shared import MODEL, DataFlags, PlanFlags, Source, grouped, option


@app.command()
@grouped
def compare(
    *,
    model: Annotated[list[str] | None, option("NAME=MODEL", f"Once for each model. {MODEL}")] = None,
    reference: Annotated[
        str | None, option("NAME", "The model to contrast the others with.  [default: the first]")
    ] = None,
    each_term: Annotated[
        str | None, option("FORMULA", "Contrast this with each model that lacks one term.")
    ] = None,
    old: Annotated[str | None, option("MODEL", 'Or just two models. The old one: "age + smoker".')] = None,
    new: Annotated[str | None, option("MODEL", 'The new one: "age + smoker + log(sbp)".')] = None,
    old_risk: Annotated[str | None, option("COL", "The old model's risks, in place of --old.")] = None,
    new_risk: Annotated[str | None, option("COL", "The new model's risks, in place of --new.")] = None,
    data: DataFlags,
    plan: PlanFlags,
    output: Output,
    source: Source,
) -> None:
    """Compare risk models on a cohort: formulas, columns of risks, or published models."""
    keywords = data | plan
    keywords |= {"models": model, "reference": reference, "each_term": each_term}
    keywords |= {"old": old, "new": new, "old_risk": old_risk, "new_risk": new_risk}
    output.check(source)
    output.deliver(riskbook.compare(source.read(), **keywords))
