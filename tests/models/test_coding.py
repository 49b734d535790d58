"""A model must mean the same in a file whose labelled codes differ."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import riskbook

OUTCOME = {"time": "time", "event": "event"}
CODES = {"smoke": {1: "Never", 2: "Former", 3: "Current"}, "sex": {1: "Male", 2: "Female"}}
REVERSED = {"smoke": {3: "never", 2: "former", 1: "current"}, "sex": {1: "Male", 0: "Female"}}


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(1)
    smoke, sex = (rng.choice(list(labels.values()), 600) for labels in CODES.values())
    time = rng.exponential(1 / (1 + 2 * (smoke == "Current") + (sex == "Male")))
    return pd.DataFrame({"smoke": smoke, "sex": sex, "time": time, "event": rng.integers(0, 2, 600)})


def coded(people, codes):
    numbers = {
        name: {label.lower(): code for code, label in labels.items()} for name, labels in codes.items()
    }
    return people.assign(**{name: people[name].str.lower().map(numbers[name]) for name in codes})


def stata(folder, table, labels):
    pyreadstat.write_dta(table, folder / "cohort.dta", variable_value_labels=labels)
    return riskbook.read_table(folder / "cohort.dta")


@pytest.mark.parametrize(
    ("formula", "strata"),
    [("C(smoke) + sex", None), ("smoke + I(sex == 'Male')", None), ("C(sex, ref=2)", "smoke")],
)
def test_the_same_people_get_the_same_risks_however_they_are_coded(tmp_path, people, formula, strata):
    development = stata(tmp_path, coded(people, CODES), CODES)
    riskbook.save_model(riskbook.fit(development, formula, strata=strata, **OUTCOME), tmp_path / "model.json")
    model = riskbook.load_model(tmp_path / "model.json")
    expected = model.predict_risk(development, 0.5).to_numpy()
    assert len(set(expected)) == 6
    for table in (stata(tmp_path, coded(people, REVERSED), REVERSED), people, coded(people, CODES)):
        np.testing.assert_array_equal(model.predict_risk(table, 0.5), expected)
        np.testing.assert_array_equal(model.predict_risk(table.head(1), 0.5), expected[:1])


def test_a_model_fitted_without_labels_reads_a_labelled_file(tmp_path, people):
    labelled = stata(tmp_path, coded(people, CODES), CODES)
    for table in (people, coded(people, CODES)):
        model = riskbook.fit(table, "C(smoke)", strata="sex", **OUTCOME)
        np.testing.assert_array_equal(model.predict_risk(labelled, 0.5), model.predict_risk(table, 0.5))


def test_labels_that_cannot_be_matched_are_refused(tmp_path, people):
    model = riskbook.fit(stata(tmp_path, coded(people, CODES), CODES), "sex", **OUTCOME)
    other = stata(tmp_path, coded(people, CODES), {"sex": {1: "F", 2: "M"}})
    with pytest.raises(ValueError, match=r"'sex' has '. = [FM]', but .* '1 = Male', '2 = Female'"):
        model.predict_risk(other, 0.5)


def test_results_name_levels_by_their_labels(tmp_path, people):
    table = stata(tmp_path, coded(people, CODES), CODES)
    model = riskbook.fit(table, "C(smoke, ref='Former') + sex", **OUTCOME)
    assert list(model.coef.index) == ["smoke[Never]", "smoke[Current]", "sex"]


def test_a_new_code_leaves_the_others_their_labels(tmp_path, people):
    table = stata(tmp_path, coded(people, CODES), CODES)
    model = riskbook.fit(table, "I(sex == 'Male')", **OUTCOME)
    elsewhere = stata(
        tmp_path, coded(people, CODES).assign(sex=lambda df: df["sex"].mask(df.index == 0, 9)), CODES
    )
    np.testing.assert_array_equal(model.predict_risk(elsewhere, 0.5)[1:], model.predict_risk(table, 0.5)[1:])


@pytest.mark.parametrize("labels", [{1: "Yes", 2: "No"}, {0: "Yes", 1: "No"}])
def test_a_model_fitted_to_yes_and_no_goes_by_those_labels(tmp_path, people, labels):
    words = people.assign(sex=people["sex"].map({"Male": "yes", "Female": "no"}))
    model = riskbook.fit(words, "sex", **OUTCOME)
    labelled = stata(tmp_path, coded(words, {"sex": labels}), {"sex": labels})
    np.testing.assert_array_equal(model.predict_risk(labelled, 0.5), model.predict_risk(words, 0.5))


def test_bare_codes_are_not_compared_with_a_word(people):
    model = riskbook.fit(people, "I(sex == 'Male')", **OUTCOME)
    with pytest.raises(ValueError, match="'sex' holds numbers, so none of them is 'Male'"):
        model.predict_risk(coded(people, CODES), 0.5)
