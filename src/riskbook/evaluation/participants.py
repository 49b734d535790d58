"""Count who was analysed."""

from collections.abc import Sequence

import numpy as np

from riskbook.arrays import Floats
from riskbook.cohort import Cohort
from riskbook.evaluation.findings import Group, Participants
from riskbook.evaluation.scores import EVERYONE
from riskbook.rounding import round_down


def mean_groups(by_dataset: Sequence[Sequence[Group]]) -> list[Group]:
    """The first imputation's groups, with their observed risks averaged over all."""
    datasets: dict[tuple[str, float | None], list[Group]] = {}
    for group in (group for groups in by_dataset for group in groups):
        datasets.setdefault((group.name, group.horizon), []).append(group)

    def mean(first: Group, field: str) -> float | None:
        values = [getattr(each, field) for each in datasets[first.name, first.horizon]]
        known = [value for value in values if value is not None]
        return sum(known) / len(known) if known else None

    return [
        group._replace(
            observed_risk=mean(group, "observed_risk"), unadjusted_risk=mean(group, "unadjusted_risk")
        )
        for group in by_dataset[0]
    ]


def count_participants(cohort: Cohort, groups: Sequence[Group]) -> Participants:
    outcome = cohort.datasets[0].outcome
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
        risk_from=max(
            cohort.risk_from, 0.0 if line.entry is None else float(round_down(line.entries[1][0], 2))
        ),
        imputations=len(cohort.datasets),
        rounds=cohort.rounds,
    )


def _quartiles(ordered: Floats) -> list[float]:
    return [float(f"{value:.10g}") for value in ordered[(len(ordered) - 1) * np.arange(1, 4) // 4]]
