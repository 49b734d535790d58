"""One run of a sweep, on this machine or on a cluster's worker."""

from collections.abc import Generator
from typing import Any, NamedTuple

from riskbook.book.execution import run_chapter
from riskbook.book.faults import BuildError
from riskbook.book.jobs import Job
from riskbook.book.parameters import Parameters
from riskbook.errors import InputError


class Recorded(NamedTuple):
    """What a run recorded, or else why it failed."""

    values: dict[str, Any]
    error: str = ""


Finished = Generator[tuple[int, Recorded], None, None]  # numbered runs, in the order in which they end


def run_one(chapter: Job, parameters: Parameters, threads: int) -> Recorded:
    """Run the chapter once. A failure is returned, not raised."""
    try:
        return Recorded(run_chapter(chapter.text, parameters, name=chapter.name, threads=threads).values)
    except (BuildError, InputError) as error:
        return Recorded({}, str(error).partition("\n")[0])
