"""Each feature from Python, at three sizes, on designs and data that the kernels were not tuned to."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

import riskbook
from benchmarks.cohorts import awkward, women_for_gail
from benchmarks.timing import CUTS, best, duration, table
from riskbook.inference.resampling import cross_validate
from riskbook.measures.catalogue import MEASURES, Measure, Settings
from riskbook.measures.risk import Risk
from riskbook.models.regression import Regression
from riskbook.outcome import Outcome

SIZES = (500, 25_000, 1_000_000)
OLD, NEW, WIDE = (" + ".join(f"x{j}" for j in range(terms)) for terms in (7, 8, 50))
PLAIN = {"time": "time", "event": "event"}
DESIGNS: dict[str, tuple[str, dict[str, Any]]] = {
    "plain, 8 terms": (NEW, PLAIN),
    "heavy ties": (NEW, PLAIN | {"time": "whole_years"}),
    "50% events": (NEW, {"time": "common_time", "event": "common_event"}),
    "weights": (NEW, PLAIN | {"weights": "weight"}),
    "10 strata": (NEW, PLAIN | {"strata": "stratum"}),
    "competing events": (NEW, {"time": "first_time", "event": "cause", "event_code": 1, "competing_code": 2}),
    "delayed entry": (NEW, PLAIN | {"entry": "entry"}),
    "binary": (NEW, {"event": "event"}),
    "5 imputations, stacked": (NEW, PLAIN | {"imputation": "copy"}),
    "a spline": (NEW + " - x7 + rcs(x7, 5)", PLAIN),
    "a 30-level factor": (NEW + " + centre", PLAIN),
    "50 terms": (WIDE, PLAIN),
}
REPLICATES = dict(zip(SIZES, (100, 40, 2), strict=True))


def designs(df: pd.DataFrame) -> Iterator[list[str]]:
    """Times for each design, and their ratio to the plain one's."""
    plain: list[float] = []
    for name, (formula, outcome) in DESIGNS.items():
        horizon = {"horizon": 5} if "time" in outcome else {}
        compare = partial(riskbook.compare, df, cuts=CUTS, **outcome, **horizon)
        try:
            model = riskbook.fit(df, formula, **outcome)
        except riskbook.InputError:  # 30 levels need more events than the smallest cohort has
            continue
        times = [
            best(work, 0.3)
            for work in (
                partial(riskbook.fit, df, formula, **outcome),
                partial(model.predict_risk, df, **horizon),
                partial(compare, old_risk="old", new_risk="new", bootstrap=0),
                partial(compare, old=OLD, new=formula, bootstrap=REPLICATES[len(df)]),
            )
        ]
        plain = plain or times
        yield [name, *(f"{duration(t)} ({t / base:.1f}×)" for t, base in zip(times, plain, strict=True))]


def others(df: pd.DataFrame) -> dict[str, Callable[[], Any]]:
    n, outcome = len(df), Outcome(df.time, df.event, horizon=5)
    regression = Regression(df.iloc[:, :8].to_numpy(), list(df)[:8], outcome)

    def measure(each: Measure) -> list[Any]:
        rows = each.rows(outcome, {"old": Risk(df.old), "new": Risk(df.new)}, Settings(CUTS, CUTS, False))
        return [getattr(found, "se", None) for _, found in rows]

    def predict(counts: Any) -> Any:
        return regression.risk(regression.refit(outcome.resampled(counts)))

    return {
        **{f"`{name}`, alone": partial(measure, each) for name, each in MEASURES.items()},
        "10-fold cross-validation": partial(cross_validate, predict, n, 10, 1),
        "`gail_risk`": partial(riskbook.gail_risk, women_for_gail(n)),
        "`simulate_whs`": partial(riskbook.simulate_whs, n),
        "`simulate_nhs`": partial(riskbook.simulate_nhs, n),
    }


def main() -> None:
    columns = []
    for n in SIZES:
        df = awkward(n)
        header = [
            f"{n:,} rows",
            "Fit",
            "Predict",
            "Compare columns",
            f"Compare formulas, {REPLICATES[n]} replicates",
        ]
        table(header, designs(df))
        columns.append({name: duration(best(work, 0.1)) for name, work in others(df).items()})
    table(
        ["Feature", *(f"{n:,} rows" for n in SIZES)],
        ([name, *(c[name] for c in columns)] for name in columns[0]),
    )
