import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline

from riskbook.models.design import Design
from riskbook.models.formula import parse

DF = pd.DataFrame(
    {
        "a": [1.0, 2, 3, 4],
        "b": [0, 1, 0, 2],
        "g": ["y1", "x1", "z1", "x1"],
        "lambda": [2, 2, 4, 4],
        "hs.crp": [1, 1, 1, 9],
        "HDL (mg/dL)": [5, 6, 7, 8],
        "C": [3, 1, 4, 1],
    }
)


def build(text, df=DF):
    design = Design.learn(parse(text), df)
    return dict(zip(design.names, design.matrix(df).T.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a*b", ["a", "b", "a:b"]),
        ("b:a + a:b + a + a", ["b:a", "a"]),
        ("(a + b + C)^2 - a:C", ["a", "b", "C", "a:b", "b:C"]),
        ("a*b:C", ["a", "b:C", "a:b:C"]),
        ("g + C(b)", ["g[y1]", "g[z1]", "b[1]", "b[2]"]),
        ('C(g, ref="z1")', ["g[x1]", "g[y1]"]),
        ("g:a", ["g[x1]:a", "g[y1]:a", "g[z1]:a"]),
        ("a + g:a", ["a", "g[y1]:a", "g[z1]:a"]),
        ("np.log(a) +\n log( a )", ["log(a)"]),
        ("1", []),
    ],
)
def test_terms_expand_as_in_r(text, names):
    assert list(build(text)) == names


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("I(a^2 - b/2)", [1, 3.5, 9, 15]),
        ("log2(lambda)", [1, 1, 2, 2]),
        ("sqrt(hs.crp):C", [3, 1, 4, 3]),
        ("`HDL (mg/dL)`", [5, 6, 7, 8]),
        ("I(a >= 3)", [0, 0, 1, 1]),
        ("I(g == 'x1')", [0, 1, 0, 1]),
        ("I(g != 'x1')", [1, 0, 1, 0]),
        ("pmin(a, 2.5)", [1, 2, 2.5, 2.5]),
    ],
)
def test_values(text, values):
    assert list(build(text).values()) == [values]


def test_spline_columns_span_the_natural_cubic_splines():
    df = pd.DataFrame({"a": np.linspace(0, 10, 101)})
    x = np.c_[np.ones(101), np.transpose(list(build("ns(a, df=4)", df).values()))]
    curve = CubicSpline(np.linspace(0, 10, 5), [0, 3, -1, 2, 2], bc_type="natural")(df.a)
    assert x.shape == (101, 5)
    assert_allclose(x @ np.linalg.lstsq(x, curve)[0], curve, atol=1e-9)


def test_a_line_is_nested_in_its_spline_but_splines_with_other_knots_are_not():
    df = pd.DataFrame({"a": np.arange(50.0)})
    line, three, four = (Design.learn(parse(text), df) for text in ("a", "rcs(a, 3)", "rcs(a, 4)"))
    assert line.within(three)
    assert not three.within(four)


@pytest.mark.parametrize(
    "text",
    [
        "open('made', 'w')",
        "I(__import__('os').mkdir('made'))",
        "a.to_csv('made')",
        "I([a for a in b])",
        "I(a[0])",
    ],
)
def test_a_formula_cannot_run_code(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="cannot be read"):
        build(text)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ a", "only the part after ~"),
        ("a +", "operators and brackets"),
        ("a # + b", "operators and brackets"),
        ("", "operators and brackets"),
        ("a^2", r"inside I\(\.\.\.\)"),
        ("a - 1", "intercept is automatic"),
        ("log(a, 2)", "not allowed"),
        ("log(a:b)", "not allowed"),
        ("log(b)", r"log\(b\) is not a finite number.*row 0 \(0\)"),
        ("I(9**9**9 * a)", "not a finite number"),
        ("rcs(a, 2)", "3 to 20 knots"),
        ("rcs(hs.crp)", "too many tied values"),
        ("C(g, ref='q')", "none of its levels"),
        ("*".join(f"v{i}" for i in range(40)), "limit of 500 terms"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        build(text)


def test_a_factor_that_identifies_people_is_refused():
    with pytest.raises(ValueError, match="300 levels; the limit is 200"):
        build("C(a)", pd.DataFrame({"a": range(300)}))
