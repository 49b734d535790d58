"""Does a model give higher risks to those who have the event, or have it sooner?"""

from functools import partial
from typing import NamedTuple

import numpy as np

from riskbook.arrays import Floats
from riskbook.errors import Undefined
from riskbook.measures.arguments import of_scores
from riskbook.measures.estimate import Estimate
from riskbook.measures.pairs import Side, compare_with_later, levels
from riskbook.measures.risk import Risk, RiskLike, as_risk, shared
from riskbook.measures.within import PairCounts, Within, pooled
from riskbook.outcome import COMPETING, Outcome, Timeline
from riskbook.outcome.outcome import NO_WEIGHTS
from riskbook.vectors import dot, pick, sums_by


@of_scores
def c_harrell(outcome: Outcome, risk: RiskLike, within: Within | None = None) -> Estimate:
    r"""Harrell's concordance index, over all follow-up whatever the horizon. 0.5 is chance, and 1 is perfect.

    It is :math:`P(p_i > p_j)` over the pairs in which i has the event while j is at risk, and tied risks count one
    half. Tied events are not a pair; an event and a tied censoring are. People who had a competing event remain
    comparators for ever. Its value depends on the distribution of censoring, which `c_uno` corrects for.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an infinitesimal-jackknife standard error.

    Raises
    ------
    Undefined
        If no pair is comparable, or with both competing events and delayed entry.

    References
    ----------
    * Harrell, Lee and Mark (1996), Stat Med 15, 361–387.
    * Wolbers et al. (2009), Epidemiology 20, 555–561.
    """
    return _concordance(outcome, as_risk(risk), within, censoring_weighted=False)


@of_scores
def c_uno(outcome: Outcome, risk: RiskLike, within: Within | None = None) -> Estimate:
    r"""Uno's concordance index, for events up to the horizon. 0.5 is chance, and 1 is perfect.

    It has the pairs of `c_harrell` whose event is at :math:`T_i \le \tau`, each weighted by :math:`1 / G(T_i-)^2`.
    If the comparator had an earlier competing event, the weight is :math:`1 / (G(T_i-) G(T_j-))`.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an infinitesimal-jackknife standard error that holds G fixed.

    Raises
    ------
    Undefined
        If there are no cases, if no pair is comparable, or with delayed entry.

    References
    ----------
    * Uno et al. (2011), Stat Med 30, 1105–1117.
    """
    return _concordance(outcome, as_risk(risk), within, censoring_weighted=True)


@of_scores
def auc(outcome: Outcome, risk: RiskLike, within: Within | None = None) -> Estimate:
    r"""The area under the ROC curve at the horizon (cumulative/dynamic AUC). 0.5 is chance, and 1 is perfect.

    It is :math:`P(p_i > p_j \mid i \text{ is a case}, j \text{ a control})`. Each pair is weighted by
    :math:`w_i w_j`, and tied risks count one half.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Estimate
        With an influence-function standard error that allows for estimating G; for a binary outcome, DeLong's.

    Raises
    ------
    Undefined
        If there are no cases or no controls, if no group of `within` has both, or with delayed entry.

    References
    ----------
    * Hanley and McNeil (1982), Radiology 143, 29–36.
    * DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837–845.
    * Blanche, Kattan and Gerds (2019), Biostatistics 20, 347–357.
    """
    _ = outcome.shares  # raises Undefined, with its reason, if there are no cases or controls at all
    return pooled(_cases_and_controls, outcome, as_risk(risk), within)


def _cases_and_controls(outcome: Outcome, risk: Risk) -> PairCounts:
    level, cases, controls = _shares_by_level(outcome, risk)
    case_placement = np.cumsum(controls, axis=-1) - controls / 2
    pairs = outcome.total**2 * outcome.observed_risk * (1 - outcome.observed_risk)

    def influence(area: float) -> Floats:
        control_placement = 1 - np.cumsum(cases) + cases / 2
        derivative = np.zeros(len(outcome))
        for group, placement in ((outcome.case, case_placement), (outcome.control, control_placement)):
            size = dot(outcome.weighted_mass, group)
            if outcome.is_binary and outcome.is_simple_sample and size > 1:
                size = np.sqrt(size * (size - 1))  # DeLong's sample variances
            derivative += group * ((placement - area) * (pairs / size)).take(level)
        return outcome.weighted_influence(derivative)

    return PairCounts(pairs * dot(cases, case_placement), pairs, influence)


@of_scores
def roc_curve(outcome: Outcome, risk: RiskLike) -> tuple[Floats, Floats]:
    r"""The receiver operating characteristic (ROC) curve at the horizon, whose area is `auc`.

    It joins the points :math:`(P(p \ge t \mid \text{control}), P(p \ge t \mid \text{case}))` as the threshold t
    falls, with each person weighted by w.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    false_positive_rate, true_positive_rate : ndarray, shape (m,)
        The curve's corners, from (0, 0) to (1, 1).

    Raises
    ------
    Undefined
        If there are no cases or no controls, or with delayed entry.

    References
    ----------
    * Hanley and McNeil (1982), Radiology 143, 29–36.
    """
    _, cases, controls = _shares_by_level(outcome, as_risk(risk))
    return np.r_[0, np.cumsum(controls[::-1])], np.r_[0, np.cumsum(cases[::-1])]


