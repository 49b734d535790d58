"""A folder of a report's tables or figures. It never mixes two runs' files, and never loses a user's own."""

import re
from collections.abc import Iterable
from pathlib import Path

from riskbook.errors import InputError
from riskbook.io.output import check_output, replacing

_KIND = "excerpt"


def check_folder(folder: Path, suffix: str, *inputs: str | Path, force: bool = False) -> list[Path]:
    """Return the files of an earlier run, which a new one replaces. Refuse any that has been changed since."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give the name of a folder.")
    ours = re.compile(rf"((table|figure)-\d\d+-[a-z0-9-]*|measures)\.{suffix}")
    earlier = [path for path in sorted(folder.glob(f"*.{suffix}")) if ours.fullmatch(path.name)]
    for path in earlier:
        check_output(path, *inputs, kind=_KIND, force=force)
    return earlier


def write_folder(folder: Path, suffix: str, files: Iterable[tuple[str, bytes]], force: bool) -> None:
    """Write `files`, by name, in place of an earlier run's."""
    earlier, new = check_folder(folder, suffix, force=force), dict(files)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in new.items():
            check_output(folder / name, kind=_KIND, force=force)
            with replacing(folder / name) as draft:
                draft.write_bytes(data)
        for path in earlier:
            if path.name not in new:
                path.unlink()
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from error
