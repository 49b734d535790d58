"""One row for each person, in each imputation."""

import math
import re

import numpy as np
import pandas as pd

from riskbook.arrays import Floats
from riskbook.cohort import FEWEST, Dataset
from riskbook.columns import column, distinct, has_column, refuse_rows
from riskbook.errors import InputError, option
from riskbook.io.circularity import outcome_columns
from riskbook.io.follow_up import FollowUp
from riskbook.io.options import OutcomeOptions
from riskbook.outcome import CENSORED

# Names, less case and punctuation, that plainly identify people. The first kind that a table has is the one to go by.
_PERSON = "patient|pat|pt|person|participant|subject|subj|respondent|individual"
_IDENTIFIERS = [
    re.compile(
        rf"usubjid|({_PERSON})(id|identifier|no|nr|num|number|barcode)|patient|participant|subject"
        r"|bcrpatientbarcode|mrn|nhs(no|number)|seqn|f?eid|pid|miid"
    ),
    re.compile("(case|record)?id"),
]
FEWEST_REPEATED, REPEATED_SHARE = 30, 0.1  # people, and a share of the rows, for repeats to be no accident
USUAL_VISITS = 10  # clusters whose median size is no more than this may be people
SAMPLE = 500  # rows with the event, in which to look for a first sign of repeats


def refuse_repeated_people(
    df: pd.DataFrame, options: OutcomeOptions, imputation: pd.Categorical | None
) -> None:
    """Refuse a table in which someone has two rows, by `--id`, or else by a column that plainly identifies people."""
    if options.cluster is not None:
        return
    candidates = identifiers(df, options)
    repeats = []
    for ids in candidates:
        repeats.append(_repeats(ids, imputation))
        if not repeats[-1].any():  # another may repeat because it numbers people within a site
            return
    if candidates:
        problem = f"Column {candidates[0].name!r} repeats an ID, so some people would count twice"
        refuse_rows(df, repeats[0], f"{problem}. {_remedy(options)}", candidates[0])


def refuse_repeated_outcomes(
    df: pd.DataFrame, follow_up: FollowUp, options: OutcomeOptions, imputation: pd.Categorical | None
) -> None:
    """Refuse a table in which the rows that share a value of some column always share their outcome, as visits do."""
    if options.id is not None or options.cluster is not None:
        return
    usable = ~np.any([np.zeros(len(df), bool), *follow_up.missing.values()], axis=0)
    if imputation is not None:
        usable &= imputation.codes == imputation.codes.max()
    status, time = follow_up.status, np.zeros(len(df)) if follow_up.time is None else follow_up.time
    events = np.flatnonzero(usable & (status != CENSORED))
    if follow_up.time is not None and len(events) > SAMPLE:
        events = events[time[events] <= np.partition(time[events], SAMPLE)[SAMPLE]]
    moment = pd.factorize(time[events])[0]
    if len(events) - moment.max(initial=-1) - 1 < REPEATED_SHARE * len(events) / 2:
        return
    own = {column(df, name).name for name in outcome_columns(df, options)}
    columns = [series for _, series in df.items() if series.name not in own and series.dtype.kind in "iufO"]
    for series in sorted(columns, key=lambda series: series.dtype.kind == "f"):  # an ID is the best to name
        sample = series.values[events]
        if series.dtype == object and pd.api.types.infer_dtype(sample) != "string":
            continue
        codes, values = pd.factorize(sample)
        shared, fewest = len(events) - len(values), max(REPEATED_SHARE * len(events) / 2, 1)
        if shared < fewest or len(values) <= 2:
            continue
        is_suspect = len(events) - len(pd.unique(codes * len(events) + moment)) >= max(0.9 * shared, fewest)
        if is_suspect and _decides_outcome(series[usable], time[usable], status[usable]):
            if series.dtype.kind == "f" and _is_resample(df[usable], series[usable]):
                return
            raise InputError(
                f"The rows that share a value of column {series.name!r} also share their outcome, as one person's "
                f"visits would, so some people would count several times. {_remedy(options)}."
            )


