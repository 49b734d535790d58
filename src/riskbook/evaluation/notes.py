"""What a reader must be told about the findings: assumptions, what was left out, and what looks wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from riskbook.evaluation.censoring import BY_RISK, INDEPENDENT
from riskbook.evaluation.findings import Findings, Group, Omission
from riskbook.evaluation.naming import name_model, name_subgroup
from riskbook.evaluation.scores import DIFFERENCE, EVERYONE
from riskbook.inference.censoring_strata import EVIDENCE
from riskbook.measures.catalogue import Measure
from riskbook.measures.table import SMALLEST_CELL
from riskbook.notes import Note, note, warning

ABSURD_RATIO = 3  # of observed to expected risk, either way
MOST_NAMED = 6


def on(findings: Findings, measures: Mapping[str, Measure]) -> Iterator[Note]:
    names = (*Omission._fields[:-1], "caveat", "estimate")
    rows = list(zip(*(findings.measures[name].tolist() for name in names), strict=True))
    yield from _on_risks(findings, {row[:2]: row[-1] for row in rows if row[2] == EVERYONE})
    yield from _on_censoring(findings)
    yield from _on_design(findings)
    yield from _on_estimates(findings)
    yield from _on_intervals(findings)
    yield from _on_heterogeneity(findings)
    given = {row[:4] for row in rows}
    for reason, what in _grouped(findings.omissions, findings, measures, given).items():
        yield note("left_out", "Left out, because {reason}: {what}.", reason=reason, what=what)
    caveats = [Omission(*row[:5]) for row in rows if row[4]]
    for caveat, what in _grouped(caveats, findings, measures, given, whole=False).items():
        yield note("caveat", "Take care with {what}: {caveat}.", what=what, caveat=caveat)
    yield from _on_tables(findings, {row[0] for row in rows})


def _on_risks(findings: Findings, estimates: Mapping[tuple, float]) -> Iterator[Note]:
    """Warn of fixed risks that look like something else. `estimates` are everyone's, by measure and model."""
    for name in (name for name, origin in findings.origins.items() if not origin.refits):
        model = name_model(findings, name)
        if (c := estimates.get(("c_harrell", name), estimates.get(("auc", name), 0.5))) < 0.5:
            wording = (
                "Concordance of {model} is {c:.3f}: higher values go with fewer events. Check their direction: "
                "they must be risks, not survival probabilities, and the event must be coded as you meant."
            )
            yield warning("backwards", wording, model=model, c=c)
        if not 1 / ABSURD_RATIO <= (ratio := estimates.get(("oe_ratio", name), 1)) <= ABSURD_RATIO:
            suspects = (
                "its risks are for this outcome, horizon and unit of time, and that a column of them is not in percent"
                if findings.deciles is None
                else "its rates are for this disease and these people, and that follow-up is in years"
            )
            wording = "Observed risk is {ratio:.3g} times what {model} expects. Check that {suspects}."
            yield warning("far_from_expected", wording, ratio=ratio, model=model, suspects=suspects)


def _on_censoring(findings: Findings) -> Iterator[Note]:
    is_delayed = findings.participants.entry_quartiles is not None
    for group in (group for group in findings.groups if group.name == EVERYONE and group.censoring):
        by = f"time {group.horizon:g}" if len(findings.plan.horizons) > 1 else "the horizon"
        wording = "{people:,} people were censored before {by}. " + _on_weights(group, is_delayed)
        yield note(
            "censoring", wording, people=group.censored_early, by=by, p=EVIDENCE, terms=group.censoring
        )
    if is_delayed and findings.plan.horizons:
        wording = "Means and shares of risks weigh each person by 1 / their chance of reaching their entry event-free."
        yield note("entry_weights", wording)
    if own := [name_subgroup(findings, g) for g in findings.groups if g.by and g.censoring == BY_RISK]:
        wording = "Censoring is tested within each subgroup. It depends on risk, and so do the weights, in {groups}."
        yield note("censoring_in_subgroups", wording, groups=_few(f"“{name}”" for name in dict.fromkeys(own)))


