"""The methods in a paper's words: only what was done, for the design and the options that were used."""

from collections.abc import Iterable, Iterator

from riskbook import columns
from riskbook.io.options import Codes
from riskbook.report.document import Paragraph
from riskbook.report.prose import capital, counted, grouped, holding, listing, percents
from riskbook.report.references import Citations
from riskbook.report.sections.estimation import censoring, estimators, link, subgroups, uncertainty
from riskbook.report.sections.measure_tables import main_measures
from riskbook.report.sections.ratios import fitted
from riskbook.report.wording import UNNAMED, Words

_FIXED = {
    "risk": "read from the data",
    "survival": "one minus the survival probabilities in the data",
    "rates": "found by scaling relative risks to a registry's age-specific rates",
}


def methods(words: Words, cite: Citations) -> list[Paragraph]:
    """Each part is written out in turn, so that references are numbered in the order of the text."""
    parts = {
        "Data.": [*_outcome(words), *_people(words, cite)],
        "Models.": [*_models(words, cite)],
        "Measures.": [*_measures(words, cite)],
        "Estimators.": [*estimators(words, cite), *censoring(words)],
        "Subgroups.": [*subgroups(words, cite)],
        "Uncertainty.": [*uncertainty(words, cite)],
    }
    return [Paragraph(" ".join(map(capital, part)), lead) for lead, part in parts.items() if part]


def _codes(codes: Codes) -> str:
    return " or ".join(map(columns.spell, codes if isinstance(codes, list | tuple) else [codes]))  # type: ignore[list-item]


def _outcome(words: Words) -> Iterator[str]:
    options = words.options
    coded = f"“{options.event}”" + ("" if options.event_code is None else f" = {_codes(options.event_code)}")
    if not words.timed:
        named = "" if words.event == UNNAMED else f", {words.event},"
        yield f"The outcome{named} was binary (column {coded})."
        return
    when = words.within(*words.times) or "over all of each person's follow-up"
    if options.landmark and not words.times:
        when += " after a landmark"
    exactly = f" ({listing(f'{horizon:.10g}' for horizon in words.times)} days)" if words.in_years else ""
    yield f"The outcome was {words.event} (column {coded}) {when}{exactly}."
    if options.start is not None:
        yield f"Follow-up ran from {words.column(options.start)} to {words.column(options.end or '')}."
    else:
        yield f"Follow-up ended at the time given by {words.column(options.time or '')}."
    if options.competing_code is not None:
        code = _codes(options.competing_code)
        which = "Every other value that did not mean censoring" if code == "other" else f"The value {code}"
        yield f"{which} marked a competing event."
    if options.entry is not None:
        yield f"People were at risk only after their entry, at the time given by {words.column(options.entry)}."
    if (start := words.people.risk_from) and not words.over_person_years:
        yield f"Risks are conditional on reaching {words.time(start)} {words.free}."
    if options.landmark and words.over_person_years:
        yield f"Person-years were counted from that landmark, at {words.time(options.landmark)}."
        yield "People whose follow-up had ended by then were left out."
    elif options.landmark:
        yield f"People whose follow-up had ended by the landmark, at {words.time(options.landmark)}, were left out."
    if options.landmark and options.entry is not None:
        yield "Those who had entered earlier were taken to enter at the landmark."
    if options.censor_at is not None:
        yield f"Follow-up was cut at {words.time(options.censor_at)}."


def _people(words: Words, cite: Citations) -> Iterator[str]:
    options, people = words.options, words.people
    if options.where:
        conditions = [options.where] if isinstance(options.where, str) else options.where
        yield f"Only rows with {listing(conditions)} were used."
    if words.left_out and words.imputed:
        yield "People with missing values other than those imputed were excluded."
    elif words.left_out:
        yield "People with missing values were excluded, in a complete-case analysis."
    if options.weights is not None:
        yield f"Sampling weights from {words.column(options.weights)} were applied to every estimate."
    if not words.imputed:
        return
    if options.imputation is None:
        shares = [f"{words.title(name)} ({n / people.analysed:.1%})" for name, n in people.imputed.items()]
        design = {"the sampling weights": words.weighted, "the strata": options.strata}
        sources = ["the other predictors", *holding(design)]
        if words.competing:
            sources += ["each kind of event", "its Nelson–Aalen cumulative hazard"]
        else:
            sources += ["the event", "the Nelson–Aalen cumulative hazard"] if words.timed else ["the outcome"]
        yield (
            f"Missing values of {listing(shares)} were imputed {people.imputations} times by "
            f"{counted(people.rounds, 'round')} of chained equations with predictive mean matching"
            f"{cite('vanbuuren2011')}, from {listing(sources)}"
            f"{cite('white2009' if words.timed else 'moons2006')}."
        )
    else:
        yield f"The data held {people.imputations} imputations, numbered by {words.column(options.imputation)}."
    yield "Each imputation was analysed in full."
    if words.findings.resampling.imputed_in_folds:
        yield (
            "For cross-validation, the missing values were imputed again within each fold by itself, so that no "
            "fold's values depended on another's outcomes."
        )
        if words.fixed:
            yield "The fixed models were evaluated on those same values."
    tests = "χ² tests by the D2 method, " if any(row.df is not None for row in words.rows) else ""
    yield (
        f"Estimates were pooled by Rubin's rules{cite('rubin1987')}, {tests}"
        "and curves and tables of risk by their mean."
    )


