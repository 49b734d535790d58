"""Digests of everything that decides a result, so that a kept result is never stale."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import riskbook
from riskbook.book.parameters import declared
from riskbook.book.source import files_under
from riskbook.resources import locate

_TEXT = {".py", ".md", ".csv", ".tsv", ".txt", ".json", ".yml", ".yaml", ".toml", ".bib", ".css", ".js"}


def digest(*parts: Any) -> str:
    """A digest of plain values. A `Path` stands for the names and contents of the files under it."""
    return hashlib.sha256(json.dumps(parts, default=_contents).encode()).hexdigest()[:24]


def source_digest() -> str:
    """A digest of the library's code and data."""
    package = Path(riskbook.__file__).parent
    files = [*package.rglob("*.py"), *package.glob("book/publishing/static/*")]
    code = sorted((file.relative_to(package).as_posix(), file) for file in files)
    return digest(code, locate("data"))


def library_digest() -> str:
    """A digest of the library's code and data, the interpreter, and the version of every package."""
    installed = sorted({info.name for folder in sys.path for info in Path(folder).glob("*.dist-info")})
    return digest(source_digest(), sys.version, installed)


def quoted(text: str) -> list[str]:
    """Whatever stands between quotation marks in a chapter, and so may be the name of a file it reads."""
    return re.findall(r"""["']([^"'\n]+)(?=["'])""", text)


def run_digest(text: str, parameters: Mapping[str, Any]) -> str:
    """A digest of a chapter's text, its parameters, and the contents of any file that either names."""
    values = declared(text) | dict(parameters)
    return digest(text, values, _named_files([values, quoted(text)]))


def _named_files(value: Any) -> list[Path]:
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [file for item in items for file in _named_files(item)]
    # Unlike Path.is_file, this does not fail on text that is too long to be a path.
    return [Path(value)] if isinstance(value, str) and os.path.isfile(value) else []  # noqa: PTH113


def _contents(value: Any) -> Any:
    if not isinstance(value, Path):
        return repr(value)
    # Sorted as text, since Windows sorts paths without regard to case.
    return sorted((file.relative_to(value).as_posix(), _file_digest(file)) for file in files_under(value))


def _file_digest(file: Path) -> str:
    """A digest that is the same for a text file whichever line endings Git or an editor gave it."""
    content = hashlib.sha256()
    newline = None if file.suffix.lower() in _TEXT else ""
    with file.open(encoding="latin-1", newline=newline) as stream:  # this encoding keeps every byte
        while piece := stream.read(2**20):
            content.update(piece.encode("latin-1"))
    return content.hexdigest()
