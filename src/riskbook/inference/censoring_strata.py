"""Do censoring and entry depend on risk? If so, people are weighted within strata of how likely they are to be lost."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import special

from riskbook.arrays import Bools, Floats, Ints
from riskbook.errors import InputError, option
from riskbook.inference.delayed_entry import thin_until
from riskbook.outcome import CENSORED, Outcome, Role, Steps, Timeline
from riskbook.rounding import round_down, round_up
from riskbook.solvers.cox import CoxSolution
from riskbook.vectors import rows_by_group

EVIDENCE = 0.001  # the P value under which censoring is taken to depend on risk
# Strata are cut evenly on the normal scale, and so finest in the tails, where neighbours differ most.
CUTS = special.ndtr(np.linspace(-2.4, 2.4, 13))
FEWEST_AT_RISK = 5  # people or clusters in a stratum, at the start and at the horizon
SMALLEST_TENTH = 25  # a smaller cohort is checked in fewer parts
UNKNOWN = (
    0.2  # the share of a tenth, still free of any event when its follow-up ends, that no weights can mend
)
EARLY = (
    0.1  # the share of the cohort's cumulative hazard by which each stratum must have people who have entered
)
_REDUNDANT = 1e-8  # share of the largest variance, under which a direction is only rounding


class NotFollowed(InputError):
    """The people at some level of risk are not under observation for all the time up to the horizon."""


class Dependence(NamedTuple):
    """The evidence that censoring or entry depends on some predictors, and each row's linear predictor of it."""

    p: float
    score: Floats


def linear_predictors(n: int, risks: Iterable[Floats], scores: Iterable[Floats] = ()) -> Floats:
    """Return `n` rows of uncorrelated columns that span ln(−ln(1 − risk)) of each model, and each score.

    Risks of 0 and 1 move to the nearest others.
    """

    def cloglog(risk: Floats) -> Floats:
        inside = (risk > 0) & (risk < 1)
        if not inside.all():
            risk = risk.clip(risk.min(where=inside, initial=0.499), risk.max(where=inside, initial=0.501))
        return np.log(-np.log1p(-risk))

    terms = np.array(
        [*map(cloglog, risks), *((score - score.mean()) / (score.std() or 1) for score in scores)]
    )
    terms = terms.reshape(-1, n)
    terms = terms[np.ptp(terms, axis=1) > 0]
    terms -= terms.mean(axis=1, keepdims=True)
    variance, directions = np.linalg.eigh(terms @ terms.T)
    return (directions[:, variance > _REDUNDANT * variance.max(initial=0)].T @ terms).T


def dependence(outcome: Outcome, predictors: Floats) -> Dependence:
    """Fit a Cox model of censoring, and one of entry in reverse time. Return the one with the smaller P value."""
    line = outcome.timeline
    models = [line.censoring_steps]
    if line.entry is not None:
        end, is_late = line.sorted_time[-1], line.entry > line.entry.min()
        models.append(Timeline(end - line.entry, is_late.astype(np.int8), end - line.time, np.inf).steps())
    tests = [_test(outcome, predictors, steps) for steps in models if len(steps.failures)]
    return min(tests, key=lambda test: test.p, default=Dependence(1.0, predictors[:, 0]))


def _test(outcome: Outcome, predictors: Floats, steps: Steps) -> Dependence:
    """The likelihood-ratio test. Under weights or clusters the robust Wald test must agree."""
    terms = predictors.shape[1]
    fit = CoxSolution(
        predictors, outcome.resampled(outcome.count, Role.RIDGE_FALLBACK), steps, ["risk"] * terms
    )
    statistic = max(2 * (fit.loglik - fit.null_loglik), 0) / outcome.mass[steps.failures].mean()
    if fit.robust and special.chdtrc(terms, statistic) < EVIDENCE:
        statistic = min(statistic, float(fit.coef @ np.linalg.pinv(fit.covariance) @ fit.coef))
    score: Floats = predictors @ fit.coef
    # Ties stay ties.
    return Dependence(special.chdtrc(terms, statistic), (score / (score.std() or 1)).round(8))


