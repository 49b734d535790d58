"""Write a file completely or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from riskbook.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def check_output(path: str | Path, *inputs: str | Path) -> None:
    """Refuse, before any work is done, a path that cannot be a file or that is one of the `inputs`."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also the input, which would be lost. Give another name.")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    check_output(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a device or a pipe. Give the name of a file to write.")
    draft = target.with_name(f".{os.getpid()}-{target.name}")
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: str | Path, text: str) -> None:
    """Write text as UTF-8."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_csv(path: str | Path, table: "pd.DataFrame") -> None:
    """Write a table as UTF-8 CSV, without its index."""
    import pyarrow as pa
    from pyarrow import csv

    # Arrow writes numbers ten times faster than pandas, which spells everything else.
    columns = [pa.array(c if c.dtype.kind in "iuf" else c.astype("string")) for _, c in table.items()]
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(table.head(0).to_csv(index=False, lineterminator="\n").encode())
        csv.write_csv(pa.table(columns, [""] * len(columns)), file, csv.WriteOptions(include_header=False))
