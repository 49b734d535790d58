"""What each term adds to the others, as in Tables 1 and 2 of Cook and Ridker (2009)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from riskbook.arrays import Floats
from riskbook.evaluation.findings import Contrast
from riskbook.measures.table import SMALLEST_CELL
from riskbook.report import digits
from riskbook.report.document import Column, Entry, Grid, pivot
from riskbook.report.prose import category_labels, percents
from riskbook.report.sections import ratios
from riskbook.report.sections.measure_tables import basis, measure_column
from riskbook.report.wording import Words

_TESTS = ("lr_chisq", "wald_chisq")
OF_EACH_FIT = ("r2", "bic", "hl")  # which the first table gives for the full model too
_GAIN, _WITHOUT = ("What it adds",), ("The model without it",)
Cells = Iterable[tuple[str, Column, Any]]  # a label, a column, and a row of measures or a text


def contrast_names(words: Words) -> dict[Contrast, str]:
    """By each contrast, the term that it is about; or the model, unless each term was left out."""
    if not words.each_term:
        return {pair: words.short(pair.of) for pair in words.pairs}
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

    def measures(term: str, columns: dict[str, Column], about: str | Contrast) -> Cells:
        for name, column in columns.items():
            row = words.row(name, about, words.last)
            is_bare = row and column == fits.get(ranking)  # its change has the interval
            yield term, column, row._replace(lower=None, upper=None, p=None) if is_bare else row

    cells, lacking = [*measures("None (full model)", fits, words.reference)], ""
    for pair, term in contrast_names(words).items():
        cells += [*measures(term, gains, pair), *measures(term, fits, pair.against)]
        for name in (names := ratios.added(words, pair).get(pair.of, [])):
            is_level = len(names) > 1 or name.partition("[")[0] in ratios.reference_levels(full)
            label = ratios.term_label(name, words.titles) if is_level else term
            cells.append((label, ratio, ratios.ratio(full.summary.loc[name])))
        if not names:
            lacking = " A spline has no one ratio, and nor has a term that shares a column with another."
    caption, note = "Each term, left out in turn from the full model", " ".join(ratios.key(words, [full]))
    return _table(words, caption, cells, note + lacking, [ratio, *gains.values(), *fits.values()])


def movement_table(words: Words) -> Iterator[Grid]:
    """Who changes category when each term is added last, and whether they were right to."""
    note = "Changes are from the model without the term to the full model."
    if words.findings.tables:
        held_out = f" held-out risks{words.shown_split}" if words.cross_validated else " the risks"
        note += (
            f" Risk is cut at {percents(words.plan.cuts)}. The shares of a category, and the share correct, are "
            f"plain counts of{held_out}. A move is correct if its cell's observed risk reaches the new category; "
            f"only cells of {SMALLEST_CELL} people or more count."
        )
    return _table(words, "Reclassification by each term,", _movements(words), note)


def _movements(words: Words) -> Cells:
    moved, test = ("Reclassified, %",), (words.label("rc"),)
    for pair, term in contrast_names(words).items():
        yield term, Column("All", moved), words.row("reclassified", pair, words.last)
        if table := words.findings.tables.get((*pair[:2], words.last)):
            people, movers = table.persons, table.persons * (table.direction != 0)
            for at, category in enumerate(category_labels(table.cuts)[1:-1], start=1):
                yield term, Column(f"Of {category}", moved), _share(movers[at], people[at])
            yield term, Column("Correct", moved), _share(movers[table.correct], movers[table.large])
        for row in words.overall:
            if (row.measure, row.against) == ("rc", pair.against):
                yield term, Column("Full model" if row.model == pair.of else "Without it", test), row
        for name in words.having("nri_events", "nri_nonevents", "nri", "nri_km", "idi"):
            yield term, Column(words.label(name), _GAIN), words.row(name, pair, words.last)


def further_table(words: Words) -> Iterator[Grid]:
    """What each term adds to the measures that the paper's tables lack."""
    wanted: list[tuple[str, float | None]] = [("nri_free", None)]
    wanted += [("net_benefit", at) for at in words.plan.thresholds]
    if "scaled_brier" not in words.plan.measures:  # or else it is in the first table
        wanted.insert(0, ("scaled_brier", None))
    cells = (
        (term, measure_column(words, name, at), words.row(name, pair, words.last, threshold=at))
        for pair, term in contrast_names(words).items()
        for name, at in wanted
    )
    return _table(words, "What each term adds to other measures,", cells)


def _table(
    words: Words, caption: str, cells: Cells, note: str = "", order: Sequence[Column] = ()
) -> Iterator[Grid]:
    entries, rows = list[Entry](), []
    for label, column, cell in cells:
        if cell and not isinstance(cell, str):
            rows.append(cell)
            cell = digits.cell(cell)
        entries.append(("", label, {column: cell}))
    caption += f" for {words.outcome(words.last)}"
    return pivot(caption, "Term", entries, f"{note} {basis(words, rows)}".strip(), order)


def _share(part: Floats, whole: Floats) -> str:
    return digits.with_limits(f"{100 * part.sum() / whole.sum():.1f}") if whole.sum() else ""
