"""Parts of a result's report, for a notebook or a chapter that tells its own story."""

from collections.abc import Sequence
from dataclasses import replace

from riskbook.evaluation.findings import Findings
from riskbook.report import paper
from riskbook.report.document import Block, Paragraph
from riskbook.report.formats.markup import Fragment, fragment
from riskbook.report.sections.counts import movement_tables
from riskbook.report.sections.measure_tables import everyones_rows, measure_table
from riskbook.report.sections.subgroups import subgroup_table
from riskbook.report.wording import Words

# Sections of the reports of release 0.2.0, which a teacher's copy of a chapter may name.
_MERGED = dict.fromkeys(("Discrimination", "Overall accuracy", "Calibration", "Net benefit"), "Performance")
_MERGED["Classification"] = "Other measures"


def show_measures(
    result: Findings, caption: str, measures: Sequence[str], *, subgroups: bool = False
) -> Fragment:
    """Show some `measures` with their intervals, for everyone or for each of the `subgroups` too.

    A measure that has no value here is skipped.
    """
    words = Words(result)
    words.check(measures)
    by_group = subgroup_table(words, f"{caption}, by subgroup", measures, words.horizons) if subgroups else ()
    return fragment([*measure_table(words, caption, everyones_rows(words, measures)), *by_group])


def show_reclassification(result: Findings, caption: str | None = None) -> Fragment:
    """Show the reclassification table of each pair of models, at each horizon."""
    return fragment(replace(grid, caption=caption or grid.caption) for grid in movement_tables(Words(result)))


def show_section(result: Findings, *titles: str) -> Fragment:
    """Show the parts of the report or its supplement that have these headings, such as "Summary" or "Methods"."""
    whole = paper.report(result)
    sections = whole.sections | whole.supplement
    blocks: list[Block] = []
    for title in filter(sections.__contains__, dict.fromkeys(_MERGED.get(each, each) for each in titles)):
        if len(titles) > 1:
            blocks.append(Paragraph("", title))
        blocks += sections[title]
    absent = " or ".join(f"“{title}”" for title in titles)
    known = ", ".join(sections)
    return fragment(
        blocks or [Paragraph(f"The report on this analysis has no section {absent}. It has: {known}.")]
    )
