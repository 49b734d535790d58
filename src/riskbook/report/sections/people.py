"""Tables of who was analysed."""

from collections.abc import Iterator

from riskbook.evaluation.characteristics import Trait
from riskbook.report import digits
from riskbook.report.document import Band, Column, Grid, Paragraph, Row
from riskbook.report.prose import capital, counted
from riskbook.report.tables import MISSING
from riskbook.report.wording import Words

WITHHELD = "withheld"
WITHHELD_NOTE = "Values that describe very few people, or would reveal such a count, are withheld."


def flow_table(words: Words) -> Grid:
    """Account for every row, from the file to the cases and controls."""
    people = words.people
    rows = []
    if people.given > people.analysed:
        rows += [_count("People selected" if words.selected else "People in the data", people.given)]
        rows += [_count("Left out for a missing value", people.given - people.analysed)]
        rows += [_count(f"missing {words.title(name)}", n, True) for name, n in people.missing.items()]
    rows += [_count("People analysed", people.analysed)]
    for name, count in people.imputed.items():
        rows += [
            Row(
                f"with {words.title(name)} imputed",
                [f"{count:,}", f"{count / people.analysed:.1%}"],
                {},
                True,
            )
        ]
    if words.timed:
        rows += [_count("Events over all follow-up", people.all_events)]
    bands = [Band("", rows), *(_outcomes(words, horizon) for horizon in words.horizons)]
    note = []
    if len(people.missing) > 1 or len(people.imputed) > 1:
        note.append("A person may be missing several values.")
    if words.weighted and words.over_person_years:
        note.append("Counts are unweighted.")
    elif words.weighted:
        note.append("Counts are unweighted; observed risk is weighted.")
    if words.imputed:
        note.append("People are counted once, as in the first imputation.")
    if clusters := words.groups(words.last)[0].clusters:
        note.append(f"Counts are of rows, which form {counted(clusters, 'cluster')}.")
    columns = [Column("Number"), Column("Per cent")]
    return Grid(
        "Participants", "", columns, [band for band in bands if band.rows], " ".join(note)
    ).without_empty_columns()


def _outcomes(words: Words, horizon: float | None) -> Band:
    group = words.groups(horizon)[0]
    if group.observed_risk is None:
        return Band("", [_count("Person-years", group.person_years or 0)])
    free = group.people - group.cases - group.competing - group.censored_early
    if horizon is None:
        heading, counts = "Outcome", {"Cases, with the event": group.cases, "Controls, without it": free}
    else:
        heading = f"Outcome {words.within(horizon)}"
        counts = {"Cases, with the event": group.cases}
        counts |= {"Controls, with a competing event first": group.competing} if words.competing else {}
        still = words.free if words.competing else "free of it"
        counts |= {f"Controls, still {still}": free, "Censored earlier": group.censored_early}
    if later := words.people.analysed - group.people:
        counts["Entered later"] = later
    rows = [_count(label, count) for label, count in counts.items()]
    return Band(heading, [*rows, Row("Observed risk", ["", digits.risk(group.observed_risk)])])


def _count(label: str, count: float, indented: bool = False) -> Row:
    return Row(label, [f"{count:,.0f}", ""], {}, indented)


def follow_up(words: Words) -> Iterator[Paragraph]:
    """Say when people entered, and for how long they were followed."""
    if text := " ".join(_times(words)):
        yield Paragraph(text)


def _times(words: Words) -> Iterator[str]:
    people = words.people
    if people.analysed < 2 * words.findings.fewest_rows:
        return

    def spread(quartiles: list[float]) -> str:
        low, median, high = digits.measurements(map(words.scaled, quartiles))
        unit = words.unit or f"in the unit of “{words.options.time}”"
        if median == "1":
            unit = unit.removesuffix("s")
        return f"{median} {unit} (quartiles {low} to {high})"

    if people.entry_quartiles:
        moved = ", counting any earlier entry as at the landmark" if words.options.landmark else ""
        yield f"People entered at a median of {spread(people.entry_quartiles)}{moved}."
    if people.follow_up_quartiles:
        ends = "an event of either kind" if words.competing else "the event"
        if people.entry_quartiles:
            start = " from the later of entry and the landmark" if words.options.landmark else " from entry"
        else:
            start = " from the landmark" if words.options.landmark else ""
        yield f"Median follow-up{start}, to {ends} or censoring, was {spread(people.follow_up_quartiles)}."
        if words.weighted:
            yield "These times are unweighted."


def characteristics_tables(words: Words) -> Iterator[Grid]:
    """Show each column that a model uses: its median and quartiles, or its counts."""
    found = words.findings.characteristics
    heads = {group: (f"{capital(group)} (n = {size:,})",) for group, size in found.sizes.items()}
    traits: dict[tuple[str, str | None], dict[str, Trait]] = {}
    for trait in found.traits:
        traits.setdefault((trait.column, trait.level), {})[trait.group] = trait

    def grid(caption: str, pair: tuple[Column, Column], bands: list[Band]) -> Grid:
        note = []
        if words.people.given > words.people.analysed:
            note.append("Among those with a value.")
        if words.weighted:
            note.append("Unweighted.")
        if words.imputed:
            note.append("From the first imputation.")
        if len(words.horizons) > 1 and words.last is not None:
            note.append(f"Cases had the event {words.within(words.last)}.")
        if any(WITHHELD in row.cells for band in bands for row in band.rows):
            note.append(WITHHELD_NOTE)
        columns = [column._replace(over=over) for over in heads.values() for column in pair]
        return Grid(caption, "Characteristic", columns, bands, " ".join(note))

    numbers = [
        Row(words.title(name), _quartiles(each)) for (name, level), each in traits.items() if level is None
    ]
    if numbers:
        pair = Column("Median"), Column("Quartiles", kind="interval")
        yield grid("Characteristics that are measured", pair, [Band("", numbers)])
    levels: dict[str, list[Row]] = {}
    for (name, level), each in traits.items():
        if level is not None:
            levels.setdefault(name, []).append(
                Row(level, [x for trait in each.values() for x in _share(trait)])
            )
    if levels:
        bands = [Band(words.title(name), rows) for name, rows in levels.items()]
        yield grid("Characteristics that are categories", (Column("Number"), Column("Per cent")), bands)


def _quartiles(groups: dict[str, Trait]) -> list[str]:
    values = [value for trait in groups.values() for value in trait.quartiles or ()]
    texts, cells = iter(digits.measurements(values) if values else []), []
    for trait in groups.values():
        if trait.quartiles:
            low, median, high = next(texts), next(texts), next(texts)
            cells += [median, f"{low} to {high}"]
        else:
            cells += [WITHHELD if trait.people else MISSING, ""]
    return cells


def _share(trait: Trait) -> list[str]:
    return [WITHHELD, ""] if trait.people is None else [f"{trait.people:,}", f"{trait.share:.1%}"]
