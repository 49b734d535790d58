"""The options of `compare`, `validate` and `update` that do not describe the data. Checking them needs no data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from riskbook.evaluation import option_values as values
from riskbook.evaluation.option_values import Names, Numbers
from riskbook.models.waivers import ALLOWABLE, Waivers, read_waivers
from riskbook.options import declare, options_of

MOST_CUTS, MOST_THRESHOLDS, MOST_HORIZONS, MOST_JOBS = 30, 100, 50, 256
THRESHOLDS = (0.05, 0.1, 0.2)
FEWEST_EACH = 50  # replicates for each imputation

_NUMBERS: Any = {"accepts": Numbers | None, "typed": list[str]}
_NAMES: Any = {"accepts": Names | None, "typed": list[str]}
_FLAG: Any = {"default": False, "typed": bool}


@dataclass(frozen=True)
class Plan:
    """What to measure, by when, in whom, and how to resample. `make_plan` makes one."""

    # fmt: off
    horizons: tuple[float, ...] = declare(
        "T,T", "The times by which risk is predicted, in the unit of follow-up.",
        **_NUMBERS, keyword="horizon", read=partial(values.read_times, most=MOST_HORIZONS))
    cuts: tuple[float, ...] = declare(
        "P,P", "Risks that divide the categories, such as 0.05,0.1,0.2. Without them there is no reclassification.",
        **_NUMBERS, read=partial(values.read_risks, most=MOST_CUTS))
    thresholds: tuple[float, ...] = declare(
        "P,P", "Risks at which a decision is made: by default the cuts, or else 0.05, 0.1 and 0.2.",
        **_NUMBERS, read=partial(values.read_risks, most=MOST_THRESHOLDS))
    by: tuple[str, ...] = declare(
        "GROUPS", 'Evaluate the same models in subgroups, and test whether those differ. Give a column, an expression '
        'such as "cut(age, 60, 75)", or a crossing such as sex:race.',
        **_NAMES, read=values.read_groupings)
    within: str | None = declare(
        "GROUPS", "In C and the AUC, compare people only with others of their group, as for an age-adjusted C.",
        read=values.read_text)
    ages: tuple[float, ...] = declare(
        "A,A", "Over person-years, the edges of the bands of attained age.", **_NUMBERS, read=values.read_edges)
    periods: tuple[float, ...] = declare(
        "T,T", "Over person-years, the edges of the periods of follow-up.", **_NUMBERS, read=values.read_edges)
    censoring: str = declare(
        "auto|independent|FORMULA", """What censoring may depend on. With "auto" it follows the models' risks if the """
        'data show that it does. Or "independent", or a formula.', default="auto", read=values.read_text)
    folds: int | str = declare(
        "K", "The number of folds of cross-validation, or a column that gives each row's fold; 0 for apparent values.",
        default=10, read=values.read_folds)
    bootstrap: int = declare(
        "N", "Bootstrap replicates. With 0, only fixed models get intervals, and only analytic ones.",
        default=1000, typed=int, read=values.read_replicates)
    seed: int = declare(
        "S", "For folds, resamples and imputations. A seed gives the same result with any number of jobs.",
        default=1, typed=int, read=partial(values.read_whole, low=0, high=2**63 - 1))
    jobs: int | None = declare(
        "N", "The cores to use: by default, all.",
        typed=int, read=lambda jobs, name: None if jobs is None else values.read_whole(jobs, name, 1, MOST_JOBS))
    measures: tuple[str, ...] = declare(
        "NAME,NAME", "Compute only these measures, their curves and the likelihood's rows, which is much faster.",
        **_NAMES, read=values.read_names)
    label: dict[str, str] = declare(
        "COL=TEXT", 'Words for a column or a model in the reports, such as "death=death from any cause".',
        accepts=Mapping[str, str] | Names | None, typed=list[str], read=values.read_labels)
    extrapolate: bool = declare("", "Use a fixed model on predictors far outside those that it was made for.", **_FLAG)
    allow: tuple[str, ...] = declare(
        "CHECK", f"Waive one other check of a fixed model: {', '.join(ALLOWABLE)}.", **_NAMES, read=values.read_names)
    external: bool = declare(
        "", 'Your word that the fixed models owe nothing to these people. Only then does a report say "external".',
        **_FLAG)
    # fmt: on

    def __post_init__(self) -> None:
        read_waivers(self.extrapolate, self.allow)

    @property
    def waived(self) -> Waivers:
        return read_waivers(self.extrapolate, self.allow)

    def wants(self, measure: str) -> bool:
        return not self.measures or measure in self.measures


PLAN_OPTIONS = options_of(Plan)


def make_plan(**keywords: Any) -> Plan:
    """Check the keywords that a `Plan` declares. A list may be text with commas."""
    plan = Plan(*(each.read(keywords.get(name, each.default), name) for name, each in PLAN_OPTIONS.items()))
    return replace(plan, thresholds=plan.thresholds or plan.cuts or THRESHOLDS)


def replicates_each(replicates: int, imputations: int) -> int:
    """Share replicates among imputations. Their variances are averaged, so it is the total that counts."""
    return max(-(-replicates // imputations), min(replicates, FEWEST_EACH))
