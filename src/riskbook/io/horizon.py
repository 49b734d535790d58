"""What a cohort's follow-up can say of risk by a horizon."""

import math

import numpy as np

from riskbook.cohort import Cohort
from riskbook.errors import InputError, option
from riskbook.inference.delayed_entry import thin_events
from riskbook.io.options import OutcomeOptions
from riskbook.notes import Note, note, warning
from riskbook.outcome import Outcome
from riskbook.outcome.timeline import TIED

FEW = 20  # events, or people followed to the horizon
_UNITS = "that both use the same unit (days against years?)"


def check_events(outcome: Outcome, options: OutcomeOptions) -> list[Note]:
    """Refuse an outcome that says nothing of risk, and return notes on any other."""
    line, name = outcome.timeline, options.event
    events = int(line.event.sum())
    if events == 0:
        by = "" if options.censor_at is None else f" by {option.censor_at:{options.censor_at:g}}"
        raise InputError(
            f"Column {name!r} has no events{by} in the {len(line):,} complete rows. Check it and {option.event_code}."
        )
    wording = "Everyone has the event in column {column!r}. Check that its coding is right."
    everyone = warning("all_events", wording, column=name)
    if outcome.is_binary:
        if events == len(line):
            raise InputError(everyone.text)
        fewer, which = min((events, "Events"), (len(line) - events, "People without the event"))
        return [_few(which, fewer)] if fewer < FEW else []
    notes = [everyone] if events == len(line) else []
    if line.sorted_time[0] == 0 and (at_zero := np.count_nonzero(line.event & (line.time == 0))):
        wording = (
            "Events at time 0 were kept ({events:,}). Check that they are not prevalent (earlier) cases."
        )
        notes.append(note("events_at_zero", wording, events=at_zero))
    return notes


def check_horizon(cohort: Cohort, horizon: float, options: OutcomeOptions) -> list[Note]:
    """Refuse a horizon at which the cohort says nothing of risk, and return notes on any other."""
    outcome = cohort.datasets[0].outcome
    if outcome.is_binary:
        return []
    line = outcome.timeline.at(horizon)
    _refuse_outside(outcome, line.horizon, options)
    _refuse_thin_start(cohort, line.horizon)

    entered = np.ones(len(line), bool) if line.entry is None else line.entry < line.horizon
    followed, people = np.count_nonzero(entered & (line.time >= line.horizon)), np.count_nonzero(entered)
    facts = {"followed": followed, "people": people, "horizon": horizon}
    wording = "{followed:,} of {people:,} people were followed to the horizon, {horizon:g}."
    if followed < FEW:
        wording += " With so few, risk at the horizon is poorly estimated; consider an earlier one."
        notes = [warning("few_followed", wording, **facts)]
    else:
        notes = [note("followed", wording, **facts)]
    if people < len(line):
        wording = "{people:,} more entered after {horizon:g}, and say nothing of risk by then."
        notes.append(note("entered_later", wording, people=len(line) - people, horizon=horizon))
    if (cases := int(line.case.sum())) < FEW:
        notes.append(_few("Events by the horizon", cases))
    if horizon < (mean := line.sorted_time.mean()) / 10:
        wording = (
            "The horizon, {horizon:g}, is very early: mean follow-up is {mean:.4g}. Check " + _UNITS + "."
        )
        notes.append(warning("early_horizon", wording, horizon=horizon, mean=mean))
    return notes


def _refuse_thin_start(cohort: Cohort, horizon: float) -> None:
    times, at_risk = thin_events(cohort.datasets[0].outcome)
    if times.size and times[0] <= horizon:
        raise InputError(
            f"At time {times[0]:g} there is an event while only {at_risk[0]} of the {cohort.n:,} people "
            f"{'has' if at_risk[0] == 1 else 'have'} entered and {'is' if at_risk[0] == 1 else 'are'} at risk, "
            "so that one event would decide the observed risk. Start the clock later, with "
            f"{option.landmark:{cohort.risk_sets_thin_until:g}} or more: risks then run from there to the horizon."
        )


def _refuse_outside(outcome: Outcome, horizon: float, options: OutcomeOptions) -> None:
    line = outcome.timeline
    first, last = line.sorted_time[[0, -1]]
    span = f"follow-up in {options.time_source} runs from {first:g} to {last:.9g}"
    if horizon <= (landmark := options.landmark or 0):
        raise InputError(
            f"{option.horizon:{horizon:g}} is not after {option.landmark:{landmark:g}}. Both count from the origin of "
            f"follow-up, so for the risk over the next {horizon:g}, give {option.horizon:{landmark + horizon:g}}."
        )
    if horizon > (options.censor_at or math.inf) * (1 + TIED):
        raise InputError(
            f"{option.horizon:{horizon:g}} is after {option.censor_at:{options.censor_at:g}}. Change either."
        )
    if horizon > last:
        raise InputError(
            f"{option.horizon:{horizon:g}} is after the last time, where risk cannot be estimated: {span}. "
            f"Choose a horizon of at most {last:.9g}, or check {_UNITS}."
        )
    if (line.event & (line.time <= horizon)).any():
        return
    if line.entry is not None and horizon <= np.median(line.entry):
        raise InputError(
            f"There are no events by {option.horizon:{horizon:g}}, which is a time on the scale of entry: {span}. "
            f"For the risk within {horizon:g} of each person's entry, leave out {option.entry}, and give "
            f'{option.time:"{options.time or "exit"} - {options.entry}"}.'
        )
    raise InputError(f"There are no events by {option.horizon:{horizon:g}}: {span}. Check {_UNITS}.")


def _few(what: str, count: int) -> Note:
    wording = "{what} are few ({count}), so estimates and intervals are unreliable."
    return warning("few_events", wording, what=what, count=count)
