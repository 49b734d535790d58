"""Labelled columns are ordinary pandas columns, and keep their meaning whatever pandas does to the table."""

import pickle

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import riskbook

LABELS = {
    "grade": {1: "low", 2: "middle", 3: "high"},
    "status": {0: "alive", 1: "dead"},
    "arm": {"a": "None", "b": "Tamoxifen"},
}
OUTCOME = {"time": "rfstime", "event": "status", "event_code": "dead"}
GBSG = riskbook.load_example("gbsg").assign(arm=lambda df: df["hormon"].map({0: "a", 1: "b"}))


@pytest.fixture
def spss(tmp_path):
    def spss(df=GBSG, labels=LABELS, **options):
        pyreadstat.write_sav(df, tmp_path / "a.sav", variable_value_labels=labels)
        return riskbook.read_table(tmp_path / "a.sav", **options)

    return spss


def fit(df):
    return riskbook.fit(df, "C(grade) + arm", **OUTCOME).coef


@pytest.mark.parametrize(
    "change",
    [
        lambda df: df.merge(GBSG[["pid"]].assign(marker=1)),
        lambda df: GBSG[["pid"]].merge(df, how="left"),
        lambda df: df.merge(pd.DataFrame({"grade": df["grade"].drop_duplicates(), "points": [0, 4, 5]})),
        lambda df: pd.concat([df[df["grade"] == "low"], df[df["grade"] != "low"].assign(extra=1)]),
        lambda df: pd.concat([df, pd.DataFrame({"marker": 1}, df.index)], axis=1),
        lambda df: df.sort_values("grade").drop_duplicates().dropna().reset_index(),
        lambda df: pd.DataFrame({name: df[name] for name in df}),
        lambda df: pickle.loads(pickle.dumps(df)),
    ],
)
def test_labels_survive(spss, change):
    expected = fit(spss())
    assert list(expected.index) == ["grade[middle]", "grade[high]", "arm[Tamoxifen]"]
    assert fit(change(spss())).to_dict() == pytest.approx(expected.to_dict())


def test_two_files_are_joined_by_their_words_whatever_their_codes(spss):
    high = GBSG["grade"] == 3
    one = spss(GBSG[~high], LABELS | {"grade": {1: "low", 2: "middle"}})
    other = spss(GBSG[high].assign(grade=1), LABELS | {"grade": {1: "high"}})
    joined = riskbook.fit(pd.concat([one, other]), "C(grade, ref='low') + arm", **OUTCOME).coef
    assert joined.to_dict() == pytest.approx(fit(spss()).to_dict())


def test_a_labelled_column_works_wherever_a_pandas_one_does(tmp_path, spss):
    df = spss()
    assert (df["grade"] == "high").sum() == (GBSG["grade"] == 3).sum()
    spread = df.groupby("grade", observed=True)["age"].agg("std")
    assert list(spread) == pytest.approx(list(GBSG.groupby("grade")["age"].std()))
    found, expected = smf.ols("age ~ grade", df).fit(), smf.ols("age ~ C(grade)", GBSG).fit()
    assert list(found.params) == pytest.approx(list(expected.params))
    df.to_stata(tmp_path / "a.dta", write_index=False)
    df.to_parquet(tmp_path / "a.parquet")
    for name in ("a.dta", "a.parquet"):
        assert list(fit(riskbook.read_table(tmp_path / name))) == pytest.approx(list(fit(df)))


@pytest.mark.filterwarnings("ignore::FutureWarning")  # pandas prefers cat.rename_categories
def test_a_recoded_column_has_no_stale_labels(spss):
    df, expected = spss(), list(fit(spss()))
    renamed = fit(df.replace({"grade": {"high": "severe"}}))
    assert (renamed.index[1], list(renamed)) == ("grade[severe]", pytest.approx(expected))
    assert list(fit(df.assign(grade=3 - df["grade"].cat.codes)).index[:2]) == ["grade[2]", "grade[3]"]
    with pytest.raises(riskbook.InputError, match="no row has 'dead'"):
        fit(df.assign(status=(df["status"] == "alive").astype(int)))


@pytest.mark.parametrize("keep_codes", [False, True])
def test_options_and_formulas_may_use_the_codes(spss, keep_codes):
    options = OUTCOME | {"event_code": 1, "where": "grade >= 2", "missing": "arm=b"}
    found, expected = (
        riskbook.fit(df, "I(grade) + age", **options).coef for df in (spss(keep_codes=keep_codes), GBSG)
    )
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_a_measurement_with_a_labelled_code_stays_a_number(spss):
    df = spss(labels={"nodes": {1: "A single node"}})
    assert df.groupby("meno")["nodes"].agg("std").to_dict() == GBSG.groupby("meno")["nodes"].std().to_dict()


def test_imputed_labels_are_still_a_factor(spss):
    df = spss(GBSG.assign(grade=GBSG["grade"].mask(np.arange(len(GBSG)) % 9 == 0)))
    assert list(riskbook.fit(df, "grade", impute=2, **OUTCOME).coef.index) == ["grade[middle]", "grade[high]"]
