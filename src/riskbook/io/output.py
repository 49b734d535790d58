"""Write a file completely or not at all, and never over one that is the user's own."""

import hashlib
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from riskbook.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Files of these kinds say what they are. Any other is known only by the stamp that was kept when it was written.
_SIGNATURES = {
    "model": rb'\A\s*\{\s*"format":\s*"riskbook model"',
    "report": rb'(?s)\A<!DOCTYPE html>.*(<meta name="generator" content="riskbook'
    rb"|<title>(Comparison of two risk models|Validation of a risk model)</title>)",
}
_claimed: dict[Path, str] = {}  # the kind of each output that has been checked, until it is written


def check_output(path: str | Path, *inputs: str | Path, kind: str | None = None, force: bool = False) -> None:
    """Refuse, before any work is done, a path that cannot be a file or that is one of the `inputs`.

    With `kind`, such as "model" or "report", an existing file is refused too, unless it is an earlier output of
    that kind or `force` is given. What is then written there through this module counts as such an output.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also the input, which would be lost. Give another name.")
    if kind is None:
        return
    if path.is_file() and path.stat().st_size and not force and not _is_earlier_output(path.resolve(), kind):
        raise InputError(
            f"{path} exists, and is not an earlier output of this kind, or has been changed since. "
            "Give another name, or --force to replace it."
        )
    _claimed[path.resolve()] = kind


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
        if target in _claimed:
            _keep_stamp(target, _claimed.pop(target))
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
    with replacing(path) as draft, draft.open("wb") as file:
        _spell_table(table, file)


def write_table(path: str | Path, table: "pd.DataFrame", *inputs: str | Path, kind: str, force: bool) -> None:
    """`check_output`, then `write_csv`. A file that already holds this very table is no loss, whoever wrote it."""
    if not force and Path(path).is_file():
        _spell_table(table, content := io.BytesIO())
        force = Path(path).stat().st_size == content.tell() and Path(path).read_bytes() == content.getvalue()
    check_output(path, *inputs, kind=kind, force=force)
    write_csv(path, table)


def _spell_table(table: "pd.DataFrame", file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import csv

    # Arrow writes numbers ten times faster than pandas, which spells everything else.
    columns = [pa.array(c if c.dtype.kind in "iuf" else c.astype("string")) for _, c in table.items()]
    file.write(table.head(0).to_csv(index=False, lineterminator="\n").encode())
    csv.write_csv(pa.table(columns, [""] * len(columns)), file, csv.WriteOptions(include_header=False))


def _is_earlier_output(path: Path, kind: str) -> bool:
    with suppress(OSError):
        if _stamp_file(path).read_text(encoding="utf-8") == _stamp(path, kind):
            return True
    with path.open("rb") as file:
        return kind in _SIGNATURES and bool(re.search(_SIGNATURES[kind], file.read(2000)))


def _keep_stamp(path: Path, kind: str) -> None:
    with suppress(OSError):  # without it, the next run asks for --force
        _stamp_file(path).parent.mkdir(parents=True, exist_ok=True)
        _stamp_file(path).write_text(_stamp(path, kind), encoding="utf-8")


def _stamp(path: Path, kind: str) -> str:
    """What any edit changes. It says nothing of the content."""
    state = path.stat()
    return f"{kind} {state.st_size} {state.st_mtime_ns}"


def _stamp_file(path: Path) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("riskbook") / "outputs" / hashlib.sha256(os.fsencode(path)).hexdigest()
