"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
QUIET_SECONDS = 2.0
LOG_SECONDS = 10.0


def track(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield `items`. Once they have taken a while, show a bar in a terminal, or an occasional line in a log."""
    remaining = enumerate(items, start=1)
    started, done = time.monotonic(), 0
    for done, item in remaining:
        yield item
        if done < total and time.monotonic() - started > QUIET_SECONDS:
            break
    else:
        return

    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    live = console.is_terminal and not console.is_jupyter
    with Progress(console=console, transient=True, disable=not live) as bar:
        task = bar.add_task(label, total=total, completed=done)
        for done, item in remaining:
            bar.advance(task)
            if not live and time.monotonic() - started > LOG_SECONDS:
                print(f"{label}: {done} of {total}", file=sys.stderr)
                started = time.monotonic()
            yield item
