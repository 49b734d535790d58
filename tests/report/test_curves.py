import io

import numpy as np
import pandas as pd
import pytest

import riskbook
from riskbook.errors import InputError, Undefined
from riskbook.report import curves

OUTCOME = {"time": "time", "event": "event", "horizon": 5, "bootstrap": 0}
PAIR = {"old_risk": "old", "new_risk": "new", "cuts": [0.3, 0.5]}


@pytest.fixture(scope="module")
def result(draw_cohort):
    return riskbook.compare(draw_cohort(1, n=1200, ties=False), **OUTCOME, **PAIR)


def line(ax, label):
    return next(each for each in ax.lines if each.get_label() == label).get_xydata()


def test_the_area_under_the_drawn_roc_curve_is_the_auc(result):
    x, y = line(
        curves.roc_plot(result).axes[0], f"New model: AUC {result.get('auc', 'new')['estimate']:.3f}"
    ).T
    assert np.trapezoid(y, x) == pytest.approx(result.get("auc", "new")["estimate"], abs=0.003)


def test_treating_everyone_follows_its_formula(result):
    threshold, benefit = line(curves.decision_plot(result).axes[0], "Treat all").T
    risk = result.participants.observed_risk
    np.testing.assert_allclose(benefit, 1000 * (risk - (1 - risk) * threshold / (1 - threshold)))


def test_reclassification_draws_the_large_cells_off_the_diagonal(result):
    table = result.table
    drawn = line(curves.reclassification_plot(result).axes[0], "Observed")[:, 0]
    np.testing.assert_array_equal(drawn, table.observed[(table.persons >= 20) & ~np.eye(3, dtype=bool)])


def test_a_rare_outcome_gets_axes_of_its_own_size():
    rng = np.random.default_rng(1)
    risk = np.exp(rng.normal(-6, 1.3, 20_000)).clip(max=0.9)
    df = pd.DataFrame({"p": risk, "y": rng.random(len(risk)) < risk})
    rare = riskbook.validate(df, event="y", risk="p", bootstrap=0)

    ax = curves.calibration_plot(rare).axes[0]
    deciles = line(ax, "Deciles")
    assert deciles.max() < ax.get_xlim()[1] == ax.get_ylim()[1] < 0.1
    assert deciles[:, 0].mean() == pytest.approx(risk.mean())
    assert "square-root" in ax.get_ylabel()
    assert curves.calibration_plot(rare, scale="linear").axes[0].get_xscale() == "linear"
    with pytest.raises(InputError, match="auto, linear or sqrt"):
        curves.calibration_plot(rare, scale="log")


@pytest.mark.parametrize("name", ["calibration", "roc", "decision", "reclassification"])
def test_no_figure_has_a_point_for_each_person_or_reads_names_as_maths(result, name):
    figure = getattr(curves, f"{name}_plot")(result, names={"new": r"$\nonsense$"})
    figure.savefig(io.BytesIO(), dpi=30)
    assert max(len(each.get_xdata()) for ax in figure.axes for each in ax.lines) < result.n / 5


def test_a_small_cohort_has_no_deciles_and_few_bars(draw_cohort):
    small = riskbook.validate(draw_cohort(1, n=30, ties=False), risk="new", **OUTCOME)
    main, below = curves.calibration_plot(small).axes
    assert {each.get_label() for each in main.lines} == {"Perfect", "Smooth curve"}
    shares = below.patches[0].get_data().values
    assert len(shares) == 3
    assert shares.sum() == pytest.approx(29 / 30)  # up to the 99th percentile


def test_an_undefined_figure_says_why(draw_cohort):
    delayed = riskbook.validate(draw_cohort(1), risk="new", entry="entry", **OUTCOME)
    with pytest.raises(Undefined, match="no ROC curve"):
        curves.roc_plot(delayed)
    with pytest.raises(Undefined, match="one model"):
        curves.reclassification_plot(delayed)


def test_the_forest_plot_and_the_plot_against_horizon_draw_the_tables_numbers(analysed):
    result = analysed("horizons, subgroups")
    rows = result.measures.query("measure == 'auc' and model == 'b'")
    forest = curves.subgroup_plot(result, horizon=3).axes[0]
    np.testing.assert_allclose(line(forest, "b")[:, 0], rows.query("horizon == 3")["estimate"])
    assert [label.get_text() for label in forest.get_yticklabels()] == ["Everyone", "a", "b", "c"]
    assert [text.get_text() for text in forest.texts] == ["g"]
    trend = line(curves.horizon_plot(result, models=["b"]).axes[0], "b")
    np.testing.assert_allclose(trend, rows.query("group == 'all'")[["horizon", "estimate"]])
    with pytest.raises(InputError, match=r"no horizon 4\. It has 3, 5"):
        curves.roc_plot(result, horizon=4)


def test_over_person_years_the_deciles_are_rates(analysed):
    result = analysed("person-years")
    deciles = result.deciles.query("model == 'old'")
    drawn = line(curves.calibration_plot(result).axes[0], "Deciles")
    np.testing.assert_allclose(drawn[:, 1], 1e5 * deciles["observed"] / deciles["person_years"])


@pytest.mark.parametrize("plot", [curves.horizon_plot, curves.subgroup_plot, curves.term_plot])
def test_a_plot_of_an_unknown_measure_lists_the_measures(analysed, plot):
    with pytest.raises(InputError, match=r"There is no measure 'gini'\. The measures are .*auc"):
        plot(analysed("each term"), "gini")