def _shares_by_level(outcome: Outcome, risk: Risk) -> tuple[np.ndarray, Floats, Floats]:
    level, n_levels = levels(risk, outcome.timeline)
    cases, controls = (sums_by(level, share, n_levels) for share in outcome.shares)
    return level, cases, controls


class _Pairs(NamedTuple):
    """Each event, paired with the comparators that come later on the clock of the two sides."""

    events: Side
    comparators: Side
    weight: Floats  # of the comparators
    sign: float  # -1 for pairs that are subtracted
    net_concordant: Floats  # concordant less discordant
    total: Floats


def _pair(events: Side, comparators: Side, weight: Floats, n_levels: int, sign: float = 1) -> _Pairs:
    return _Pairs(
        events, comparators, weight, sign, *compare_with_later(events, comparators, weight, n_levels)
    )


@shared
def _sides(risk: Risk, line: Timeline) -> tuple[Side, Side]:
    """The events, and everyone."""
    everyone = Side(line.order, line.outlasts, line.sort(levels(risk, line)[0]))
    return everyone.only(line.events_in_order), everyone


@shared
def _pairs_at_risk(risk: Risk, outcome: Outcome) -> list[_Pairs]:
    """Pair each event with those who outlast it, less those who have yet to enter."""
    line = outcome.timeline
    n_levels, (events, everyone) = levels(risk, line)[1], _sides(risk, line)
    pairs = [_pair(events, everyone, outcome.sorted_mass, n_levels)]
    if line.entry is not None:
        at, entry = line.entries
        entrants = everyone.only(at)._replace(time=np.nextafter(entry, np.inf))
        pairs.append(_pair(events, entrants, pick(outcome.sorted_mass, at), n_levels, -1))
    return pairs


def _concordance(outcome: Outcome, risk: Risk, within: Within | None, censoring_weighted: bool) -> Estimate:
    if outcome.timeline.entry is not None:
        if censoring_weighted:
            raise Undefined(NO_WEIGHTS)
        if outcome.timeline.has_competing:
            raise Undefined("concordance is not defined with both competing events and delayed entry")
    return pooled(partial(_events_and_comparators, censoring_weighted), outcome, risk, within)


def _events_and_comparators(censoring_weighted: bool, outcome: Outcome, risk: Risk) -> PairCounts:
    line, mass = outcome.timeline, outcome.mass
    n_levels, (events, everyone) = levels(risk, line)[1], _sides(risk, line)
    if not censoring_weighted:
        inverse_g, counted = np.broadcast_to(1.0, len(line)), np.ones(len(events.rows))
    else:
        inverse_g = outcome.censoring_weight
        counted = pick(inverse_g, events.rows) * line.case[events.rows]
    sets: list[tuple[_Pairs, Floats]] = []  # each with the factor by which its events weigh
    if censoring_weighted and outcome.censoring_strata:
        # A comparator weighs their own stratum's 1/G at the event's time (Gerds and colleagues 2013).
        cases = events.only(slice(len(line.cases)))
        for places, own_mass, weight in outcome.strata_at_cases:
            sets.append((_pair(cases, everyone.only(places), own_mass, n_levels), weight))
    else:
        sets += [(pairs, counted**2) for pairs in _pairs_at_risk(risk, outcome)]
    if line.has_competing:
        competing = everyone.only(np.flatnonzero(line.sorted_status == COMPETING)).reversed()
        pairs = _pair(events.reversed(), competing, pick(mass * inverse_g, competing.rows), n_levels)
        sets.append((pairs, counted[..., ::-1]))
    net_concordant = total = 0.0
    for p, weight in sets:
        each = pick(mass, p.events.rows) * weight
        net_concordant, total = (
            net_concordant + p.sign * dot(each, p.net_concordant),
            total + p.sign * dot(each, p.total),
        )

    def influence(c: float) -> Floats:
        derivative, somers_d = np.zeros(len(mass)), 2 * c - 1
        for p, weight in sets:
            derivative[p.events.rows] += p.sign * weight * (p.net_concordant - somers_d * p.total)
            earlier = (mass[p.events.rows] * weight)[::-1].copy()
            net_discordant, comparable = compare_with_later(
                p.comparators.reversed(), p.events.reversed(), earlier, n_levels
            )
            factor = p.weight / np.maximum(mass[p.comparators.rows], 1e-300)
            derivative[p.comparators.rows] -= p.sign * factor * (net_discordant + somers_d * comparable)[::-1]
        return outcome.influence(derivative / 2)

    return PairCounts((total + net_concordant) / 2, total, influence)
