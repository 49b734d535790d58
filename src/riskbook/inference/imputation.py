"""Multiple imputation by chained equations.

Every gap takes the value of a donor: someone who has the value, and whose predicted value is among the nearest
(predictive mean matching). So whatever holds for all of a column, such as being positive or whole, still holds.
Each imputation weighs the people by its own Bayesian bootstrap, in the regressions and as donors, which
carries the uncertainty of both into the spread between imputations.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from riskbook import columns
from riskbook.arrays import Bools, Floats, Ints
from riskbook.cohort import Dataset
from riskbook.errors import InputError, option
from riskbook.inference.resampling import sampling_units
from riskbook.outcome import COMPETING, EVENT, Outcome, Steps
from riskbook.progress import track
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.moments import moments
from riskbook.solvers.newton import Unfittable
from riskbook.solvers.predictor import linear_predictor
from riskbook.vectors import argsort, rows_by_group

ROUNDS = 10
DONORS = 5
FEWEST_VALUES = 10
MOST_STRATA = 50  # the largest get an indicator each
SKEWED = 1.0
RIDGE = 1e-4  # in people: enough to settle collinear predictors, too little to shrink the others


def impute(
    df: pd.DataFrame,
    used: Mapping[str, bool],
    outcome: Outcome,
    stratum: Ints | None,
    imputations: int,
    seed: int,
) -> list[pd.DataFrame]:
    """Return copies of `df` in which the columns in `used` have no gaps. They share all other columns.

    `used` says of each column whether it is read only as labels. Each is predicted from the others, the
    outcome and the design. `outcome` and `stratum` are in the order of the rows, and complete.
    """
    variables = [_Variable(name, values) for name, values in _read(df, used).items()]
    for variable in (each for each in variables if len(each.gaps) and len(each.known) < FEWEST_VALUES):
        raise InputError(
            f"Column {variable.name!r} has a value in only {len(variable.known)} of {len(df):,} rows, and imputing it "
            f"takes at least {FEWEST_VALUES}. Leave it out of the model."
        )
    chain = _chain(variables, outcome, stratum)

    def completed(number: int) -> pd.DataFrame:
        rng = np.random.default_rng([seed, number, *b"impute"])  # apart from the streams of resampling
        return _filled(df, chain.run(outcome, rng))

    return list(track(map(completed, range(imputations)), imputations, "Imputation"))


def impute_dataset(dataset: Dataset, used: Mapping[str, bool], imputations: int, seed: int) -> list[Dataset]:
    """`impute`, for a dataset whose rows have gaps."""
    rows, back = dataset.rows, np.argsort(dataset.order)
    gaps = {
        name: gap for name, values in _read(rows, used).items() if (gap := np.asarray(pd.isna(values))).any()
    }
    datasets = []
    for completed in impute(
        rows.iloc[dataset.order], used, dataset.outcome, dataset.stratum, imputations, seed
    ):
        filled = rows.copy(deep=False)
        for name in gaps:
            filled[name] = completed[name].array.take(back)
        datasets.append(replace(dataset, rows=filled, imputed=gaps))
    return datasets


def impute_within_folds(
    dataset: Dataset, used: Mapping[str, bool], fold: Ints, seed: Sequence[int]
) -> Dataset:
    """Impute a dataset's imputed values again, each fold by itself (Wahl and colleagues 2016).

    No fold's values then owe anything to another's outcomes. Where a fold has too few values of a column to learn
    from, they are drawn from everyone's predictors, with no outcome.
    """
    rng, order = np.random.default_rng([*seed, *b"folds"]), dataset.order
    gaps = {name: rows[order] for name, rows in (dataset.imputed or {}).items()}
    values = {
        name: each[order]
        for name, each in _read(dataset.rows, {**dict.fromkeys(gaps, False), **used}).items()
    }
    donors = {name: np.arange(len(order)) for name in gaps}

    def variables(rows: Ints) -> list[_Variable]:
        """Those of some rows, as they stand."""
        return [
            _Variable(name, each[donors[name][rows]], gaps[name][rows])
            if name in gaps
            else _Variable(name, each[rows])
            for name, each in values.items()
        ]

    sparse = {name: (np.bincount(fold, ~gap) < FEWEST_VALUES)[fold] for name, gap in gaps.items()}
    if any(rows.any() for rows in sparse.values()):
        everyone = variables(np.arange(len(order)))
        if lacking := [each.name for each in everyone if len(each.known) < FEWEST_VALUES]:
            raise InputError(
                f"Nearly all of column {lacking[0]!r} was imputed, so a model of it cannot be cross-validated. "
                f"Leave it out, or give {option.folds:0} for apparent values."
            )
        for name, source in _chain(everyone, None, None).run(dataset.outcome, rng).items():
            donors[name][sparse[name]], gaps[name] = source[sparse[name]], gaps[name] & ~sparse[name]
    for rows in rows_by_group(fold):
        if any(gap[rows].any() for gap in gaps.values()):
            outcome, stratum = (
                dataset.outcome.among(rows),
                None if dataset.stratum is None else dataset.stratum[rows],
            )
            for name, source in _chain(variables(rows), outcome, stratum).run(outcome, rng).items():
                donors[name][rows] = rows[source]
    back = np.argsort(order)
    return replace(
        dataset, rows=_filled(dataset.rows, {name: order[rows][back] for name, rows in donors.items()})
    )


def count_rounds(gaps: Iterable[Bools]) -> int:
    """One round is exact where each column's gaps lie within the next one's: no draw then depends on an earlier."""
    return 1 if all(more[fewer].all() for fewer, more in pairwise(sorted(gaps, key=np.sum))) else ROUNDS


def _read(df: pd.DataFrame, used: Mapping[str, bool]) -> dict[str, Floats | pd.Categorical]:
    as_labels: dict[str, bool] = {}
    for name, labels in used.items():  # two spellings may name one column
        own_name = columns.column(df, name).name
        as_labels[own_name] = as_labels.get(own_name, True) and labels
    return {
        name: (columns.levels if labels else columns.predictor)(df, name)
        for name, labels in as_labels.items()
    }


def _filled(df: pd.DataFrame, donors: Mapping[str, Ints]) -> pd.DataFrame:
    filled = df.copy(deep=False)
    for name, rows in donors.items():
        filled[name] = df[name].array.take(rows)
    return filled


class _Variable:
    """A column as numbers to regress on: an indicator for each level, or its values on a common scale."""

    def __init__(self, name: str, values: Floats | pd.Categorical, missing: Bools | None = None) -> None:
        self.name, self.missing = name, np.asarray(pd.isna(values)) if missing is None else missing
        self.gaps, self.known = np.flatnonzero(self.missing), np.flatnonzero(~self.missing)
        self.is_factor = isinstance(values, pd.Categorical)
        self.variety = len(pd.unique(values[self.known])) if len(self.gaps) else 0
        if isinstance(values, pd.Categorical):
            self.terms = 1.0 * (values.codes == np.unique(values.codes[self.known])[:, None]) * ~self.missing
        else:
            scales = _scales(values[self.known]) if len(self.known) else []
            self.terms = np.zeros((len(scales), len(values)))
            self.terms[:, self.known] = np.reshape(scales, (len(scales), len(self.known)))


def _chain(variables: list[_Variable], outcome: Outcome | None, stratum: Ints | None) -> "_Chain":
    """Predict each incomplete variable from the others and, if there is one, from the outcome and its design."""
    fixed = [variable.terms for variable in variables if not len(variable.gaps)]
    if outcome is not None:
        fixed = [*fixed, *_outcome_predictors(outcome, stratum, fixed), *_design_predictors(outcome, stratum)]
    return _Chain([variable for variable in variables if len(variable.gaps)], fixed)


class _Chain:
    """The incomplete columns, in the order in which they are drawn, and all that predicts them."""

    def __init__(self, incomplete: list[_Variable], fixed: list[Floats]) -> None:
        self._incomplete = sorted(
            incomplete,
            key=lambda variable: (len(variable.gaps), variable.missing.tobytes(), -variable.variety),
        )
        self._terms = np.vstack([*(variable.terms for variable in self._incomplete), *fixed])
        self._starts = np.cumsum([0, *(len(variable.terms) for variable in self._incomplete)])
        # Where the next column is missing whenever this one is, it can only echo this one's last draw. Leaving
        # it out keeps a column and a function of it from holding each other at their starting values.
        nested = [after.missing[one.gaps].all() for one, after in pairwise(self._incomplete)]
        self._ends = [
            self._starts[[*nested, False].index(False, at) + 1] for at in range(len(self._incomplete))
        ]
        self._rounds = count_rounds(variable.missing for variable in incomplete)

    def run(self, outcome: Outcome, rng: np.random.Generator) -> dict[str, Ints]:
        """Make one imputation. Return, for each incomplete column, the row from which each row has its value."""
        mass, units = outcome.mass, sampling_units(outcome)
        terms, weight = (
            self._terms.copy(),
            mass / mass.mean() * rng.standard_exponential(units.max() + 1)[units],
        )
        sources = {variable.name: np.arange(len(mass)) for variable in self._incomplete}
        for round_number in range(self._rounds + 1):
            for at, variable in enumerate(self._incomplete):
                own = np.arange(self._starts[at], self._starts[at + 1])
                others = np.r_[: own[0], self._ends[at] : len(terms)]
                if not round_number:
                    donors = rng.choice(variable.known, len(variable.gaps))
                elif variable.is_factor:
                    donors = _draw_levels(terms, own, others, weight, variable, rng)
                else:
                    predicted = _predict(terms, own[:1], others, weight * ~variable.missing)[1]
                    donors = _match(predicted, weight, variable.known, variable.gaps, rng)
                for term, values in zip(own, variable.terms, strict=True):
                    terms[term][variable.gaps] = values[donors]
                sources[variable.name][variable.gaps] = donors
        return sources


def _draw_levels(
    terms: Floats, levels: Ints, others: Ints, weight: Floats, variable: _Variable, rng: np.random.Generator
) -> Ints:
    """Find donors for a factor by a series of yes/no questions: this level, or one of those that are left?

    The level that is best predicted goes first, so that a middle one is never set against both extremes.
    """
    donors = np.full(len(weight), variable.known[0])
    undecided = np.ones(len(weight), bool)
    while len(levels) > 1 and len(takers := np.flatnonzero(undecided & variable.missing)):
        givers: Bools = undecided & ~variable.missing
        level, predicted = _predict(terms, levels, others, weight * givers)
        donors[takers] = _match(predicted, weight, np.flatnonzero(givers), takers, rng)
        undecided &= terms[level, np.where(variable.missing, donors, np.arange(len(weight)))] == 0
        levels = levels[levels != level]
    return donors[variable.gaps]


def _predict(terms: Floats, targets: Ints, predictors: Ints, weight: Floats) -> tuple[int, Floats]:
    """Regress some of the terms on others. Return the target that is best explained, and its predictions."""
    origin = np.zeros(len(terms))
    sums = moments(terms, origin, weight, weight)[1]
    scatter = sums[1:, 1:] - np.outer(sums[0, 1:], sums[0, 1:]) / sums[0, 0] + RIDGE * np.eye(len(terms))
    with_targets = scatter[np.ix_(predictors, targets)]
    slopes = np.linalg.solve(scatter[np.ix_(predictors, predictors)], with_targets)
    best = np.argmax((slopes * with_targets).sum(axis=0) / scatter[targets, targets])
    coef = np.zeros(len(terms))
    coef[predictors] = slopes[:, best]
    return int(targets[best]), linear_predictor(terms, origin, coef)


def _match(predicted: Floats, weight: Floats, givers: Ints, takers: Ints, rng: np.random.Generator) -> Ints:
    """Draw for each taker, by weight, one of the givers nearest in prediction, with all who tie with those."""
    givers = givers[argsort(predicted[givers])]
    ladder, nearest = predicted[givers], min(DONORS, len(givers))
    order = argsort(predicted[takers])  # searches are far quicker in order
    first = np.searchsorted((ladder[:-nearest] + ladder[nearest:]) / 2, predicted[takers[order]])
    low, high = (
        np.searchsorted(ladder, ladder[first]),
        np.searchsorted(ladder, ladder[first + nearest - 1], "right"),
    )
    below, donors = np.cumulative_sum(weight[givers], include_initial=True), np.empty_like(takers)
    point = below[low] + (below[high] - below[low]) * rng.random(len(takers))[order]
    donors[order] = givers[np.clip(np.searchsorted(below, point, "right") - 1, low, high - 1)]
    return donors


def _scales(values: Floats) -> list[Floats]:
    """Standardise numbers. Skewed ones come first as normal scores, so that a few do not rule a regression."""
    standard = (values - values.mean()) / (values.std() or 1)
    if abs(np.mean(standard**3)) < SKEWED:
        return [standard]
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    scores = special.ndtri((np.cumsum(counts) - counts / 2) / len(values))
    return [scores[level], standard] if len(counts) > 2 else [standard]


def _outcome_predictors(outcome: Outcome, stratum: Ints | None, complete: list[Floats]) -> Iterator[Floats]:
    """For each cause, who had it, and its Nelson–Aalen hazard over their time at risk (White and Royston 2009).

    With those alone, strong effects come out several per cent too weak. So the hazard is given a second time,
    as a Cox model on the `complete` columns has it for each person.
    """
    line = outcome.timeline
    for cause in (EVENT, COMPETING):
        failed = 1.0 * (line.status == cause)
        yield failed
        if outcome.is_binary or not failed.any():
            continue
        steps = line.steps(cause, stratum)
        before_entry, at_risk = _hazards(np.empty((len(line), 0)), outcome, steps, stratum)
        yield from _scales(at_risk)
        if line.entry is not None:  # those who enter late have survived a selection
            yield from _scales(before_entry)
        # One score stands for all the columns, so that it does not matter if they are collinear or sparse.
        terms = np.vstack([failed - at_risk, *complete])
        _, score = _predict(
            terms, np.array([0]), np.arange(1, len(terms)), outcome.mass / outcome.mass.mean()
        )
        with suppress(Unfittable):  # the score is constant, or tells exactly who fails
            yield from _scales(_hazards(score[:, None], outcome, steps, stratum)[1])


def _hazards(x: Floats, outcome: Outcome, steps: Steps, stratum: Ints | None) -> tuple[Floats, Floats]:
    """Each person's cumulative hazard before entry and while at risk, by a Cox model on `x`."""
    return CoxSolution(x, outcome, steps, ["score"], efron=False).cumulative_hazards(stratum)


def _design_predictors(outcome: Outcome, stratum: Ints | None) -> Iterator[Floats]:
    """The sampling weights, and the strata."""
    if outcome.weight is not None:
        yield from _scales(outcome.weight)
    if stratum is not None:
        for one in np.argsort(-np.bincount(stratum), kind="stable")[:MOST_STRATA]:
            yield 1.0 * (stratum == one)
