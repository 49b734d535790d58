import io
import warnings
from collections import Counter
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest

import riskbook
from riskbook.errors import InputWarning, Undefined
from riskbook.report import curves, paper
from riskbook.report.document import Grid, Plot, assembled
from riskbook.report.excerpts import show_measures, show_section
from riskbook.report.formats import pictures
from riskbook.report.formats.page import page
from riskbook.report.formats.word import word_file


def main_part(result):
    return [block for blocks in paper.report(result).sections.values() for block in blocks]


def fields(result, caption):
    """A table's numbers, by the row's label, and the column's heading and field."""
    (grid,) = (b for b in main_part(result) if isinstance(b, Grid) and b.caption.startswith(caption))
    return {
        (row.label, column.heading, field): float(text.replace("−", "-").replace(",", "").lstrip("<"))
        for row in grid.rows
        for column, cell in zip(grid.columns, row.cells, strict=True)
        for field, text in getattr(cell, "fields", {}).items()
    }


def test_the_main_part_is_as_long_as_a_papers(any_result):
    kinds = Counter(map(type, main_part(any_result)))
    assert kinds[Grid] <= 5 and kinds[Plot] <= 4


def test_no_estimate_is_in_two_tables_and_no_caption_is_repeated(any_result):
    grids = [block for block in paper.report(any_result).blocks if isinstance(block, Grid)]
    assert len({grid.caption for grid in grids}) == len(grids)
    measures = [
        grid for grid in grids if grid.stub in ("Measure", "Model") and "Apparent" not in grid.caption
    ]
    places = [
        (band.heading, row.label, column.heading, cell)
        for grid in measures
        for band in grid.bands
        for row in band.rows
        for column, cell in zip(grid.columns, row.cells, strict=True)
        if cell
    ]
    assert len(set(places)) == len(places)


def test_a_published_offset_that_two_models_share_is_printed_once():
    models = {"old": "offset(pce)", "new": "offset(pce) + sbp"}
    options = {
        "time": "time",
        "event": "event",
        "horizon": 10,
        "bootstrap": 0,
        "folds": 0,
        "measures": ["auc"],
    }
    text = " ".join(riskbook.compare(riskbook.simulate_cvd(500), **models, **options).full().split())
    assert text.count("Define ln_age") == 1
    assert text.count("offset(pce) has the fixed coefficient 1 and the centre") == 2


def test_two_columns_with_one_label_keep_their_own_rows(analysed):
    result = replace(analysed("each term"), titles={"x": "Marker", "u": "Marker"})
    for caption in ("Characteristics", "Each term"):
        assert {"Marker (x)", "Marker (u)"} <= {label for label, *_ in fields(result, caption)}


def test_a_version_of_the_2009_paper_is_shown_when_it_is_asked_for(cohort, analysed):
    result = riskbook.validate(cohort, event="event", risk="new", measures=["hl_paper"], bootstrap=0)
    assert "(2009 paper)" in " ".join(str(result).split())
    assert "NRI (2009 paper)" in show_measures(analysed("censored"), "", ["nri_paper"]).html


def test_each_term_has_a_row_in_the_papers_two_tables_and_in_a_forest_plot(analysed):
    result = analysed("each term")
    first, second = fields(result, "Each term"), fields(result, "Reclassification by each term")
    for term in "xzu":
        without = f"without {term}"
        gain = {name: result.get(name, "difference", against=without) for name in ("lr_chisq", "auc", "nri")}
        table = result.tables["full", without, 5]
        assert first[term, "Hazard ratio", ""] == pytest.approx(
            np.exp(result.fits["full"].coef[term]), abs=0.005
        )
        assert first[term, "Likelihood-ratio χ² (df)", ""] == pytest.approx(
            gain["lr_chisq"].estimate, abs=0.05
        )
        assert first[term, "Change in AUC", "upper"] == pytest.approx(gain["auc"].upper, abs=5e-4)
        assert first[term, "BIC", ""] == pytest.approx(result.get("bic", without).estimate, abs=0.05)
        assert second[term, "NRI", "lower"] == pytest.approx(gain["nri"].lower, abs=5e-4)
        test = result.get("rc", "full", against=without)
        assert second[term, "Full model", ""] == pytest.approx(test.estimate, abs=0.05)
        if movers := table.persons[table.large & (table.direction != 0)].sum():
            correct = 100 * table.persons[table.correct].sum() / movers
            assert second[term, "Correct", ""] == pytest.approx(correct, abs=0.05)

    ax = curves.term_plot(result).axes[0]
    gains = result.measures.query("measure == 'auc' and model == 'difference'")
    assert [label.get_text() for label in ax.get_yticklabels()] == ["x", "z", "u"]
    np.testing.assert_allclose(ax.lines[0].get_xdata(), gains["estimate"])
    with pytest.raises(Undefined, match="no plot of terms"):
        curves.term_plot(analysed("censored"))


