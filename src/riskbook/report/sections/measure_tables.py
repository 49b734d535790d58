"""Tables of measures. They are laid out from the catalogue, so a new measure needs nothing here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from riskbook.evaluation.scores import DIFFERENCE, EVERYONE
from riskbook.report import digits
from riskbook.report.document import Band, Column, Grid, Row
from riskbook.report.prose import capital, percent
from riskbook.report.tables import MISSING, format_p
from riskbook.report.wording import Words, subject

PAPER, FIT = "paper", "likelihood"
_TITLES = {
    "accuracy": "Overall accuracy",
    "utility": "Net benefit",
    FIT: "Fit",
    PAPER: "As in Cook and Ridker (2009)",
}
# The caption of their table names the paper, so its versions go by the usual labels.
_USUAL_VERSIONS = {"hl_paper": "hl", "rc_paper": "rc", "nri_paper": "nri", "idi_paper": "idi"}
SIDE_BY_SIDE = 2  # models; more go down the page
_MOST_EVEN = 4  # decimals that one small row may force on the rest of its table
Place = Callable[[Any], tuple[str, str]]  # a row's band, and its label

# What a table may show of a row, from the row and the decimals.
_QUANTITIES: dict[str, Callable[[Any, int], str]] = {
    "Estimate": lambda row, decimals: digits.fixed(row.estimate, decimals),
    "χ²": lambda row, _: digits.fixed(row.estimate, 1),
    "95% CI": digits.interval,
    "df": lambda row, _: f"{row.df:g}",
    "P": lambda row, _: "" if row.p is None else format_p(row.p),
    "Apparent": lambda row, decimals: digits.fixed(row.apparent, decimals),
    "Corrected": lambda row, decimals: "" if row.corrected is None else digits.fixed(row.corrected, decimals),
}


def topics(words: Words) -> list[str]:
    """The topics that have a row, in the catalogue's order."""
    present = {row.measure for row in words.rows}
    return list(dict.fromkeys(measure.topic for name, measure in words.catalogue.items() if name in present))


def topic_title(topic: str) -> str:
    return _TITLES.get(topic, capital(topic))


def rows_of(words: Words, measures: Iterable[str], group: str = EVERYONE) -> list[Any]:
    """The rows of some measures in one group. Those of a model's fit are the same at every horizon."""
    order = {name: at for at, name in enumerate(measures)}
    rows = [row for row in words.rows if row.measure in order and row.group == group]
    rows = [row for row in rows if words.catalogue[row.measure].topic != FIT or row.horizon == words.last]
    return sorted(rows, key=lambda row: (row.horizon or 0, row.threshold or 0, order[row.measure]))


def topic_tables(words: Words, topic: str) -> Iterator[Grid]:
    rows = rows_of(words, (name for name, measure in words.catalogue.items() if measure.topic == topic))
    return measure_tables(words, topic_title(topic), rows)


def measure_tables(
    words: Words, caption: str, rows: Sequence[Any], place: Place | None = None
) -> Iterator[Grid]:
    """Show estimates in one table, and χ² tests in another."""
    estimates, tests = ([row for row in rows if (row.df is None) == wanted] for wanted in (True, False))
    if estimates:
        grid = _grid(words, _with_treating_all(estimates), ("Estimate", "95% CI", "P"), place)
        yield replace(grid, caption=caption, note=_note(words, estimates))
    if tests:
        grid = _grid(words, tests, ("χ²", "df", "P"), place)
        yield replace(grid, caption=f"{caption}: tests" if estimates else caption, note=_note(words, tests))


def optimism_table(words: Words) -> Iterator[Grid]:
    """Show what the cross-validated measures are in the very people that the models were fitted to."""
    rows = [
        row for row in rows_of(words, words.catalogue) if row.apparent is not None and row.threshold is None
    ]
    rows = [row for row in rows if words.catalogue[row.measure].rule == "held out"]
    rows = [row for row in rows if words.cross_validated or row.corrected is not None]
    if rows:
        note = "Apparent values evaluate a model in the people that it was fitted to, and are optimistic."
        if any(row.corrected is not None for row in rows):
            note += " Corrected values subtract the optimism that the bootstrap found."
        if words.cross_validated:
            note += " Report the cross-validated estimates of the other tables."
        yield replace(_grid(words, rows, ("Apparent", "Corrected")), caption="Optimism", note=note)


def label(words: Words, row: Any) -> str:
    if row.measure is None:
        return "Net benefit of treating all"
    return words.catalogue[_USUAL_VERSIONS.get(row.measure, row.measure)].label


def _with_treating_all(rows: Iterable[Any]) -> list[Any]:
    """Follow a model's net benefit with that of treating everyone, as a row of no measure."""
    rows = list(rows)
    empty = dict.fromkeys(["measure", "lower", "upper", "p", "caveat"])
    added = [
        row._replace(estimate=row.treat_all, **empty)
        for row in rows
        if row.treat_all is not None and row.model != DIFFERENCE
    ]
    return rows + added


