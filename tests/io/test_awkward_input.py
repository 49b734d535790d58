"""Input as users' tools really produce it gives the right value, or a refusal with a way out."""

import csv
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import riskbook
from riskbook import InputError

OUTCOME = {"time": "time", "event": "event"}
FIXED = {"horizon": 5, "risk": "risk", "bootstrap": 0}
DATES = {"time": None, "start": "first", "end": "last"}


@pytest.mark.parametrize(
    ("format", "count", "day"),
    [
        ("%tm", 602, "2010-03-01"),
        ("%tmMon_CCYY", -1, "1959-12-01"),
        ("%tq", 201, "2010-04-01"),
        ("%th", 101, "2010-07-01"),
        ("%tw", 2602, "2010-01-15"),
        ("%tdDD/NN/CCYY", 18263, "2010-01-01"),
        ("%tcDDmonCCYY_HH:MM", 18263.5 * 86_400_000, "2010-01-01 12:00"),
    ],
)
def test_statas_dates_count_in_the_unit_of_their_format(tmp_path, format, count, day):
    pyreadstat.write_dta(
        pd.DataFrame({"seen": [count, np.nan]}), tmp_path / "a.dta", variable_format={"seen": format}
    )
    assert list(riskbook.read_table(tmp_path / "a.dta")["seen"]) == [pd.Timestamp(day), pd.NaT]


def test_years_are_not_counts_of_days(people, cox):
    df = people.assign(first=2000, last=2001 + people["time"].round())
    with pytest.raises(InputError, match="holds years"):
        cox(df, date_format="stata", **DATES)
    assert cox(df, date_format="%Y", **DATES).coef.equals(cox(df, time="last - first").coef)


