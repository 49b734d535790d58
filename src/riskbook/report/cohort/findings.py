"""The results of `compare` or `validate` by topic, as a paper presents them."""

import platform
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from riskbook.api.result import Result
from riskbook.errors import Undefined
from riskbook.measures.table import ReclassificationTable
from riskbook.report.cohort import summary
from riskbook.report.cohort.methods import horizon_words
from riskbook.report.cohort.participants import risk_words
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
    "Versions of the 2009 paper": ("hl_paper", "rc_paper", "nri_paper", "idi_paper"),
}
_TINTS = {1: "up", 0: "", -1: "down"}
_SUBJECTS = {
    "auc": "The AUC",
    "c_harrell": "Harrell's C",
    "oe_ratio": "The ratio of observed to expected risk",
    "calibration_slope": "The calibration slope",
    "lr_chisq": "The likelihood-ratio χ²",
    "wald_chisq": "The robust Wald χ²",
}
_PACKAGES = ("riskbook", "numpy", "scipy", "pandas", "numba", "matplotlib", "papermill")


def measures_table(result: Result, title: str, measures: Sequence[str] | None = None) -> Text:
    """Show some `measures`, skipping any that are undefined.

    By default they are those of the topic called `title`, each with the name by which the notes call it.
    """
    rows = result.measures[result.measures["measure"].isin(measures or TOPICS[title])]
    tables = []
    for _, table, note in summary.sections(replace(result, measures=rows, table=None)):
        shown = table.rename(lambda label: label.partition("\n")[0]) if measures else table
        tables.append(Text(summary.section_html(summary.Section(title, shown, note))))
    return together(tables)


def topic_tables(result: Result, *topics: str) -> Text:
    """Show the topics that have a value, or say that none has."""
    tables = together(measures_table(result, topic) for topic in topics)
    return tables if tables.html else paragraphs("These measures are not defined here; the notes say why.")


def crossed_table(result: Result) -> Table:
    """Show the people in each pair of categories, tinted by the way that they move."""
    table = _table_of(result)
    title, frame, note = summary.reclassification(table)
    head = [
        [cell("th", "Old model", "text", rowspan=2), cell("th", "New model", "span", colspan=len(frame))],
        [cell("th", name, scope="col") for name in frame],
    ]
    body = [
        [cell("th", label, scope="row")]
        + [cell("td", text, _TINTS[way]).replace("\n", "<br>") for text, way in zip(texts, ways, strict=True)]
        for (label, *texts), ways in zip(frame.itertuples(name=None), table.direction, strict=True)
    ]
    note = note if result.options.timed else note.replace(" by the horizon", "")
    return assemble(head, [body], title, f"{note} Orange cells move up, and blue cells down.{_basis(result)}")


def moves_table(result: Result) -> Table:
    """Count the cases and the controls who move down, stay and move up."""
    table = _table_of(result)
    groups = {"Cases": table.cases, "Controls": table.controls}
    if result.participants.censored_early:
        groups["Censored before the horizon"] = table.persons - table.cases - table.controls
    ways = {"Down": -1, "Same": 0, "Up": 1}
    counts = {
        name: {who: n[table.direction == way].sum() for who, n in groups.items()}
        for name, way in ways.items()
    }
    note = "The NRI allows for censoring, so it differs from one worked from these counts."
    note *= bool(result.participants.censored_early)
    return show(pd.DataFrame(counts), "Changes of category", ",.0f", (note + _basis(result)).strip())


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
            label = _SUBJECTS[name]
            both = (
                f"{found['old']} for the old model and {found['new']} for the new" if "old" in found else ""
            )
            change = f", a difference of {found['difference']}" if "difference" in found else ""
            sentences.append(f"{label} was {both or found['new']}{change}.")
    for name in ("lr_chisq", "wald_chisq"):
        if (name, "difference") in present:
            test = result.get(name)
            p = f"P={format_p(test['p'])}".replace("=<", "<")
            p = f"a mean over the imputations; pooled {p}" if people.imputations > 1 else p
            sentences.append(f"{_SUBJECTS[name]} was {test['estimate']:,.1f} on {test['df']:g} df ({p}).")
    closing = "Parentheses hold 95% intervals. " * bool(result.measures["lower"].notna().any())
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
    rows = {
        name.replace("_", " ").capitalize(): _spelt(v) for name, v in options.items() if v not in (None, [])
    }
    versions = ", ".join(f"{package} {metadata.version(package)}" for package in _PACKAGES)
    return _pairs(
        rows | {"Software": f"{versions}, Python {platform.python_version()}"}, "Options and versions"
    )


def _table_of(result: Result) -> ReclassificationTable:
    if result.table is None:
        raise Undefined("There is no reclassification with one model.")
    return result.table


def _basis(result: Result) -> str:
    unweighted = " Counts are unweighted." * (result.options.weights is not None)
    return unweighted + " Counts are means over the imputations." * (result.participants.imputations > 1)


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
