"""A report described apart from any format. All of its text is plain, and no format may read it as markup."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Widths are in digits of a table's print. The numbers may take so many, which leaves a page room for the labels.
PAGE_WIDTH, GAP = 86, 1.6


class Paragraph(NamedTuple):
    """Sentences, after a few words in bold if there is a `lead`."""

    text: str
    lead: str = ""


class Items(NamedTuple):
    """A list."""

    items: Sequence[Paragraph]
    numbered: bool = False


class Column(NamedTuple):
    """A column of one quantity: a `number`, an `interval` ("1 to 2") or `text`.

    Neighbours share the headings `over` them, outermost first.
    """

    heading: str
    over: tuple[str, ...] = ()
    kind: str = "number"


class Row(NamedTuple):
    """A label and its cells. A cell's mark, by its position, is `up`, `down` or `same`."""

    label: str
    cells: Sequence[str]
    marks: Mapping[int, str] = {}
    indented: bool = False


class Band(NamedTuple):
    """Rows that belong together."""

    heading: str
    rows: Sequence[Row]


@dataclass(frozen=True)
class Grid:
    """A table of text.

    Attributes
    ----------
    stub : str
        The heading of the rows' labels.
    beside : str
        If given, the bands' headings stand in a column with this heading, and not above their rows.
    """

    caption: str
    stub: str
    columns: Sequence[Column]
    bands: Sequence[Band]
    note: str = ""
    beside: str = ""

    @property
    def rows(self) -> list[Row]:
        return [row for band in self.bands for row in band.rows]

    @property
    def headed(self) -> bool:
        """Whether it has a row of headings, as a list of facts does not."""
        return any(column.heading for column in self.columns)

    def is_inset(self, band: Band, row: Row) -> bool:
        return row.indented or bool(band.heading and not self.beside)

    def spans(self) -> Iterator[list[tuple[str, int]]]:
        """Yield each row of shared headings, as a text and the number of columns that it covers."""
        depth = max((len(column.over) for column in self.columns), default=0)
        padded = [("",) * (depth - len(column.over)) + column.over for column in self.columns]
        for level in range(1, depth + 1):
            yield [(path[-1], len(list(run))) for path, run in groupby(each[:level] for each in padded)]

    def without_empty_columns(self) -> Self:
        return self._keeping(
            [at for at in range(len(self.columns)) if any(row.cells[at] for row in self.rows)]
        )

    def width(self, at: int) -> float:
        """What a column needs, in digits, if its heading may wrap and its cells may not."""
        bold = (1.1 * printed_width(word) for word in self.columns[at].heading.split())
        return GAP + max([*bold, *(printed_width(row.cells[at]) for row in self.rows)])

    def pieces(self) -> list[Self]:
        """The table, or if it is too wide for a printed page, parts that continue one another."""
        widths = [0 if c.kind == "text" else self.width(at) for at, c in enumerate(self.columns)]
        parts: list[list[int]] = [[]]
        for _, run in groupby(range(len(widths)), lambda at: self.columns[at].over):
            together = list(run)
            fits = sum(widths[at] for at in together) <= PAGE_WIDTH
            for unit in [together] if fits else [[at] for at in together]:
                if parts[-1] and sum(widths[at] for at in parts[-1] + unit) > PAGE_WIDTH:
                    parts.append([])
                parts[-1] += unit
        if len(parts) == 1:
            return [self]
        captions = [self.caption] + [f"{self.caption}, continued"] * len(parts)
        notes = [""] * (len(parts) - 1) + [self.note]
        return [
            replace(self._keeping(p), caption=c, note=n)
            for p, c, n in zip(parts, captions, notes, strict=False)
        ]

    def _keeping(self, columns: list[int]) -> Self:
        """Only these columns, and the rows that have something in them."""

        def narrowed(row: Row) -> Row:
            marks = {to: row.marks[at] for to, at in enumerate(columns) if at in row.marks}
            return row._replace(cells=[row.cells[at] for at in columns], marks=marks)

        bands = (
            Band(heading, [r for r in map(narrowed, rows) if any(r.cells)]) for heading, rows in self.bands
        )
        return replace(self, columns=[self.columns[at] for at in columns], bands=[b for b in bands if b.rows])


@dataclass(frozen=True)
class Plot:
    """A figure of one or more panels, each narrow enough for a phone or a journal's column.

    `panels` has, by a description of each, the function that draws it. A format that shows none draws none.
    `label` is such as "Figure 1.", once the document is numbered.
    """

    name: str
    caption: str
    panels: Mapping[str, Callable[[], "Figure"]] = field(repr=False)
    label: str = ""


Block = Paragraph | Items | Grid | Plot


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Document(NamedTuple):
    title: str
    sections: Sequence[Section]

    def numbered(self) -> Self:
        """Return it with "Table 1." and "Figure 1." before the captions."""
        counts = {"Table": 0, "Figure": 0}

        def number(block: Block) -> Block:
            if not isinstance(block, Grid | Plot) or not block.caption:
                return block
            kind = "Table" if isinstance(block, Grid) else "Figure"
            counts[kind] += 1
            label = f"{kind} {counts[kind]}."
            if isinstance(block, Plot):
                return replace(block, label=label)
            return replace(block, caption=f"{label} {block.caption}")

        return self._replace(sections=[Section(title, list(map(number, b))) for title, b in self.sections])

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]


def assembled(title: str, parts: Mapping[str, Iterable[Block]]) -> Document:
    """Return a document of the `parts` that hold something, by their headings, with no table too wide to print."""
    sections = [Section(heading, within_page(blocks)) for heading, blocks in parts.items()]
    return Document(title, [section for section in sections if section.blocks])


def within_page(blocks: Iterable[Block]) -> list[Block]:
    return [piece for block in blocks for piece in (block.pieces() if isinstance(block, Grid) else [block])]


def facts(caption: str, pairs: Mapping[str, str], note: str = "") -> Grid:
    """Return a table of names and their texts."""
    rows = [Row(name, [text]) for name, text in pairs.items()]
    return Grid(caption, "", [Column("", kind="text")], [Band("", rows)], note)


def printed_width(text: str) -> float:
    """About how many digits wide a text is, in a proportional font."""
    return sum(0.5 if letter in " .,ijlt" else 1.5 if letter in "%mMW" else 1.05 for letter in text)
