"""The methods' account of how the measures and their errors were estimated, which the design decides."""

from collections.abc import Iterator
from importlib import metadata

from riskbook.evaluation.censoring import AUTO, BY_RISK, INDEPENDENT
from riskbook.evaluation.curves import BAND_REPLICATES
from riskbook.inference.censoring_strata import EVIDENCE
from riskbook.report.prose import counted, grouped, holding, listing
from riskbook.report.references import Citations
from riskbook.report.wording import Words


def estimators(words: Words, cite: Citations) -> Iterator[str]:
    """Name the estimators that the design chose."""
    if words.over_person_years:
        yield f"A person's expected cases were the model's rates summed over their own follow-up{cite('rosner2013')}."
        if words.drawn:
            yield (
                "Hormone use after baseline was drawn several times, without the outcome, and estimates were "
                f"pooled over the draws by Rubin's rules{cite('rubin1987')}."
            )
        return
    if words.timed:
        key = "aalen1978" if words.competing else "kaplan1958"
        plain = [h for h in words.times if words.findings.censoring.get(h, INDEPENDENT) == INDEPENDENT]
        if words.options.entry is not None:
            yield f"Observed risk was estimated by the {words.method} method{cite(key)}, with left-truncated risk sets."
        elif plain:
            when = "" if plain == words.times else f" {words.within(*plain)}"
            yield f"Observed risk{when} was estimated by the {words.method} method{cite(key)}."
        yield "Cases had the event by the horizon, and controls reached the horizon without it."
    if words.competing:
        yield f"People with a competing event counted as controls, free of the event for good{cite('wolbers2009')}."
    scale = link(words)
    family = "Fine–Gray" if words.competing else "Cox" if words.timed else "logistic"
    if words.has("calibration_intercept"):
        yield (
            f"The calibration intercept was the shift in the {scale} of predicted risk that made the mean risk equal "
            "the observed."
        )
    if words.has("calibration_slope"):
        source = cite("fine1999") if words.competing else ""
        cut = ", with follow-up cut at the horizon" if words.timed else ""
        yield (
            f"The calibration slope was the coefficient of the {scale} of predicted risk "
            f"in a {family} model{source}{cut}."
        )
    if words.has("ici"):
        yield (
            f"The smooth calibration curve came from a {family} model with a three-knot restricted cubic spline in "
            f"the {scale} of predicted risk{cite('austin2020' if words.timed else 'austin2019')}."
        )
    if words.findings.censoring and (words.has("hl") or words.has("rc")):
        yield "The χ² tests of calibration used a variance that allows for censoring, in place of the binomial."


def censoring(words: Words) -> Iterator[str]:
    ways = grouped(words.findings.censoring, words.findings.censoring.__getitem__)
    is_delayed, tested = words.people.entry_quartiles is not None, words.plan.censoring == AUTO
    if is_delayed and words.over_person_years:
        yield "Entry and censoring were assumed to be independent of the outcome, given the predicted rates."
    elif is_delayed:
        yield (
            "Means and shares of predicted risk weighted each person by the inverse of their probability of reaching "
            "their entry free of any event, from a Cox model on the predictions."
        )
    elif ways:
        yield "Measures that divide people into cases and controls used inverse-probability-of-censoring weights."
    level = f"P<{EVIDENCE:g}"
    for way, horizons in ways.items():
        when = f"For risks {words.within(*horizons)}, " if len(ways) > 1 else ""
        if way == INDEPENDENT:
            why = f", as a test of dependence on predicted risk did not reach {level}" if tested else ""
            if is_delayed:
                yield f"{when}entry and censoring were assumed to be independent of risk{why}."
            else:
                yield f"{when}the weights came from the reverse Kaplan–Meier curve{why}."
                yield "This assumes that censoring was independent of the outcome."
            continue
        terms = "the models' predictions" if way == BY_RISK else way
        why = f", on which it clearly depended ({level})" if tested else ""
        if is_delayed:
            yield f"{when}observed risk was averaged over strata of a Cox model of entry or censoring on {terms}{why}."
        else:
            yield (
                f"{when}the weights came from reverse Kaplan–Meier curves within strata of a Cox model of "
                f"censoring on {terms}{why}."
            )
            risk = "Observed risk, the cumulative incidence," if words.competing else "Observed risk"
            yield f"{risk} was estimated with the same weights."
        what = "entry and censoring were" if is_delayed else "censoring was"
        yield f"This assumes that, given those, {what} independent of the outcome."
        if words.has("c_harrell"):
            yield "Harrell's C does not allow for that dependence."
        if words.has("calibration_slope") and not words.competing:
            yield "The calibration slope and curve allow for dependence only through the model's own risks."
    if ways and words.subgroups:
        done = "tested and modelled" if tested else "modelled"
        yield f"Censoring was {done} separately in each subgroup."


