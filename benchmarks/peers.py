"""riskbook beside R, lifelines, statsmodels and pandas: the same data, warm, in interleaved rounds."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines import CoxPHFitter

import riskbook
from benchmarks.cohorts import whs_with_risks, women_for_gail
from benchmarks.timing import CUTS, FULL, REDUCED, Run, call, duration, table, verdict
from riskbook.models.design import Design
from riskbook.models.formula import parse
from riskbook.models.rosner_colditz import person_year_design
from riskbook.outcome import Outcome
from riskbook.solvers.cox import CoxSolution
from riskbook.solvers.glm import fit_poisson

REPLICATES, PERSON_YEARS = 100, 540_617
OUTCOME = {"time": "time", "event": "event"}
Peer = Callable[[bool], Run]  # the argument asks for its memory


def race(
    work: str,
    rows: int,
    ours: Callable[[], Any],
    name: str,
    peer: Peer,
    target: float,
    agree: float | None,
    per: int = 1,
) -> list[str]:
    """Compare the best times. `agree` is how far apart the two answers may be."""
    mine, theirs = call(ours, trace=True), peer(True)
    mine = call(ours, trace=True)  # the first call loaded the kernels
    if agree is not None:
        np.testing.assert_allclose(
            mine.answer, theirs.answer, atol=agree, rtol=agree, err_msg=f"{work} against {name}"
        )
    rounds = [(call(ours).seconds, peer(False).seconds) for _ in range(9 if theirs.seconds < 2 else 2)]
    fast, slow = np.min(rounds, axis=0) / per
    times = [
        duration(fast),
        name,
        duration(slow),
        f"{slow / fast:.1f}×",
        f"{target:g}×, {verdict(slow / fast >= target)}",
    ]
    return [work, f"{rows:,}", *times, f"{mine.megabytes:.0f} / {theirs.megabytes:.0f}"]


@contextmanager
def r_session(df: pd.DataFrame) -> Iterator[Callable[[str, bool], Run]]:
    with tempfile.TemporaryDirectory() as folder:
        df.to_csv(file := Path(folder, "cohort.csv"), index=False)
        script = [Path(__file__).with_name("peers.R"), file, FULL, str(REPLICATES)]
        with subprocess.Popen(
            ["Rscript", *script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as r:

            def ask(job: str, trace: bool) -> Run:
                print(job, file=r.stdin, flush=True)
                seconds, megabytes, *answer = map(float, r.stdout.readline().split())
                return Run(seconds, megabytes, answer)

            yield ask


def survival(n: int) -> Iterator[list[str]]:
    df = whs_with_risks(n)
    design = Design.learn(parse(FULL), df)
    x, arrays = design.matrix(df), (df.time.to_numpy(), df.event.to_numpy())
    plain = pd.DataFrame(x).add_prefix("x").assign(time=df.time, event=df.event)
    options = OUTCOME | {"horizon": 8, "cuts": CUTS}

    def fit() -> pd.Series:
        return riskbook.fit_cox(df, FULL, **OUTCOME).coef

    def kernel() -> np.ndarray:
        outcome = Outcome(*arrays)
        solution = CoxSolution(x, outcome, outcome.timeline.steps(), design.names)
        assert solution.se.all()  # the peer computes them too
        return solution.coef

    def concordance() -> list[float]:
        c = riskbook.concordance(df.time, df.event, df.new)
        return [c.estimate, c.se]

    def columns() -> np.ndarray:
        rows = riskbook.compare(df, old_risk="old", new_risk="new", bootstrap=0, **options).measures
        new = dict(zip(rows.measure[rows.model == "new"], rows.estimate[rows.model == "new"], strict=True))
        return np.array([new[name] for name in ("auc", "brier", "c_harrell", "c_uno")])

    def replicates(jobs: int | None) -> list[float]:
        result = riskbook.compare(df, old=REDUCED, new=FULL, bootstrap=REPLICATES, jobs=jobs, **options)
        return [result.get("c_harrell", "new").estimate]

    lifelines = partial(call, lambda: CoxPHFitter().fit(plain, "time", "event").params_)
    with r_session(df) as r:
        yield race("`fit_cox`", n, fit, "`coxph`", partial(r, "coxph"), 15, 1e-6)
        yield race("`fit_cox`", n, fit, "lifelines", lifelines, 5, 1e-3)
        yield race("Cox kernel, with its sort", n, kernel, "`coxph.fit`", partial(r, "coxph.fit"), 2, 1e-6)
        yield race("`concordance`", n, concordance, "`concordance`", partial(r, "concordance"), 10, 1e-7)
        yield race(
            "`compare`, risk columns", n, columns, "`Score` + 4 `concordance`", partial(r, "Score"), 20, 1e-6
        )
        if n < 100_000:
            for work, jobs in (("Bootstrap replicate", None), ("Bootstrap replicate, one thread", 1)):
                ours, peer = partial(replicates, jobs), partial(r, "validate")
                yield race(work, n, ours, "`rms::validate`", peer, 5, 1e-5, per=REPLICATES)


def breast_cancer() -> Iterator[list[str]]:
    x, cases, exposure = (part[:PERSON_YEARS] for part in person_year_design(riskbook.simulate_nhs(50_000)))
    columns, with_constant, offset = np.asfortranarray(x), sm.add_constant(x.to_numpy()), np.log(exposure)

    def ours() -> np.ndarray:
        fit = fit_poisson(columns, cases, list(x), offset=offset)
        return np.r_[fit.coef, fit.se]

    def theirs() -> np.ndarray:
        fit = sm.GLM(cases, with_constant, sm.families.Poisson(), offset=offset).fit()
        return np.r_[fit.params, fit.bse]

    yield race("Log-incidence fit", len(x), ours, "statsmodels", partial(call, theirs), 10, 1e-5)

    women = women_for_gail(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        women.to_csv(file := Path(folder, "women.csv"), index=False)
        read = partial(call, partial(pd.read_csv, file))
        yield race(
            "`gail_risk`", len(women), partial(riskbook.gail_risk, women), "`read_csv`", read, 0.5, None
        )


def main() -> None:
    header = ["Work", "Rows", "riskbook", "Peer", "Its time", "Ratio", "Target", "Peak MB, ours / its"]
    table(header, (row for rows in (survival(24_558), survival(1_000_000), breast_cancer()) for row in rows))