def test_local_midnights_that_were_written_in_utc_need_their_zone(people, judged):
    days = (100 * people["time"]).round()
    last = (pd.Timestamp("2010-01-01") + pd.to_timedelta(days, "D")).dt.tz_localize("Europe/Berlin")
    df = people.assign(first="2010-01-01", last=last.dt.tz_convert("UTC").dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
    options = DATES | {"time_unit": "days", "horizon": days[people["event"] == 1].max() - 1}
    with pytest.raises(InputError, match="time_zone="):
        judged(df, **options)
    expected = judged(people.assign(time=days), horizon=options["horizon"])
    assert judged(df, time_zone="Europe/Berlin", **options) == expected


@pytest.fixture
def risk_from_rates(tmp_path):
    def risk_from_rates(rates, keys="", separator="\t", notes=""):
        rows = [
            ["age_from", "age_to", "rate_per_100000"],
            *zip([40, 50, 60], [49, 59, 69], rates, strict=True),
        ]
        text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
        (tmp_path / "rates.txt").write_text(text + notes, encoding="utf-8")
        (tmp_path / "sample.csv").write_text("x\n0.0\n0.0\n")
        (tmp_path / "a.yml").write_text(
            f"score: x\nage: age\nrates: rates.txt\npopulation: sample.csv\n{keys}"
        )
        return riskbook.predict(pd.DataFrame({"age": [50], "x": 0}), tmp_path / "a.yml", horizon=15)["risk"][
            0
        ]

    return risk_from_rates


@pytest.mark.parametrize("separator", ["\t", ",", "|"])
@pytest.mark.parametrize(
    "rates", [["400", "1.600", "6.000"], ["400", "1.625", "6.125"], ["*", "900", "1.250"]]
)
def test_a_point_for_thousands_in_a_table_of_rates(risk_from_rates, separator, rates):
    with pytest.raises(InputError, match='equation file decimal: ","'):
        risk_from_rates(rates, separator=separator)
    _, middle, old = (rate.replace(".", "") for rate in rates)
    expected = -np.expm1(-(10 * int(middle) + 5 * int(old)) / 1e5)
    assert risk_from_rates(rates, 'decimal: ","', separator) == pytest.approx(expected)


@pytest.mark.parametrize("withheld", ["Suppressed", "Unreliable", "<5", "~", ""])
def test_a_withheld_rate_matters_only_at_an_age_that_is_reached(risk_from_rates, withheld):
    assert risk_from_rates([withheld, 100, 200]) == pytest.approx(-np.expm1(-0.02))
    with pytest.raises(InputError, match=r"no rate .* ages 60 to 6"):
        risk_from_rates([50, 100, withheld])


@pytest.mark.parametrize(
    "notes",
    [
        '"---"\n"Dataset: Cancer, 1999-2020"\n',
        "\nRegistry\n",
        "Source: ONS, table 3\n",
        "Rates are crude,,\n",
        "Total,,350\n",
    ],
)
def test_notes_below_a_table(risk_from_rates, notes):
    assert risk_from_rates([50, 100, 200], separator=",", notes=notes) == pytest.approx(-np.expm1(-0.02))


def test_a_last_row_is_not_taken_for_a_note(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('x,y,note\n1,2,a\n3,4,"moved\n\nsee above"\n')
    assert riskbook.read_table(path)["note"].iloc[-1] == "moved\n\nsee above"
    path.write_text("name,x,y\nA Lee,1,2\nB Ray,,\n")
    assert len(riskbook.read_table(path)) == 2
    path.write_text("name,x,y\nA Lee,1,2\nB Ra")
    with pytest.raises(InputError, match="Row 3 has 1 field"):
        riskbook.read_table(path)


@pytest.mark.parametrize("word", ["Years", "YEARS", "year"])
def test_a_unit_in_any_case(tmp_path, people, word):
    (tmp_path / "a.yml").write_text(f"score: 0*x\nsurvival: {{5: 0.75}}\ntime_unit: {word}\n")
    assert riskbook.predict(people, tmp_path / "a.yml", horizon=60, time_unit="Months")["risk"][
        0
    ] == pytest.approx(0.25)
    assert riskbook.fit(people, "x", time_unit=word, **OUTCOME).time_unit == "years"


@pytest.mark.parametrize("name", ["Nottingham (2007)", "O'Brien's (age > 50)", "PCE, 2013"])
def test_a_models_name_may_have_punctuation(people, name):
    models = [f"{name}=risk(risk)", "x + I(g == 'a') + I(age>=50)"]
    result = riskbook.compare(people, models=models, horizon=5, bootstrap=0, folds=0, **OUTCOME)
    assert {name, models[1]} < set(result.measures["model"])


@given(st.text('a,;" ', max_size=8), st.sampled_from(",; "))
def test_a_quoted_field_is_read_as_typed(tmp_path_factory, middle, separator):
    note = f'said{separator} "no" {middle} twice'
    with (path := tmp_path_factory.getbasetemp() / "quoted.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["x", "note", "y"], [1, note, 2], [3, "b", 4]])
    assert list(riskbook.read_table(path, separator=separator)["note"]) == [note, "b"]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("gap", [0, 1])
def test_a_line_of_notes_across_the_top_is_not_the_header(tmp_path, people, judged, suffix, gap):
    df, path = people[["time", "event", "risk"]], tmp_path / f"a.{suffix}"
    notes, footer = ["in years", "1 if dead", "by the model"], [[], ["Exported in March"]]
    rows = pd.DataFrame([notes, *[[]] * gap, list(df), *df.to_numpy().tolist(), *footer])
    (rows.to_excel if suffix == "xlsx" else rows.to_csv)(path, header=False, index=False)
    with pytest.raises(InputError, match=f"header_row={2 + gap}"):
        riskbook.read_table(path)
    assert judged(riskbook.read_table(path, header_row=2 + gap)) == judged(people)


@pytest.mark.parametrize("time", ["pmin(onset, last)", "ifelse(onset <= last, onset, last)"])
def test_an_onset_that_never_comes_may_be_infinite(people, judged, time):
    df = people.assign(onset=people["time"].where(people["event"] == 1, np.inf), last=people["time"])
    assert judged(df, time=time) == judged(df.astype({"onset": str}), time=time) == judged(people)
    for still_infinite in ("onset", "onset + 1"):
        with pytest.raises(InputError, match="finite"):
            judged(df, time=still_infinite)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("with_original", [False, True])
def test_a_condition_on_an_imputed_value_is_applied_in_each_imputation(people, first, with_original):
    rng, gap = np.random.default_rng(1), people.index % 4 == 0
    copies = [people.assign(age=people["age"].mask(gap, rng.integers(35, 80, 300))) for _ in range(3)]
    stack = [people.assign(age=people["age"].mask(gap))] * with_original + copies
    df = pd.concat(
        [each.assign(imp=number) for number, each in enumerate(stack, 0 if with_original else first)]
    )
    result = riskbook.validate(
        df, event="event", model="score(x)", imputation="imp", where="age < 60", bootstrap=0
    )
    chosen = [each[each["age"] < 60] for each in copies]
    expected = np.mean([roc_auc_score(each["event"], each["x"]) for each in chosen])
    assert result.get("auc")["estimate"] == pytest.approx(expected)


def test_t_and_f_are_true_and_false_but_f_alone_is_not(people, judged, cox):
    assert judged(people.assign(event=np.where(people["event"], "T", "F"))) == judged(people)
    with pytest.raises(InputError, match="text where numbers are needed"):
        cox(people.assign(sex="F"), "I(x + sex)")


@pytest.mark.parametrize("unknown", ["Unknown", "[Not Available]", "?"])
def test_an_unknown_outcome_does_not_compete_unless_named(people, judged, unknown):
    df = people.assign(event=people["cause"].map({0: "Alive", 1: "Breast", 2: "Heart"}))
    df.loc[:9, "event"] = unknown
    codes = {"event_code": "Breast", "censor_code": "Alive", "competing_code": "other"}
    with pytest.raises(InputError, match="looks like a code for a missing value"):
        judged(df, **codes)
    assert judged(df, missing={"event": unknown}, **codes) == judged(df[10:], **codes)
    assert judged(df, **codes | {"competing_code": ["other", unknown]}) == judged(
        df.replace(unknown, "Heart"), **codes
    )


def test_nor_does_a_code_of_nines_and_neither_is_censoring(people, judged):
    nines = people.assign(event=people["cause"].mask(people.index < 3, 99))
    with pytest.raises(InputError, match="has 99, which looks like"):
        judged(nines, event_code=1, censor_code=0, competing_code="other")
    words = people.assign(event=np.where(people["event"], "Dead", "Unknown"))
    with pytest.raises(InputError, match="has 'Unknown', which looks like"):
        judged(words, event_code="Dead")
    assert judged(words, event_code="Dead", censor_code="Unknown") == judged(people)


@pytest.mark.parametrize(
    ("name", "title", "labels", "code", "said"),
    [
        ("alive", "Alive at last contact", {}, 0, "the event"),
        ("alive", "Alive at last contact", {0: "No", 1: "Yes"}, "no", "the event"),
        ("alive", "Alive at last contact", {0: "Deceased", 1: "Living"}, 0, "Deceased"),
        ("CNSR", "Censor", {}, 0, "the event"),
        ("status", "Vital status", {}, 1, "the event"),
        ("ended", "Relapse", {0: "No", 1: "Yes"}, 1, "Relapse"),
    ],
)
def test_a_report_names_the_event_by_its_own_code(tmp_path, people, name, title, labels, code, said):
    df = people[["time", "risk"]].assign(**{name: people["event"] if code == 1 else 1 - people["event"]})
    df.to_stata(
        tmp_path / "a.dta", variable_labels={name: title}, value_labels={name: labels} if labels else None
    )
    result = riskbook.validate(
        riskbook.read_table(tmp_path / "a.dta"), time="time", event=name, event_code=code, **FIXED
    )
    result.to_html(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert f"The outcome was {said}" in page
    assert title == said or not re.search(rf"(was|for|of) {title}\b", page)


def test_polars_columns_that_arrow_lacks(people, cox):
    df = pl.from_pandas(people).with_columns(
        pl.col("age").cast(pl.Int128),
        id=pl.Series([2**100 + row for row in range(300)], dtype=pl.Int128),
        nested=pl.Series([[1]] * 300, dtype=pl.List(pl.Int128)),
        anything=pl.Series([object()] * 300, dtype=pl.Object),
    )
    assert cox(df, "x + age").coef.equals(cox(people, "x + age").coef)
    with pytest.raises(InputError, match="'nested' cannot be read"):
        cox(df, "nested")


@pytest.mark.parametrize(
    "odd",
    [
        pa.array([{"seen": 5_000_000}] * 300, pa.struct([("seen", pa.date32())])),
        pa.array([[5_000_000]] * 300, pa.list_(pa.date32())),
        pa.array([0] * 300, pa.timestamp("ms", "Nowhere/Else")),
    ],
    ids=["struct", "list", "zone"],
)
def test_a_parquet_column_that_pandas_cannot_hold_matters_only_when_used(tmp_path, people, cox, odd):
    pq.write_table(pa.table(people).append_column("odd", odd), tmp_path / "a.parquet")
    for df in (riskbook.read_table(tmp_path / "a.parquet"), pq.read_table(tmp_path / "a.parquet")):
        assert cox(df).coef.equals(cox(people).coef)
        with pytest.raises(InputError, match="'odd'"):
            cox(df, "odd")


def test_terminal_escapes_are_shown_as_text(people, cox):
    df = people.replace({"g": {"a": "z\x1b[2Jb"}})
    model = cox(df, "g")
    with pytest.raises(InputError) as refusal:
        model.predict_risk(df.assign(g="new"), 5)
    for text in (str(refusal.value), str(model), str(riskbook.validate(df, by="g", **OUTCOME, **FIXED))):
        assert "\x1b" not in text
        assert r"\x1b[2Jb" in text