def subgroups(words: Words, cite: Citations) -> Iterator[str]:
    if groupings := [f"“{words.grouping(by)}”" for by in words.groupings(words.last)]:
        risks = "The whole cohort's held-out risks" if words.cross_validated else "The same risks"
        yield f"{risks}, with no refitting, were evaluated in subgroups by {listing(groupings)}."
    if not words.heterogeneity:
        return
    scales = {
        "the AUC or C on the logit scale": words.discrimination,
        "O/E on the log scale": words.has("oe_ratio"),
    }
    which = listing([*holding(scales), "any slopes and differences as they are"])
    yield f"Cochran's Q tested whether the groups differed, taking {which}."
    if words.everyone.design_df:
        yield "It allowed for any clusters or strata that the groups share."
    if any(row.i2 is not None for row in words.heterogeneity):
        yield (
            "Five or more groups were pooled on those scales by random effects, with the variance between them "
            "estimated by restricted maximum likelihood (REML), a Hartung–Knapp confidence interval, and a prediction "
            f"interval from the t distribution on two degrees of freedom fewer than the groups{cite('debray2017')}."
        )


def uncertainty(words: Words, cite: Citations) -> Iterator[str]:
    yield from _cross_validation(words)
    yield from _errors_of_fitted(words, cite)
    yield from _errors_of_fixed(words)
    yield from _intervals(words)
    if any(pair.nested for pair in words.findings.contrasts):
        yield (
            "Between nested models, differences in performance have no valid test, "
            f"and so no P value{cite('pepe2013')}."
        )
    if words.everyone.design_df and words.has("wald_chisq"):
        yield "The robust Wald test was Korn and Graubard's F test, shown as the χ² that has the same P value."
    done = words.findings.resampling
    is_random = done.used or done.folds or words.options.impute or words.drawn
    seeded = f", with the random seed {words.plan.seed}" if is_random else ""
    yield f"The analysis was run in riskbook {metadata.version('riskbook')}{seeded}."


def _cross_validation(words: Words) -> Iterator[str]:
    if not words.refitted:
        return
    done, performance = words.findings.resampling, f"The performance of {words.several(words.refitted)}"
    if not words.cross_validated:
        yield f"{performance} is apparent: it was not cross-validated."
        return
    if isinstance(words.plan.folds, str):
        yield (
            f"{performance} was estimated by {'internal–external ' if words.internal_external else ''}"
            f"cross-validation, leaving out each of the {done.folds} groups of "
            f"{words.column(words.plan.folds)} in turn."
        )
    else:
        kind = "of whole clusters, balanced by outcome" if words.options.cluster else "stratified by outcome"
        yield f"{performance} was estimated from held-out risks, by {done.folds}-fold cross-validation {kind}."
        if words.averages_splits:
            yield f"Estimates were averaged over {done.repeats} splits{_shared(words)}."
        else:
            yield "Each imputation had one split of its own, so Rubin's rules take in the spread between splits."
    if words.discrimination and not words.is_update:
        yield (
            "For discrimination, a held-out person was ranked by their place among the risks that the same fit "
            "gave to everyone."
        )