def _models(words: Words, cite: Citations) -> Iterator[str]:
    findings = words.findings

    def kind_of(name: str) -> str:
        origin = findings.origins[name]
        return origin.kind if origin.refits or origin.kind in (*_FIXED, "score") else ""

    for kind, names in grouped(findings.origins, kind_of).items():
        who, were = words.several(names), "was" if len(names) == 1 else "were"
        if kind == "formula":
            yield from _regression(words, f"{who} {were}", cite)
        elif kind == "update":
            rescaled = (findings.fits[names[0]].summary["slope"] != 1).any()
            how = "an intercept and a slope" if rescaled else "an intercept alone"
            yield (
                f"{who} {were} made by recalibrating those risks to these people, with {how} on the "
                f"{link(words)} scale."
            )
        elif kind == "score":
            yield f"{who} gave only a score, in which higher is worse, and so {were} evaluated on discrimination alone."
        elif findings.origins[names[0]].refits:
            yield f"{who} {were} fitted to these people by {listing([findings.models[name] for name in names])}."
        else:
            came = f"{_FIXED[kind]}, and " if kind in _FIXED else ""
            yield f"The risks of {who} were {came}used with no refitting or recalibration."
    if len(words.models) > 2:
        others = "each model that lacks one of its terms" if words.each_term else "each of the others"
        yield f"{words.model(words.reference)} was compared with {others}."


def _regression(words: Words, who_was: str, cite: Citations) -> Iterator[str]:
    options = words.options
    if words.timed:
        since = " after the landmark" if options.landmark else ""
        levels = f" and a baseline hazard for each level of {words.column(options.strata or '')}"
        yield (
            f"{who_was} fitted by Cox regression{cite('cox1972')} on all follow-up{since}, with "
            f"{options.ties.capitalize()}'s method for ties{levels if options.strata else ''}."
        )
        if any(model.has_competing for model in fitted(words).values()):
            yield "Cumulative incidence came from two cause-specific models, one for each kind of event."
        if options.strata:
            yield "The risks, and so their discrimination, include the differences between those baselines."
    else:
        yield f"{who_was} fitted by logistic regression."
    if words.weighted:
        yield "The fitting used the sampling weights."
    if words.weighted or options.cluster or options.sampling_strata:
        yield f"The coefficients have {'cluster-' if options.cluster else ''}robust (sandwich) standard errors."


def _measures(words: Words, cite: Citations) -> Iterator[str]:
    plan, main = words.plan, main_measures(words)

    def phrases(names: Iterable[str]) -> str:
        measures = (words.catalogue[name] for name in names)
        return listing([f"{measure.phrase or measure.label}{cite(measure.citation)}" for measure in measures])

    if main:
        yield f"The main measures were {phrases(main)}."
    if others := [name for name in words.measures if name not in main]:
        yield f"We also give {phrases(others)}."
    if words.has("c_harrell") and words.enter_late:
        yield "Harrell's C was among those who had entered by the horizon, so it differs between horizons."
    if plan.within and words.discrimination:
        yield f"Discrimination compared only people with the same {words.title(plan.within)}."
    if words.findings.tables:
        yield f"Categories of risk were cut at {percents(plan.cuts)}, and include their lower limit."
    if thresholds := sorted({row.threshold for row in words.rows} - {None}):
        yield f"The {'threshold was' if len(thresholds) == 1 else 'thresholds were'} {percents(thresholds)}."
