"""The results of `compare` or `validate` by topic, as a paper presents them."""

import platform
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from riskbook.analyses.result import LABELS, Result
from riskbook.errors import Undefined
from riskbook.report import summary
from riskbook.report.methods import horizon_words
from riskbook.report.participants import risk_words
from riskbook.report.tables import Table, assemble, cell, format_p, format_value, show
from riskbook.report.text import Text, counted, paragraphs, percent, together

TOPICS = {
    "Fit": ("lr_chisq", "wald_chisq", "r2", "bic"),
    "Discrimination": ("c_harrell", "c_uno", "auc"),
    "Calibration": ("oe_ratio", "calibration_slope", "ici"),
    "Tests of calibration": ("hl", "rc"),
    "Overall accuracy": ("brier", "scaled_brier"),
    "Reclassification": ("reclassified", "nri_events", "nri_nonevents", "nri", "nri_km", "nri_free", "idi"),
    "Net benefit": ("net_benefit",),
    summary.PAPER: ("hl_paper", "rc_paper", "nri_paper", "idi_paper"),
}
_PACKAGES = ("riskbook", "numpy", "scipy", "pandas", "numba", "matplotlib", "papermill")


def measures_table(result: Result, title: str, measures: Sequence[str] | None = None) -> Text:
    """Show some `measures`; by default, those of the topic called `title`. Any that are undefined are skipped."""
    rows = result.measures[result.measures["measure"].isin(measures or TOPICS[title])]
    sections = summary.sections(replace(result, measures=rows, table=None))
    return together(Text(summary.section_html(section._replace(title=title))) for section in sections)


def topic_tables(result: Result, *topics: str) -> Text:
    """Show the topics that have a value, or say that none has."""
    tables = together(measures_table(result, topic) for topic in topics)
    return tables if tables.html else paragraphs("These measures are not defined here; the notes say why.")


def reclassification_tables(result: Result) -> Text:
    """Show who moves between categories, and the measures of it."""
    if result.table is None:
        return paragraphs("Reclassification needs two models.")
    section = summary.reclassification(result.table)
    if not result.options.timed:
        section = section._replace(note=section.note.replace(" by the horizon", ""))
    return together([Text(summary.section_html(section)), topic_tables(result, "Reclassification")])


def gaps_table(result: Result) -> Table | Text:
    """Show E50 and E90, the median and 90th percentile of the gaps whose mean is the ICI."""
    errors = result.curves.errors.set_index("model").rename(columns=str.upper)
    if errors.empty:
        return Text("")
    table = errors.T.rename(columns=str.capitalize if len(result.models) == 2 else {"new": "Estimate"})
    note = "The median and 90th percentile of the gap, as a fraction. They have no interval or correction."
    return show(table.rename_axis("Measure"), "Gap between predicted risk and the smooth curve", ".4f", note)


def figure_or_reason(plot: Callable[[Result], Figure], result: Result) -> Figure | Text:
    """Draw a figure, or say why there is none."""
    try:
        return plot(result)
    except Undefined as reason:
        return paragraphs(str(reason))


def abstract(result: Result) -> Text:
    """State the main numbers in a few sentences, and pass no verdict."""
    people, present = (
        result.participants,
        set(zip(result.measures["measure"], result.measures["model"], strict=True)),
    )
    by = f" by {horizon_words(result)}" if result.options.timed else ""
    opening = (
        f"Among {people.analysed:,} people there {'was' if people.cases == 1 else 'were'} "
        f"{counted(people.cases, 'case')}{by}; observed risk was {risk_words(people.observed_risk)}."
    )
    sentences = [opening]
    for names in (("auc", "c_harrell"), ("oe_ratio",), ("calibration_slope",)):
        for name in [n for n in names if all((n, model) in present for model in result.models)][:1]:
            found = {m: _with_interval(result.get(name, m)) for n, m in present if n == name}
            label = "The ratio of observed to expected risk" if name == "oe_ratio" else LABELS[name]
            both = (
                f"{found['old']} for the old model and {found['new']} for the new" if "old" in found else ""
            )
            change = f", a difference of {found['difference']}" if "difference" in found else ""
            sentences.append(f"{label} was {both or found['new']}{change}.")
    for name in ("lr_chisq", "wald_chisq"):
        if (name, "difference") in present:
            test = result.get(name)
            p = f"P={format_p(test['p'])}".replace("=<", "<")
            sentences.append(f"{LABELS[name]} was {test['estimate']:,.1f} on {test['df']:g} df ({p}).")
    closing = "Brackets hold 95% intervals. " * bool(result.measures["lower"].notna().any())
    if result.apparent:
        closing += "These estimates are apparent: the models were fitted to the same people."
    else:
        closing += "Risks were held fixed: this is external validation if these people had no part in developing them."
    return paragraphs(" ".join(sentences), closing)


def models_table(result: Result, source: str) -> Table:
    """Name the data, by the file's name alone, and the models."""
    rows = {"Data": Path(source).name}
    for name, model in result.models.items():
        rows[f"{name.capitalize()} model" if len(result.models) == 2 else "Model"] = model
    return _pairs(rows, "What was analysed")


def settings_table(result: Result, reading: Mapping[str, Any]) -> Table:
    """List the options and versions that decide the result. `reading` holds the keywords of `read_table`."""
    plan, options = result.plan, asdict(result.options)
    if not (result.apparent and result.options.timed):
        del options["ties"]
    options |= {"cuts": list(map(percent, plan.cuts)), "thresholds": list(map(percent, plan.thresholds))}
    options |= {"bootstrap": plan.bootstrap, "seed": plan.seed, **reading}
    rows = {f"--{name.replace('_', '-')}": _spelt(v) for name, v in options.items() if v not in (None, [])}
    versions = ", ".join(f"{package} {metadata.version(package)}" for package in _PACKAGES)
    return _pairs(
        rows | {"Software": f"{versions}, Python {platform.python_version()}"}, "Options and versions"
    )


def _with_interval(row: pd.Series) -> str:
    estimate, lower, upper = (format_value(row[name], ".3f") for name in ("estimate", "lower", "upper"))
    return estimate if pd.isna(row["lower"]) else f"{estimate} ({lower} to {upper})"


def _spelt(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _pairs(rows: Mapping[str, str], caption: str) -> Table:
    body = [[cell("th", name, scope="row"), cell("td", text, "text")] for name, text in rows.items()]
    return assemble([], [body], caption)
