"""Files and frames as other programs make them give the result of the clean table."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import rdata

import riskbook
from riskbook import InputError

COLUMNS = ["time", "event", "risk"]
LAYOUTS = {
    "comments": lambda df: (
        "#Years\tState\tRisk\n#NUMBER\tSTRING\tNUMBER\n#1\t1\t1\n" + df.to_csv(sep="\t", index=False)
    ),
    "long comment": lambda df: "# From a, b, c, d, e, f, g and h\n\n" + df.to_csv(index=False),
    "numbered rows": lambda df: df.to_csv(index_label="#"),
    "names as a comment": lambda df: "# Exported today\n" + df.to_csv(index_label="#id"),
    "aligned": lambda df: (
        df.to_string(index=False, float_format=repr).replace("np.float64(", "").replace(")", "")
    ),
    "spaces and quotes": lambda df: df.assign(site="St  Mary").to_csv(sep=" ", index=False),
    "row names": lambda df: df.to_csv(sep="\t", index_label=False),
    "quoted row names": lambda df: df.rename(index=str).to_csv(index_label=False, quoting=2),
    "trailing separator": lambda df: df.assign(_="").to_csv(index=False).replace(",_", ""),
    "code and words": lambda df: df.replace({"event": {0: "0:LIVING", 1: "1:DECEASED"}}).to_csv(index=False),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_text(tmp_path, people, judged, layout):
    (tmp_path / "a.txt").write_text(LAYOUTS[layout](people[COLUMNS]), encoding="utf-8")
    assert judged(riskbook.read_table(tmp_path / "a.txt")) == judged(people)


@pytest.mark.parametrize("separator", [";", "\t", ","])
@pytest.mark.parametrize("copies", [1, 5])
def test_days_with_a_point_for_thousands(tmp_path, people, cox, separator, copies):
    df = pd.concat([people.assign(time=(110 * people["time"]).round())] * copies).sort_values("time")
    written = df[["z", "event"]].assign(time=df["time"].map("{:,.0f}".format).str.replace(",", "."))
    written.to_csv(path := tmp_path / "a.csv", sep=separator, index=False)
    with pytest.raises(InputError, match='decimal=","'):
        riskbook.read_table(path)
    assert list(riskbook.read_table(path, decimal=",")["time"]) == list(df["time"])


def test_three_decimals_are_ordinary(tmp_path, people):
    df = pd.DataFrame(
        {"years": (1 + people["time"] / 3).round(3).clip(upper=5), "ratio": people["risk"].round(3)}
    )
    df.to_csv(tmp_path / "a.csv", sep=";", index=False)
    assert list(riskbook.read_table(tmp_path / "a.csv")["years"]) == list(df["years"])


@pytest.mark.parametrize(
    "style", ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d%b%Y:%H:%M:%S", "zoned", "typed"]
)
@pytest.mark.parametrize(("unit", "horizon"), [("hours", 50), ("days", 50 / 24)])
def test_times_of_day_count(tmp_path, people, judged, style, unit, horizon):
    start = pd.Timestamp("2021-03-20", tz="UTC") + pd.to_timedelta(61 * people.index.to_series(), "min")
    stamps = {"start": start, "end": start + pd.to_timedelta((600 * people["time"]).round(), "min")}
    if style in ("zoned", "typed"):  # the clocks change on 28 March
        df = people.assign(**{name: each.dt.tz_convert("Europe/Berlin") for name, each in stamps.items()})
    else:
        df = people.assign(**{name: each.dt.strftime(style) for name, each in stamps.items()})
    df.to_csv(tmp_path / "a.csv", index=False)
    table = df if style == "typed" else riskbook.read_table(tmp_path / "a.csv")
    assert judged(table, time=None, start="start", end="end", time_unit=unit, horizon=horizon) == judged(
        people
    )


def test_local_midnight_stays_on_its_own_day(tmp_path, people, judged):
    days = (100 * people["time"]).round()
    end = (pd.Timestamp("2010-01-01") + pd.to_timedelta(days, "D")).dt.tz_localize("Europe/Berlin")
    people.assign(start="2010-01-01", end=end).to_csv(tmp_path / "a.csv")
    table, horizon = riskbook.read_table(tmp_path / "a.csv"), days[people["event"] == 1].max()
    found = judged(table, time=None, start="start", end="end", time_unit="days", horizon=horizon - 1)
    assert found == judged(people.assign(time=days), horizon=horizon - 1)


@pytest.mark.parametrize("version", [5, 8])
@pytest.mark.parametrize("header", [240, 0])
def test_a_transport_file_of_two_tables(tmp_path, people, judged, version, header):
    parts = []
    for name, df in (("ADTTE", people), ("ADSL", people[:100])):
        pyreadstat.write_xport(df[COLUMNS], tmp_path / "a.xpt", table_name=name, file_format_version=version)
        parts.append((tmp_path / "a.xpt").read_bytes())
    (tmp_path / "a.xpt").write_bytes(parts[0] + parts[1][header:])
    with pytest.raises(InputError, match=r"sheet=.*'ADTTE', 'ADSL'"):
        riskbook.read_table(tmp_path / "a.xpt")
    assert judged(riskbook.read_table(tmp_path / "a.xpt", sheet="adtte")) == judged(people)
    assert judged(riskbook.read_table(tmp_path / "a.xpt", sheet="ADSL")) == judged(people[:100])


def test_r_files(tmp_path, people, judged):
    df = people.assign(event=pd.Categorical(people["event"].map({0: "alive", 1: "dead"})))
    rdata.write_rds(tmp_path / "a.rds", df)
    assert judged(riskbook.read_table(tmp_path / "a.rds"), event_code="dead") == judged(people)
    rdata.write_rda(tmp_path / "a.RData", {"whole": people, "head": people.head(), "n": np.ones(1)})
    with pytest.raises(InputError, match="'whole', 'head'"):
        riskbook.read_table(tmp_path / "a.RData")
    assert judged(riskbook.read_table(tmp_path / "a.RData", sheet="whole")) == judged(people)


def test_a_parquet_folder_with_a_column_in_its_names(tmp_path, people, cox):
    people.to_parquet(tmp_path / "cohort", partition_cols=["g"], index=False)
    (tmp_path / "cohort" / "_SUCCESS").touch()
    found = cox(riskbook.read_table(tmp_path / "cohort"), "x + g").coef
    assert found.to_dict() == pytest.approx(cox(people, "x + g").coef.to_dict())


@pytest.mark.parametrize(
    "convert",
    [
        lambda df: pa.table(df).to_pandas(types_mapper=pd.ArrowDtype),
        lambda df: df.convert_dtypes(),
        pa.table,
        pl.from_pandas,
        lambda df: pl.from_pandas(df).lazy(),
    ],
    ids=["Arrow types", "nullable types", "Arrow table", "polars", "lazy polars"],
)
def test_frames_of_any_kind(people, cox, convert):
    start = np.datetime64("2010-01-01")
    df = people.assign(
        start=start.astype(object),
        end=(start + (365 * people["time"].to_numpy()).astype(int)).astype(object),
        event=people["event"] == 1,
        g=people["g"].mask(people.index < 5),
        h=pd.Categorical(np.resize(["a", "b"], 300)),
        age=people["age"].mask(people.index > 290, 999),
    )
    options = {"time": None, "start": "start", "end": "end", "missing": "age=999"}
    assert cox(convert(df), "x + g + h + age", **options).coef.equals(
        cox(df, "x + g + h + age", **options).coef
    )


def test_what_is_not_a_frame_is_refused(cox):
    with pytest.raises(InputError, match="read_table"):
        cox("cohort.csv")
