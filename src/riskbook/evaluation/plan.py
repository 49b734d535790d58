"""The options of `compare` and `validate` that do not describe the data. Checking them needs no data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral

from riskbook.errors import InputError
from riskbook.io.options import DataKeywords
from riskbook.models.waivers import Waivers, read_waivers

MOST_CUTS, MOST_THRESHOLDS, MOST_HORIZONS, MOST_BANDS, MOST_GROUPINGS = 30, 100, 50, 30, 30
MOST_REPLICATES, MOST_FOLDS, MOST_JOBS = 100_000, 100, 256
THRESHOLDS = (0.05, 0.1, 0.2)
FEWEST_EACH = 50  # replicates for each imputation

Numbers = str | float | Iterable[float | str]


class Keywords(DataKeywords, total=False):
    """The keywords that `compare` and `validate` share: those of `OutcomeOptions` and of `make_plan`."""

    horizon: Numbers | None
    cuts: Numbers | None
    thresholds: Numbers | None
    by: str | Sequence[str] | None
    within: str | None
    censoring: str
    folds: int | str
    bootstrap: int
    seed: int
    jobs: int | None
    measures: Iterable[str] | None
    ages: Numbers | None
    periods: Numbers | None
    label: Mapping[str, str] | Sequence[str] | str | None
    extrapolate: bool
    allow: str | Sequence[str] | None
    external: bool


@dataclass(frozen=True)
class Plan:
    """What to measure, by when, in whom, and how to resample. `make_plan` describes the fields."""

    horizons: tuple[float, ...]
    cuts: tuple[float, ...]
    thresholds: tuple[float, ...]
    by: tuple[str, ...]
    within: str | None
    censoring: str
    folds: int | str
    bootstrap: int
    seed: int
    jobs: int | None
    measures: tuple[str, ...] | None  # None for all
    ages: tuple[float, ...]
    periods: tuple[float, ...]
    label: dict[str, str]
    extrapolate: bool
    allow: tuple[str, ...]
    external: bool

    def __post_init__(self) -> None:
        read_waivers(self.extrapolate, self.allow)

    @property
    def waived(self) -> Waivers:
        return read_waivers(self.extrapolate, self.allow)

    def wants(self, measure: str) -> bool:
        return self.measures is None or measure in self.measures


def make_plan(
    *,
    horizon: Numbers | None = None,
    cuts: Numbers | None = None,
    thresholds: Numbers | None = None,
    by: str | Sequence[str] | None = None,
    within: str | None = None,
    censoring: str = "auto",
    folds: int | str = 10,
    bootstrap: int = 1000,
    seed: int = 1,
    jobs: int | None = None,
    measures: Iterable[str] | None = None,
    ages: Numbers | None = None,
    periods: Numbers | None = None,
    label: Mapping[str, str] | Sequence[str] | str | None = None,
    extrapolate: bool = False,
    allow: str | Sequence[str] | None = None,
    external: bool = False,
) -> Plan:
    """Check the keywords of `compare` and `validate` that say what to measure. A list may be text with commas.

    Parameters
    ----------
    horizon : float or list of float
        The times by which risks are predicted, in the unit of follow-up.
    cuts : list of float
        Risks that divide the categories. Without them there is no reclassification table.
    thresholds : list of float
        Risks at which a decision is made; by default the cuts, or else 0.05, 0.1 and 0.2.
    by : str or list of str
        Columns, or expressions such as ``"cut(age, 60, 75)"``. The same models are judged in each group.
    within : str
        The same. C and the AUC then compare people only with others of their group.
    censoring : str
        ``"auto"`` lets drop-out depend on the models' risks if the data show that it does. Or
        ``"independent"``, or a formula for the hazard of drop-out.
    folds : int or str
        Of cross-validation; 0 for apparent values. Or a column that gives each person's fold.
    bootstrap : int
        The number of replicates. With 0, only fixed models get intervals, and only analytic ones.
    seed, jobs : int
        A seed gives the same result with any number of jobs.
    measures : list of str
        Compute only these, their curves, and the likelihood's rows: much faster in a simulation.
    ages, periods : list of float
        Over person-years, the edges of the bands of attained age and of follow-up.
    label : dict
        Words for a column or a model in the reports: ``{"death": "death from any cause"}``.
    extrapolate : bool
        Use a fixed model even where the predictors lie far outside those that it was made for.
    allow : str or list of str
        Other checks of a fixed model to waive: "levels", "horizon", "units", "competing", "apparent" or
        "incidence".
    external : bool
        Your word that the fixed models owe nothing to these people. Only then does a report say "external".
    """
    edges = () if cuts is None else _risks(cuts, "--cuts", MOST_CUTS)
    if bootstrap == 1:
        raise InputError("--bootstrap 1 gives no standard error. Use 0 for none, or several hundred.")
    if isinstance(folds, str) and folds.lstrip("-").isdecimal():
        folds = int(folds)
    if folds == 1:
        raise InputError("--folds 1 holds nobody out. Use 10, or 0 for apparent values.")
    groupings = tuple(dict.fromkeys(_texts(by, "--by")))
    if len(groupings) > MOST_GROUPINGS:
        raise InputError(f"--by is given {len(groupings)} times; the limit is {MOST_GROUPINGS}.")
    for option, text in (("--within", within or ""), ("--censoring", censoring)):
        if not isinstance(text, str):
            raise InputError(f"{option} must be text, not {type(text).__name__}.")
    return Plan(
        horizons=_times(horizon, "--horizon", MOST_HORIZONS),
        cuts=edges,
        thresholds=edges or THRESHOLDS
        if thresholds is None
        else _risks(thresholds, "--thresholds", MOST_THRESHOLDS),
        by=groupings,
        within=within,
        censoring=censoring,
        folds=folds if isinstance(folds, str) else _whole(folds, "--folds", 0, MOST_FOLDS),
        bootstrap=_whole(bootstrap, "--bootstrap", 0, MOST_REPLICATES),
        seed=_whole(seed, "--seed", 0, 2**63 - 1),
        jobs=None if jobs is None else _whole(jobs, "--jobs", 1, MOST_JOBS),
        measures=None if measures is None else _texts(measures, "measures="),
        ages=tuple(sorted(_times(ages, "--ages", MOST_BANDS))),
        periods=tuple(sorted(_times(periods, "--periods", MOST_BANDS))),
        label=_labels(label),
        extrapolate=bool(extrapolate),
        allow=tuple(_words(allow)) if allow else (),
        external=bool(external),
    )


def replicates_each(replicates: int, imputations: int) -> int:
    """Share replicates among imputations. Their variances are averaged, so it is the total that counts."""
    return max(-(-replicates // imputations), min(replicates, FEWEST_EACH))


def _words(given: Numbers) -> list[str]:
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return [word.strip() for item in items for word in str(item).strip("[]() ").split(",")]


def _times(given: Numbers | None, option: str, most: int) -> tuple[float, ...]:
    if given is None:
        return ()
    words = _words(given)
    try:
        times = tuple(map(float, words))
    except ValueError:
        times = ()
    if not times or not all(0 < time < math.inf for time in times):
        raise InputError(f"{option} must be a positive number, or several, not {','.join(words)[:100]!r}.")
    if len(set(times)) < len(times) or len(times) > most:
        raise InputError(
            f"{option} {','.join(words)[:100]} must have no value twice, and at most {most} values."
        )
    return times


def _risks(given: Numbers, option: str, most: int) -> tuple[float, ...]:
    words = _words(given)
    remedy = f"Give 1 to {most} rising risks between 0 and 1, such as 0.05,0.1,0.2 or 5%,10%,20%."
    try:
        risks = [float(f"{word[:-1].strip()}e-2" if word.endswith("%") else word) for word in words]
    except ValueError:
        raise InputError(
            f"{option} has {','.join(words)[:100]!r}, which is no list of numbers. {remedy}"
        ) from None
    inside = tuple(risk for risk in risks if 0 < risk < 1)  # the ends, 0 and 1, go without saying
    if not all(0 <= risk <= 1 for risk in risks):
        problem = "has a value outside 0 to 1"
    elif any(low >= high for low, high in pairwise(risks)):
        problem = "does not rise"
    elif not 1 <= len(inside) <= most:
        problem = f"has {len(inside)} values between 0 and 1"
    else:
        return inside
    raise InputError(f"{option} {','.join(words)[:100]} {problem}. {remedy}")


def _whole(value: object, option: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{option} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)


def _texts(given: Iterable[str] | None, option: str) -> tuple[str, ...]:
    items = () if given is None else tuple(given) if isinstance(given, list | tuple | set) else (given,)
    if odd := [item for item in items if not isinstance(item, str)]:
        raise InputError(f"{option} takes a name or a list of names, not a {type(odd[0]).__name__}.")
    return items  # type: ignore[return-value]


def _labels(given: Mapping[str, str] | Sequence[str] | str | None) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {str(name): str(text) for name, text in given.items()}
    labels = {}
    for item in _texts(given, "--label"):
        name, equals, text = (part.strip() for part in item.partition("="))
        if not (name and equals and text) or name in labels:
            raise InputError(
                f'--label takes a column and its words, once each: "death=death from any cause", not {item!r}.'
            )
        labels[name] = text
    return labels
