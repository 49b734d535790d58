import csv
import io
import re
import shutil
from html.parser import HTMLParser

import docx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from riskbook.errors import InputError, printable
from riskbook.measures.catalogue import MEASURES
from riskbook.report import digits, paper
from riskbook.report.document import Band, Column, Grid, Items, Paragraph, Row, assembled, pivot
from riskbook.report.formats.layout import PAGE, parts
from riskbook.report.formats.page import page
from riskbook.report.formats.terminal import plain_text
from riskbook.report.formats.word import TEXT_WIDTH, word_file


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


@pytest.fixture(scope="module")
def awkward_page(analysed):
    return page(paper.report(analysed("awkward")).numbered())


@given(
    st.text(st.characters(), min_size=1).filter(str.strip)
    | st.sampled_from(["<b>&amp;", "]]>", "\x00\ud800"])
)
def test_any_text_stays_text(text):
    grid = Grid(text, text, [Column(text, (text,), True)], [Band(text, [Row(text, [text])])], text)
    document = assembled(text, {"Part": [Paragraph(text, text), Items([Paragraph(text)]), grid]})
    plain = assembled(
        "a",
        {
            "Part": [
                Paragraph("a", "a"),
                Items([Paragraph("a")]),
                Grid("a", "a", [Column("a", ("a",), True)], [Band("a", [Row("a", ["a"])])], "a"),
            ]
        },
    )
    shown = Page(page(document))
    assert shown.tags == Page(page(plain)).tags
    assert shown.text.count(printable(text)) >= 12
    assert cells(docx.Document(io.BytesIO(word_file(document))).tables[0])[-1] == [printable(text)] * 2
    assert all(printable(line) == line for line in plain_text(document).split("\n"))


def test_the_page_needs_nothing_else_and_runs_nothing(awkward_page):
    shown = Page(awkward_page)
    assert "<script>alert('x')</script>" in shown.text
    assert not {"script", "link"} & set(shown.tags)
    assert shown.tags.count("figure") == 4
    assert all(address.startswith(("#", "data:image/svg+xml")) for address in shown.addresses)


def test_a_notebook_shows_the_answer_as_text(analysed):
    shown = Page(analysed("awkward")._repr_html_())
    assert shown.text.startswith("The outcome was")
    assert not {"script", "img"} & set(shown.tags)


def test_the_page_is_the_same_each_time(analysed):
    document = paper.report(analysed("column"))
    assert page(document) == page(document)


@pytest.mark.slow
def test_the_figures_of_every_design_can_be_drawn(any_result):
    for block in paper.report(any_result).blocks:
        for draw in (getattr(block, "panels", {}) | getattr(block, "printed", {})).values():
            assert any(ax.lines for ax in draw().axes)


def test_the_word_files_numbers_are_the_jsons(analysed, tmp_path):
    result = analysed("censored")
    result.to_docx(tmp_path / "report.docx")
    file, printed = docx.Document(tmp_path / "report.docx"), {}
    for (_, *headings), *rows in map(cells, file.tables):
        band = ""
        for label, *texts in rows if "New − old" in headings else []:
            if set(texts) == {label}:
                band = label
                continue
            for model, text in zip(headings, texts, strict=True):
                key = (band, label) if label.startswith("at ") else (label, None)
                printed.setdefault((*key, model), text)  # the apparent values come last

    names = {"old": "Old model", "new": "New model", "difference": "New − old"}
    rows = [row for row in result.to_dict()["measures"] if MEASURES[row["measure"]].topic != "paper"]
    rows = [row for row in rows if row["measure"] != "nri_km"]
    assert len(rows) > 60
    for row in rows:
        scale, _, unit = digits.unit(row["measure"])
        label = MEASURES[row["measure"]].label + (" (df)" if "df" in row else unit)
        text = printed[
            label, f"at {row['threshold']:.0%}" if "threshold" in row else None, names[row["model"]]
        ]
        numbers = re.findall(r"-?[\d.]+", text.replace("−", "-").replace(",", ""))
        fields = [field for field in ("estimate", "lower", "upper", "df") if field in row]
        assert len(numbers) >= len(fields)
        for field, number in zip(fields, numbers, strict=False):
            half_a_digit = 0.5001 * 10.0 ** -len(number.partition(".")[2])
            assert float(number) == pytest.approx(scale * row[field], abs=half_a_digit)

    for shape in file.inline_shapes:
        image = file.part.related_parts[shape._inline.graphic.graphicData.pic.blipFill.blip.embed]
        assert Image.open(io.BytesIO(image.blob)).width / shape.width.inches >= 300
    assert len(file.inline_shapes) == 4


