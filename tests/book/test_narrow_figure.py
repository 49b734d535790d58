import io

import pytest

from riskbook.book.narrow_figure import NARROW_COPIES, WIDTH, narrow_png, narrowed
from riskbook.report.style import new_figure


@pytest.fixture(autouse=True)
def wanted(monkeypatch):
    monkeypatch.setenv(NARROW_COPIES, "1")


def png(figure):
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


def two_panels():
    figure, (first, second) = new_figure(1, 2, sharey=True, layout="constrained")
    first.plot([0, 1], label="A line")
    first.set_ylabel("Risk")
    second.set_title("A title that is much too long for one line of a phone")
    figure.legend(loc="outside upper right")
    return figure


def test_panels_are_stacked_and_each_has_its_labels():
    narrow = narrowed(two_panels())
    png(narrow)
    upper, lower = narrow.axes
    assert narrow.get_figwidth() == WIDTH
    assert lower.get_position().y1 < upper.get_position().y0
    assert lower.get_ylabel() == "Risk" and lower.get_yticklabels()
    assert "\n" in lower.get_title()


def test_the_wide_figure_is_untouched():
    figure = two_panels()
    assert narrow_png(figure)
    assert png(figure) == png(two_panels())


def test_no_copy_is_offered_where_its_labels_would_collide():
    figure, axes = new_figure(layout="constrained")
    axes.text(0.05, 0.5, "The first of two labels")
    assert narrow_png(figure)
    axes.text(0.35, 0.5, "and the second")
    assert narrow_png(figure) is None
