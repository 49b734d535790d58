"""Tables of who was analysed."""

import pandas as pd

from riskbook.api.result import Result
from riskbook.evaluation.characteristics import FEWEST, Characteristics
from riskbook.report.tables import MISSING, Table, assemble, cell, format_value, show
from riskbook.report.text import Text, paragraphs

_WITHHELD = "withheld"
_INDENT = "\N{EM SPACE}"


def flow_table(result: Result) -> Table:
    """Account for every row, from the file to the cases and controls."""
    people, options = result.participants, result.options
    controls = people.analysed - people.cases - people.censored_early
    rows: list[tuple[str, object]] = [
        ("People in the data", people.given),
        ("Left out for a missing value", people.given - people.analysed),
        *((f"{_INDENT}missing {name}", count) for name, count in people.missing.items()),
        ("Analysed", people.analysed),
    ]
    if options.timed:
        rows += [(f"{_INDENT}cases: event by the horizon", people.cases)]
        rows += [(f"{_INDENT}controls: competing event first", people.competing)] * (
            options.competing_code is not None
        )
        rows += [
            (f"{_INDENT}controls: event-free at the horizon", controls - people.competing),
            (f"{_INDENT}censored before the horizon", people.censored_early),
            ("Events over all follow-up", people.all_events),
        ]
    else:
        rows += [(f"{_INDENT}cases", people.cases), (f"{_INDENT}controls", controls)]
    if people.follow_up_quartiles and people.analysed >= 2 * FEWEST:
        rows += [("Time to event or censoring, median (quartiles)", _spread(*people.follow_up_quartiles))]
    rows += [("Observed risk" + " by the horizon" * options.timed, risk_words(people.observed_risk))]
    note = "A person may be missing several values. " * (len(people.missing) > 1)
    note += "Counts are unweighted; observed risk is weighted. " * (options.weights is not None)
    note += "Counts are those of the first imputation." * (people.imputations > 1)
    body = [[cell("th", label, scope="row"), cell("td", format_value(value))] for label, value in rows]
    return assemble([], [body], "Participants", note.strip())


def characteristics_table(cohort: Characteristics, result: Result) -> Table | Text:
    """Show each column that a model uses: its median and quartiles, or its counts."""
    if cohort.table.empty:
        return paragraphs("The models use no predictors.")
    cells: dict[str, dict[str, str]] = {}
    for row in cohort.table.to_dict("records"):
        if row["level"]:
            label, value = f"{row['column']}: {row['level']}", f"{row['count']:,.0f} ({row['share']:.1%})"
        else:
            label, value = row["column"], _spread(row["q1"], row["median"], row["q3"])
        heading = f"{row['group'].capitalize()} (n = {cohort.sizes[row['group']]:,})"
        known = pd.notna(row["count"] if row["level"] else row["median"])
        cells.setdefault(label, {})[heading] = value if known else MISSING if row["count"] == 0 else _WITHHELD
    table = pd.DataFrame(list(cells.values()), index=pd.Index(list(cells), name="Column"))
    note = "Median (quartiles), or number (share), among those with a value."
    note += " Unweighted." * (result.options.weights is not None)
    note += " From the first imputation." * (result.participants.imputations > 1)
    if (table == _WITHHELD).any(axis=None):
        note += " Values that describe very few people, or would reveal such a count, are withheld."
    return show(table, "Characteristics", note=note)


def risk_words(risk: float) -> str:
    """Write an estimated risk in per cent, to three digits."""
    return f"{100 * risk:.3g}%"


def _spread(q1: float, median: float, q3: float) -> str:
    return f"{format_value(median)} ({format_value(q1)} to {format_value(q3)})"
