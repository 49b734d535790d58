"""A folder of a report's tables or figures. A new run replaces the last one's files, and spares the user's own."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from riskbook.errors import InputError
from riskbook.io.output import File, check_output, is_unedited_output, was_written

_KIND = "excerpt"


class Changes(NamedTuple):
    """The `files` to write, the earlier run's `obsolete` ones, and those of the user's that look like them."""

    files: list[File]
    obsolete: list[Path]
    spared: list[Path]


def check_folder(folder: Path, suffix: str, *inputs: str | Path, force: bool = False) -> None:
    """Refuse, before the work, a folder in which an earlier run's file has been edited or is an input."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give the name of a folder.")
    for path in _named_like_output(folder, suffix):
        if was_written(path) or path.stem == "measures":
            check_output(path, *inputs, kind=_KIND, force=force)


def prepare_folder(
    folder: Path, suffix: str, contents: Iterable[tuple[str, bytes]], *inputs: str | Path, force: bool
) -> Changes:
    """Create the folder, and return what it takes to put `contents`, by name, in place of an earlier run's."""
    check_folder(folder, suffix, *inputs, force=force)
    files = {folder / name: File(folder / name, content, _KIND) for name, content in contents}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from error
    for path in files:
        check_output(path, *inputs, kind=_KIND, force=force)
    others = [path for path in _named_like_output(folder, suffix) if path not in files]
    obsolete = [path for path in others if not path.is_symlink() and is_unedited_output(path, _KIND)]
    return Changes(list(files.values()), obsolete, [path for path in others if path not in obsolete])


def _named_like_output(folder: Path, suffix: str) -> list[Path]:
    name = re.compile(r"(table|figure)-s?\d{2,}-[a-z0-9-]*|measures|heterogeneity")
    return [path for path in sorted(folder.glob(f"*.{suffix}")) if name.fullmatch(path.stem)]
