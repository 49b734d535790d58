"""From a user's table to the people who are analysed: the same complete rows for every model."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskbook.arrays import Bools
from riskbook.cohort import Cohort, Dataset
from riskbook.columns import title
from riskbook.errors import InputError, option
from riskbook.formula.arithmetic import with_gaps_recorded
from riskbook.formula.design import gaps
from riskbook.inference.delayed_entry import thin_until
from riskbook.io.circularity import outcome_columns, refuse_outcome_columns, refuse_outcome_in_disguise
from riskbook.io.codes import event_name
from riskbook.io.follow_up import FollowUp, read_follow_up
from riskbook.io.horizon import check_events
from riskbook.io.missing import declare_missing, is_vouched_for, refuse_placeholders, refuse_selective_gaps
from riskbook.io.options import OutcomeOptions
from riskbook.io.people import refuse_repeated_outcomes, refuse_repeated_people, rows_per_person
from riskbook.io.reading import as_frame
from riskbook.io.sampling_design import SamplingDesign
from riskbook.io.selection import apply_where, in_window
from riskbook.io.stacked import differ_by_selection, has_original_data, imputed_cells, read_imputation
from riskbook.models.ranges import Range, find_outliers
from riskbook.models.screening import Screening
from riskbook.notes import Note, note
from riskbook.outcome import CENSORED, Outcome
from riskbook.vectors import argsort

GAP_TOLERANCE, IMPUTED_GAP_TOLERANCE = 0.6, 0.95  # see `refuse_selective_gaps`
NOTABLE_LOSS = 0.05


def outcome_options(given: Mapping[str, Any]) -> OutcomeOptions:
    """Check the keywords that describe the data."""
    if "event" not in given:
        raise InputError("Give event=, the column that says who had the event.")
    return OutcomeOptions(**given)


def read_cohort(
    df: Any,
    options: OutcomeOptions,
    used: dict[str, bool],
    seed: int = 1,
    ranges: Iterable[tuple[str, Range]] = (),
    optional: dict[str, bool] | None = None,
    screen: Callable[[pd.DataFrame], Screening] = lambda df: Screening(),
) -> Cohort:
    """Check any frame, and keep the rows that have the outcome and, unless imputed, every column in `used`.

    `used` says of each column whether it is read only as labels. `seed` is for the imputation.
    The few rows that lie far outside any of the stated `ranges` are left out. Columns in `optional` are
    checked, but may have gaps. `screen` finds the rows to which the models give no risk.
    """
    all_rows = as_frame(df)
    selected, selected_by, notes = apply_where(all_rows, options)
    written = all_rows if len(selected) == len(all_rows) else all_rows.iloc[selected]
    df = declare_missing(written, options.missing)
    imputation = read_imputation(df, options.imputation)
    refuse_repeated_people(df, options, imputation)
    design = None
    if options.cluster is not None or options.sampling_strata is not None:
        design = SamplingDesign(declare_missing(all_rows, options.missing), options)
    unplaced = {} if design is None else {name: gap[selected] for name, gap in design.missing.items()}
    follow_up = read_follow_up(df, options, written, unplaced)
    refuse_repeated_outcomes(df, follow_up, options, imputation)
    predictor_gaps, screening = _check_predictors(df, used, optional or {}, screen, follow_up, options)
    had_event = follow_up.status != CENSORED
    follow_up, eligible = in_window(follow_up, options)
    one, several = "1 row was left out of every model", "{rows:,} rows were left out of every model"
    covered, on_uncovered = screening.apply(eligible, one, several)
    outliers, on_outliers = find_outliers(df, ranges, covered)
    ruled_out = eligible & (outliers | ~covered)
    eligible, notes = eligible & ~ruled_out, notes + on_uncovered + on_outliers

    missing = follow_up.missing | ({} if options.impute else predictor_gaps)
    complete = eligible & ~_any(missing, len(df))
    members, pooling = _stacked(all_rows, imputation, complete, ruled_out, options)
    offered, analysed = members[0] & eligible, members[0] & complete
    lost = _count(missing, offered)
    notes += (
        follow_up.notes
        + pooling
        + _on_loss(lost, offered, analysed, _any(follow_up.missing, len(df)), options)
    )

    everyone = _positions(complete & np.any(members, axis=0))
    rows = df if isinstance(everyone, slice) else df.iloc[everyone]
    strata = (
        []
        if follow_up.strata is None
        else list(follow_up.strata[everyone].remove_unused_categories().categories)
    )
    imputed = {} if imputation is None else imputed_cells(all_rows, options, used)
    datasets = []
    for member in members:
        at = _positions(complete & member)
        dataset = _dataset(rows if len(members) == 1 else df.iloc[at], at, follow_up, strata, options)
        if design is not None:
            rows_in_order = np.arange(len(df))[at][dataset.order]
            sampling = design.of(selected[rows_in_order], had_event[rows_in_order], dataset.outcome.weight)
            dataset = replace(dataset, outcome=dataset.outcome.with_sampling(sampling))
        datasets.append(
            replace(dataset, imputed=imputed and {name: rows[selected][at] for name, rows in imputed.items()})
        )
    if (stratum := datasets[0].stratum) is not None:
        refuse_outcome_in_disguise(stratum, datasets[0].outcome, f"{option.strata:{options.strata!r}}")
    titles = {name: title(df, name) for name in used} | {options.event: event_name(df, options)}
    cohort = Cohort(
        rows=rows,
        datasets=datasets,
        strata=strata,
        given=int(np.count_nonzero(offered)),
        missing=lost,
        notes=notes + (design.notes if design else []) + check_events(datasets[0].outcome, options),
        time_unit=options.unit,
        titles={name: text for name, text in titles.items() if text},
        risk_from=float(options.landmark or 0),
        left_out=df.iloc[np.flatnonzero(offered & ~analysed)] if lost and imputation is None else None,
        strata_column=options.strata,
        risk_sets_thin_until=thin_until(datasets[0].outcome),
        seed=seed,
        selected_by=selected_by,
        rows_per_person=rows_per_person(datasets[0], options),
    )
    if options.impute:
        cohort = _imputed(cohort, used, _count(predictor_gaps, analysed), options.impute)
    return cohort


def _check_predictors(
    df: pd.DataFrame,
    used: dict[str, bool],
    optional: dict[str, bool],
    screen: Callable[[pd.DataFrame], Screening],
    follow_up: FollowUp,
    options: OutcomeOptions,
) -> tuple[dict[str, Bools], Screening]:
    """Refuse a predictor that gives the outcome away, by its values or its gaps. Return the gaps, and the screening."""
    design = {name: getattr(options, name) for name in ("weights", "strata", "cluster")}
    uses = {f"{getattr(option, name)}": [given] for name, given in design.items() if given is not None}
    uses["A model or a grouping"] = list(optional | used)
    refuse_outcome_columns(df, uses, outcome_columns(df, options))
    refuse_placeholders(df, optional | used, options.missing)
    screening = screen(df)
    found = {**screening.gaps, **gaps(df, used)}
    if found and options.weights is None:  # weights make up for measuring only some of the controls
        known = ~_any(follow_up.missing, len(df))
        ended = follow_up.status[known] != CENSORED
        tolerance = IMPUTED_GAP_TOLERANCE if options.impute else GAP_TOLERANCE
        remedy = "Leave the column out" if options.impute else f"Fill the gaps with {option.impute:20}"
        remedy += f", or give {option.weights} if only a sample was measured."
        for name in (name for name in found if not is_vouched_for(name, options.missing)):
            refuse_selective_gaps(name, found[name][known], ended, tolerance, remedy)
    return found, screening


def _stacked(
    all_rows: pd.DataFrame,
    imputation: pd.Categorical | None,
    complete: Bools,
    ruled_out: Bools,
    options: OutcomeOptions,
) -> tuple[list[Bools], list[Note]]:
    """Return the rows of each of the user's imputations, and notes. Imputed values may decide who is `ruled_out`."""
    if imputation is None:
        return [np.ones(len(complete), bool)], []
    labels, codes = list(imputation.categories), imputation.codes
    sizes = dict(zip(labels, np.bincount(codes[complete], minlength=len(labels)), strict=True))
    notes, name = [], str(options.imputation)
    is_selected = differ_by_selection(all_rows, imputation, name) or np.ptp(np.bincount(codes, ruled_out)) > 0
    if is_selected:
        has_original = "0" in sizes and has_original_data(declare_missing(all_rows, options.missing), name)
    else:
        has_original = sizes.get("0", np.inf) < max(sizes.values())
    if has_original:
        del sizes["0"]
        wording = "Imputation 0 has missing values, so it was taken for the original data and left out."
        notes.append(note("original_data", wording))
    if is_selected:
        wording = (
            "The condition keeps from {fewest:,} to {most:,} people, depending on the imputation. "
            "Counts are those of the first."
        )
        fewest, most = int(min(sizes.values())), int(max(sizes.values()))
        notes.append(note("imputations_differ", wording, fewest=fewest, most=most))
    elif len(set(sizes.values())) > 1:
        counts = ", ".join(f"{size:,} in {label}" for label, size in sizes.items())
        raise InputError(
            f"The imputations in column {options.imputation!r} have different numbers of complete rows: {counts}. "
            "Impute the same values in each."
        )
    wording = "Results from {imputations} imputations are pooled by Rubin's rules."
    notes.append(note("pooled", wording, imputations=len(sizes)))
    return [codes == labels.index(label) for label in sizes], notes