def _errors_of_fitted(words: Words, cite: Citations) -> Iterator[str]:
    findings, done = words.findings, words.findings.resampling
    if not words.plan.bootstrap:
        if words.refitted:
            yield (
                "No bootstrap was run, so that performance has no intervals: "
                "any that ignored the fitting would be too narrow."
            )
        return
    if resampled := [name for name in words.refitted if name not in words.estimators]:
        whose = f" of {words.several(resampled)}" if words.estimators else ""
        risks = "held-out risks" if words.cross_validated else "risks"
        yield (
            f"Each standard error{whose} was the larger of two: one from refitting in "
            f"{_resamples(words, done.used)}, and one with the {risks} fixed."
        )
        if words.averages_splits:
            yield (
                "For measures that vary smoothly with the risks, the second was widened by the spread between "
                "splits, since the folds share their training data."
            )
        if findings.has_note("refits_penalised"):
            where = "a resample or in the training folds" if words.cross_validated else "a resample"
            yield f"Where a coefficient had no finite estimate in {where}, that fit had a weak ridge penalty."
        if done.failed:
            yield (
                f"In another {counted(done.failed, 'resample')} a model could not be refitted. A measure rests on "
                "the resamples that gave it a value, and has no interval unless most did."
            )
        if any(row.corrected is not None for row in words.rows):
            yield f"The same resamples gave Harrell's correction for optimism{cite('harrell1996')}."
        elif words.imputed:
            yield "The resamples did not repeat the imputation, so they gave no correction for optimism."
    if words.estimators:
        also = ", and those of any difference from another model," if findings.contrasts else ""
        errors = "were those with the held-out risks fixed" if words.cross_validated else "are not given"
        if words.averages_splits:
            errors += ", widened by the spread between splits"
        yield f"The bootstrap did not refit {words.several(words.estimators)}, whose standard errors{also} {errors}."


def _errors_of_fixed(words: Words) -> Iterator[str]:
    if not words.fixed:
        return
    text = "standard errors were analytic"
    if count := words.findings.resampling.used + words.findings.resampling.failed:
        text += f" where a formula exists, and otherwise from {_resamples(words, count)}"
    elif any(row.lower is None and row.df is None and row.model in words.fixed for row in words.rows):
        text += "; measures with no formula have no interval"
    yield f"For {words.several(words.fixed)}, {text}." if words.refitted else f"{text}."


def _intervals(words: Words) -> Iterator[str]:
    options, everyone = words.options, words.everyone
    if words.has_intervals:
        yield "Intervals are 95% Wald intervals, formed so as to stay within each measure's range."
        if options.cluster:
            yield (
                f"They allow for the {everyone.clusters:,} clusters of {words.column(options.cluster)}, which went "
                "whole into any folds and resamples."
            )
        if options.sampling_strata:
            yield (
                f"They allow for the {everyone.sampling_strata:,} sampling strata of "
                f"{words.column(options.sampling_strata)}, within which any resamples were drawn, by Rao and Wu's "
                "rescaled bootstrap."
            )
        if everyone.design_df:
            units = "clusters" if options.cluster else "people"
            less = "the strata" if options.sampling_strata else "one"
            yield f"They use the t distribution, on {everyone.design_df:,} degrees of freedom: the {units} less {less}."
        elif words.weighted:
            yield "They take people as sampled one by one, with no allowance for clusters or strata of the sampling."
    if words.findings.curves.calibration["lower"].notna().any():
        band = min(BAND_REPLICATES, words.plan.bootstrap)
        count = f"at least {band}" if words.imputed else band
        yield f"The calibration band is pointwise, from {count} resamples with the risks held fixed."


def _resamples(words: Words, count: int) -> str:
    return counted(count, "bootstrap resample") + _shared(words)


def _shared(words: Words) -> str:
    return ", shared among the imputations" if words.imputed else ""


def link(words: Words) -> str:
    return "complementary log-log" if words.timed else "logit"
