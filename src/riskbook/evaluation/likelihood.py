"""The rows of `compare` that come from the two models' likelihoods."""

from collections.abc import Mapping

from riskbook.evaluation.performance import Performance, Value
from riskbook.measures.catalogue import Key
from riskbook.models.design import Design
from riskbook.models.regression import Regression

LABELS = {
    "r2": "Nagelkerke's R²",
    "bic": "BIC",
    "lr_chisq": "Likelihood-ratio χ²",
    "wald_chisq": "Robust Wald χ²",
}


def nested(designs: Mapping[str, Design]) -> tuple[str, str] | None:
    """The names of the smaller and the larger model, if one's columns are among the other's."""
    pairs = ("old", "new"), ("new", "old")
    return next(((small, large) for small, large in pairs if designs[small].within(designs[large])), None)


def add_likelihood_rows(
    result: Performance, fitted: Mapping[str, Regression], designs: Mapping[str, Design]
) -> None:
    """Add `r2`, `bic` and the test of the larger model against the smaller."""
    weighted, test = fitted["new"].outcome.weight is not None, Key("lr_chisq", "difference")
    for measure in ("r2", "bic"):
        for name, model in fitted.items():
            if weighted:
                result.undefined[Key(measure, name)] = "it is not defined with sampling weights"
            else:
                result.values[Key(measure, name)] = Value(getattr(model.fit, measure))

    if (order := nested(designs)) is None:
        result.undefined[test] = "neither model's terms are a subset of the other's"
        return
    small, large = (fitted[name].fit for name in order)
    if not (df := large.parameters - small.parameters):
        result.undefined[test] = "the two models have the same terms"
    elif weighted:
        result.undefined[test] = "it is not defined with sampling weights"
        shared = set(map(frozenset, designs[order[0]].parts))
        added = [j for j, parts in enumerate(designs[order[1]].parts) if frozenset(parts) not in shared]
        result.values[Key("wald_chisq", "difference")] = Value(large.wald_chisq(added), df=df)
    else:
        result.values[test] = Value(large.lr_chisq(small), df=df)
