"""A report described apart from any format. All of its text is plain, and no format may read it as markup."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, starmap
from typing import TYPE_CHECKING, Any, NamedTuple, Self

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Draw = Callable[[], "Figure"]


class Paragraph(NamedTuple):
    """Sentences, after a few words in bold if there is a `lead`."""

    text: str
    lead: str = ""


class Items(NamedTuple):
    """A list."""

    items: Sequence[Paragraph]
    numbered: bool = False


class Estimate(str):
    """A number with what qualifies it: "0.82 (0.80 to 0.84)".

    A narrow column breaks it only between its `parts`. A CSV file gives each of its `fields` a column.
    """

    parts: list[str]
    fields: Mapping[str, str]

    def __new__(cls, parts: list[str], fields: Mapping[str, str]) -> Self:
        text = super().__new__(cls, " ".join(parts))
        text.parts, text.fields = parts, fields
        return text

    def followed(self, mark: str, *parts: str, **fields: str) -> "Estimate":
        """Return it with a `mark`, such as a comma, and then more parts."""
        return Estimate([*self.parts[:-1], self.parts[-1] + mark, *parts], {**self.fields, **fields})


class Column(NamedTuple):
    """A column of numbers, or of `text`. Neighbours share the headings `over` them, outermost first."""

    heading: str
    over: tuple[str, ...] = ()
    text: bool = False


class Row(NamedTuple):
    """A label and its cells. A cell's mark, by its position, is `up`, `down` or `same`."""

    label: str
    cells: Sequence[str]
    marks: Mapping[int, str] = {}


class Band(NamedTuple):
    """Rows that belong together."""

    heading: str
    rows: Sequence[Row]


class Cell(NamedTuple):
    """A place in a table as it is laid out, `span` columns wide.

    Its `role` is `span` or `heading` in the head; `band` or `indented` at a row's left; or a row's mark.
    """

    text: str
    role: str = ""
    side: str = "left"
    span: int = 1


@dataclass(frozen=True)
class Grid:
    """A table of text.

    Attributes
    ----------
    stub : str
        The heading of the rows' labels.
    beside : str
        If given, the bands' headings stand in a column with this heading, and not above their rows.
    label : str
        Such as "Table 1.", once the document is numbered.
    """

    caption: str
    stub: str
    columns: Sequence[Column]
    bands: Sequence[Band]
    note: str = ""
    beside: str = ""
    label: str = ""

    @property
    def title(self) -> str:
        return f"{self.label} {self.caption}" if self.label else self.caption

    @property
    def rows(self) -> list[Row]:
        return [row for band in self.bands for row in band.rows]

    @property
    def stubs(self) -> list[str]:
        return [self.beside, self.stub] if self.beside else [self.stub]

    @property
    def headed(self) -> bool:
        """Whether it has a row of headings, as a list of facts does not."""
        return any(column.heading for column in self.columns)

    @cached_property
    def sides(self) -> list[str]:
        """Where each column is flush. Bare numbers are so on the right."""
        left = {at for row in self.rows for at, text in enumerate(row.cells) if isinstance(text, Estimate)}
        return ["left" if column.text or at in left else "right" for at, column in enumerate(self.columns)]

    def head(self) -> Iterator[list[Cell]]:
        """Yield each row of shared headings, and then the columns' own."""
        depth = max((len(column.over) for column in self.columns), default=0)
        padded = [("",) * (depth - len(column.over)) + column.over for column in self.columns]
        for level in range(1, depth + 1):
            runs = groupby(each[:level] for each in padded)
            spans = [Cell(path[-1], "span", "center", len(list(run))) for path, run in runs]
            yield [Cell("")] * len(self.stubs) + spans
        if self.headed:
            own = [Cell(c.heading, "heading", side) for c, side in zip(self.columns, self.sides, strict=True)]
            yield [Cell(stub, "heading") for stub in self.stubs] + own

    def lines(self, band: Band) -> Iterator[list[Cell]]:
        """Yield a band's rows, under its heading or beside it."""
        if is_under := bool(band.heading and not self.beside):
            yield [Cell(band.heading, "band", span=1 + len(self.columns))]
        for row in band.rows:
            beside = [Cell(band.heading if row is band.rows[0] else "", "band")] if self.beside else []
            cells = [Cell(text, row.marks.get(at, ""), self.sides[at]) for at, text in enumerate(row.cells)]
            yield [*beside, Cell(row.label, "indented" if is_under else ""), *cells]


