"""Run the chapters of a build side by side, keeping each result for the next build."""

import shutil
import sys
import time
from collections.abc import Sequence
from concurrent.futures import as_completed
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from riskbook.book.execution import run_chapter
from riskbook.book.fingerprint import digest
from riskbook.book.jobs import Job
from riskbook.book.kernel import cores, side_by_side
from riskbook.book.parameters import declared
from riskbook.book.publishing.editions import edition_of
from riskbook.io.output import write_text

MAX_WORKERS = 6  # a chapter may need a gigabyte or two


def run_all(jobs: Sequence[Job], edition: str, cache: Path, reuse: bool) -> dict[str, NotebookNode]:
    """Each job's notebook in `edition`. The first failure, or Ctrl-C, stops the others.

    What is kept in `cache` is already cut to the edition, so a student's folder holds no solution.
    """
    kept = {job.name: cache / job.name / f"{job.digest}.ipynb" for job in jobs}
    notebooks = {name: nb for name, file in kept.items() if reuse and (nb := _read(file))}
    waiting = [job for job in jobs if job.name not in notebooks]
    workers = max(1, min(len(waiting), cores(), MAX_WORKERS))
    print(f"Chapters: {len(waiting)} to run, {len(notebooks)} unchanged", file=sys.stderr)

    def run(job: Job) -> float:
        started = time.monotonic()
        result = run_chapter(
            job.text, job.parameters, name=job.name, threads=cores() // workers, for_book=True
        )
        if result.warnings:
            print(f"{job.name} warned:\n{result.warnings}", file=sys.stderr)
        parameters = declared(job.text) | job.parameters
        origin = {"chapter": job.name, "text_digest": digest(job.text), "parameters": parameters}
        result.notebook.metadata["origin"] = origin  # for the notebook's checks
        notebooks[job.name] = edition_of(result.notebook, edition, job.name)
        shutil.rmtree(kept[job.name].parent, ignore_errors=True)
        kept[job.name].parent.mkdir(parents=True)
        write_text(kept[job.name], nbformat.writes(notebooks[job.name]))
        return time.monotonic() - started

    with side_by_side(run, waiting, workers) as futures:
        for done, future in enumerate(as_completed(futures), start=1):
            print(
                f"  {done}/{len(waiting)} {futures[future].name} ({future.result():.0f} s)", file=sys.stderr
            )
    return {job.name: notebooks[job.name] for job in jobs}


def _read(file: Path) -> NotebookNode | None:
    try:
        return nbformat.reads(file.read_text(encoding="utf-8"), as_version=4)
    except (OSError, ValueError):
        return None
