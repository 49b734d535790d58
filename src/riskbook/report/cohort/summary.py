"""A result or a fitted model as tables of text, for the terminal and the notebook."""

import math
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from riskbook.api.result import LABELS, Result
from riskbook.measures.catalogue import MEASURES
from riskbook.report.prose import category_labels
from riskbook.report.tables import MISSING, assemble, cell, format_p, format_value

if TYPE_CHECKING:
    from riskbook.measures.table import ReclassificationTable
    from riskbook.models.fitted import Model

PERFORMANCE = "Discrimination, calibration and net benefit"
IMPROVEMENT = "Reclassification, new against old"
FIT = "Tests and fit"
PAPER = "As in the 2009 paper, for reference only"
_PAPER_NOTE = "These do not allow fully for censoring or for fitting. Report the versions above."


class Section(NamedTuple):
    """A table of text, with its rows' labels in the index. A cell may have a second line, of detail."""

    title: str
    table: pd.DataFrame
    note: str = ""


def overview(result: Result) -> dict[str, str]:
    """Say who was analysed, and with which models."""
    people, options = result.participants, result.options
    facts = {"People": f"{people.analysed:,}" + (f" of {people.given:,}" * (people.given > people.analysed))}
    if options.timed:
        unit = f" {options.unit}" if options.unit else f", in the unit of {options.time_source}"
        facts["Horizon"] = f"{options.horizon:g}{unit}"
        facts["Events"] = f"{people.cases:,} by the horizon; {people.all_events:,} in all follow-up"
        if options.competing_code is not None:
            facts["Competing events"] = f"{people.competing:,} by the horizon"
        facts["Censored earlier"] = f"{people.censored_early:,}"
    else:
        facts["Events"] = f"{people.cases:,}"
    facts["Observed risk"] = _percent(people.observed_risk)
    for name, model in result.models.items():
        facts[f"{name.capitalize()} model" if len(result.models) > 1 else "Model"] = model
    if result.table is not None:
        facts["Categories"] = ", ".join(category_labels(result.table.cuts))
    return facts


def sections(result: Result) -> list[Section]:
    """Arrange the measures by topic, models side by side, with the 2009 paper's versions last."""
    measures = result.measures
    topics = measures["measure"].map(_topic)
    found = {
        topic: _measures_section(topic, measures[topics == topic], result)
        for topic in (PERFORMANCE, IMPROVEMENT, FIT, PAPER)
        if (topics == topic).any()
    }
    ordered = list(found.values())
    if result.table is not None:
        ordered.insert(PERFORMANCE in found, reclassification(result.table))
    return ordered


def reclassification(table: "ReclassificationTable") -> Section:
    """Show each cell's people, cases and observed risk."""

    def describe(persons: float, cases: float, observed: float, carried: bool) -> str:
        return (
            f"{_count(persons)} ({_count(cases)})\n{_percent(observed)}{'*' * carried}"
            if persons
            else MISSING
        )

    cells = np.frompyfunc(describe, 4, 1)(table.persons, table.cases, table.observed, table.carried)
    names = category_labels(table.cuts)
    note = "People (cases), then observed risk by the horizon."
    if table.carried.any():
        note += " * Nobody in the cell was followed to the horizon, so its risk is at least this."
    frame = pd.DataFrame(cells, pd.Index(names, name="Old \\ New"), names)
    return Section("People by category of risk", frame, note)


def model_overview(model: "Model") -> dict[str, str]:
    """Say what was fitted, and to whom."""
    ties = f", {model.ties.capitalize()}'s ties" if model.ties else ""
    facts = {
        "Model": model.kind.capitalize() + ties,
        "Formula": model.formula,
        "People": f"{model.n:,}",
        "Events": f"{model.events:,}",
    }
    if model.strata:
        facts["Strata"] = f"{len(model.strata_levels):,}, of {model.strata}"
    for label, value, form in (
        ("Log-likelihood", model.loglik, ",.2f"),
        ("R²", model.r2, ".3f"),
        ("BIC", model.bic, ",.1f"),
    ):
        if value is not None:
            facts[label] = format_value(value, form)
    return facts


def coefficients(model: "Model") -> Section:
    """Show each term's coefficient, and its ratio for a step on which the ratio can be read."""
    ratio = "Hazard ratio" if model.kind == "cox" else "Odds ratio"
    rows = []
    for position, term in enumerate(model.summary.itertuples()):
        size = max(abs(term.coef), term.se)
        step = 1 if 0.002 <= size <= 10 else 10.0 ** -math.ceil(math.log10(size))
        middle, low, high = (_ratio(step * value) for value in (term.coef, term.lower, term.upper))
        intercept = model.kind == "logistic" and position == 0
        effect = "" if intercept else f"{middle} ({low} to {high})" + f"\nper {step:g}" * (step != 1)
        rows.append([format_value(term.coef, ".4g"), format_value(term.se, ".3g"), effect, format_p(term.p)])
    columns = ["Coefficient", "SE", f"{ratio} (95%)", "P"]
    return Section("Coefficients", pd.DataFrame(rows, model.coef.index.rename("Term"), columns))


