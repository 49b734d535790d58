"""`riskbook compare`: does the new model do better than the old?"""

from typing import Annotated

from riskbook.cli.app import app
from riskbook.cli.delivery import Output
from riskbook.cli.options import Analysis, Horizon, Outcome, Source, grouped, option


@app.command()
@grouped
def compare(
    *,
    cuts: Annotated[str, option("P,P", "Risks that divide the categories, such as 0.05,0.1,0.2.")],
    old: Annotated[str | None, option("FORMULA", 'The old model, to be fitted: "age + smoker".')] = None,
    new: Annotated[str | None, option("FORMULA", 'The new model: "age + smoker + log(sbp)".')] = None,
    old_risk: Annotated[str | None, option("COL", "The old model's risks, in place of --old.")] = None,
    new_risk: Annotated[str | None, option("COL", "The new model's risks, in place of --new.")] = None,
    horizon: Horizon = None,
    outcome: Outcome,
    analysis: Analysis,
    output: Output,
    source: Source,
) -> None:
    """Compare two risk models on a cohort, from two formulas or two columns of risks."""
    keywords = outcome.keywords_by(horizon) | analysis.keywords(cuts)
    output.deliver(
        "compare", source, cuts=cuts, old=old, new=new, old_risk=old_risk, new_risk=new_risk, **keywords
    )
