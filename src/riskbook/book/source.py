"""A book's source folder: its chapters, and the order of its pages."""

import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from riskbook.errors import InputError, did_you_mean
from riskbook.resources import locate

CONTENTS = ("_config.yml", "_toc.yml", "book", "chapters")
REFERENCES = "book/references"
MANUAL = "book/manual/"


@dataclass(frozen=True)
class Book:
    """The folder that holds `_config.yml`, `_toc.yml`, `book/` and `chapters/`."""

    root: Path

    @classmethod
    def find(cls) -> "Book":
        """The book that the current folder is in, if there is one, else the one that comes with the package."""
        here = Path.cwd()
        for folder in (here, *here.parents):
            missing = [name for name in CONTENTS if not (folder / name).exists()]
            if not missing:
                return cls(folder)
            if len(missing) == 1 and any(folder.glob("chapters/*.md")) and folder == here:
                raise InputError(
                    f"The book in {folder} lacks {missing[0]}. Restore it: `riskbook new` makes a fresh copy."
                )
        return cls(locate())

    @property
    def description(self) -> str:
        """Which book this is, in words."""
        return "the book that comes with riskbook" if self.root == locate() else f"the book in {self.root}"

    @property
    def default_out(self) -> Path:
        """`_build` in the book's own folder when the command runs inside it, else in the current folder."""
        return self.root / "_build" if self.root in Path.cwd().parents else Path("_build")

    @property
    def chapters(self) -> list[str]:
        """The file names in `chapters/`, without their extension."""
        return sorted(path.stem for path in (self.root / "chapters").glob("[!._]*.md"))

    @property
    def attachments(self) -> list[Path]:
        """The files kept beside the chapters, such as pictures. Notebooks there are a user's own copies."""
        return [file for file in files_under(self.root / "chapters") if file.suffix not in (".md", ".ipynb")]

    def chapter(self, name: str) -> str:
        """The text of one chapter."""
        if name not in self.chapters:
            hint = did_you_mean(name, self.chapters)
            raise InputError(f"There is no chapter {name!r}.{hint} Choose from: {', '.join(self.chapters)}.")
        return (self.root / "chapters" / f"{name}.md").read_text(encoding="utf-8-sig")

    def chapter_numbers(self) -> dict[str, str]:
        """The number with which each chapter's file name begins, such as "3" or "3b", by page."""
        names: dict[str, str] = {}
        for name in self.chapters:
            if found := re.match(r"0*(\d+(?:[a-z](?![a-z]))?)", name):
                if found[1] in names:
                    raise InputError(
                        f"chapters/{names[found[1]]}.md and chapters/{name}.md would both be chapter {found[1]}. "
                        "Renumber one. To put a chapter between two others, add a letter, as in 03b-extra.md."
                    )
                names[found[1]] = name
        return {f"chapters/{name}": number for number, name in names.items()}

    def settings(self, name: str) -> dict[str, Any]:
        """The contents of `_config.yml` or `_toc.yml`."""
        try:
            return yaml.safe_load((self.root / name).read_bytes())
        except yaml.YAMLError as error:
            raise InputError(f"{self.root / name} is not valid YAML: {error}") from None

    def contents(self, only: Collection[str] = ()) -> dict[str, Any]:
        """`_toc.yml` with its globs spelt out, and cut down to the chapters in `only` if there are any."""
        toc = self.settings("_toc.yml")
        listed = {toc["root"]}
        for part in toc.get("parts", [toc]):
            part["chapters"] = self._spelt_out(part["chapters"], listed)
        for name in only or self.chapters:
            if f"chapters/{name}" not in pages_of(toc):
                raise InputError(f"chapters/{name}.md is not in _toc.yml. Add `- file: chapters/{name}`.")
        wanted = {REFERENCES, *(f"chapters/{name}" for name in only)}
        for part in toc.get("parts", [toc]) if only else []:
            part["chapters"] = [{"file": page} for page in pages_of(part["chapters"]) if page in wanted]
        if "parts" in toc:
            toc["parts"] = [part for part in toc["parts"] if part["chapters"]]
        return toc

    def unlisted_pages(self) -> list[str]:
        """The files that look like pages, but that `_toc.yml` leaves out."""
        listed = pages_of(self.contents())
        files = [
            file.relative_to(self.root)
            for name in ("book", "chapters")
            for file in files_under(self.root / name)
        ]
        return [
            file.as_posix()
            for file in files
            if file.suffix in (".md", ".rst") or (file.suffix == ".ipynb" and file.parts[0] == "book")
            if file.with_suffix("").as_posix() not in listed
            and not any(p.startswith("_") for p in file.parts)
        ]

    def _spelt_out(self, entries: list[dict[str, Any]], listed: set[str]) -> list[dict[str, Any]]:
        """`entries` with a page for each match of a glob that is not yet `listed`. Sections go under the last."""
        result = []
        for entry in entries:
            if "glob" in entry:
                own: list[dict[str, Any]] = [
                    {"file": page} for page in self._matching(entry["glob"]) if page not in listed
                ]
            else:
                own = (
                    []
                    if entry.get("file") in listed
                    else [{k: v for k, v in entry.items() if k != "sections"}]
                )
            listed.update(pages_of(own))
            sections = self._spelt_out(entry.get("sections", []), listed)
            if own and sections:
                result += [*own[:-1], own[-1] | {"sections": sections}]
            else:
                result += own + sections
        return result

    def _matching(self, pattern: str) -> list[str]:
        paths = (path for path in self.root.glob(f"{pattern}.md") if not path.name.startswith((".", "_")))
        return sorted(path.relative_to(self.root).with_suffix("").as_posix() for path in paths)

    def copy_to(self, folder: Path) -> None:
        """Make an editable copy in `folder`, which must be new or empty."""
        try:
            if folder.exists() and (folder.is_file() or any(folder.iterdir())):
                raise InputError(f"{folder} already exists and is not empty. Name a new folder.")
            for name in CONTENTS:
                copy_files(self.root / name, folder / name)
        except OSError as error:
            raise InputError(
                f"Cannot copy the book to {folder}: {error.strerror}. Name another folder."
            ) from None


def pages_of(toc: Any) -> list[str]:
    """Every page of a table of contents that has no globs, in reading order."""
    if isinstance(toc, list):
        return [page for entry in toc for page in pages_of(entry)]
    own = [toc[key] for key in ("root", "file") if key in toc]
    return own + pages_of([toc[key] for key in ("parts", "chapters", "sections") if key in toc])


def files_under(path: Path) -> list[Path]:
    """The file `path`, or the files below it, without hidden ones and Python's caches."""
    if path.is_file():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and not any(p.startswith((".", "__pycache__")) for p in file.relative_to(path).parts)
    )


def copy_files(source: Path, target: Path) -> None:
    """Copy a file or folder without its permissions, since an installation may be read-only."""
    for file in files_under(source):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
