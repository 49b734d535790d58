"""Chapters at random corners of their allowed parameters: each builds, or refuses by naming a parameter.

For more corners: RISKBOOK_CORNERS=200 RISKBOOK_CORNER_SEED=5 pytest tests/book/test_corners.py
"""

import os
import random
import re
from itertools import cycle, islice

import pytest

from riskbook.book.execution import run_chapter
from riskbook.book.parameters import RULES, checked, declared
from riskbook.book.publishing.editions import edition_of
from riskbook.book.roles import prose_of
from riskbook.book.source import Book
from riskbook.errors import InputError
from riskbook.resources import locate

BOOK = Book(locate())
CUTS = [[0.001], [0.2], [0.99], [0.01, 0.5], [0.1, 0.1001], [0.02, 0.04, 0.06, 0.08, 0.1, 0.2, 0.3, 0.6, 0.9]]
# Both ends of each range, and a value between. Where size costs time, the upper end is a modest one.
CORNERS = {
    "n_whs": [2000, 5000, 12_000],
    "n_nhs": [2000, 6000, 15_000],
    "n_cts": [2000, 6000, 15_000],
    "horizon": [1, 2.5, 10],
    "display_horizon": [1, 10, 30],
    "real_horizon": [1, 3.5, 7],
    "cuts": CUTS,
    "death_cuts": CUTS,
    "bootstrap": [2, 10],
    "folds": [2, 3, 100],
    "predictor": ["age", "hba1c", "smoker", "sbp", "hdl", "tc", "hscrp", "parental_mi"],
    "imputations": [2, 3],
    "simulations": [10, 20],
}
NOT_A_NUMBER = re.compile(r"(?<![\w\\])(?:nan|inf)\b")
ONE_YEARS = re.compile(r"(?<![\d.,])\b1(?:\.0)? years")
LIBRARY_ADVICE = re.compile(r"--\w|Remove the term")  # a reader of a chapter has no options and no formula


def corners(count, seed):
    rng = random.Random(seed)
    names = [name for name in BOOK.chapters if CORNERS.keys() & declared(BOOK.chapter(name))]
    rng.shuffle(names)
    for name in islice(cycle(names), count):
        choices = CORNERS | {"seed": [0, rng.randrange(2**32), 2**32 - 1]}
        values = {key: rng.choice(choices[key]) for key in declared(BOOK.chapter(name)) if key in choices}
        yield pytest.param(name, values, id=" ".join([name, *(f"{k}={v}" for k, v in values.items())]))


def test_every_book_wide_parameter_has_corners_within_its_limits():
    assert RULES.keys() - CORNERS.keys() == {"seed", "seer_rates", "coefficients"}
    for name, values in CORNERS.items():
        assert [checked({name: value}, {name: 0})[name] for value in values] == values


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "values"),
    list(corners(int(os.environ.get("RISKBOOK_CORNERS", 8)), int(os.environ.get("RISKBOOK_CORNER_SEED", 1)))),
)
def test_a_corner_builds_or_is_refused_by_name(name, values):
    try:
        run = run_chapter(BOOK.chapter(name), values, name=name, threads=1)
    except InputError as refusal:
        assert any(f"{key}={value!r}" in str(refusal) for key, value in values.items())
        assert not LIBRARY_ADVICE.search(str(refusal))
        return
    cells = edition_of(run.notebook, "teacher", name).cells
    lines = [line for cell in cells for owner, key in prose_of(cell) for line in owner[key].splitlines()]
    assert [line for line in lines if NOT_A_NUMBER.search(line)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in BOOK.chapters if "real_horizon" in declared(BOOK.chapter(name))]
)
def test_a_horizon_of_one_year_is_singular(name):
    values = {"real_horizon": 1, "bootstrap": 10, "simulations": 10}
    text = BOOK.chapter(name)
    run = run_chapter(
        text, {key: values[key] for key in values.keys() & declared(text)}, name=name, threads=1
    )
    shown = [owner[key] for cell in run.notebook.cells for owner, key in prose_of(cell)]
    shown += [str(output) for cell in run.notebook.cells for output in cell.get("outputs", [])]
    assert [text[:200] for text in shown if ONE_YEARS.search(text)] == []
