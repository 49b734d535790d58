"""Tables of measures. They are laid out from the catalogue, so a new measure needs nothing here."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from riskbook.evaluation.scores import DIFFERENCE, EVERYONE
from riskbook.report import digits
from riskbook.report.document import Column, Entry, Estimate, Grid, pivot
from riskbook.report.prose import capital, percent, those_true
from riskbook.report.wording import Words

FIT = "likelihood"
SIDE_BY_SIDE = 2  # models; more go down the page
FEW_HORIZONS = 4  # for each to be in the main table
_ESTIMATE = Column("Estimate")
_RECOMMENDED = ("oe_ratio", "calibration_slope", "scaled_brier", "lr_chisq", "wald_chisq", "net_benefit")
MOVES = ("reclassified", "nri_events", "nri_nonevents")


def main_measures(words: Words) -> list[str]:
    """One of each kind, as the book recommends; or the user's own choice."""
    moves = MOVES if len(words.pairs) == 1 else ()
    chosen = () if words.is_update else words.plan.measures  # an update makes its own choice
    return words.having(words.discrimination, *_RECOMMENDED, *moves, *chosen)


def everyones_rows(words: Words, measures: Iterable[str]) -> list[Any]:
    """The whole cohort's rows of some measures, from the last horizon back. A model's fit is the same at each."""
    order = {name: at for at, name in enumerate(measures)}
    rows = [row for row in words.rows if row.measure in order and row.group == EVERYONE]
    rows = [row for row in rows if words.catalogue[row.measure].topic != FIT or row.horizon == words.last]
    return sorted(rows, key=lambda row: (-(row.horizon or 0), order[row.measure], row.threshold or 0))


def featured_rows(words: Words, measures: Iterable[str]) -> list[Any]:
    rows = everyones_rows(words, measures)
    return [row for row in rows if row.model in words.featured and not row.of] if words.each_term else rows


def main_rows(words: Words) -> list[Any]:
    """The main measures by the last horizon, and the leading ones by a few others."""
    earlier = words.leading if len(words.horizons) <= FEW_HORIZONS else []
    rows = featured_rows(words, main_measures(words))
    return [row for row in rows if row.horizon == words.last or row.measure in earlier]


def performance_table(words: Words, rows: Sequence[Any]) -> Iterator[Grid]:
    """The main table, which says why any of its usual measures has no value."""
    lost: dict[str, dict[str, None]] = {}
    for each in words.findings.omissions:
        is_usual = each.measure in ("auc", "c_age", "oe_ratio", "calibration_slope", "net_benefit")
        if is_usual and each.group == EVERYONE and not words.has(each.measure):
            lost.setdefault(each.reason, {})[words.catalogue[each.measure].label] = None
    why = [f"Left out, because {reason}: {'; '.join(names)}." for reason, names in lost.items()]
    whose = f" of {words.model(words.featured[0])}" if words.each_term else ""
    outcome = words.outcome(words.last if len({row.horizon for row in rows}) == 1 else None)
    return measure_table(words, f"Performance{whose} in predicting {outcome}", rows, *why)


def measure_table(words: Words, caption: str, rows: Sequence[Any], *notes: str) -> Iterator[Grid]:
    """Show each row in a cell: its estimate and interval, or its test."""
    note = " ".join([basis(words, rows), *notes]).strip()
    return _table(words, caption, [(row, digits.cell(row)) for row in rows], note)


def optimism_table(words: Words) -> Iterator[Grid]:
    """Show what the main measures are in the very people that the models were fitted to."""
    rows = [row for row in main_rows(words) if row.apparent is not None and row.df is None]
    rows = [row for row in rows if words.cross_validated or row.corrected is not None]
    cells = []
    for row in rows:
        apparent, corrected = digits.in_unit(row.measure, row.apparent, row.corrected)
        parts = [apparent, f"({corrected})"] if corrected else [apparent]
        text = Estimate(parts, {"apparent": apparent, "corrected": corrected})
        cells.append((row._replace(treat_all=None), text))
    is_corrected = any(row.corrected is not None for row in rows)
    note = {
        "Apparent values evaluate a model in the people that it was fitted to, and are optimistic.": True,
        "Corrected values, in parentheses, subtract the optimism that the bootstrap found.": is_corrected,
        "Report the cross-validated estimates of the other tables.": words.cross_validated,
    }
    return _table(words, "Apparent performance", cells, those_true(note))