def _on_weights(group: Group, is_delayed: bool) -> str:
    if group.censoring == INDEPENDENT and is_delayed:
        return "Entry and censoring are taken to be independent of risk."
    if group.censoring == INDEPENDENT:
        return (
            "Censoring weights allow for them, taking drop-out in the whole cohort to be independent of risk."
        )
    if group.censoring != BY_RISK:
        return "Each person's weight comes from their stratum of a Cox model of drop-out: {terms}."
    if is_delayed:
        return (
            "Entry or drop-out depends on risk (P < {p}), so observed risk is estimated within strata of it."
        )
    return "Drop-out depends on risk (P < {p}), and so do the censoring weights."


def _on_design(findings: Findings) -> Iterator[Note]:
    options, has_formula = findings.options, any(o.kind == "formula" for o in findings.origins.values())
    if findings.participants.competing and findings.plan.horizons:
        yield note(
            "competing", "Risks are cumulative incidences, and people with a competing event are controls."
        )
        if has_formula:
            wording = (
                "A formula is a pair of cause-specific Cox models; fit and added terms are tested over both."
            )
            yield note("cause_specific", wording)
    if options.weights is not None:
        wording = "Sampling weights from column {column!r} apply to every measure; counts are of rows."
        yield note("weights", wording, column=options.weights)
    if options.cluster is not None:
        wording = (
            "Standard errors allow for the {clusters:,} clusters in column {column!r}; counts are of rows."
        )
        yield note("clusters", wording, clusters=findings.groups[0].clusters, column=options.cluster)
        if any(group.by and group.clusters is None for group in findings.groups):
            wording = "In a subgroup that lies within one cluster, people are taken to be independent."
            yield note("one_cluster", wording)
    if options.sampling_strata is not None:
        wording = "Standard errors allow for the {strata:,} sampling strata in column {column!r}."
        strata = findings.groups[0].sampling_strata
        yield note("sampling_strata", wording, strata=strata, column=options.sampling_strata)
    if options.strata is not None and not has_formula:
        wording = (
            "Strata give formulas a baseline hazard each. No model here is a formula, so they change nothing."
        )
        yield note("idle_strata", wording)
    if within := findings.plan.within:
        yield note(
            "within", "Concordance compares people only with others of the same {groups}.", groups=within
        )
    if scores := [name for name, origin in findings.origins.items() if origin.kind == "score"]:
        which = f": {_models(findings, scores)}" if len(findings.models) > 1 else ""
        wording = "A score ranks people but gives no risk, so only its discrimination is evaluated{which}."
        yield note("scores", wording, which=which)


def _on_estimates(findings: Findings) -> Iterator[Note]:
    origins, ran = findings.origins, findings.resampling
    fixed = [name for name, origin in origins.items() if not origin.refits]
    if fixed and not findings.plan.external:
        whose = f" of {_models(findings, fixed)}" if len(fixed) < len(origins) else ""
        wording = "The risks{whose} were held fixed. If they were fitted to these people, the results are optimistic."
        yield note("fixed", wording, whose=whose)
    if findings.apparent:
        wording = (
            "Estimates are apparent: a model is flattered by being evaluated in the people it was fitted to."
        )
        yield note("apparent", wording)
    if not ran.folds:
        return
    is_repeated = ran.repeats > 1 and not isinstance(findings.plan.folds, str)
    wording = "Estimates for models fitted here are cross-validated in {folds} folds"
    wording += ", averaged over {repeats} splits." if is_repeated else "."
    if any(origin.refits and not origin.slow for origin in origins.values()):
        wording += (
            " Tables and figures show held-out risks; a formula's χ² tests, and Cook and Ridker's versions, "
            "describe its full fit."
        )
    yield note("cross_validated", wording, folds=ran.folds, repeats=ran.repeats)
    if ran.imputed_in_folds:
        wording = (
            "For cross-validation, each fold's gaps were imputed from that fold alone, and every model is scored on "
            "those values. No value is corrected for optimism by the bootstrap, which would miss the imputation's."
        )
        yield note("imputed_in_folds", wording)


