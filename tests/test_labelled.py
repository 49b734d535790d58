"""Value labels stay with their column, whatever pandas does to the table."""

import pickle

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import riskbook

LABELS = {
    "grade": {1: "low", 2: "middle", 3: "high"},
    "status": {0: "alive", 1: "dead"},
    "arm": {"a": "None", "b": "Tamoxifen"},
}
GBSG = riskbook.load_example("gbsg").assign(arm=lambda df: df["hormon"].map({0: "a", 1: "b"}))


@pytest.fixture
def spss(tmp_path):
    def spss(df=GBSG, labels=LABELS):
        pyreadstat.write_sav(df, tmp_path / "a.sav", variable_value_labels=labels)
        return riskbook.read_table(tmp_path / "a.sav")

    return spss


def fit(df):
    return riskbook.fit(df, "C(grade) + arm", time="rfstime", event="status", event_code="dead").coef


@pytest.mark.parametrize(
    "change",
    [
        lambda df: df.merge(GBSG[["pid"]].assign(marker=1)),
        lambda df: GBSG[["pid"]].merge(df, how="left"),
        lambda df: df.merge(pd.DataFrame({"grade": [1, 2, 3], "points": [0, 4, 5]})),
        lambda df: pd.concat([df[df["grade"] == 1], df[df["grade"] > 1].assign(extra=1)]),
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


def test_two_files_pool_their_labels_unless_they_disagree(spss):
    high = GBSG["grade"] == 3
    one = spss(GBSG[~high], LABELS | {"grade": {1: "low", 2: "middle"}})
    assert fit(pd.concat([one, spss(GBSG[high])])).to_dict() == pytest.approx(fit(spss()).to_dict())
    with pytest.raises(riskbook.InputError, match=r"'grade' was joined .* 1 is both 'low' and 'high'"):
        fit(pd.concat([one, spss(GBSG[high].assign(grade=1), LABELS | {"grade": {1: "high"}})]))


def test_arithmetic_gives_plain_numbers_without_the_old_labels(spss):
    df = spss()
    assert fit(df.assign(grade=4 - df["grade"])).index[0] == "grade[2]"
    assert list(np.log(df["grade"]) + df["age"]) == list(np.log(GBSG["grade"]) + GBSG["age"])


def test_codes_behave_as_plain_values(tmp_path, spss):
    df = spss().reset_index(drop=True)
    assert df["grade"].describe().to_dict() == GBSG["grade"].describe().to_dict()
    assert df["grade"].value_counts().to_dict() == GBSG["grade"].value_counts().to_dict()
    assert df.groupby("arm")["grade"].mean().to_dict() == GBSG.groupby("arm")["grade"].mean().to_dict()
    assert list(df["arm"].str.upper()) == list(GBSG["arm"].str.upper())
    df.to_parquet(tmp_path / "a.parquet")
    assert list(pd.read_parquet(tmp_path / "a.parquet")["grade"]) == list(GBSG["grade"])
    df.loc[0, "grade"] = np.nan
    assert df["grade"].count() == len(df) - 1
