"""The folder that receives a build. Only files that a build wrote are ever replaced or removed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from riskbook.errors import InputError


class Output:
    """An output folder, with the record of what the last build put in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / ".riskbook"
        self._record = self.private / "written.json"
        try:
            record = json.loads(self._record.read_bytes())
        except (OSError, ValueError):
            record = {"digest": None, "sizes": {}}
        self._digest: str | None = record["digest"]
        self._sizes: dict[str, int] = record["sizes"]

    def holds(self, digest: str) -> bool:
        """Whether the folder holds, intact, the build with this digest."""
        files = ((self.folder / name, size) for name, size in self._sizes.items())
        return digest == self._digest and all(f.is_file() and f.stat().st_size == size for f, size in files)

    def claim(self, names: Iterable[str]) -> None:
        """Make the folder, or refuse if one of the files `names` is there and no build wrote it."""
        for name in names:
            path = self.folder / name
            blockers = [path] if path.exists() and name not in self._sizes else []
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
        """Move the files under `finished` here, and remove those of the last build that they do not replace."""
        files = {f.relative_to(finished).as_posix(): f for f in finished.rglob("*") if f.is_file()}
        self.claim(files)
        sizes = {name: file.stat().st_size for name, file in files.items()}
        stale = self._sizes.keys() - sizes.keys()
        self._save(None, self._sizes | sizes)  # so that an interruption disowns no file
        for name in stale:
            (self.folder / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (self.folder / parent).rmdir()
        for name, file in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.replace(self.folder / name)
        self._save(digest, sizes)

    def _save(self, digest: str | None, sizes: dict[str, int]) -> None:
        self._digest, self._sizes = digest, sizes
        write_whole(self._record, json.dumps({"digest": digest, "sizes": sizes}))


def write_whole(path: Path, text: str) -> None:
    """Write a file so that an interruption cannot leave half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
