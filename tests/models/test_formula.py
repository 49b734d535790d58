import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline

from riskbook.formula.design import Design
from riskbook.formula.parser import parse, parse_expression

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
        ("as.factor(b)", ["b[1]", "b[2]"]),
        ("cut(a, 2, 4)", ["a[2 to <4]", "a[>=4]"]),
        ("cut(a, 1, 3, right=TRUE)", ["a[>1 to 3]", "a[>3]"]),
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
        ('I(g %in% c("x1", "z1"))', [0, 1, 1, 1]),
        ("I(a > 1 & a < 4 | b == 2)", [0, 1, 1, 1]),
        ("ifelse(b != 0, log2(b), -1)", [-1, 0, -1, 1]),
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


def test_stated_knots_give_the_basis_of_rms():
    # Hmisc::rcspline.eval(1:4, knots = c(1, 2, 3.5))
    assert_allclose(build("rcs(a, c(1, 2, 3.5))")["rcs(a, c(1, 2, 3.5))[1]"], [0, 0.16, 76 / 75, 2.2])
    design = Design.learn(parse("ns(a, knots=c(2, 3), Boundary.knots=c(0, 5)) + ns(C, knots=2)"), DF)
    assert list(design.knots.values()) == [[0, 2, 3, 5], [1, 2, 4]]


def test_knots_move_off_a_heavily_tied_value():
    df = pd.DataFrame({"a": np.r_[np.zeros(600), np.arange(1.0, 401)]})
    assert Design.learn(parse("rcs(a, 3)"), df).knots == {"rcs(a, 3)": [40, 200, 360]}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ('x > 1 & g != "b"', [0, 0, np.nan, np.nan]),
        ('x > 1 | g == "a"', [1, 1, 1, 1]),
        ('x > 1 and not g in ("b", "a")', [0, 0, 0, np.nan]),
        ("!(x %in% c(1, 3))", [0, 1, np.nan, 0]),
        ("or >= 1 or x == 3", [0, 1, np.nan, 1]),
    ],
)
def test_a_missing_value_leaves_a_condition_unknown_as_in_r(text, holds):
    df = pd.DataFrame({"x": [1, 2, np.nan, 3], "g": ["a", "b", "a", None], "or": [0, 1, 0, 0]})
    assert_allclose(parse_expression(text).condition(df), holds)


def test_bands_keep_their_order_and_their_gaps():
    levels = parse_expression("cut(x, 9, 10, 50)").levels(pd.DataFrame({"x": [10, 9, np.nan, 8]}))
    assert (list(levels.categories), list(levels.codes)) == (["<9", "9 to <10", "10 to <50"], [2, 1, -1, 0])


def test_a_formula_without_a_term_can_be_read_again():
    formula = parse('`HDL (mg/dL)`*a + I(g %in% c("x1", "y1") & !b) + offset(log(C))')
    assert formula.term_names[:3] == ["`HDL (mg/dL)`", "a", "`HDL (mg/dL)`:a"]
    fewer = formula.without("a")
    assert (fewer.terms, fewer.offsets) == (formula.terms[:1] + formula.terms[2:], formula.offsets)
    assert parse("a").without("a").text == "1"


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
        ("cut(a, c(0, 2, 5))", "cut-points alone"),
        ("rcs(a, c(3, 2, 1))", "rising"),
        ('I(g %in% c("x1", "X2"))', "Nobody has the level 'X2'"),
        ("a:offset(b)", "part of an interaction"),
        ("strata(g)", "strata="),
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
