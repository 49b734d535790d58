"""The folder that receives a build. Only files that a build wrote are ever replaced or removed."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from riskbook.errors import InputError
from riskbook.io.output import exiting_on_signals, write_text

_PRIVATE = ".riskbook"
# The record lies outside the private folder, which `jupyter-book clean` removes.
_RECORD = ".riskbook.json"


def _state(file: Path) -> list[int]:
    return [file.stat().st_size, file.stat().st_mtime_ns] if file.is_file() else []


@contextmanager
def building_in(folder: Path, edition: str) -> Iterator["BuildFolder"]:
    """Have `folder` to oneself, waiting for any other build there to end.

    Caches and drafts hold solutions. So if the folder holds the student edition, any other is built elsewhere, and
    however that build ends, no solution is left beside the students' files.
    """
    lock = FileLock(folder / _PRIVATE / "lock")
    with exiting_on_signals(), ExitStack() as stack:
        try:
            (folder / _PRIVATE).mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                print(f"Waiting for another build in {folder} to end", file=sys.stderr)
                stack.enter_context(lock)
        except OSError as error:
            raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from None
        target = BuildFolder(folder, edition)
        if target.edition_held == "student" and edition != "student":
            target.workspace = Path(stack.enter_context(TemporaryDirectory(prefix="riskbook-")))
            target.keep_only_cache_of("student")
        else:
            target.keep_only_cache_of(edition)
        yield target


class BuildFolder:
    """A folder in which `edition` is being built, with the record of what the last build put there."""

    def __init__(self, folder: Path, edition: str) -> None:
        self.folder, self.edition = folder, edition
        self.workspace = folder / _PRIVATE  # for the cache and drafts
        self.edition_held: str | None = None
        self._digest: str | None = None
        self._files: dict[str, list[int]] = {}
        with suppress(OSError, ValueError, KeyError):
            record = json.loads((folder / _RECORD).read_bytes())
            self._digest, self._files, self.edition_held = (
                record["digest"],
                record["files"],
                record["edition"],
            )

    @property
    def cache(self) -> Path:
        """The folder for this edition's executed chapters."""
        return self.workspace / self.edition

    def holds(self, digest: str) -> bool:
        """Whether the folder holds, intact, the build with this digest."""
        intact = (_state(self.folder / name) == state for name, state in self._files.items())
        return digest == self._digest and all(intact)

    def claim(self, names: Iterable[str]) -> None:
        """Refuse if a file among `names` is the user's own, or if one of the last build's cannot be replaced."""
        for name in names:
            path = self.folder / name
            blockers = [path] if path.exists() and name not in self._files else []
            for blocker in blockers + [parent for parent in path.parents if parent.is_file()]:
                raise InputError(
                    f"The build would overwrite {blocker}, which it did not write. "
                    "Move it, or choose another folder with --out."
                )
        for path in filter(Path.exists, map(self.folder.joinpath, self._files)):
            with _changing(path):
                path.rename(path)  # changes nothing, but fails on Windows while the file is open

    def replace_with(self, finished: Path, digest: str) -> None:
        """Move the files under `finished` here, and remove what else the last build wrote."""
        files = {f.relative_to(finished).as_posix(): f for f in finished.rglob("*") if f.is_file()}
        self.claim(files)
        # Signals reach only the main thread, which waits. So none leaves the folder with parts of two editions.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self._move_in, files, digest).result()

    def _move_in(self, files: dict[str, Path], digest: str) -> None:
        stale = self._files.keys() - files.keys()
        # After a crash, each is still the build's.
        self._save(None, self._files | {name: [] for name in files})
        for name in stale:
            with _changing(self.folder / name):
                (self.folder / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (self.folder / parent).rmdir()
        for name, file in files.items():
            with _changing(self.folder / name):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, self.folder / name)
        self._save(digest, {name: _state(self.folder / name) for name in files})

    def keep_only_cache_of(self, edition: str) -> None:
        """Remove the other editions' caches, and whatever a killed build left."""
        for folder in (self.folder / _PRIVATE).iterdir():
            if folder.is_dir() and folder.name != edition:
                with _changing(folder):
                    shutil.rmtree(folder)

    def _save(self, digest: str | None, states: dict[str, list[int]]) -> None:
        self._digest, self._files, self.edition_held = digest, states, self.edition
        record = {"digest": digest, "edition": self.edition, "files": states}
        write_text(self.folder / _RECORD, json.dumps(record))


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot replace {path}: {error.strerror}. If it is open in another program, close it and build again."
        ) from None
