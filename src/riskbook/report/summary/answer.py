"""The summary's paragraphs in order, and the first of them: who was studied, and with which models."""

from collections.abc import Iterator

from riskbook.errors import option
from riskbook.evaluation.censoring import AUTO
from riskbook.evaluation.findings import Group
from riskbook.report import digits
from riskbook.report.document import Paragraph
from riskbook.report.prose import capital, counted, holding, listing
from riskbook.report.sections.origins import standing
from riskbook.report.summary import between_groups, performance, predictors
from riskbook.report.wording import UNNAMED, Words


def answer(words: Words) -> list[Paragraph]:
    """What is pooled over groups is a study's main result, and so comes first."""
    pooled, others = between_groups.paragraphs(words)
    parts = [
        ("", [*_setting(words), *standing(words), *_key(words)]),
        *(("Across groups.", sentences) for sentences in pooled),
        ("Predictors.", predictors.sentences(words)),
        ("Discrimination.", performance.discrimination(words)),
        ("Calibration.", performance.calibration(words)),
        ("Reclassification.", performance.reclassification(words)),
        ("Decisions.", performance.decisions(words)),
        *(("Subgroups.", sentences) for sentences in others),
    ]
    return [Paragraph(text, lead) for lead, part in parts if (text := " ".join(map(capital, part)))]


def _setting(words: Words) -> Iterator[str]:
    everyone = words.everyone
    yield _outcome(words)
    yield _counts(words, everyone)
    if everyone.clusters:
        yield f"Each row is counted as a person, and the rows form {counted(everyone.clusters, 'cluster')}."
    observed = digits.risk(everyone.observed_risk)
    if words.weighted:
        there = f", in which the observed risk was {observed}" if observed else ""
        yield f"Every estimate is weighted to the population that they were sampled from{there}."
    elif observed:
        allowed = listing(
            holding({"censoring": everyone.censored_early, "delayed entry": words.options.entry})
        )
        allowing = f", allowing for {allowed}" if allowed else ""
        yield f"The observed risk was {observed}{allowing}."
    if everyone.unadjusted_risk is not None:
        yield from _dependent_censoring(words, everyone.unadjusted_risk)
    if words.imputed:
        yield f"Results are pooled over {words.people.imputations} imputations of missing values."


def _outcome(words: Words) -> str:
    text = f"The outcome was {words.event}"
    if words.event == UNNAMED and words.options.event != "event":
        text += f" (“{words.options.event}”)"
    if words.last is not None:
        text += f" {words.within(words.last)}"
    if words.over_person_years:
        if words.options.landmark:
            text += f", from a landmark at {words.time(words.options.landmark)}"
    elif words.people.risk_from:
        text += f", for people who reach {words.time(words.people.risk_from)} {words.free}"
    return f"{text}."


def _counts(words: Words, everyone: Group) -> str:
    text = f"Among {everyone.people:,} people"
    if everyone.person_years:
        text += f", followed for {everyone.person_years:,.0f} person-years,"
    elif words.last and everyone.people < words.people.analysed:
        text += f" who had entered by {words.time(words.last)}"
    text += f" there {'was' if everyone.cases == 1 else 'were'} {counted(everyone.cases, 'case')}"
    if everyone.competing:
        text += f" and {counted(everyone.competing, 'competing event')}"
    if words.left_out:
        text += f"; a missing value left out {counted(words.left_out, 'other person', 'other people')}"
    return f"{text}."


def _dependent_censoring(words: Words, unadjusted: float) -> Iterator[str]:
    what = "Drop-out" if words.people.entry_quartiles is None else "Entry or drop-out"
    cause = "depended on risk" if words.plan.censoring == AUTO else f"was modelled on {words.plan.censoring}"
    but = ", but for Harrell's C" if "c_harrell" in (words.discrimination, *words.plan.measures) else ""
    yield f"{what} {cause}, and the estimates allow for that{but}."
    yield f"The plain {words.method} risk, which does not, was {digits.risk(unadjusted)}."
    is_death = any(word in words.event.casefold() for word in ("death", "dead", "died", "mortality"))
    if not (words.competing or is_death) and words.everyone.censored_early:
        yield (
            "If many of those who dropped out had died, these are the risks of people who cannot die first: "
            f"name the deaths with {option.competing_code}."
        )


def _key(words: Words) -> Iterator[str]:
    if words.has_intervals:
        yield "Parentheses hold 95% confidence intervals."
    elif words.cross_validated or not words.refitted:
        yield "The estimates of performance have no confidence intervals, so no verdict is drawn from them."
    if earlier := words.times[:-1]:
        yield f"The report also gives results {words.within(*earlier)}."
