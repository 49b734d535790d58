"""Find the directives in MyST Markdown."""

import re
from dataclasses import dataclass, field

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin

_PARSER = MarkdownIt("commonmark").use(colon_fence_plugin).disable("inline")
_OPTIONS = re.compile(r"---\n(?P<yaml>(?:.*\n)*?)---\n|(?P<lines>(?::[\w-]+:.*\n)*)")


@dataclass(frozen=True)
class Block:
    """One directive, or the text between two, which has no `name`."""

    source: str
    name: str = ""
    argument: str = ""
    options: dict[str, str] = field(default_factory=dict)
    body: str = ""


def blocks(text: str) -> list[Block]:
    """Split `text` at its outermost directives."""
    lines, found, done = text.split("\n"), [], 0
    for token in _PARSER.parse(text):
        opening = re.match(r"\{([\w:-]+)\}(.*)", token.info.strip())
        if opening and token.map and token.level == 0:
            first, last = token.map
            found.append(Block("\n".join(lines[done:first]).strip("\n")))
            source = "\n".join(lines[first:last])
            found.append(Block(source, opening[1], opening[2].strip(), *_options_and_body(token.content)))
            done = last
    found.append(Block("\n".join(lines[done:]).strip("\n")))
    return [block for block in found if block.source.strip()]


def _options_and_body(content: str) -> tuple[dict[str, str], str]:
    head = _OPTIONS.match(content)
    assert head  # the pattern matches no options too
    if head["yaml"]:
        options = yaml.load(head["yaml"], yaml.BaseLoader)
    else:
        options = dict(re.findall(r"^:([\w-]+):[ \t]*(.*)", head["lines"] or "", re.MULTILINE))
    return options, content[head.end() :].strip("\n")
