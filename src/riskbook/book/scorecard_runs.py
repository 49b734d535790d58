"""The scorecard's many cohorts: a sweep of a one-cell notebook over batches of seeds."""

from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from riskbook.analyses.papers.scoring import scored
from riskbook.analyses.scorecard.scoring import FIRST_SEED
from riskbook.book.faults import BuildError
from riskbook.book.fingerprint import library_digest
from riskbook.book.jobs import Job
from riskbook.book.sweep.runs import run_many
from riskbook.io.output import write_csv

BATCH = 10  # cohorts a run, so that starting its kernel is a small part of it
DIGITS = 6
NOTEBOOK = """\
```{code-cell} ipython3
:tags: [parameters]
paper = ""
seeds = []
```

```{code-cell} ipython3
from riskbook.analyses.scorecard.scoring import reproduce
from riskbook.book.recording import record

record(**{str(seed): reproduce(paper, seed) for seed in seeds})
```
"""


def draw_cohorts(
    paper: str,
    cohorts: int,
    *,
    kept: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> pd.DataFrame:
    """Reproduce a paper in many synthetic cohorts: a row for each value and a column for each seed.

    The keywords are those of `sweep.runs.run_many`. Runs are kept in the user's cache folder by default.

    Raises
    ------
    BuildError
        If any run fails, since a range without the awkward cohorts would be too narrow.
    """
    seeds = list(range(FIRST_SEED, FIRST_SEED + cohorts))
    points = [{"paper": paper, "seeds": seeds[at : at + BATCH]} for at in range(0, cohorts, BATCH)]
    job = Job("scorecard", NOTEBOOK, {}, library_digest())
    kept = kept or user_cache_path("riskbook") / "scorecard"
    results = run_many(job, points, kept, jobs=jobs, scheduler=scheduler, cache=cache)
    if failed := sum(bool(result.error) for result in results):
        raise BuildError(f"{failed} of {len(results)} runs failed. The same command tries only those again.")
    values = {int(seed): cohort for result in results for seed, cohort in result.values.items()}
    return pd.DataFrame(values, index=scored(paper).index, dtype=float)


def save_cohorts(paper: str, cohorts: pd.DataFrame, folder: Path) -> None:
    """Write the file that `analyses.papers.scoring.read_cohorts` reads."""
    rounded = cohorts.map(lambda value: float(f"{value:.{DIGITS}g}"))
    write_csv(folder / f"{paper}.csv", rounded.reset_index(), "scorecard")
