"""`help()` on a measure is a reference, and what it says of errors and designs is true."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

from riskbook import Outcome, measures
from riskbook.errors import Undefined
from riskbook.measures.estimate import Estimate

BIBLIOGRAPHY = (Path(__file__).parents[2] / "book/references.bib").read_text("utf-8").split("\n@")
RNG = np.random.default_rng(0)
OLD, NEW = RNG.uniform(0.05, 0.6, (2, 600))
TIME, EVENT = RNG.exponential(1 / NEW), RNG.binomial(1, 0.8, 600)
GIVEN = {
    "risk": NEW,
    "old": OLD,
    "new": NEW,
    "cuts": [0.2, 0.4],
    "threshold": 0.3,
    "thresholds": [0.3],
    "at": [0.3],
}

pytestmark = pytest.mark.parametrize("name", measures.__all__)


def sections(name):
    _, *parts = re.split(r"^(\w+)\n-+\n", inspect.getdoc(getattr(measures, name)), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def call(name, event=EVENT, **design):
    function = getattr(measures, name)
    given = {key: GIVEN[key] for key in inspect.signature(function).parameters if key in GIVEN}
    return function(Outcome(TIME, event, horizon=1, **design), **given)


def test_each_parameter_has_an_entry_in_order(name):
    documented = re.findall(r"^(\w+) : .+\n    \S", sections(name)["Parameters"], flags=re.M)
    assert documented == list(inspect.signature(getattr(measures, name)).parameters)


def test_the_return_is_described_with_its_standard_error(name):
    kind, description = sections(name)["Returns"].split("\n", 1)
    result = call(name)
    value = result[0] if type(result) is tuple else result
    assert type(value).__name__ in kind
    assert description.strip()
    if isinstance(value, Estimate):
        said = re.search(r"(no (analytic )?)?standard error", " ".join(description.split()))
        assert (said[1] is None) == (value.se is not None)


def test_each_source_is_in_the_bibliography(name):
    for source in sections(name)["References"].splitlines():
        author, year = re.match(r"\* (.+?)(?:,| and | et al| \().*?(\d{4})\)", source).groups()
        fields = [f"author = {{{author},", f"year = {{{year}}}"]
        if article := re.search(r"(\d+), ([\d–]+)\.$", source):
            fields += [f"volume = {{{article[1]}}}", f"pages = {{{article[2].replace('–', '--')}}}"]
        assert any(all(field in entry for field in fields) for entry in BIBLIOGRAPHY), source
    assert sections(name)["References"]


@pytest.mark.parametrize(
    ("words", "design"),
    [
        ("delayed entry", {"entry": TIME * (OLD > 0.4) / 2}),
        ("sampling weights", {"weight": 1 + OLD}),
        ("competing events", {"event": EVENT * (1 + (OLD > 0.5))}),
        ("no cases", {"event": EVENT * (TIME > 1)}),
    ],
)
def test_a_design_that_leaves_it_undefined_is_named(name, words, design):
    try:
        call(name, **design)
    except Undefined:
        said = sections(name)["Raises"]
        if other := re.search(r"Where `(\w+)` is", said):
            said += sections(other[1])["Raises"]
        assert words in " ".join(said.split())