def html(result: Result) -> str:
    """Return the whole result as HTML, with all of its text escaped."""
    facts = [
        [cell("th", name, scope="row"), cell("td", text, "text")] for name, text in overview(result).items()
    ]
    notes = "".join(f"<li>{escape(note)}</li>" for note in result.notes)
    return (
        assemble([], [facts], "People and models").html
        + "".join(map(section_html, sections(result)))
        + f'<ul class="tex2jax_ignore mathjax_ignore">{notes}</ul>'
    )


def section_html(section: Section) -> str:
    """Return one table as HTML."""

    def lines(tag: str, text: str, **attributes: str) -> str:
        return cell(tag, text, "", **attributes).replace("\n", "<br>")

    table = section.table
    head = [cell("th", table.index.name, "text", scope="col"), *(cell("th", c, scope="col") for c in table)]
    body = [
        [lines("th", label, scope="row"), *(lines("td", text) for text in row)]
        for label, *row in table.itertuples(name=None)
    ]
    return assemble([head], [body], section.title, section.note).html


def _topic(name: str) -> str:
    if name.endswith("_paper"):
        return PAPER
    if name not in MEASURES or MEASURES[name].bounds is None:
        return FIT
    return IMPROVEMENT if MEASURES[name].pair else PERFORMANCE


def _measures_section(topic: str, measures: pd.DataFrame, result: Result) -> Section:
    headings = {"old": "Old", "new": "New", "difference": "New − old"}
    if len(result.models) == 1 or topic == IMPROVEMENT:
        headings = {measures["model"].iloc[0]: "Estimate"}
    rows: dict[str, dict[str, str]] = {}
    for row in measures.itertuples():
        at = "" if pd.isna(row.threshold) else f" at {100 * row.threshold:g}%"
        label = f"{LABELS[row.measure].removesuffix(' (2009 paper)')}{at}\n{row.measure}"
        rows.setdefault(label, {})[row.model] = _estimate(row)
    for estimates in rows.values():
        if estimates.keys() & result.models.keys():
            estimates.update(dict.fromkeys(result.models.keys() - estimates.keys(), MISSING))
    shown = [model for model in headings if any(model in estimates for estimates in rows.values())]
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="Measure"), shown).fillna("")

    key = {
        "Estimates are apparent.": result.apparent and topic in (PERFORMANCE, IMPROVEMENT),
        "[Corrected for optimism.]": measures["corrected"].notna().any(),
        "Intervals are 95%.": measures["lower"].notna().any(),
        "* Take care: see the notes.": measures["caveat"].notna().any(),
        _PAPER_NOTE: topic == PAPER,
    }
    return Section(topic, table.rename(columns=headings), " ".join(text for text in key if key[text]))


def _estimate(row: Any) -> str:
    size = max((abs(x) for x in (row.estimate, row.lower, row.upper) if math.isfinite(x)), default=0)
    if row.measure == "bic" or not pd.isna(row.df):
        decimals = 1 if size >= 1 else 3
    else:
        decimals = 3 if size >= 0.1 or size == 0 else 4 if size >= 0.001 else 6

    def number(value: float) -> str:
        return format_value(value, f",.{decimals}f" if not abs(value) >= 1e9 else ".3g")

    first = number(row.estimate) + "*" * (not pd.isna(row.caveat))
    if not pd.isna(row.corrected):
        first += f" [{number(row.corrected)}]"
    details = [
        f"{number(row.lower)} to {number(row.upper)}" * (not pd.isna(row.lower)),
        f"{row.df:g} df" * (not pd.isna(row.df)),
        "" if pd.isna(row.p) else f"P={format_p(row.p)}".replace("=<", "<"),
    ]
    return f"{first}\n{', '.join(filter(None, details))}".rstrip()


def _ratio(logarithm: float) -> str:
    with np.errstate(over="ignore"):
        value = np.exp(logarithm)
    return f"{value:.3f}" if 0.1 <= value < 10 else f"{value:.3g}"


def _percent(risk: float) -> str:
    return format_value(risk, ".2%" if 0 < risk < 0.01 else ".1%")


def _count(count: float) -> str:
    """Averages over imputations need not be whole."""
    return f"{count:,.1f}".removesuffix(".0")