def test_no_word_table_is_wider_than_the_page_or_too_narrow_for_its_numbers(any_result):
    grids = [block for block in paper.report(any_result).blocks if isinstance(block, Grid)]
    tables = docx.Document(io.BytesIO(word_file(assembled("", {"Tables": grids})))).tables
    pieces = [piece for grid in grids for piece in PAGE.pieces(grid)]
    for grid, table in zip(pieces, tables, strict=True):
        widths = [column.width for column in table.columns]
        assert sum(widths) <= TEXT_WIDTH + 1000
        for at, (column, width) in enumerate(zip(grid.columns, widths[-len(grid.columns) :], strict=True)):
            most = max(sum(map(str.isdigit, part)) for row in grid.rows for part in parts(row.cells[at]))
            assert column.text or width.pt > 5.1 * most + 5  # DejaVu Sans at 8 points, and the padding
        if grid.beside:
            assert widths[1].pt > 5.1 * len("Observed") + 6


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize(
    ("media", "width"), [("print", 673), ("screen", 390), ("screen", 810)]
)  # 673 is A4's text
def test_nothing_overflows_the_printed_page_or_a_phone(awkward_page, media, width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        tab.set_content(awkward_page.replace("<details>", "<details open>"))
        edges = tab.eval_on_selector_all(
            "td, th, p, li, img", "all => all.map(e => e.getBoundingClientRect().right)"
        )
    assert len(edges) > 1000
    assert max(edges) <= width


@given(st.lists(st.integers(1, 20), min_size=1, max_size=30), st.integers(1, 40))
def test_a_wide_table_continues_and_loses_no_cell(lengths, shared):
    columns = [Column("a", (str(at // shared),)) for at in range(len(lengths))]
    row = Row("label", ["9" * length for length in lengths], {len(lengths) - 1: "up"})
    pieces = PAGE.pieces(Grid("Wide", "", columns, [Band("", [row])]))
    assert [text for piece in pieces for text in piece.rows[0].cells] == row.cells
    assert all(sum(PAGE.gap + len(text) for text in piece.rows[0].cells) <= PAGE.room for piece in pieces)
    assert pieces[-1].rows[0].marks == {len(pieces[-1].columns) - 1: "up"}


@pytest.mark.parametrize("width", [40, 80, 200])
def test_no_number_is_cut_in_a_terminal(analysed, width):
    document = paper.tables_and_notes(analysed("awkward"))
    text = plain_text(document, width)
    grids = [block for block in document.blocks if isinstance(block, Grid)]
    numbers = [row.cells[at] for g in grids for at, c in enumerate(g.columns) if not c.text for row in g.rows]
    assert not [part for cell in numbers for part in parts(cell) if part not in text]


def test_tables_as_csv_hold_numbers_and_no_formula(analysed, tmp_path):
    result = analysed("awkward")
    result.save_tables(tmp_path)
    shown = pd.read_csv(next(tmp_path.glob("table-03-performance*.csv")), index_col="Measure")
    auc = result.get("auc", "=SUM(A1) & _more")
    assert shown.loc["AUC"].iloc[1:4].tolist() == pytest.approx(
        [auc.estimate, auc.lower, auc.upper], abs=5e-4
    )
    assert pd.read_csv(tmp_path / "measures.csv")["estimate"].tolist() == pytest.approx(
        result.measures["estimate"].tolist()
    )
    texts = {
        text
        for path in tmp_path.iterdir()
        for row in csv.reader(io.StringIO(path.read_text("utf-8-sig")))
        for text in row
    }
    assert "'=SUM(A1) & _more" in texts
    assert not [text for text in texts if text.startswith("=")]


def test_a_folder_never_mixes_runs_or_loses_a_users_file(analysed, tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    analysed("censored").save_tables(tmp_path)
    assert list(tmp_path.glob("*people-by-their-risk*"))
    analysed("column").save_tables(tmp_path)
    assert not list(tmp_path.glob("*people-by-their-risk*"))
    (tmp_path / "measures.csv").write_text("edited")
    with pytest.raises(InputError, match="has been changed since"):
        analysed("censored").save_tables(tmp_path)
    assert [(tmp_path / name).read_text() for name in ("mine.csv", "measures.csv")] == ["mine", "edited"]


@pytest.mark.parametrize(
    ("format", "opening"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG"), ("tiff", b"II*")]
)
def test_figures_as_files(analysed, tmp_path, format, opening):
    analysed("score").save_figures(tmp_path / "new", format)
    assert {path.name: path.read_bytes()[: len(opening)] for path in (tmp_path / "new").iterdir()} == {
        f"figure-01-roc.{format}": opening
    }


def test_a_column_keeps_its_place_if_its_first_cell_is_empty():
    entries = [("", "one", {"a": "1", "b": "", "c": "3", "d": ""}), ("", "two", {"b": "2", "d": ""})]
    (grid,) = pivot("", "", entries)
    assert [column.heading for column in grid.columns] == ["a", "b", "c"]
    assert [row.cells for row in grid.rows] == [["1", "", "3"], ["", "2", ""]]
