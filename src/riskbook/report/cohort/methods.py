"""The methods of an analysis in a paper's words: only what was done, for the design and options used."""

from collections.abc import Iterable, Iterator

from riskbook.api.result import Result
from riskbook.evaluation.curves import BAND_REPLICATES
from riskbook.evaluation.plan import replicates_each
from riskbook.report.text import Text, counted, listing, paragraphs, percent

_DISCRIMINATION = {
    "c_harrell": "Harrell's C over all follow-up",
    "c_uno": "Uno's C up to the horizon",
    "auc": "the area under the ROC curve (AUC)",
}
_CALIBRATION = {
    "oe_ratio": "the ratio of observed to expected risk",
    "calibration_slope": "the calibration slope",
    "ici": "the integrated calibration index",
    "hl": "a Hosmer–Lemeshow test over deciles of risk",
    "rc": "the reclassification calibration test",
}
_RECLASSIFICATION = {
    "nri": "the net reclassification improvement (NRI) and its two parts",
    "nri_km": "the NRI from the observed risks of those moving up and down",
    "nri_free": "the category-free NRI",
    "idi": "the integrated discrimination improvement (IDI)",
}


def methods(result: Result) -> Text:
    """Write the statistical methods of `compare` or `validate`, in three paragraphs."""
    parts = [*_data(result), *_models(result)], _measures(result), _uncertainty(result)
    return paragraphs(*(" ".join(part) for part in parts))


def horizon_words(result: Result) -> str:
    """Spell the horizon with its unit, which is known only when follow-up comes from dates."""
    options = result.options
    if options.start is None:
        return f"time {options.horizon:g}"
    return f"{options.horizon:g} {(options.time_unit or 'years')[: -1 if options.horizon == 1 else None]}"


def _data(result: Result) -> Iterator[str]:
    options, people = result.options, result.participants
    event = f"“{options.event}”" + ("" if options.event_code is None else f" = {options.event_code}")
    if not options.timed:
        yield f"The outcome, {event}, was binary."
    else:
        source = (
            f"“{options.time}”" if options.start is None else f"from “{options.start}” to “{options.end}”"
        )
        yield f"The outcome was the event {event} by {horizon_words(result)} of follow-up ({source})."
    if options.entry is not None:
        yield f"People were at risk only after their entry (“{options.entry}”); risks run from time 0."
    if options.weights is not None:
        yield f"Sampling weights (“{options.weights}”) were applied to every estimate."
    if options.imputation is not None:
        yield (
            f"The data held {counted(people.imputations, 'imputation')} of each person. Each was analysed in "
            "full; estimates were pooled by Rubin's rules, χ² tests by the D2 method, and curves and tables by "
            "their mean."
        )
    if left_out := people.given - people.analysed:
        yield (
            f"Of {people.given:,} people, {left_out:,} had a missing value and {'was' if left_out == 1 else 'were'} "
            f"excluded from every analysis, leaving {people.analysed:,}."
        )
    else:
        yield f"All {people.analysed:,} people were analysed."


def _models(result: Result) -> Iterator[str]:
    options = result.options
    if not result.apparent:
        which = "Both models' risks were" if len(result.models) == 2 else "The model's risks were"
        yield f"{which} taken as given, with no refitting or recalibration."
        return
    if not options.timed:
        yield "Both models were fitted to these people by logistic regression."
    else:
        yield (
            f"Both models were fitted to these people by Cox regression on all follow-up, with "
            f"{options.ties.capitalize()}'s method for ties"
            + (f" and a baseline hazard for each level of “{options.strata}”." if options.strata else ".")
        )
    if result.fits["new"].has_competing:
        yield (
            "Each had one cause-specific model for the event and one for the competing event, which together "
            "gave the predicted cumulative incidence."
        )
    for test, name in (("lr_chisq", "a likelihood-ratio test"), ("wald_chisq", "a robust Wald test")):
        if _has(result, test):
            yield f"The models are nested, and were compared by {name}."


def _measures(result: Result) -> Iterator[str]:
    options, competing = result.options, result.options.competing_code is not None
    if options.timed:
        estimator = "Aalen–Johansen" if competing else "Kaplan–Meier"
        truncated = "" if options.entry is None else ", with left-truncated risk sets"
        yield f"Observed risk was estimated by the {estimator} method{truncated}."
    if competing:
        yield "People with a competing event counted as free of the event."
    if found := _present(result, _DISCRIMINATION):
        yield f"Discrimination was measured by {found}."
    if found := _present(result, _CALIBRATION):
        yield f"Calibration was assessed by {found}."
    if not result.curves.calibration.empty:
        scale = "complementary log-log" if options.timed else "logit"
        family = "Fine–Gray" if competing else "Cox" if options.timed else "logistic"
        yield (
            f"The smooth calibration curve came from a {family} model with a three-knot restricted cubic spline "
            f"in the {scale} of predicted risk."
        )
    if _has(result, "brier"):
        yield "Overall accuracy was measured by the Brier score, plain and scaled."
    if found := _present(result, _RECLASSIFICATION):
        yield f"Risk categories were cut at {_percents(result.plan.cuts)}; reclassification was summarised by {found}."
    if _has(result, "net_benefit"):
        yield f"Net benefit was estimated at {_percents(result.plan.thresholds)}, and drawn as a decision curve."
    if options.timed and _has(result, "brier"):
        yield (
            "Measures that divide people into cases and controls weighted them by the inverse probability of "
            "remaining uncensored, from the reverse Kaplan–Meier curve."
        )
    if options.timed:
        tests = ", and the variance of the χ² tests allowed for it" if _has(result, "hl") else ""
        yield f"Censoring was assumed to be independent of risk{tests}."


def _uncertainty(result: Result) -> Iterator[str]:
    plan, measures = result.plan, result.measures
    imputations = result.participants.imputations
    each = " of each imputation" if imputations > 1 else ""
    resamples = f"{replicates_each(plan.bootstrap, imputations):,} bootstrap resamples{each}"
    if result.apparent and plan.bootstrap:
        yield f"Performance is apparent. Its standard errors came from {resamples}, refitting both models in each."
        if measures["corrected"].notna().any():
            yield "The same resamples gave Harrell's correction for optimism (internal validation)."
    elif result.apparent:
        yield "Performance is apparent, with no correction for optimism and no intervals, as no bootstrap was run."
    elif plan.bootstrap:
        yield f"Standard errors were analytic where a formula exists, and otherwise from {resamples}."
    else:
        yield "Standard errors were analytic; measures that need the bootstrap have no interval."
    if measures["lower"].notna().any():
        yield "Intervals are 95% Wald intervals, on a logit or log scale where the measure is bounded,"
        yield "except that those of the calibration index are cut at 0."
    if result.curves.calibration["lower"].notna().any():
        band = replicates_each(BAND_REPLICATES, imputations)
        yield f"The calibration band is pointwise, from {band} resamples{each} with the risks held fixed."
    yield f"The random seed was {plan.seed}."


def _has(result: Result, measure: str) -> bool:
    return bool((result.measures["measure"] == measure).any())


def _present(result: Result, names: dict[str, str]) -> str:
    return listing([words for measure, words in names.items() if _has(result, measure)])


def _percents(risks: Iterable[float]) -> str:
    return listing([percent(risk) for risk in risks])