def _imputed(cohort: Cohort, used: dict[str, bool], filled: dict[str, int], count: int) -> Cohort:
    """Return the cohort with `count` datasets, in which the predictors' gaps are filled."""
    if not filled:
        none = note("none_imputed", "No predictor has a missing value, so none was imputed.")
        return replace(cohort, notes=[*cohort.notes, none])
    from riskbook.inference.imputation import count_rounds, impute_dataset

    first = cohort.datasets[0]
    datasets = impute_dataset(
        replace(first, rows=with_gaps_recorded(first.rows, filled)), used, count, cohort.seed
    )
    rounds = count_rounds((datasets[0].imputed or {}).values())
    where = ", ".join(f"{name} ({gaps:,}, {gaps / cohort.n:.1%})" for name, gaps in filled.items())
    wording = (
        "Missing values in {where} were imputed {count} times by chained equations, "
        "and the results are pooled by Rubin's rules."
    )
    return replace(
        cohort,
        rows=datasets[0].rows,
        datasets=datasets,
        imputed=filled,
        rounds=rounds,
        notes=[*cohort.notes, note("imputed", wording, where=where, count=count)],
    )


def _on_loss(
    lost: dict[str, int], offered: Bools, analysed: Bools, no_outcome: Bools, options: OutcomeOptions
) -> list[Note]:
    """Say who was left out for a gap, or refuse if everyone was."""
    where = ", ".join(f"{name} ({count:,})" if len(lost) > 1 else name for name, count in lost.items())
    if not analysed.any():
        raise InputError(f"No row is complete: there are missing values in {where}.")
    if not (count := np.count_nonzero(offered & ~analysed)):
        return []
    wording = (
        "1 row with a missing value in {where} was left out of every model."
        if count == 1
        else "{rows:,} rows with a missing value in {where} were left out of every model."
    )
    avoidable = np.count_nonzero(offered & ~analysed & ~no_outcome) / np.count_nonzero(offered)
    if avoidable > NOTABLE_LOSS and options.imputation is None:
        wording += " Gaps in predictors lose {avoidable:.0%} of the cohort; {option.impute:20} would keep those people."
    return [note("incomplete_rows", wording, rows=count, where=where, avoidable=avoidable)]


