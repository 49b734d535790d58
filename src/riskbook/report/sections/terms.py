"""What each term adds to the others, as in Tables 1 and 2 of Cook and Ridker (2009)."""

from collections.abc import Callable, Iterator
from typing import Any

from riskbook.evaluation.findings import Contrast
from riskbook.report import digits
from riskbook.report.document import Column, Entry, Grid, pivot
from riskbook.report.prose import category_labels, listing, percent
from riskbook.report.sections import ratios
from riskbook.report.sections.measure_tables import basis, marked
from riskbook.report.wording import Words

_TESTS = ("lr_chisq", "wald_chisq")
OF_EACH_FIT = ("r2", "bic", "hl")  # which the first table gives for the full model too
_GAIN, _WITHOUT = ("What it adds",), ("The model without it",)
Cells = Iterator[tuple[Column, Any]]  # a row of measures, or a text


def term_names(words: Words) -> dict[Contrast, str]:
    """By each contrast, the term that it is about."""
    typed = ratios.fitted(words)[words.reference].design.formula.term_names
    labels = (ratios.term_label(term, words.titles) for term in typed)
    return dict(zip(words.findings.contrasts, labels, strict=True))


def gain_table(words: Words, with_fit: bool) -> Iterator[Grid]:
    """Each term's ratio, test and gain in discrimination; and perhaps the fit of the model without it."""
    full, ranking = ratios.fitted(words)[words.reference], words.discrimination or "auc"
    ratio = Column(ratios.ratio_name(full).capitalize())
    tests = {name: Column(words.label(name), _GAIN) for name in _TESTS}
    changes = [ranking, *(name for name in words.plan.measures if words.catalogue[name].difference)]
    gains = tests | {name: Column(f"Change in {words.label(name)}", _GAIN) for name in changes}
    fits = {name: Column(words.label(name), _WITHOUT) for name in ("r2", "bic", ranking, "hl") if with_fit}
    entries, shown, lacking = list[Entry](), [], ""

    def add(term: str, columns: dict[str, Column], about: str | Contrast) -> None:
        for name, column in columns.items():
            if row := words.row(name, about, words.last):
                shown.append(row)
                is_bare = column == fits.get(ranking)  # its change has the interval
                text = digits.with_limits(digits.estimate(row).parts[0]) if is_bare else marked(row)
                entries.append(("", term, column, text))

    add("None (full model)", fits, words.reference)
    for pair, term in term_names(words).items():
        add(term, gains, pair)
        add(term, fits, pair.against)
        for name in (names := ratios.added(words, pair).get(pair.of, [])):
            is_level = len(names) > 1 or name.partition("[")[0] in ratios.reference_levels(full)
            label = ratios.term_label(name, words.titles) if is_level else term
            entries.append(("", label, ratio, ratios.ratio(full.summary.loc[name])))
        if not names:
            lacking = " A spline has no one ratio, and nor has a term that shares a column with another."
    note = f"{ratios.key(words, [full])}{lacking} {basis(words, shown)}"
    caption = f"Each term, left out in turn from the full model for {words.outcome(words.last)}"
    return pivot(caption, "Term", entries, note, [ratio, *gains.values(), *fits.values()])


def movement_table(words: Words) -> Iterator[Grid]:
    """Who changes category when each term is added last, and whether they were right to."""
    moved, test = ("Reclassified, %",), (words.label("rc"),)
    categories = category_labels(words.plan.cuts) if words.plan.cuts else []

    def cells(pair: Contrast) -> Cells:
        yield Column("All", moved), words.row("reclassified", pair, words.last)
        if table := words.findings.tables.get((*pair[:2], words.last)):
            movers = table.persons * (table.direction != 0)
            for at in range(1, len(categories) - 1):
                yield Column(f"Of {categories[at]}", moved), _share(movers[at].sum(), table.persons[at].sum())
            yield Column("Correct", moved), _share(movers[table.correct].sum(), movers[table.large].sum())
        for row in words.rows:
            if (row.measure, row.against, row.horizon, row.group) == ("rc", pair.against, words.last, "all"):
                yield Column("Full model" if row.model == pair.of else "Without it", test), row
        for name in filter(words.has, ("nri_events", "nri_nonevents", "nri", "nri_km", "idi")):
            yield Column(words.label(name), _GAIN), words.row(name, pair, words.last)

    note = "Changes are from the model without the term to the full model."
    if words.findings.tables:
        held_out = f" held-out risks{words.shown_split}" if words.cross_validated else " the risks"
        note += (
            f" Risk is cut at {listing([percent(cut) for cut in words.plan.cuts])}. The shares of a category, and "
            f"the share correct, are plain counts of{held_out}. A move is correct if its cell's observed risk reaches "
            "the new category; only cells of 20 people or more count."
        )
    return _by_term(words, "Reclassification by each term", cells, note)


def further_table(words: Words) -> Iterator[Grid]:
    """What each term adds to the measures that the paper's tables lack."""

    def cells(pair: Contrast) -> Cells:
        if "scaled_brier" not in words.plan.measures:  # or else it is in the first table
            yield Column(words.label("scaled_brier")), words.row("scaled_brier", pair, words.last)
        yield Column(words.label("nri_free")), words.row("nri_free", pair, words.last)
        for at in words.plan.thresholds:
            column = Column(f"at {percent(at)}", (words.label("net_benefit"),))
            yield column, words.row("net_benefit", pair, words.last, threshold=at)

    return _by_term(words, "What each term adds to other measures", cells, "")


def _by_term(words: Words, caption: str, cells: Callable[[Contrast], Cells], note: str) -> Iterator[Grid]:
    entries, rows = list[Entry](), []
    for pair, term in term_names(words).items():
        for column, cell in cells(pair):
            if cell and not isinstance(cell, str):
                rows.append(cell)
                cell = marked(cell)
            entries.append(("", term, column, cell))
    caption += f", for {words.outcome(words.last)}"
    return pivot(caption, "Term", entries, f"{note} {basis(words, rows)}".strip())


def _share(part: float, whole: float) -> str:
    return digits.with_limits(f"{100 * part / whole:.1f}") if whole else ""
