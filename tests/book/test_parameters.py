import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbook.book.parameters import checked, declared, literal_assignments, read_settings, with_defaults
from riskbook.errors import InputError

DEFAULTS = {
    "seed": 1,
    "cuts": [0.1],
    "n_cts": None,
    "seer_rates": None,
    "impute": True,
    "rate": 0.5,
    "name": "x",
}


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("cuts", "[0.1,0.3]", [0.1, 0.3]),
        ("impute", "false", False),
        ("rate", "1e-3", 0.001),
        ("n_cts", "null", None),
        ("n_cts", "5000", 5000),
        ("seer_rates", "null", None),
        ("name", "no", "no"),
        ("name", r"C:\new data\Köln: [x].csv", r"C:\new data\Köln: [x].csv"),
    ],
)
def test_text_is_read_as_the_parameters_type(name, text, value):
    assert checked({name: text}, DEFAULTS) == {name: value}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("cuts", cuts) for cuts in ("[0.2, 0.1]", "[5, 10]", "[]", "0.1", "[0.1, 0.1]", "[0.1", "[.nan]")],
        *[("seed", seed) for seed in (-1, 1.5, "true", "", "seven", "2027-13-01")],
        ("n_cts", 0),
        ("rate", ".inf"),
        ("impute", "perhaps"),
        ("seer_rates", "missing.csv"),
    ],
)
def test_impossible_value_is_refused_with_what_is_allowed(name, value):
    with pytest.raises(InputError, match=f"{name} cannot be .* It must be"):
        checked({name: value}, DEFAULTS)


def test_a_parameter_of_no_known_type():
    assert checked({"column": "[1]"}, {"column": None}) == {"column": [1]}
    assert checked({"column": "no"}, {"column": None}, guess=False) == {"column": "no"}
    with pytest.raises(InputError, match="cannot be"):
        checked({"column": "2027-01-01"}, {"column": None})


def test_misspelt_name_is_refused_with_the_nearest():
    with pytest.raises(InputError, match=r"'sede'. Did you mean 'seed'\?"):
        checked({"sede": 1}, DEFAULTS)


@pytest.mark.parametrize("options", [":tags: [parameters]", "---\ntags:\n- hide-input\n- parameters\n---"])
def test_defaults_come_from_the_tagged_cell(options):
    text = f"```{{code-cell}}\nother = 2\n```\n\n```{{code-cell}} ipython3\n{options}\nseed = 3  # why\n```\n"
    assert declared(text) == {"seed": 3}


def test_a_derived_default_is_refused_since_it_would_not_follow_its_source():
    with pytest.raises(InputError, match="name = literal"):
        declared("```{code-cell}\n:tags: [parameters]\nn = 4\nhalf = n / 2\n```\n")


def test_set_takes_precedence_over_the_file(tmp_path):
    file = tmp_path / "class.yml"
    file.write_text("seed: 2\nhorizon: 5\n", encoding="utf-8-sig")
    assert read_settings(file, ["seed=3"]) == {"seed": "3", "horizon": 5}


@pytest.mark.parametrize("text", ["- 1", "seed: [1", "seed=2", "seed: 2027-13-01"])
def test_a_file_that_is_no_mapping_is_refused(tmp_path, text):
    (tmp_path / "class.yml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=r"class\.yml"):
        read_settings(tmp_path / "class.yml")


@settings(derandomize=True, max_examples=50)
@given(st.text() | st.lists(st.floats(0, 1)) | st.none())
def test_a_new_default_stays_a_value_and_keeps_its_comment(value):
    code = with_defaults('a = "é"; b = [1,\n  2]  # why\nc = 3', {"b": value})
    assert literal_assignments(code) == {"a": "é", "b": value, "c": 3}
    assert "  # why\n" in code
