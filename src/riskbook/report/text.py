"""Sentences as HTML. They may quote a user's columns and files, so they are never read as markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Protocol


class Shown(Protocol):
    def _repr_html_(self) -> str: ...


@dataclass(frozen=True)
class Text:
    """HTML that shows itself in a notebook."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def paragraphs(*texts: str) -> Text:
    """Show each text that is not empty as a paragraph."""
    return _block("".join(f"<p>{escape(text)}</p>" for text in texts if text))


def bullets(texts: Iterable[str]) -> Text:
    """Show a list."""
    return _block(f"<ul>{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ul>")


def together(parts: Iterable[Shown]) -> Text:
    """Show tables and texts one after another."""
    return Text("".join(part._repr_html_() for part in parts))


def listing(words: Sequence[str]) -> str:
    """Join words as in a sentence: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(risk: float) -> str:
    """Write a chosen risk, such as a cut-point, with the digits that it was given."""
    return f"{100 * risk:.6g}%"


def _block(html: str) -> Text:
    return Text(f'<div class="rb-text tex2jax_ignore mathjax_ignore">{html}</div>')
