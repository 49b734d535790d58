"""Tables of cases by predicted risk: who changes category, and over person-years each decile's cases."""

from collections.abc import Iterator
from dataclasses import replace

from riskbook.report import digits
from riskbook.report.document import Entry, Grid, pivot
from riskbook.report.prose import those_true
from riskbook.report.reclassification_table import LINES, crossed
from riskbook.report.wording import Words


def movement_tables(words: Words) -> Iterator[Grid]:
    """One for each pair of models and each horizon."""
    for (of, against, horizon), table in words.findings.tables.items():
        censored = words.groups(horizon)[0].censored_early
        lines = {line: text for line, text in LINES.items() if line != "controls" or censored}
        grid = crossed({"": table}, (words.heading(against), words.heading(of)), lines)
        is_held_out = {of, against} & set(words.refitted) and words.cross_validated
        counts = "Counts and the shares who moved are"
        note = {
            grid.note: True,
            "People who are neither cases nor controls were censored earlier; observed risk allows for them.": censored,
            f"Risks are held out{words.shown_split}.": is_held_out,
            "The measures average over several splits.": is_held_out and words.averages_splits,
            f"{counts} unweighted; observed risks are weighted.": words.weighted,
            f"{counts} not weighted for delayed entry, as the measures are.": words.people.entry_quartiles,
            "Counts are means over the imputations.": words.imputed,
        }
        models = f"{words.model(against)} and {words.model(of)}"
        caption = f"People by their risk of {words.outcome(horizon)}, under {models}"
        yield replace(grid, caption=caption, note=those_true(note))


def decile_table(words: Words) -> Iterator[Grid]:
    """Show observed and expected cases by decile, as Table 7 of Rosner and colleagues (2013) does."""
    if words.findings.deciles is None:
        return
    sums, entries = ["person_years", "observed", "expected"], list[Entry]()
    for model, deciles in words.findings.deciles.groupby("model", sort=False):
        band = words.heading(str(model)) if len(words.models) > 1 else ""
        decimals = 1 if (deciles["observed"] % 1).any() else 0
        each = deciles.set_index("decile")[sums]
        for name, (years, seen, due) in [*each.iterrows(), ("Total", each.sum())]:
            cells = {
                "Person-years": f"{years:,.0f}",
                "Observed": f"{seen:,.{decimals}f}",
                "Expected": f"{due:,.1f}",
                "Observed / expected": digits.fixed(seen / due if due else None, 2),
            }
            entries.append((band, str(name), cells))
    note = {"Weighted.": words.weighted, "Means over any imputations.": words.imputed or words.drawn}
    yield from pivot(f"Cases of {words.event}, by decile of risk", "Decile", entries, those_true(note))
