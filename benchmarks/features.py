"""Each feature through Python and the command line, on data and designs that the kernels were not tuned to."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

import riskbook
from benchmarks.cohorts import awkward, write_csv, write_rates
from benchmarks.timing import CUTS, RISKBOOK, best, call, command, duration, table, verdict
from riskbook.measures import risk

SIZES, TENTH = (500, 10_000, 1_000_000), 100_000
OLD, NEW, WIDE = (" + ".join(f"x{j}" for j in range(terms)) for terms in (7, 8, 50))
PLAIN = {"time": "time", "event": "event"}
JUDGED = PLAIN | {"horizon": 5, "cuts": CUTS, "bootstrap": 2}
COLUMNS = JUDGED | {"old_risk": "old", "new_risk": "new"}
SURVEY = {"weights": "weight", "cluster": "unit", "sampling_strata": "stratum"}
POOLED = ("auc", "oe_ratio", "calibration_slope")
DESIGNS: dict[str, tuple[str, dict[str, Any]]] = {
    "plain, 8 terms": (NEW, PLAIN),
    "heavy ties": (NEW, PLAIN | {"time": "whole_years"}),
    "50% events": (NEW, {"time": "common_time", "event": "common_event"}),
    "weights": (NEW, PLAIN | {"weights": "weight"}),
    "10 strata": (NEW, PLAIN | {"strata": "stratum"}),
    "competing events": (NEW, {"time": "first_time", "event": "cause", "event_code": 1, "competing_code": 2}),
    "delayed entry": (NEW, PLAIN | {"entry": "entry"}),
    "binary": (NEW, {"event": "event"}),
    "a spline": (NEW + " - x7 + rcs(x7, 5)", PLAIN),
    "a 30-level factor": (NEW + " + centre", PLAIN),
    "50 terms": (WIDE, PLAIN),
}


class Feature(NamedTuple):
    """A function of riskbook, which is also a command, and its keywords. A report's suffix names its method."""

    name: str
    keywords: dict[str, Any]
    report: str | None = None

    def in_python(self, df: pd.DataFrame, folder: Path) -> None:
        found = getattr(riskbook, self.name)(df, **self.keywords)
        if self.report:
            getattr(found, f"to_{self.report}")(file := folder / f"report.{self.report}")
            file.unlink()

    def words(self, file: Path) -> Iterator[object]:
        yield from (RISKBOOK, self.name, file)
        for keyword, value in self.keywords.items():
            if keyword == "models":
                yield from (f"--model={name}={model}" for name, model in value.items())
            else:
                yield f"--{keyword.replace('_', '-')}={','.join(map(str, np.atleast_1d(value)))}"
        yield from [f"--report=report.{self.report}"] if self.report else []
        yield from {"fit": ["--out=m.json"], "update": ["--out=m.json"], "predict": ["--out=p.csv"]}.get(
            self.name, []
        )


def _features(folder: Path) -> dict[str, Feature]:
    riskbook.save_model(riskbook.fit(awkward(5000, 8), NEW, **PLAIN), model := folder / "model.json")
    write_rates(folder / "rates.csv", 1000)
    (registry := folder / "model.yml").write_text(
        "score: 0.6*x0 + 0.4*x1\nage: age\nrates: rates.csv\n", "utf-8"
    )
    ten = {f"m{j}": f"risk({'new' if j % 2 else 'old'})" for j in range(10)}
    return {
        "Two risk columns": Feature("compare", COLUMNS),
        "Three horizons": Feature("validate", PLAIN | {"model": model, "horizon": [2, 4, 6], "bootstrap": 2}),
        "Ten subgroups": Feature("compare", COLUMNS | {"by": "stratum"}),
        "A survey's design": Feature("compare", COLUMNS | SURVEY),
        "Thirty centres, each held out and pooled": Feature(
            "validate", JUDGED | {"model": "x0 + x1", "by": "unit", "folds": "unit", "measures": POOLED}
        ),
        "Ten models": Feature("compare", JUDGED | {"models": ten}),
        "Two formulas, cross-validated": Feature("compare", JUDGED | {"old": "x0", "new": "x0 + x1 + x7"}),
        "`fit`, 5 imputations": Feature("fit", PLAIN | {"formula": "x0 + x1 + gappy", "impute": 5}),
        "`predict`": Feature("predict", {"model": model, "horizon": [2, 5]}),
        "`update`": Feature("update", PLAIN | {"model": model, "horizon": 5, "bootstrap": 2}),
        "Person-years": Feature("validate", PLAIN | {"model": registry}),
        "HTML report": Feature("compare", COLUMNS, "html"),
        "Word report": Feature("compare", COLUMNS, "docx"),
    }


def _cohort(n: int) -> pd.DataFrame:
    df = awkward(n, 8)
    df = df.assign(age=(55 + 5 * df["x2"]).clip(40, 70).round(), gappy=df["x7"].mask(df["x3"] > 0.5))
    df = df.assign(unit=3 * df["stratum"] + df.index % 3)
    return df[[*df.columns[:8], "time", "event", "stratum", "unit", "weight", "old", "new", "age", "gappy"]]