def _any(marks: dict[str, Bools], size: int) -> Bools:
    return np.any([np.zeros(size, bool), *marks.values()], axis=0)


def _count(marks: dict[str, Bools], among: Bools) -> dict[str, int]:
    return {name: count for name, rows in marks.items() if (count := int(np.count_nonzero(rows & among)))}


def _positions(keep: Bools) -> Any:
    return slice(None) if keep.all() else np.flatnonzero(keep)  # a slice copies nothing


def _part(values: np.ndarray | None, rows: Any) -> np.ndarray | None:
    return None if values is None else values[rows]


def _dataset(
    rows: pd.DataFrame, at: Any, follow_up: FollowUp, strata: list[str], options: OutcomeOptions
) -> Dataset:
    order = argsort(np.array((follow_up.status if follow_up.time is None else follow_up.time)[at], float))
    at = order if isinstance(at, slice) else at[order]
    status, weight = follow_up.status[at], _part(follow_up.weight, at)
    if follow_up.time is None:
        return Dataset(rows, order, Outcome.binary(status, weight=weight), None)
    entry, stratum = _part(follow_up.entry, at), None
    if follow_up.strata is not None:
        stratum = follow_up.strata[at].set_categories(strata).codes.astype(np.int64)
        if not np.bincount(stratum, minlength=len(strata)).all():
            raise InputError(
                f"Every imputation must have people in every stratum of {options.strata!r}. Merge rare strata."
            )
    outcome = Outcome(follow_up.time[at], status, entry=entry, weight=weight, competing=True)
    return Dataset(rows, order, outcome, stratum)