@dataclass(frozen=True)
class Plot:
    """A figure of one or more panels, each narrow enough for a phone or a journal's column.

    `panels` has, by a description of each, the function that draws it. A format that shows none draws none.
    If there is a `whole`, it draws them side by side, for print and for a wide screen.
    """

    name: str
    caption: str
    panels: Mapping[str, Draw] = field(repr=False)
    whole: Draw | None = field(default=None, repr=False)
    label: str = ""

    @property
    def printed(self) -> Mapping[str, Draw]:
        return {"; ".join(self.panels): self.whole} if self.whole else self.panels


Block = Paragraph | Items | Grid | Plot
Parts = Mapping[str, Iterable[Block]]
Sections = dict[str, list[Block]]
Entry = tuple[str, str, Mapping[Any, str]]  # a band, a row's label, and its texts by column or heading


class Document(NamedTuple):
    """Its `sections`, and those of its `supplement`, are by their headings."""

    title: str
    sections: Sections
    supplement: Sections

    def numbered(self) -> "Document":
        """Return it with "Table 1." and "Figure 1." before the captions, or "Table S1." in the supplement."""
        counts: Counter[str] = Counter()

        def number(block: Block, series: str) -> Block:
            if not isinstance(block, Grid | Plot):
                return block
            kind = f"{'Table' if isinstance(block, Grid) else 'Figure'} {series}"
            counts[kind] += 1
            return replace(block, label=f"{kind}{counts[kind]}.")

        def each(sections: Sections, series: str) -> Sections:
            return {title: [number(block, series) for block in blocks] for title, blocks in sections.items()}

        return Document(self.title, each(self.sections, ""), each(self.supplement, "S"))

    @property
    def blocks(self) -> list[Block]:
        return [block for blocks in (self.sections | self.supplement).values() for block in blocks]


def assembled(title: str, parts: Parts, supplement: Parts | None = None) -> Document:
    """Return a document of the parts that hold something, by their headings."""

    def filled(parts: Parts) -> Sections:
        return {heading: blocks for heading, each in parts.items() if (blocks := list(each))}

    return Document(title, filled(parts), filled(supplement or {}))


def pivot(
    caption: str, stub: str, entries: Iterable[Entry], note: str = "", order: Sequence[Column] = ()
) -> Iterator[Grid]:
    """Yield the table of some cells, if there are any. All come as first met, unless the columns have an `order`."""
    bands: dict[str, dict[str, dict[Column, str]]] = {}
    is_used = dict.fromkeys(order, False)
    for band, label, cells in entries:
        for column, text in ((Column(c) if isinstance(c, str) else c, text) for c, text in cells.items()):
            is_used[column] = is_used.get(column) or bool(text)
            if text:
                bands.setdefault(band, {}).setdefault(label, {})[column] = text
    columns = [column for column, used in is_used.items() if used]

    def row(label: str, cells: Mapping[Column, str]) -> Row:
        return Row(label, [cells.get(column, "") for column in columns])

    if laid_out := [Band(band, [*starmap(row, rows.items())]) for band, rows in bands.items()]:
        yield Grid(caption, stub, columns, laid_out, note)


def facts(caption: str, pairs: Mapping[str, str], note: str = "") -> Grid:
    """Return a table of names and their texts, without those that have none."""
    rows = [Row(name, [text]) for name, text in pairs.items() if text]
    return Grid(caption, "", [Column("", text=True)], [Band("", rows)], note)
