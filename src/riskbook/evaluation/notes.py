"""What a reader must be told about a result: its assumptions, what was left out, and what looks wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from riskbook.cohort import Copy
from riskbook.errors import WARNING, warning
from riskbook.evaluation.performance import Performance
from riskbook.io.follow_up import OutcomeOptions
from riskbook.measures.catalogue import MEASURES, Key
from riskbook.measures.risk import Risk
from riskbook.measures.table import SMALLEST_CELL, ReclassificationTable

ABSURD_RATIO = 3  # of observed to expected risk, either way


def on_design(copy: Copy, options: OutcomeOptions, fitted: bool) -> Iterator[str]:
    outcome = copy.outcome
    if (early := np.count_nonzero(outcome.censored_early)) and options.entry is None:
        dropped = " The _paper versions of the NRI and IDI drop them." if options.weights is None else ""
        yield (
            f"{early:,} people were censored before the horizon. Censoring weights allow for them, assuming that "
            f"censoring is independent of risk.{dropped}"
        )
    if outcome.timeline.has_competing:
        yield "Risks are cumulative incidences: observed risk is Aalen–Johansen's, and competing events are controls."
        if fitted:
            yield "Each model is a pair of cause-specific Cox models; r2, bic and the test of added terms cover both."
    if options.weights is not None:
        yield f"Sampling weights from column {options.weights!r} apply to every measure; counts are of rows."
    if copy.stratum is not None and not fitted:
        yield "Strata give fitted models a baseline hazard each. These risks are fixed, so strata change nothing."
    elif copy.stratum is not None:
        last = np.zeros(copy.stratum.max() + 1)
        np.maximum.at(last, copy.stratum, outcome.timeline.time)
        if short := np.count_nonzero(last < outcome.horizon):
            yield f"In {short} of the strata follow-up ends before the horizon, so their risks are carried forward."


def on_method(options: OutcomeOptions, fitted: bool, nested: bool, replicates: int) -> Iterator[str]:
    if not fitted:
        yield "Risks were held fixed. If they were fitted to these people, the results are optimistic."
        return
    ties = f" (Cox, {options.ties.capitalize()}'s ties, all follow-up)" if options.timed else " (logistic)"
    yield f"Estimates are apparent: the models{ties} were fitted to these people. " + (
        f"Intervals and corrected values come from {replicates:,} bootstrap replicates, each refitting both."
        if replicates
        else "Intervals that ignore the fitting would be too narrow, so none is given without the bootstrap."
    )
    if nested:
        test = "lr_chisq" if options.weights is None else "wald_chisq"
        yield f"The models are nested, so the test of improvement is {test}; other differences have no valid P value."


def on_gaps(performances: Sequence[Performance], measures: pd.DataFrame, replicates: int) -> Iterator[str]:
    """Say which rows were left out or need care, and which refits failed."""
    undefined = {key: reason for each in performances for key, reason in each.undefined.items()}
    for reason, names in _grouped(undefined, set(measures["measure"])).items():
        yield f"Left out, because {reason}: {names}."
    rows = zip(measures["measure"], measures["model"], measures["caveat"], strict=True)
    for caveat, names in _grouped({Key(m, model): c for m, model, c in rows if c}, set(MEASURES)).items():
        yield f"Take care with {names}: {caveat}."
    if failures := Counter(reason for each in performances for reason in each.failures):
        yield warning(
            f"{failures.total():,} of {replicates * len(performances):,} bootstrap refits failed and were left out, "
            f"so intervals may be too narrow; if half fail, none is given. Most often: {failures.most_common(1)[0][0]}"
        )


def on_table(table: ReclassificationTable, measures: pd.DataFrame) -> Iterator[str]:
    if table.carried.any():
        yield (
            f"In {table.carried.sum()} of the table's cells follow-up ends before the horizon, "
            "so the observed risk there is carried forward and may be too low."
        )
    if (measures["measure"] == "rc_paper").any():
        also = f"; rc uses those with {SMALLEST_CELL} after censoring" * ("rc" in set(measures["measure"]))
        yield (
            f"rc_paper uses the {table.large.sum()} cells with at least {SMALLEST_CELL} people, which leaves out "
            f"{table.persons[~table.large].sum():,.0f} people{also}."
        )


def on_risks(risks: Mapping[str, Risk], measures: pd.DataFrame) -> Iterator[str]:
    """Warn of risks that look like something else."""
    if len(risks) == 2 and np.array_equal(risks["old"].values, risks["new"].values):
        yield "The two models give identical risks, so every difference is 0."
    found = {
        (m, model): e
        for m, model, e in zip(measures["measure"], measures["model"], measures["estimate"], strict=True)
    }
    for name in risks:
        which = f"the {name} model" if len(risks) == 2 else "the model"
        c = found.get(("c_harrell", name), found.get(("auc", name), 0.5))
        if c < 0.5:
            yield warning(
                f"Concordance of {which} is {c:.3f}: higher values go with fewer events. Check their direction: "
                "they must be risks, not survival probabilities, and the event must be coded as you meant."
            )
        ratio = found.get(("oe_ratio", name), 1)
        if not 1 / ABSURD_RATIO <= ratio <= ABSURD_RATIO:
            yield warning(
                f"Observed risk is {ratio:.3g} times the mean risk of {which}. Check that its risks are for this "
                "horizon, in the same unit of time, and that a column of them holds fractions, not percentages."
            )


def warnings_first(notes: list[str]) -> list[str]:
    return sorted(notes, key=lambda note: not note.startswith(WARNING))


def _grouped(reasons: Mapping[Key, str], by_model: set[str]) -> dict[str, str]:
    """List the measures under each reason; those in `by_model` are named with their model."""
    names: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for key, reason in reasons.items():
        names[reason][f"{key.measure} ({key.model})" if key.measure in by_model else key.measure] = None
    return {reason: ", ".join(listed) for reason, listed in names.items()}
