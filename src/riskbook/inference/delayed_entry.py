"""What delayed entry does to a cohort: early risk sets are thin, and those who lived to enter are the healthier."""

import numpy as np

from riskbook.arrays import Floats
from riskbook.outcome import CENSORED, COMPETING, EVENT, Outcome, Role
from riskbook.rounding import round_up
from riskbook.solvers.cox import CoxSolution

HANDFUL = 10  # people at risk


def with_entry_weights(outcome: Outcome, predictors: Floats) -> Outcome:
    """Weigh each row by 1 / its chance of reaching its entry free of any event, by cause-specific Cox models."""
    line, hazard = outcome.timeline, np.zeros(len(outcome))
    penalised = outcome.resampled(outcome.count, Role.RIDGE_FALLBACK)  # if too few events leave no finite fit
    for cause in (EVENT, COMPETING):
        steps = line.steps(cause, until=line.horizon)
        if len(steps.failures):
            fit = CoxSolution(predictors, penalised, steps, ["risk"] * predictors.shape[1], efron=False)
            hazard += fit.cumulative_hazards()[0]
    weight = np.exp(np.minimum(hazard, np.log(outcome.people)))
    return outcome.with_entry_weights(weight * (line.entry < line.horizon))  # type: ignore[operator]


def thin_until(outcome: Outcome) -> float | None:
    """With delayed entry, return a landmark just after the last of the `thin_events`, if there are any."""
    times, _ = thin_events(outcome)
    return float(round_up(times[-1], 3)) if times.size else None


def thin_events(outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """The times of events among a handful at risk, before many more enter; and how many are at risk at each.

    One such event moves everyone's risk by a large step, and to 100% if that person is alone.
    """
    line = outcome.timeline
    if line.entry is None:
        return np.empty(0), np.empty(0)
    time = line.sorted_time
    at_risk = np.searchsorted(line.entries[1], time) - np.searchsorted(time, time)
    peak = np.maximum.accumulate(at_risk[::-1])[::-1]
    thin = (line.sorted_status != CENSORED) & (at_risk < HANDFUL) & (5 * at_risk <= peak)
    return time[thin], at_risk[thin]
