"""Write files completely or not at all, and never over one that is the user's own."""

import hashlib
import io
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from riskbook.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MODEL_FILE = re.compile(rb'\s*\{\s*"format":\s*"riskbook model"')
_TERMINATING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGQUIT")]


class File(NamedTuple):
    """A file to write: its bytes, or a function that writes them. Later output of its `kind` may replace it."""

    path: Path
    content: bytes | Callable[[BinaryIO], None]
    kind: str | None = None


def check_output(path: str | Path, *inputs: str | Path, kind: str | None = None, force: bool = False) -> None:
    """Refuse, before any work is done, a path that cannot be a file or that is one of the `inputs`.

    With `kind`, such as "model" or "report", an existing file is refused too, unless it is an unedited output of
    that kind or `force` is given.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is a device or a pipe. Give the name of a file to write.")
    if any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also the input, which would be lost. Give another name.")
    if kind and not force and path.stat().st_size and not is_unedited_output(path, kind):
        raise InputError(
            f"{path} exists, and is not an earlier output of this kind, or has been changed since. "
            "Give another name, or --force to replace it."
        )


def write_files(files: Iterable[File], obsolete: Iterable[Path] = ()) -> None:
    """Write all of the `files` and remove the `obsolete` ones; or, on any failure or signal, change nothing."""
    by_target = {file.path.resolve(): file for file in files}
    for file in by_target.values():
        check_output(file.path)
    with exiting_on_signals(), ExitStack() as cleanup:
        drafts = {}
        for target in [*obsolete, *by_target]:
            with _reporting_failure(target):
                # Only the user can enter it. It is not hidden, so that it is noticed after a power cut.
                folder = cleanup.enter_context(
                    TemporaryDirectory(prefix="riskbook-unfinished-", dir=target.parent)
                )
                drafts[target] = Path(folder, "new")
                if target in by_target:
                    _write_draft(drafts[target], by_target[target], target)
        _put_in_place(drafts)
    for target, file in by_target.items():
        if file.kind:
            _keep_stamp(target, file.kind)


def write_text(path: str | Path, text: str) -> None:
    """Write text as UTF-8."""
    write_files([File(Path(path), text.encode())])


def write_csv(path: str | Path, table: "pd.DataFrame", kind: str | None = None) -> None:
    """Write a table as UTF-8 CSV, without its index."""
    write_files([File(Path(path), partial(_write_rows, table), kind)])


def write_table(path: str | Path, table: "pd.DataFrame", *inputs: str | Path, kind: str, force: bool) -> None:
    """`check_output`, then `write_csv`. A file that already holds this very table is no loss, whoever wrote it."""
    path = Path(path)
    if not force and path.is_file() and not is_unedited_output(path, kind):
        _write_rows(table, content := io.BytesIO())
        force = path.stat().st_size == content.tell() and path.read_bytes() == content.getvalue()
    check_output(path, *inputs, kind=kind, force=force)
    write_csv(path, table, kind)


def with_checksum(html: bytes) -> bytes:
    """End a page with a comment by which it is known to be unedited, wherever it is moved."""
    return html + f"<!-- riskbook sha256 {hashlib.sha256(html).hexdigest()} -->\n".encode()


def was_written(path: Path) -> bool:
    """Whether riskbook once wrote this file, whatever has been done to it since."""
    return _kept_stamp(path) is not None


def is_unedited_output(path: Path, kind: str) -> bool:
    """Whether a file is an output of this `kind`, as it was written."""
    if _kept_stamp(path) == _stamp(path, kind):
        return True
    if kind == "report":
        content = path.read_bytes()
        return content == with_checksum(content.rpartition(b"<!--")[0])
    if kind == "model" and not was_written(path):
        with path.open("rb") as file:
            return bool(_MODEL_FILE.match(file.read(100)))
    return False


def _write_draft(draft: Path, file: File, target: Path) -> None:
    with draft.open("wb") as stream:
        if isinstance(file.content, bytes):
            stream.write(file.content)
        else:
            file.content(stream)
    if target.exists():
        shutil.copymode(target, draft)


def _put_in_place(drafts: dict[Path, Path]) -> None:
    """Replace each target by its draft, or remove it if none was written. A failure undoes every step."""
    with ExitStack() as undo:
        for target, draft in drafts.items():
            with _reporting_failure(target):
                if not target.exists():
                    undo.callback(target.unlink, missing_ok=True)
                elif len(drafts) > 1 or not draft.exists():  # a lone file is replaced in one atomic step
                    undo.callback(_restore, draft.with_name("old"), target)
                    target.replace(draft.with_name("old"))
                if draft.exists():
                    draft.replace(target)
        undo.pop_all()


def _restore(backup: Path, target: Path) -> None:
    if backup.exists():
        backup.replace(target)


@contextmanager
def _reporting_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Let a signal that would kill Python outright raise SystemExit, so that drafts are removed."""
    with ExitStack() as handlers:
        for number in _TERMINATING if threading.current_thread() is threading.main_thread() else []:
            if signal.getsignal(number) == signal.SIG_DFL:
                handlers.callback(signal.signal, number, signal.SIG_DFL)
                signal.signal(number, lambda received, _: sys.exit(128 + received))
        yield


def _write_rows(table: "pd.DataFrame", file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import csv

    # Arrow writes numbers ten times faster than pandas, which formats everything else.
    columns = [
        pa.array(c if c.dtype.kind in "iuf" else c.astype("string[pyarrow]")) for _, c in table.items()
    ]
    file.write(table.head(0).to_csv(index=False, lineterminator="\n").encode())
    csv.write_csv(pa.table(columns, [""] * len(columns)), file, csv.WriteOptions(include_header=False))


def _stamp(path: Path, kind: str) -> str:
    """What any edit changes. It says nothing of the content."""
    state = path.stat()
    return f"{kind} {state.st_size} {state.st_mtime_ns}"


def _keep_stamp(path: Path, kind: str) -> None:
    with suppress(OSError):  # without it, the next run asks for --force
        _stamp_file(path).parent.mkdir(parents=True, exist_ok=True)
        _stamp_file(path).write_text(_stamp(path, kind), encoding="utf-8")


def _kept_stamp(path: Path) -> str | None:
    with suppress(OSError):
        return _stamp_file(path).read_text(encoding="utf-8")
    return None


def _stamp_file(path: Path) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("riskbook") / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
