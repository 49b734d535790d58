"""Write a model out in full, so that a reader can compute a risk."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from riskbook.columns import fold
from riskbook.models.equations.printed import PrintedModel
from riskbook.models.equations.rate_equation import RateEquation
from riskbook.models.fitted.model import GLOBAL, Model
from riskbook.models.updated import UpdatedModel
from riskbook.report import digits
from riskbook.report.document import Block, Column, Entry, Grid, Paragraph, facts, pivot
from riskbook.report.prose import counted, listing
from riskbook.report.sections.ratios import calls, ratio, ratio_name, term_label
from riskbook.report.tables import format_p, format_value
from riskbook.solvers.newton import INTERCEPT

MOST_STRATA = 20  # whose baselines are listed
_MODEL_FILE = "the model file that “riskbook fit” writes"


@dataclass(frozen=True)
class Context:
    """What is known of a model from the analysis that it is in.

    `horizons` are in the model's unit. `titles` and `ones` are as in `Findings` and `Characteristics`.
    """

    heading: str = "Model"
    horizons: list[float] = field(default_factory=list)
    titles: Mapping[str, str] = field(default_factory=dict)
    ones: Mapping[str, str] = field(default_factory=dict)
    alone: bool = True  # under its `overview`, and with no baseline
    with_ratios: bool = True  # unless another table has them


def specification(model: Any, context: Context) -> Iterator[Block]:
    """Show a fitted model's coefficients and baseline, or an equation; nothing for a model that has neither."""
    if isinstance(model, Model):
        model = model.shareable
        yield from _coefficient_tables(model, context)
        yield from _proportional_hazards(model, context) if context.alone else ()
        yield from _baseline(model, context)
        if model.offset:
            yield from specification(model.offset.model, Context(f"{context.heading}, {model.offset.term}"))
    elif isinstance(model, UpdatedModel):
        yield from _update_table(model, context)
    elif isinstance(model, PrintedModel | RateEquation):
        yield facts(f"{context.heading}: equation", _equation(model), " ".join(_glossary(model, context)))


def overview(model: Model) -> Grid:
    """Say what was fitted, to whom, and how well."""
    both = ", of both causes' models together" if model.has_competing else ""
    rows = {
        "Model": model.kind.capitalize() + (f", {model.ties.capitalize()}'s ties" if model.ties else ""),
        "Formula": model.formula,
        "People": f"{model.n:,}",
        "Events": f"{model.events:,}",
        "Competing events": f"{model.competing_events or 0:,}" if model.has_competing else "",
        "Strata": f"{len(model.strata_levels):,}, of {model.strata}" if model.strata else "",
        "Imputations": f"{len(model.equations)}, pooled by Rubin's rules" if len(model.equations) > 1 else "",
        "Log-likelihood": format_value(model.loglik, ",.2f") + both,
        "R²": "" if model.r2 is None else f"{model.r2:.3f} (Nagelkerke's){both}",
        "BIC": "" if model.bic is None else f"{model.bic:,.1f}{both}",
    }
    return facts("", rows)


def recipe(models: list[Model]) -> Iterator[Paragraph]:
    """Say how the tables give a person's risk."""
    ways = dict.fromkeys(text for model in models for text in _recipe(model))
    if ways:
        yield Paragraph(" ".join(ways), "To compute a risk.")


def _coefficient_tables(model: Model, context: Context) -> Iterator[Grid]:
    def table(
        cause: str, summary: pd.DataFrame, events: str, with_ratios: bool, *notes: str
    ) -> Iterator[Grid]:
        fitted = [] if context.alone else [f"Fitted to {model.n:,} people with {events}."]
        entries = _terms(model, summary, context, with_ratios)
        note, order = " ".join([*fitted, *notes]), [_ratio_column(model)]
        return pivot(f"{context.heading}: coefficients{cause}", "Term", entries, note, order)

    cause, notes = (
        " for the event" if model.has_competing else "",
        [*_coding(model), *_glossary(model, context)],
    )
    yield from table(cause, model.summary, counted(model.events, "event"), context.with_ratios, *notes)
    if model.competing is not None:
        events = counted(model.competing_events or 0, "competing event")
        yield from table(" for the competing event", model.competing, events, True)


def _ratio_column(model: Model) -> Column:
    return Column(f"{ratio_name(model).capitalize()} (95% CI)")


def _terms(model: Model, summary: pd.DataFrame, context: Context, with_ratios: bool) -> Iterator[Entry]:
    sizes = np.maximum(summary["coef"].abs(), summary["se"])
    decimals = max((digits.decimals_for([size], 3, 4) for size in sizes), default=0)
    for (name, term), size in zip(summary.iterrows(), sizes, strict=True):
        form = f".{decimals}f" if 1e-4 <= size < 1e4 else ".3e"
        cells = {"Coefficient": format_value(term["coef"], form), "SE": format_value(term["se"], form)}
        cells["P"] = format_p(term["p"])
        if with_ratios and name != INTERCEPT:
            cells[_ratio_column(model).heading] = ratio(term, 3)
        if model.timed and not context.alone:
            cells["Centre"] = format_value(model.centre[str(name)], ".10g")
        yield "", term_label(str(name), context.titles), cells


def _proportional_hazards(model: Model, context: Context) -> Iterator[Grid]:
    if (tests := model.proportional_hazards) is None:
        return
    rows = [
        (
            "",
            "All terms" if term == GLOBAL else term,
            {"χ²": f"{chisq:.2f}", "df": f"{df:g}", "P": format_p(p)},
        )
        for term, chisq, df, p in tests.itertuples()
    ]
    note = (
        "Grambsch and Therneau's test, on the Kaplan–Meier scale of time. A small P means that the term's hazard "
        "ratio changes over follow-up: stratify by it, or cut follow-up at the horizon that matters."
    )
    yield from pivot(f"{context.heading}: proportional hazards", "Term", rows, note)


