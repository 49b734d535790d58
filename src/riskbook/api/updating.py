"""Make a fixed model's risks right for another population."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from riskbook.api.keywords import OPTIONS, with_options
from riskbook.api.result import Result
from riskbook.api.running import run
from riskbook.errors import InputError, option
from riskbook.evaluation.plan import make_plan
from riskbook.evaluation.recalibration import Update
from riskbook.io.model_choice import ModelChoice, read_model
from riskbook.models.fixed import FixedModel
from riskbook.models.given import Given, RiskColumns
from riskbook.models.updated import UpdatedModel
from riskbook.models.waivers import Waiver

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame


# An update leaves the order of risks alone, so by default it is not asked who moved up or down.
MEASURES = ["oe_ratio", "calibration_intercept", "calibration_slope", "ici", "e50", "e90"]
MEASURES += ["auc", "brier", "scaled_brier", "net_benefit", "benefit_over_all"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Updated(UpdatedModel):
    """An updated model, with the `result` that evaluates it as `after`, and the model as it was as `before`."""

    result: Result

    @property
    def shareable(self) -> UpdatedModel:  # type: ignore[override]
        return cast(UpdatedModel, self.result.fits["after"])


@with_options(*OPTIONS)
def update(df: "IntoDataFrame", model: ModelChoice, *, slope: bool = False, **options: Any) -> Updated:
    """Shift a fixed model's risks, so that their mean is the observed risk by each horizon.

    The shift is on the scale of ln(−ln(1 − risk)), or of logit(risk) for a binary outcome. Without `cuts`,
    its result has only calibration, accuracy and net benefit.

    Parameters
    ----------
    df : DataFrame
        One row for each person.
    model : str or model
        A fitted model, a model or equation file, a shipped name, or ``"risk(COLUMN)"``.
    slope : bool
        Rescale the risks too, so that their calibration slope is 1.
    **options

    Returns
    -------
    Updated
        A model for `predict`, `validate` and `save_model`. Its `summary` has the intercept and slope, and its
        `result` the performance `before` and, cross-validated, `after`.

    Examples
    --------
    >>> women = riskbook.simulate_whs(5000)
    >>> updated = riskbook.update(women, "reynolds", time="time", event="event", horizon=8, bootstrap=0)
    >>> float(round(updated.result.get("oe_ratio", "after").apparent, 6))
    1.0
    """
    plan = make_plan(horizon=options.get("horizon"), allow=options.get("allow"))
    before = read_model(model)
    if isinstance(before, Given) and not before.ranks_only:
        base: FixedModel = RiskColumns(before, list(plan.horizons))
    elif isinstance(before, FixedModel):
        base = before
    else:
        raise InputError(
            f"{before.description} gives no fixed risks to update. Give a model or equation file, a shipped name or "
            f"risk(COLUMN) as {option.model}; for a formula or a score, use `riskbook fit`."
        )
    if not plan.horizons and (options.get("time") or options.get("start")):
        raise InputError(f"Give {option.horizon}, the time by which the updated risks are to be right.")
    after = Update(base, slope, options.get("censoring", plan.censoring))
    # An update cures a difference in competing events, but would only hide one in units or codes.
    allow = [*plan.allow, Waiver.COMPETING]
    keywords = {"measures": None if options.get("cuts") else MEASURES, **options, "allow": allow}
    result = run(df, {"before": before, "after": after}, keywords)
    result = replace(result, plan=replace(result.plan, allow=plan.allow))
    return Updated(**vars(result.fits["after"]) | {"base": base}, result=result)
