"""What a reader must be told about the findings: assumptions, what was left out, and what looks wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from riskbook.errors import WARNING, warning
from riskbook.evaluation.censoring import BY_RISK, EVIDENCE, INDEPENDENT
from riskbook.evaluation.findings import Findings, Omission
from riskbook.evaluation.naming import name_model, name_subgroup
from riskbook.evaluation.scores import DIFFERENCE, EVERYONE
from riskbook.measures.catalogue import Measure
from riskbook.measures.table import SMALLEST_CELL

ABSURD_RATIO = 3  # of observed to expected risk, either way
MOST_NAMED = 6


def on(findings: Findings, declared: Mapping[str, Measure], failures: Sequence[str]) -> Iterator[str]:
    """`failures` has the reason for each replicate in which a model could not be refitted."""
    rows = findings.measures
    fields = [rows[name].tolist() for name in (*Omission._fields[:-1], "caveat", "estimate", "upper")]
    caveats = [Omission(*row[:5]) for row in zip(*fields, strict=True) if row[4]]
    yield from _on_risks(
        findings,
        [(m, model, *rest[2:]) for m, model, group, *rest in zip(*fields, strict=True) if group == EVERYONE],
    )
    yield from _on_censoring(findings)
    yield from _on_design(findings)
    yield from _on_method(findings)
    given = set(zip(*fields[:4], strict=True))
    for reason, what in _grouped(findings.omissions, findings, declared, given).items():
        yield f"Left out, because {reason}: {what}."
    for caveat, what in _grouped(caveats, findings, declared, given, whole=False).items():
        yield f"Take care with {what}: {caveat}."
    if failures:
        tried, commonest = findings.resampling.used + len(failures), Counter(failures).most_common(1)[0][0]
        yield warning(
            f"{len(failures):,} of {tried:,} bootstrap refits failed and were left out, so intervals may be too "
            f"narrow; if half fail, none is given. Most often: {commonest}"
        )
    yield from _on_tables(findings, set(fields[0]))


def in_order(notes: Iterable[str]) -> list[str]:
    """Each note once, warnings first."""
    return sorted(dict.fromkeys(notes), key=lambda note: not note.startswith(WARNING))


def _on_risks(findings: Findings, rows: Sequence[tuple]) -> Iterator[str]:
    """Warn of fixed risks that look like something else."""
    for name in (name for name, origin in findings.origins.items() if not origin.refits):
        which = name_model(findings, name)
        own = {measure: estimate for measure, model, estimate, _ in rows if model == name}
        if (c := own.get("c_harrell", own.get("auc", 0.5))) < 0.5:
            yield warning(
                f"Concordance of {which} is {c:.3f}: higher values go with fewer events. Check their direction: "
                "they must be risks, not survival probabilities, and the event must be coded as you meant."
            )
        if not 1 / ABSURD_RATIO <= (ratio := own.get("oe_ratio", 1)) <= ABSURD_RATIO:
            suspects = (
                "its risks are for this outcome, horizon and unit of time, and that a column of them is not in percent"
                if findings.deciles is None
                else "its rates are for this disease and these people, and that follow-up is in years"
            )
            yield warning(f"Observed risk is {ratio:.3g} times what {which} expects. Check that {suspects}.")


def _on_censoring(findings: Findings) -> Iterator[str]:
    for group in findings.groups:
        if group.name != EVERYONE or (model := findings.censoring.get(group.horizon or 0)) is None:
            continue
        by = f"time {group.horizon:g}" if len(findings.plan.horizons) > 1 else "the horizon"
        lost = f"{group.censored_early:,} people were censored before {by}."
        if model == BY_RISK:
            yield f"{lost} Drop-out depends on risk (P < {EVIDENCE}), and so do the censoring weights."
        elif model != INDEPENDENT:
            yield f"{lost} Each person's censoring weight follows a Cox model of drop-out: {model}."
        elif findings.participants.entry_quartiles is not None:
            yield f"{lost} Entry and censoring are taken to be independent of risk."
        else:
            yield f"{lost} Censoring weights allow for them, taking drop-out to be independent of risk."


def _on_design(findings: Findings) -> Iterator[str]:
    options, formulas = findings.options, any(o.kind == "formula" for o in findings.origins.values())
    if findings.participants.competing and findings.plan.horizons:
        yield "Risks are cumulative incidences, and people with a competing event are controls."
        if formulas:
            yield "A formula is a pair of cause-specific Cox models; fit and added terms are judged over both."
    if options.weights is not None:
        yield f"Sampling weights from column {options.weights!r} apply to every measure; counts are of rows."
    if options.strata is not None and not formulas:
        yield "Strata give formulas a baseline hazard each. No model here is a formula, so they change nothing."
    if findings.plan.within:
        yield f"Concordance compares people only with others of the same {findings.plan.within}."
    if scores := [name for name, origin in findings.origins.items() if origin.kind == "score"]:
        which = f": {_models(findings, scores)}" * (len(findings.models) > 1)
        yield f"A score ranks people but gives no risk, so only its discrimination is judged{which}."


def _on_method(findings: Findings) -> Iterator[str]:
    origins, done = findings.origins, findings.resampling
    refitted = [name for name, origin in origins.items() if origin.refits]
    if len(refitted) < len(origins):
        which = f" of {_models(findings, (name for name in origins if name not in refitted))}" * bool(
            refitted
        )
        yield f"The risks{which} were held fixed. If they were fitted to these people, the results are optimistic."
    if not refitted:
        return
    dealt = not isinstance(findings.plan.folds, str)  # a column gives the same split every time
    if done.folds:
        splits = f", averaged over {done.repeats} splits" * (done.repeats > 1 and dealt)
        yield (
            f"Estimates for models fitted here are cross-validated in {done.folds} folds{splits}. "
            "The χ² tests and any table of reclassification describe the full fit."
        )
    else:
        yield "Estimates are apparent: models are flattered by being judged in the people they were fitted to."
    if not findings.plan.bootstrap:
        yield "Intervals that ignore the fitting would be too narrow, so none is given without the bootstrap."
    elif slow := [name for name in refitted if origins[name].slow]:
        intervals = (
            f"its intervals come from its held-out risks{' and their spread over the splits' * dealt}"
            if done.folds
            else "without cross-validation it has no intervals"
        )
        yield (
            f"An estimator is not refitted in the bootstrap, so it has no value corrected for optimism, and "
            f"{intervals}: {_models(findings, slow)}."
        )
    if any(contrast.nested for contrast in findings.contrasts):
        test = "likelihood-ratio" if findings.options.weights is None else "robust Wald"
        yield f"Nested models are tested by the {test} test; differences in their performance have no valid P value."


def _on_tables(findings: Findings, given: set[str]) -> Iterator[str]:
    if carried := sum(int(table.carried.sum()) for table in findings.tables.values()):
        yield (
            f"In {carried} of the reclassification cells follow-up ends before the horizon, "
            "so the observed risk there is carried forward and may be too low."
        )
    if "rc_paper" in given and len(findings.tables) == 1:
        (table,) = findings.tables.values()
        yield (
            f"The 2009 paper's reclassification calibration test uses the {table.large.sum()} cells with at least "
            f"{SMALLEST_CELL} people, which leaves out {table.persons[~table.large].sum():,.0f} people."
        )


def _grouped(
    rows: Iterable[Omission],
    findings: Findings,
    declared: Mapping[str, Measure],
    given: set[tuple],
    whole: bool = True,
) -> dict[str, str]:
    """Under each reason, say which measures it concerns; and which models, groups and horizons, unless it is all.

    `given` has the measure, model, group and horizon of each row that has a value. With `whole`, a measure that
    still has one there, as at another threshold, is marked.
    """
    by_reason: defaultdict[str, list[Omission]] = defaultdict(list)
    for row in rows:
        by_reason[row.reason].append(row)
    subgroups = {group.name: name_subgroup(findings, group) for group in findings.groups if group.by}
    judged, said = {group for _, _, group, _ in given}, {}
    for reason, these in by_reason.items():
        measures, models, groups, horizons = (
            list(dict.fromkeys(each)) for each in list(zip(*these, strict=True))[:4]
        )
        scope, left = [], given
        if DIFFERENCE not in models and len(models) < len(findings.models):
            scope.append(f"for {_models(findings, models)}")
            left = {row for row in left if row[1] in models}
        if EVERYONE not in groups:
            scope.append(f"in {_few(f'“{subgroups.get(group, group)}”' for group in groups)}")
            left = {row for row in left if row[2] in groups}
        if len(horizons) < len(findings.plan.horizons):
            scope.append(f"by time {_few(f'{horizon:g}' for horizon in sorted(horizons))}")
            left = {row for row in left if row[3] in horizons}
        partly = {row[0] for row in left} if whole else set()
        what = "; ".join(declared[name].label + ", in some places" * (name in partly) for name in measures)
        if judged.isdisjoint(groups) and EVERYONE not in groups:
            what = "every measure"
        said[reason] = what + f" ({'; '.join(scope)})" * bool(scope)
    return said


def _models(findings: Findings, names: Iterable[str]) -> str:
    return _few(name_model(findings, name) for name in names)


def _few(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:MOST_NAMED]) + f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