def _glossary(model: Any, context: Context) -> Iterator[str]:
    titled = [name for name in model.columns if fold(context.titles.get(name, name)) != fold(name)]
    if titled:
        yield f"Columns: {'; '.join(f'{name} is {context.titles[name]}' for name in titled)}."
    coded = getattr(model, "labels", {})
    for name in model.columns:
        if name in context.ones and name not in coded:
            yield f"{name} is 1 for “{context.ones[name]}”, and otherwise 0."


def _coding(model: Model) -> Iterator[str]:
    design = model.design
    for factor in design.formula.factors:
        if design.levels.get(factor.text):
            yield f"The reference level of {factor.inner} is “{design.levels[factor.text][0]}”."
        elif coded := model.labels.get(factor.text):
            yield f"{factor.text} is {listing([f'{code} for “{label}”' for code, label in coded.items()])}."
        elif factor.text in design.knots:
            knots = [format_value(knot, ".6g") for knot in design.knots[factor.text]]
            yield f"The knots of {factor.text} are at {listing(knots)}."
    for text, (centre, sd) in design.scales.items():
        yield f"scale({text}) is ({text} {'+' if centre < 0 else '−'} {abs(centre):.10g}) / {sd:.10g}."
    if design.knots:
        yield "Splines have the basis of R's rms::rcs; the ratio of one of their terms means nothing alone."
    if design.formula.offsets:
        offset = design.matrix_names[-1]
        centred = f" and the centre {format_value(model.centre[offset], '.10g')}" if model.timed else ""
        yield f"The term {offset} has the fixed coefficient 1{centred}."


def _baseline(model: Model, context: Context) -> Iterator[Block]:
    if not (model.timed and context.horizons):
        return
    if len(model.strata_levels) > MOST_STRATA:
        yield Paragraph(f"The baselines of the {len(model.strata_levels):,} strata are in {_MODEL_FILE}.")
        return
    cumulative = model.baseline(context.horizons)
    if model.has_competing:
        columns = [Column(cause, ("Cumulative hazard",)) for cause in ("Event", "Competing event")]
    else:
        columns, cumulative = [Column("Survival, S₀")], np.exp(-cumulative)
    by = context.titles.get(model.strata or "", model.strata)
    entries = (
        (f"{by}: {stratum}" if stratum else "", _by(time, model.time_unit), {column: f"{value:.6f}"})
        for s, stratum in enumerate(model.strata_levels or [""])
        for t, time in enumerate(context.horizons)
        for column, value in zip(columns, cumulative[:, s, t], strict=True)
    )
    note = " ".join(_coding(model)) if model.summary.empty else ""  # of an offset alone
    yield from pivot(f"{context.heading}: baseline, at the centre", "Time", entries, note)


def _recipe(model: Model) -> Iterator[str]:
    if not model.timed:
        yield (
            "In a logistic model, the linear predictor L is the intercept plus the sum of coefficient × term. "
            "Risk is 1 / (1 + exp(−L))."
        )
    else:
        yield "The linear predictor L is the sum of coefficient × (term − centre)."
        yield "The baseline is that of a person at the centre."
        if model.has_competing:
            yield (
                "Each cause's hazard is its baseline times exp(L), with its own coefficients. Cumulative incidence "
                f"needs both baselines at every time; they are in {_MODEL_FILE}."
            )
        else:
            yield "Risk by a time is 1 − S₀^exp(L)."
    if calls(model, "log", "log1p"):
        yield "Here log is the natural logarithm."
    if len(model.equations) > 1:
        yield f"These values are pooled over imputations; each imputation's own equation is in {_MODEL_FILE}."


def _by(time: float, unit: str | None) -> str:
    count = f"{time:.6g}"
    return f"By {count} {unit.removesuffix('s') if count == '1' else unit}" if unit else f"By time {count}"


def _update_table(model: UpdatedModel, context: Context) -> Iterator[Grid]:
    labels = [_by(time, model.time_unit) for time in model.horizons] or ["Everyone"]
    entries = (
        ("", label, {"Intercept": digits.fixed(intercept, 4), "Slope": digits.fixed(slope, 4)})
        for label, (intercept, slope) in zip(labels, model.summary.to_numpy(), strict=True)
    )
    link = "ln(−ln(1 − risk))" if model.timed else "logit(risk)"
    note = f"The updated {link} is the intercept plus the slope times the original {link}."
    note += f" Fitted to {model.n:,} people with {counted(model.events, 'event')}."
    return pivot(f"{context.heading}: intercept and slope", "", entries, note)


def _equation(model: PrintedModel | RateEquation) -> dict[str, str]:
    rows = {"Name": model.description}
    if isinstance(model, PrintedModel):
        rows |= model.written()
    else:
        rows |= [*model.score.preamble(), ("Score", model.score.text)]
        rows["Rate"] = f"A baseline for each age × exp(score), scaled to the rates of “{model.rates.name}”"
        rows["Competing rates"] = model.deaths.name if model.deaths else "Not allowed for"
        mix = f"“{model.population.name}”" if model.population else "this cohort's cases"
        rows["Case mix"] = f"From {mix}"
    ranges = [f"{name} from {each.low:g} to {each.high:g}" for name, each in model.score.ranges.items()]
    return rows | {"Made for": listing(ranges)}