def test_heterogeneity_reaches_the_table_the_forest_plot_and_the_files(analysed, tmp_path):
    result = analysed("centres")
    row, shown = (
        result.heterogeneity.set_index("measure").loc["oe_ratio"],
        fields(result, "Performance by subgroup"),
    )
    assert shown["Cochran's Q (df)", "Observed / expected", ""] == pytest.approx(row.q, abs=0.05)
    assert shown["95% prediction interval", "Observed / expected", "upper"] == round(row.prediction_upper, 2)

    ax = curves.subgroup_plot(result, "oe_ratio").axes[0]
    (diamond,) = ax.patches
    np.testing.assert_allclose(diamond.get_xy()[:3, 0], [row.lower, row.estimate, row.upper])
    np.testing.assert_allclose(
        ax.collections[-1].get_segments()[0][:, 0], [row.prediction_lower, row.prediction_upper]
    )

    result.save_tables(tmp_path)
    assert pd.read_csv(tmp_path / "heterogeneity.csv")["q"].tolist() == pytest.approx(
        result.heterogeneity["q"].tolist()
    )
    analysed("column").save_tables(tmp_path)
    assert not (tmp_path / "heterogeneity.csv").exists()


def test_a_forest_plot_of_many_long_names_fits_a_page_and_tells_them_apart(analysed):
    figure = curves.subgroup_plot(analysed("centres"), ["auc", "oe_ratio"])
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert [label[-2:] for label in labels[1:-2]] == [f"{number:02d}" for number in range(36)]
    assert figure.get_figheight() < 9


def test_the_supplement_is_folded_on_a_page_and_follows_a_break_in_word(analysed):
    result = analysed("column")
    whole = paper.report(result)
    tables = {name: [b for b in each if not isinstance(b, Plot)] for name, each in whole.sections.items()}
    document = assembled("", tables, whole.supplement).numbered()
    before, after = page(document).split("<details>", 1)
    assert "Table 1." in before and "Table S1." not in before and "Table S1." in after
    file = docx.Document(io.BytesIO(word_file(document)))
    assert [p.text for p in file.paragraphs if p.paragraph_format.page_break_before] == ["Supplement"]
    assert 'w:instr="PAGE"' in file.sections[0].footer._element.xml


def test_a_restacked_reclassification_table_still_names_the_old_model(analysed):
    assert show_section(analysed("censored"), "Reclassification").html.count('data-heading="Old model"') == 3


def test_a_section_of_an_earlier_report_is_still_found(analysed):
    shown = show_section(analysed("score"), "Discrimination", "Calibration", "Notes").html
    assert shown.count("Performance in predicting") == 2  # its caption, and its label for a screen reader
    assert "only its discrimination" in shown


def test_characters_that_no_font_has_give_one_plain_warning(analysed, monkeypatch):
    result = replace(analysed("horizons, subgroups"), titles={"g": "医院"})
    monkeypatch.setattr(pictures, "_fallbacks", list)
    pictures._warn_once.cache_clear()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for format in ("svg", "pdf", "pdf"):
            pictures.picture(lambda: curves.subgroup_plot(result), format)
    assert [each.category for each in caught] == [InputWarning]


def test_a_validation_that_is_vouched_for_is_not_doubted(cohort):
    options = {"risk": (cohort["x"].rank() / (len(cohort) + 1)), "event": "event", "bootstrap": 0}
    doubted, vouched = (riskbook.validate(cohort, external=word, **options).full() for word in (False, True))
    assert "optimistic" in str(doubted) and "optimistic" not in str(vouched)