def _grid(words: Words, rows: Sequence[Any], quantities: Sequence[str], place: Place | None = None) -> Grid:
    """Up to two models stand side by side, as they do where `place` lays out the rows. More go down the page."""
    down = place is None and len(words.models) > SIDE_BY_SIDE
    dated = len({row.horizon for row in rows}) > 1
    order = [*words.models, *(pair[:2] for pair in words.findings.contrasts)]

    def position(row: Any) -> tuple[str, str, str]:
        """A row's band, its label, and the heading over its columns."""
        when = [words.within(row.horizon)] if dated else []
        when += [f"at a threshold of {percent(row.threshold)}"] if row.threshold is not None else []
        band, name = place(row) if place else (capital(", ".join(when)), label(words, row))
        who = words.heading(subject(row))
        if row.model != DIFFERENCE and row.of and len(words.models) > SIDE_BY_SIDE:  # in a pair's table
            who += f", crossed with {words.heading(row.against if row.model == row.of else row.of)}"
        if down:
            return band, who, name
        return band, name, who if len(words.models) > 1 else ""

    lines: dict[str, dict[str, dict[str, Any]]] = {}
    for row in sorted(rows, key=lambda row: order.index(subject(row))) if down else rows:
        band, name, over = position(row)
        lines.setdefault(band, {}).setdefault(name, {})[over] = row
    across = rows if down else sorted(rows, key=lambda row: order.index(subject(row)))
    overs = list(dict.fromkeys(position(row)[2] for row in across))
    needs: dict[str | None, int] = {}
    for row in rows:
        needs[row.measure] = max(needs.get(row.measure, 0), _decimals(row))
    even = min(_MOST_EVEN, max(needs.values()))
    decimals = {measure: 1 if need == 1 else max(even, need) for measure, need in needs.items()}
    expected = {(position(row)[2], row.model == DIFFERENCE) for row in rows}

    def written(name: str, line: dict[str, Any]) -> Row:
        cells = []
        for over in overs:
            if row := line.get(over):
                cells += [_QUANTITIES[quantity](row, decimals[row.measure]) for quantity in quantities]
            else:  # a dash where a model has no value, and a blank where none is expected
                due = (over, False) in expected and any(each.model != DIFFERENCE for each in line.values())
                cells += [MISSING if due else ""] + [""] * (len(quantities) - 1)
        return Row(f"{name}*" if any(row.caveat for row in line.values()) else name, cells)

    columns = [
        Column(quantity, (over,) if over else (), "interval" if quantity == "95% CI" else "number")
        for over in overs
        for quantity in quantities
    ]
    bands = [Band(band, [written(*line) for line in named.items()]) for band, named in lines.items()]
    return Grid(
        "", "Model" if down else "Group" if place else "Measure", columns, bands
    ).without_empty_columns()


def _decimals(row: Any) -> int:
    """Three, or more for a small value; one for such as the BIC."""
    return 1 if abs(row.estimate or 0) >= 100 else digits.decimals_for([row.estimate, row.lower, row.upper])


def _basis_of_tests(words: Words, rows: Sequence[Any]) -> str:
    """Tests and the paper's versions describe a formula's full fit, but an estimator's held-out risks."""
    held_out = [bool({row.model, row.of, row.against} & set(words.estimators)) for row in rows]
    if not any(held_out):
        return "From the fit to everyone, and not cross-validated."
    if all(held_out):
        return f"From held-out risks{words.shown_split}."
    return (
        f"Values for {words.several(words.estimators)}, or from a reclassification table with such a model, are "
        f"from held-out risks{words.shown_split}. The others are from the fit to everyone."
    )


def _note(words: Words, rows: Sequence[Any]) -> str:
    learnt = any({row.model, row.of, row.against} & set(words.refitted) for row in rows)
    whole = {words.catalogue[row.measure].rule != "held out" for row in rows}
    paper = all(words.catalogue[row.measure].topic == PAPER for row in rows)
    of = " of the models fitted here" if len(words.refitted) < len(words.models) else ""
    key = {
        f"Estimates{of} are cross-validated.": learnt and words.cross_validated and whole == {False},
        f"Estimates{of} are apparent.": learnt and not words.cross_validated and whole == {False},
        _basis_of_tests(words, rows): learnt and whole == {True},
        "These follow that paper's methods, and are for reference only.": paper,
        "Their P values ignore that the models were fitted to these people.": paper
        and learnt
        and any(row.p is not None and row.df is None for row in rows),
        "Harrell's C is over all follow-up, whatever the horizon of the risks.": len(words.horizons) > 1
        and any(row.measure == "c_harrell" for row in rows),
        "Each χ² has the P value of the pooled test, and can be 0 if the imputations disagree.": (
            (words.imputed or words.drawn) and any(row.df is not None for row in rows)
        ),
        "* Take care: see the notes.": any(row.caveat for row in rows),
    }
    return " ".join(text for text, holds in key.items() if holds)
