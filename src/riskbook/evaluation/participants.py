"""Count who was analysed."""

import math
from collections.abc import Sequence

import numpy as np

from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.evaluation.findings import Group, Participants
from riskbook.evaluation.scores import EVERYONE
from riskbook.evaluation.views import View
from riskbook.outcome import COMPETING


def count_group(view: View) -> Group:
    outcome, line = view.outcome, view.outcome.timeline
    competing = (line.sorted_status == COMPETING) & (line.sorted_time <= line.horizon)
    counts = (int(np.count_nonzero(who)) for who in (outcome.case, competing, outcome.censored_early))
    observed = None if view.refusal else outcome.observed_risk
    return Group(
        view.group.name, view.group.by, view.group.level, view.horizon, len(outcome), *counts, observed
    )  # type: ignore[call-arg, arg-type]


def mean_groups(by_copy: Sequence[Sequence[Group]]) -> list[Group]:
    """The first imputation's groups, with their observed risks averaged over all."""
    risks: dict[tuple[str, float | None], list[float]] = {}
    for group in (group for groups in by_copy for group in groups if group.observed_risk is not None):
        risks.setdefault((group.name, group.horizon), []).append(group.observed_risk or 0.0)
    means = {key: sum(values) / len(values) for key, values in risks.items()}
    return [group._replace(observed_risk=means.get((group.name, group.horizon))) for group in by_copy[0]]


def count_participants(cohort: Cohort, groups: Sequence[Group]) -> Participants:
    outcome = cohort.copies[0].outcome
    line = outcome.timeline
    last = max((group for group in groups if group.name == EVERYONE), key=lambda group: group.horizon or 0)
    followed = line.sorted_time - cohort.risk_from if line.entry is None else np.sort(line.time - line.entry)
    return Participants(
        given=cohort.given,
        missing=cohort.missing,
        imputed=cohort.imputed,
        analysed=cohort.n,
        cases=last.cases,
        competing=last.competing,
        censored_early=last.censored_early,
        all_events=int(np.count_nonzero(line.event)),
        observed_risk=last.observed_risk,
        follow_up_quartiles=None if outcome.is_binary else _quartiles(followed),
        entry_quartiles=None if line.entry is None else _quartiles(line.entries[1]),
        risk_from=max(cohort.risk_from, 0.0 if line.entry is None else _rounded_down(line.entries[1][0])),
        imputations=len(cohort.copies),
    )


def _quartiles(ordered: Floats) -> list[float]:
    return [float(f"{value:.10g}") for value in ordered[(len(ordered) - 1) * np.arange(1, 4) // 4]]


def _rounded_down(time: float) -> float:
    """To two significant digits: the earliest entry is one person's."""
    step = 10.0 ** (math.floor(math.log10(time)) - 1) if time > 0 else 1.0
    return float(f"{math.floor(time / step) * step:.10g}")