def _on_intervals(findings: Findings) -> Iterator[Note]:
    refitted = {name: origin for name, origin in findings.origins.items() if origin.refits}
    if refitted and not findings.plan.bootstrap:
        wording = (
            "Intervals that ignore the fitting would be too narrow, so none is given without the bootstrap."
        )
        yield note("no_intervals", wording)
    elif slow := [name for name, origin in refitted.items() if origin.slow]:
        if not findings.resampling.folds:
            intervals = "without cross-validation it has no intervals"
        elif isinstance(findings.plan.folds, str):
            intervals = "its intervals come from its held-out risks"
        else:
            intervals = "its intervals come from its held-out risks and their spread over the splits"
        wording = (
            "An estimator is not refitted in the bootstrap, so it has no value corrected for optimism, and "
            "{intervals}: {models}."
        )
        yield note("not_refitted", wording, intervals=intervals, models=_models(findings, slow))
    if any(contrast.nested for contrast in findings.contrasts):
        is_simple = findings.options.weights is None and findings.groups[0].design_df is None
        wording = "Nested models are tested by the {test} test; differences in their performance have no valid P value."
        yield note("nested", wording, test="likelihood-ratio" if is_simple else "robust Wald")


def _on_heterogeneity(findings: Findings) -> Iterator[Note]:
    if not findings.plan.by:
        return
    if untested := [by for by in findings.plan.by if by not in set(findings.heterogeneity["by"])]:
        wording = (
            "The subgroups of {by} were not compared. That takes two with an interval for discrimination, O/E or "
            "the slope" + (", and more clusters than subgroups." if findings.options.cluster else ".")
        )
        yield note("not_compared", wording, by=_few(untested))
    for by, tested in findings.heterogeneity.groupby("by", sort=False)["groups"]:
        if tested.min() < (groups := len({group.name for group in findings.groups if group.by == by})):
            used = f"{tested.min()}" if tested.nunique() == 1 else f"{tested.min()} to {tested.max()}"
            wording = (
                "Of the {groups} subgroups of {by}, only the {used} that have an interval are compared. Leaving out "
                "those with few cases raises a pooled O/E, so merge small subgroups if you can."
            )
            yield note("partly_pooled", wording, groups=groups, by=by, used=used)


def _on_tables(findings: Findings, given: set[str]) -> Iterator[Note]:
    if carried := sum(int(table.carried.sum()) for table in findings.tables.values()):
        wording = (
            "In {cells} of the reclassification cells follow-up ends before the horizon, "
            "so the observed risk there is carried forward and may be too low."
        )
        yield note("carried_forward", wording, cells=carried)
    if "rc_paper" in given and findings.table is not None and not findings.resampling.folds:
        table = findings.table
        wording = (
            "The 2009 paper's reclassification calibration test uses the {cells} cells with at least "
            "{fewest} people, which leaves out {people:,.0f} people."
        )
        people = table.persons[~table.large].sum()
        yield note("small_cells", wording, cells=table.large.sum(), fewest=SMALLEST_CELL, people=people)


def _grouped(
    rows: Iterable[Omission],
    findings: Findings,
    measures_by_name: Mapping[str, Measure],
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
    evaluated, said = {group for _, _, group, _ in given}, {}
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
        what = "; ".join(
            measures_by_name[name].label + (", in some places" if name in partly else "") for name in measures
        )
        if evaluated.isdisjoint(groups) and EVERYONE not in groups:
            what = "every measure"
        said[reason] = f"{what} ({'; '.join(scope)})" if scope else what
    return said


def _models(findings: Findings, names: Iterable[str]) -> str:
    return _few(name_model(findings, name) for name in names)


def _few(names: Iterable[str]) -> str:
    names = list(names)
    named = ", ".join(names[:MOST_NAMED])
    return f"{named} and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else named