def measure_column(words: Words, measure: str, threshold: float | None) -> Column:
    """For a table that has measures across the page."""
    label = words.label(measure)
    return Column(label) if threshold is None else Column(f"at {percent(threshold)}", (label,))


def _table(words: Words, caption: str, cells: Sequence[tuple[Any, str]], note: str) -> Iterator[Grid]:
    """Up to two models stand side by side. More go down the page, each beside its difference from the reference."""
    rows = [row for row, _ in cells]
    is_alone = all(row.model == rows[0].model and not row.of for row in rows)
    is_down = len(words.models) > SIDE_BY_SIDE and not is_alone
    is_dated = len({row.horizon for row in rows}) > 1
    entries, last = list[Entry](), list[Entry]()
    for row, text in cells:
        measure, topic = words.label(row.measure), words.catalogue[row.measure].topic
        when = words.within(row.horizon) if is_dated and topic != FIT else ""
        at = "" if row.threshold is None else f"at {percent(row.threshold)}"
        everyone = "" if row.of else digits.in_unit(row.measure, row.treat_all, row.estimate)[0]
        if is_down:
            band, (label, column) = _joined(measure, at, when), _down_the_page(words, row)
            entries.append((band, label, {column: text}))
            last.append((band, "Treating all", {column: everyone}))
        else:
            band = _joined(measure if at else topic if topic == "reclassification" else "", when)
            column = (
                _ESTIMATE if is_alone and len(words.featured) == 1 else Column(words.heading(row.subject))
            )
            entries.append((band, at or measure, {column: text}))
            entries.append((band, f"{at}, treating all", {column: everyone}))
    order = [_ESTIMATE, *(Column(words.heading(name)) for name in words.models)]
    return pivot(caption, "Model" if is_down else "Measure", [*entries, *last], note, order)


def _down_the_page(words: Words, row: Any) -> tuple[str, Column]:
    other = row.against if words.each_term else row.of
    if row.model == DIFFERENCE:
        against = "Full model − this" if words.each_term else f"Against {words.short(words.reference)}"
        return words.heading(other), Column(against)
    crossed = f", crossed with {words.heading(other)}" if row.of and row.model != other else ""
    return words.heading(row.model) + crossed, _ESTIMATE


def _joined(*phrases: str) -> str:
    return capital(", ".join(filter(None, phrases)))


def basis(words: Words, rows: Sequence[Any]) -> str:
    """Say which risks some rows describe. Tests are of a formula's full fit, but of an estimator's held-out risks."""

    def any_of(models: list[str], rules: set[str]) -> bool:
        ruled = (row for row in rows if words.catalogue[row.measure].rule in rules)
        return any({row.model, row.of, row.against} & set(models) for row in ruled)

    formulas = [name for name in words.refitted if name not in words.estimators]
    of = " of the models fitted here" if words.fixed else ""
    kind = "cross-validated" if words.cross_validated else "apparent"
    whole = {"test", "paper", "likelihood"}
    subject = "A formula's tests" if words.estimators else "Tests"
    if any(words.catalogue[row.measure].rule in whole and row.df is None for row in rows):
        subject += " and measures of fit"
    note = {
        f"Estimates{of} are {kind}.": any_of(words.refitted, {"held out"}),
        "Parentheses hold 95% confidence intervals.": any(row.lower is not None for row in rows),
        f"{subject} use the models as fitted to everyone.": any_of(formulas, whole),
        "So do the 2009 paper's versions, whose P values ignore that.": any_of(formulas, {"paper"}),
        f"Tests that involve {words.several(words.estimators)} use held-out risks{words.shown_split}.": (
            words.cross_validated and any_of(words.estimators, whole)
        ),
        "Harrell's C is over all follow-up, whatever the horizon of the risks.": len(words.horizons) > 1
        and any(row.measure == "c_harrell" for row in rows),
        "Each χ² has the P value of the pooled test, and can be 0 if the imputations disagree.": (
            (words.imputed or words.drawn) and any(row.df is not None for row in rows)
        ),
    }
    return those_true(note | {f"* Take care: {row.caveat}.": row.caveat for row in rows})