def rows_per_person(dataset: Dataset, options: OutcomeOptions) -> int:
    """The mean of the rows of the few people who have most, rounded up. In doubt, a cluster is taken for a person."""
    cluster, line = dataset.outcome.cluster, dataset.outcome.timeline
    if cluster is None:
        return 1
    ids = [pd.factorize(each)[0][dataset.order] for each in identifiers(dataset.rows, options)]
    sizes = [np.unique((cluster * len(cluster) + each)[each >= 0], return_counts=True)[1] for each in ids]
    if options.id is None:
        by_cluster = pd.Series(line.status).groupby(cluster)
        if by_cluster.size().median() <= USUAL_VISITS or (by_cluster.nunique() == 1).all():
            sizes.append(by_cluster.size().to_numpy())
    return max((math.ceil(np.sort(each)[1 - FEWEST :].mean()) for each in sizes if len(each)), default=1)


def identifiers(df: pd.DataFrame, options: OutcomeOptions) -> list[pd.Series]:
    """The column that `id` names, or else those whose names plainly identify people."""
    if options.id is None:
        return _identifiers(df)
    return (
        []
        if str(options.id).casefold() == "none" and not has_column(df, options.id)
        else [column(df, options.id)]
    )


def _remedy(options: OutcomeOptions) -> str:
    unless = f'. If every row is a different person, give {option.id:"none"}' if options.id is None else ""
    return (
        f"Keep one row for each with {option.where}, allow for the repeats with {option.cluster}, or pool stacked "
        f"imputed datasets with {option.imputation}{unless}"
    )


def _decides_outcome(series: pd.Series, time: Floats, status: np.ndarray) -> bool:
    """Whether its values mark many small groups of rows that each have one outcome, and are no record of it."""
    code = pd.factorize(series)[0]
    counts = np.bincount(code + 1)
    rows, sizes = np.flatnonzero((code >= 0) & (counts[code + 1] > 1)), counts[1:][counts[1:] > 1]
    if len(sizes) < FEWEST_REPEATED or len(rows) < REPEATED_SHARE * len(code) or sizes.max() > len(code) / 20:
        return False
    _, first, group = np.unique(code[rows], return_index=True, return_inverse=True)
    leader = rows[first]
    differs = np.bincount(
        group, (time[rows] != time[leader][group]) | (status[rows] != status[leader][group])
    )
    if np.mean(differs > 0) > 0.02 or np.ptp(status[leader]) == 0:
        return False
    # Follow-up in another unit, or a count that decides the event, goes with the outcome. An ID does not.
    ending = time[leader] if np.ptp(time) else status[leader]
    if not np.ptp(time) and np.count_nonzero(status[leader]) < FEWEST_REPEATED / 2:
        return False  # so few events could fall so by chance
    if series.dtype.kind == "O":
        return True
    return not abs(pd.Series(series.to_numpy()[leader]).rank().corr(pd.Series(ending).rank())) > 0.9


def _identifiers(df: pd.DataFrame) -> list[pd.Series]:
    names = [re.sub(r"[\W_]", "", str(name).casefold()) for name in (*df.columns, *df.index.names)]
    width = df.shape[1]
    for pattern in _IDENTIFIERS:
        if found := [at for at, name in enumerate(names) if pattern.fullmatch(name)]:
            every = [
                df.iloc[:, at] if at < width else pd.Series(df.index.get_level_values(at - width))
                for at in found
            ]
            # A column called "patient" may also be a yes/no.
            if varied := [ids for ids in every if ids.head(1000).nunique() > min(2, len(ids) // 10)]:
                return varied
    return []


def _repeats(ids: pd.Series, imputation: pd.Categorical | None) -> np.ndarray:
    values = ids.to_numpy()
    if values.dtype.kind in "iuf" and (values[1:] > values[:-1]).all():
        return np.zeros(len(ids), bool)
    keys = ids if imputation is None else pd.DataFrame({"person": values, "imputation": imputation.codes})
    repeats = keys.duplicated().to_numpy(copy=True)
    repeats[repeats] = distinct(ids[repeats])[0] >= 0  # a blank is nobody's ID
    return repeats


def _is_resample(df: pd.DataFrame, series: pd.Series) -> bool:
    """Whether whole rows repeat, and many do not, as in a bootstrap sample that the user has drawn."""
    repeated = series.duplicated(keep=False)
    return repeated.mean() < 0.9 and df[repeated.to_numpy()].astype(str).duplicated(keep=False).mean() > 0.95
