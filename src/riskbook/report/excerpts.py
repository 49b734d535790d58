"""Parts of a result's report, for a notebook or a chapter that tells its own story."""

from collections.abc import Sequence
from dataclasses import replace

from riskbook.errors import InputError
from riskbook.evaluation.findings import Findings
from riskbook.report import contents
from riskbook.report.document import Block, Paragraph, within_page
from riskbook.report.formats.markup import Fragment, fragment
from riskbook.report.sections.measure_tables import measure_tables, rows_of
from riskbook.report.sections.movement import movement_tables
from riskbook.report.sections.subgroups import subgroup_tables
from riskbook.report.wording import Words


def show_measures(
    result: Findings, caption: str, measures: Sequence[str], *, subgroups: bool = False
) -> Fragment:
    """Show some `measures` with their intervals, for everyone or for each of the `subgroups` too.

    A measure that has no value here is skipped.
    """
    words = Words(result)
    if unknown := [name for name in measures if name not in words.catalogue]:
        raise InputError(
            f"There is no measure {unknown[0]!r}. The measures are {', '.join(words.catalogue)}."
        )
    if subgroups:
        return fragment(within_page(subgroup_tables(words, measures, caption)))
    return fragment(within_page(measure_tables(words, caption, rows_of(words, measures))))


def show_reclassification(result: Findings, caption: str | None = None) -> Fragment:
    """Show the reclassification table of each pair of models, at each horizon."""
    return fragment(replace(grid, caption=caption or grid.caption) for grid in movement_tables(Words(result)))


def show_section(result: Findings, *titles: str) -> Fragment:
    """Show the parts of the report that have these headings, such as "Summary" or "Methods"."""
    sections = dict(contents.full(result).sections)
    blocks: list[Block] = []
    for title in filter(sections.__contains__, titles):
        if len(titles) > 1:
            blocks.append(Paragraph("", title))
        blocks += sections[title]
    absent = " or ".join(f"“{title}”" for title in titles)
    return fragment(blocks or [Paragraph(f"The report on this analysis has no section {absent}.")])
