"""Who changes category, for each pair of models and each horizon."""

from collections.abc import Iterator
from dataclasses import replace

from riskbook.report.document import Grid
from riskbook.report.reclassification_table import LINES, crossed
from riskbook.report.wording import Words


def movement_tables(words: Words) -> Iterator[Grid]:
    for (of, against, horizon), table in words.findings.tables.items():
        censored = words.groups(horizon)[0].censored_early
        lines = {line: text for line, text in LINES.items() if line != "controls" or censored}
        note = ""
        if censored:
            note += " People who are neither cases nor controls were censored earlier; observed risk allows for them."
        if {of, against} & set(words.refitted) and words.cross_validated:
            note += f" Risks are held out{words.shown_split}."
            if words.averages_splits:
                note += " The measures average over several splits."
        if words.weighted:
            note += " Counts and the shares who moved are unweighted; observed risks are weighted."
        elif words.people.entry_quartiles:
            note += (
                " Counts and the shares who moved are not weighted for delayed entry, as the measures are."
            )
        if words.imputed:
            note += " Counts are means over the imputations."
        grid = crossed({"": table}, (words.heading(against), words.heading(of)), lines)
        caption = f"People by their predicted risk of {words.outcome(horizon)}"
        yield replace(grid, caption=caption, note=grid.note + note)
