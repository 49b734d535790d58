"""The folder that receives a build. Only files that a build wrote are ever replaced or removed."""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from riskbook.errors import InputError
from riskbook.io.output import write_text


def _state(file: Path) -> list[int]:
    return [file.stat().st_size, file.stat().st_mtime_ns] if file.is_file() else []


class Output:
    """An output folder, with the record of what the last build put in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / ".riskbook"
        self._record = self.private / "written.json"
        self._digest: str | None = None
        self._files: dict[str, list[int]] = {}
        with suppress(OSError, ValueError, KeyError):
            record = json.loads(self._record.read_bytes())
            self._digest, self._files = record["digest"], record["files"]

    def holds(self, digest: str) -> bool:
        """Whether the folder holds, intact, the build with this digest."""
        intact = (_state(self.folder / name) == state for name, state in self._files.items())
        return digest == self._digest and all(intact)

    def claim(self, names: Iterable[str]) -> None:
        """Make the folder, or refuse if one of the files `names` is there and no build wrote it."""
        for name in names:
            path = self.folder / name
            blockers = [path] if path.exists() and name not in self._files else []
            for blocker in blockers + [parent for parent in path.parents if parent.is_file()]:
                raise InputError(
                    f"The build would overwrite {blocker}, which it did not write. "
                    "Move it, or choose another folder with --out."
                )
        try:
            self.private.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.folder}: {error.strerror}. Choose another --out."
            ) from None

    def replace_with(self, finished: Path, digest: str) -> None:
        """Move the files under `finished` here, and remove what else the last build wrote."""
        files = {f.relative_to(finished).as_posix(): f for f in finished.rglob("*") if f.is_file()}
        self.claim(files)
        states = {name: _state(file) for name, file in files.items()}
        stale = self._files.keys() - states.keys()
        self._save(None, self._files | states)  # so that an interruption disowns no file
        for name in stale:
            (self.folder / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (self.folder / parent).rmdir()
        for name, file in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.replace(self.folder / name)
        self._save(digest, states)

    def discard_all_but(self, cache: Path) -> None:
        """Remove other editions' caches, and what a killed build left, as either may hold solutions."""
        for folder in self.private.iterdir():
            if folder.is_dir() and folder != cache:
                shutil.rmtree(folder)

    def _save(self, digest: str | None, states: dict[str, list[int]]) -> None:
        self._digest, self._files = digest, states
        write_text(self._record, json.dumps({"digest": digest, "files": states}))
