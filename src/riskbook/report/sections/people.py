"""Who was analysed."""

from collections.abc import Iterator

from riskbook.evaluation.characteristics import Trait
from riskbook.evaluation.findings import Group
from riskbook.report import digits
from riskbook.report.document import Entry, Estimate, Grid, Paragraph, pivot
from riskbook.report.prose import capital, counted, grouped, listing, those_true
from riskbook.report.tables import MISSING
from riskbook.report.wording import Words

WITHHELD = "withheld"
WITHHELD_NOTE = "Values that describe very few people, or would reveal such a count, are withheld."


def participants(words: Words) -> Paragraph:
    """Account for every row, from the file to the cases and controls."""
    outcomes = (_outcomes(words, words.groups(horizon)[0]) for horizon in words.horizons)
    return Paragraph(" ".join([*_flow(words), *_times(words), *outcomes]))


def _flow(words: Words) -> Iterator[str]:
    people = words.people
    who = "eligible people" if words.options.where or words.options.landmark else "people"

    def by_column(counts: dict[str, int]) -> str:
        return listing([f"{words.title(name)} in {count:,}" for name, count in counts.items()])

    if words.left_out:
        gaps = f"{words.left_out:,} had a missing value ({by_column(people.missing)})"
        yield f"Of {people.given:,} {who}, {gaps}, leaving {people.analysed:,}."
    else:
        yield f"All {people.analysed:,} {who} were analysed."
    if people.imputed:
        yield f"We imputed {by_column(people.imputed)}."
    if words.imputed:
        yield "Counts are those of the first imputation."
    if clusters := words.everyone.clusters:
        yield f"Counts are of rows, which form {counted(clusters, 'cluster')}."
    if words.weighted:
        yield "Counts and times are unweighted."


def _outcomes(words: Words, group: Group) -> str:
    if group.observed_risk is None:
        return f"There were {counted(words.people.all_events, 'event')} in {group.person_years or 0:,.0f} person-years."
    free = group.people - group.cases - group.competing - group.censored_early
    counts = {
        "with the event (cases)": group.cases,
        "with a competing event first (controls)": group.competing or None,
        f"still {words.free} (controls)" if group.horizon else "without it (controls)": free,
        "censored earlier": group.censored_early or None,
        "who entered later": words.people.analysed - group.people or None,
    }
    each = listing([f"{count:,} {what}" for what, count in counts.items() if count is not None])
    when = f"{words.within(group.horizon)}, " if group.horizon else ""
    risk = f"the {'weighted ' if words.weighted else ''}observed risk was {digits.risk(group.observed_risk)}"
    return capital(f"{when}there were {each}; {risk}.")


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
    if words.last is not None:
        yield f"Over all follow-up, {counted(people.all_events, 'person', 'people')} had the event."


def characteristics_table(words: Words) -> Iterator[Grid]:
    """Show each column that a model uses: its median and quartiles, or its counts."""
    found = words.findings.characteristics
    columns = {group: f"{capital(group)} (n = {size:,})" for group, size in found.sizes.items()}
    entries = list[Entry]()
    measured = grouped((trait for trait in found.traits if trait.level is None), lambda trait: trait.column)
    for name, traits in measured.items():
        entries.append(("", words.title(name), {columns[group]: text for group, text in _quartiles(traits)}))
    for trait in found.traits:
        if trait.level is not None:
            entries.append((words.title(trait.column), trait.level, {columns[trait.group]: _share(trait)}))
    note = {
        "Measurements are given as median (quartiles).": measured,
        "Among those with a value.": words.left_out,
        "Unweighted.": words.weighted,
        "From the first imputation.": words.imputed,
        f"Cases had the event {words.within(words.last or 0)}.": words.last,
        WITHHELD_NOTE: any(WITHHELD in cells.values() for *_, cells in entries),
    }
    return pivot("Characteristics of the participants", "Characteristic", entries, those_true(note))


def _quartiles(traits: list[Trait]) -> Iterator[tuple[str, str]]:
    values = [value for trait in traits for value in trait.quartiles or ()]
    texts = iter(digits.measurements(values) if values else [])
    for trait in traits:
        if trait.quartiles:
            low, median, high = next(texts), next(texts), next(texts)
            yield trait.group, digits.with_limits(median, low, high)
        else:
            yield trait.group, WITHHELD if trait.people else MISSING


def _share(trait: Trait) -> str:
    if trait.people is None:
        return WITHHELD
    count, share = f"{trait.people:,}", f"{100 * (trait.share or 0):.1f}"
    return Estimate([count, f"({share}%)"], {"": count, "%": share})