def strata(outcome: Outcome, score: Floats) -> Ints:
    """Cut the score finely. From the top down, merge neighbours until each has enough people under observation."""
    line, bins = outcome.timeline, _bins(score, CUTS)
    at_end, at_start = line.time >= line.horizon, _at_risk_early(line)
    units = np.arange(len(score)) if outcome.cluster is None else outcome.cluster
    stratum, number, gathered = np.zeros(len(score), np.int64), 0, np.empty(0, np.int64)
    for rows in reversed(bins):
        gathered = np.r_[gathered, rows]
        at_risk = min(len(np.unique(units[gathered[when[gathered]]])) for when in (at_start, at_end))
        if at_risk >= FEWEST_AT_RISK and not _starts_thinly(outcome, gathered):
            stratum[gathered], number, gathered = number, number + 1, gathered[:0]
    stratum[gathered] = max(number - 1, 0)
    return stratum


def _starts_thinly(outcome: Outcome, rows: Ints) -> bool:
    return outcome.timeline.entry is not None and thin_until(outcome.among(rows)) is not None


def _bins(score: Floats, probabilities: Floats) -> list[Ints]:
    return [
        rows
        for rows in rows_by_group(
            np.digitize(score, np.quantile(score, probabilities, method="inverted_cdf"))
        )
        if len(rows)
    ]


def refuse_unfollowed(line: Timeline, score: Floats) -> None:
    """Refuse if some tenth of the people, by their chance of being lost, has nobody to stand for it."""
    parts = int(np.clip(len(score) // SMALLEST_TENTH, 2, 10))
    tenths, at_start = _bins(score, np.arange(1, parts) / parts), _at_risk_early(line)
    assume = f"To take censoring as independent all the same, give {option.censoring:independent}."
    unfinished = [line.among(rows) for rows in tenths if line.time[rows].max() < line.horizon]
    if ends := [part.sorted_time[-1] for part in unfinished if _event_free_at_end(part) > UNKNOWN]:
        raise NotFollowed(
            f"How long people were followed depends on their risk, and at one level of risk nobody was followed to "
            f"{option.horizon:{line.horizon:g}}, so no weights can stand for them. Give a horizon of at most "
            f"{round_down(min(ends), 2):g}, or keep those who entered the study early enough with {option.where}. "
            + assume
        )
    if line.entry is not None and (late := [rows for rows in tenths if not at_start[rows].any()]):
        start = max(line.entry[rows].min() for rows in late)
        raise NotFollowed(
            f"When people entered depends on their risk, and at one level of risk nobody entered before {start:.3g}, "
            f"so their risk until then is unknown. Give {option.landmark:{round_up(start, 2):g}} or more. "
            + assume
        )


def _event_free_at_end(line: Timeline) -> float:
    """The Kaplan–Meier chance of no event of either kind before the last person leaves."""
    return float(np.prod(1 - _hazards(line)[:-1]))


def _at_risk_early(line: Timeline) -> Bools:
    """Who has entered by the time that the first `EARLY` share of the cumulative hazard has passed."""
    if line.entry is None:
        return np.ones(len(line), bool)
    hazard = np.cumsum(_hazards(line) * (line.sorted_time <= line.horizon))
    return line.entry < line.sorted_time[np.searchsorted(hazard, EARLY * hazard[-1])]


def _hazards(line: Timeline) -> Floats:
    """In time order, 1 / the number at risk for each row that ends in an event of either kind, and otherwise 0."""
    entered = len(line) if line.entry is None else np.searchsorted(line.entries[1], line.sorted_time)
    return (line.sorted_status != CENSORED) / np.maximum(entered - np.arange(len(line)), 1)
