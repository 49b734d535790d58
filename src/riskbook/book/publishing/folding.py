"""A solution as one folded piece of Markdown, the same when a notebook is built and when it is run."""

import base64
from collections.abc import Iterable, Mapping
from typing import Any


def folded(parts: Iterable[str]) -> str:
    """A solution's Markdown, hidden until the reader asks for it."""
    return "\n\n".join(["<details><summary>Show the solution</summary>", *filter(None, parts), "</details>"])


def worked(code: str, outputs: Iterable[Mapping[str, Any]], show_code: bool = True) -> str:
    """Code and its outputs, each a mapping from media type to content, as Markdown."""
    listing = [f"```python\n{code}\n```"] if show_code else []
    return "\n\n".join([*listing, *filter(None, map(_markdown, outputs))])


def _markdown(output: Mapping[str, Any]) -> str:
    if image := output.get("image/png"):
        text = image if isinstance(image, str) else base64.b64encode(image).decode("ascii")
        return f'<img src="data:image/png;base64,{text.strip()}" alt="The solution\'s figure" width="672">'
    plain = output.get("text/plain", "").rstrip()
    return output.get("text/markdown") or output.get("text/html") or (plain and f"```text\n{plain}\n```")