def by_size() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, cohorts = Path(name), {n: _cohort(n) for n in (*SIZES, TENTH)}
        features, sizes = _features(folder), [f"{n:,} rows" for n in SIZES]
        for n, df in cohorts.items():
            write_csv(df, folder / f"{n}.csv")

        def in_python(title: str, feature: Feature) -> list[str]:
            feature.in_python(cohorts[SIZES[0]], folder)  # loads its kernels
            return [
                title,
                *(duration(best(partial(feature.in_python, cohorts[n], folder), 0.2)) for n in SIZES),
            ]

        def as_command(title: str, feature: Feature) -> list[str]:
            runs = {n: command(*feature.words(folder / f"{n}.csv")) for n in cohorts}
            small, large = runs[TENTH], runs[SIZES[-1]]
            slower, bigger = large.seconds / small.seconds, large.megabytes / small.megabytes
            met = verdict(slower <= 13 and bigger <= 11 and large.megabytes < 2000)
            times = (duration(runs[n].seconds) for n in SIZES)
            return [title, *times, f"{large.megabytes:.0f}", f"{slower:.1f}×, {bigger:.1f}×", met]

        table(["In Python", *sizes], (in_python(*each) for each in features.items()))
        header = [
            "As a command",
            *sizes,
            "Peak MB",
            "Time and memory, against 100,000 rows",
            "13×, 11×, 2 GB",
        ]
        table(header, (as_command(*each) for each in features.items()))


def scaling() -> None:
    df = awkward(10_000).assign(two=lambda df: df.index % 2, twenty=lambda df: df.index % 20)
    compare = partial(riskbook.compare, df, **JUDGED | {"bootstrap": 50})
    pair = {"old": "x0", "new": "x0 + x1"}
    cases = {
        "Models, 2 and 20": [{"models": {f"m{j}": f"x0 + x{j + 1}" for j in range(k)}} for k in (2, 20)],
        "Horizons, 1 and 10": [pair | {"horizon": np.linspace(5, 8, k).tolist()} for k in (1, 10)],
        "Subgroups, 2 and 20": [pair | {"by": by} for by in ("two", "twenty")],
    }

    def row(title: str, keywords: list[dict[str, Any]]) -> list[str]:
        rounds = [[call(partial(compare, **each)).seconds for each in keywords] for _ in range(4)]
        few, many = map(min, zip(*rounds, strict=True))
        return [
            title,
            duration(few),
            duration(many),
            f"{many / few:.1f}×",
            f"10×, {verdict(many <= 10 * few)}",
        ]

    table(
        ["10,000 rows, 50 replicates", "Few", "Many", "Ratio", "At most"],
        (row(*each) for each in cases.items()),
    )


def _designs(df: pd.DataFrame) -> Iterator[list[str]]:
    """Times for each design, and their ratio to the plain one's."""
    plain: list[float] = []
    for name, (formula, outcome) in DESIGNS.items():
        horizon = {"horizon": 5} if "time" in outcome else {}
        compare = partial(riskbook.compare, df, cuts=CUTS, **outcome, **horizon)
        model = riskbook.fit(df, formula, **outcome)
        times = [
            best(work, 0.15)
            for work in (
                partial(riskbook.fit, df, formula, **outcome),
                partial(model.predict_risk, df, **horizon),
                partial(compare, old_risk="old", new_risk="new", bootstrap=0),
                partial(compare, old=OLD, new=formula, bootstrap=50),
            )
        ]
        plain = plain or times
        yield [name, *(f"{duration(t)} ({t / base:.1f}×)" for t, base in zip(times, plain, strict=True))]


def designs() -> None:
    header = ["25,000 rows", "Fit", "Predict", "Compare columns", "Compare formulas, 50 replicates"]
    table(header, _designs(awkward(25_000)))


def sort() -> None:
    """Do the hand-written sorting order and selection earn their places?"""

    def by_argsort(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(values, kind="stable")
        return order, np.take_along_axis(values, order, -1)

    def by_sorting(values: np.ndarray, mass: np.ndarray, reach: np.ndarray) -> np.ndarray:
        values, mass = np.broadcast_arrays(values, mass)
        order, ordered = risk.sort(values)
        so_far = np.take_along_axis(mass, order, -1).cumsum(axis=-1)
        reach = np.broadcast_to(reach, (*values.shape[:-1], reach.shape[-1]))
        at = [np.searchsorted(so_far[b], reach[b], "right") for b in np.ndindex(values.shape[:-1])]
        return np.take_along_axis(ordered, np.reshape(at, reach.shape).clip(max=values.shape[-1] - 1), -1)

    df, formulas = awkward(10_000), {"old": "x0", "new": "x0 + x1"}
    compare = partial(riskbook.compare, df, **JUDGED | formulas | {"bootstrap": 100, "jobs": 1})
    rows = [["Ours", duration(best(compare, 4))]]
    for label, name, plain in (
        ("NumPy's sorting order", "sort", by_argsort),
        ("Quantiles by sorting", "values_past", by_sorting),
    ):
        with patch.object(risk, name, plain):
            rows.append([label, duration(best(compare, 4))])
    table(["With", "100 replicates of 10,000 rows"], rows)
