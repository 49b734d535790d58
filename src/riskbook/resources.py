"""Where the book's files are: in a checkout, or inside the installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def locate(*parts: str) -> Path:
    """Return a path under the folder that holds `chapters/`, `book/`, `data/` and the YAML files."""
    bundled = _PACKAGE / "_bundled"
    root = bundled if bundled.is_dir() else _PACKAGE.parents[1]
    return root.joinpath(*parts)
