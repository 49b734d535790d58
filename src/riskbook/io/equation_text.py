"""A small YAML file, read as text alone, that knows the line on which each part of it stands."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from riskbook import columns
from riskbook.errors import InputError

MOST_BYTES = 100_000
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*'|`[^`\n]*`)|(?<!\S)#.*""")


class EquationText:
    """The `keys` of an equation file. Comments are dropped even from a folded block, where YAML would keep them."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"The equation file {path} is larger than the limit of {MOST_BYTES:,} bytes.")
        self.path, content = path, path.read_bytes()
        try:
            text = yaml.reader.Reader(content).prefix(len(content))  # decoded as its byte-order mark says
            text = "\n".join(text.strip("\ufeff\0").splitlines())
            self._text = _COMMENT.sub(lambda found: found[1] or "", text)
            self._root = yaml.compose(self._text, yaml.BaseLoader)
            if not isinstance(self._root, yaml.MappingNode):
                raise self._on(
                    0, "write each part as key: value, starting with score: and then survival: or link:"
                )
            self._refuse_repeated_keys(self._root, set())
            self.keys: dict[str, Any] = yaml.load(self._text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            raise self._on(
                mark.line if mark else 0,
                f"this is not YAML ({error.problem}). Indent with spaces, put a space after each colon, close each "
                "bracket, put in quotes what starts with > or !, and write a long score under `score: >`",
            ) from None
        except (yaml.YAMLError, UnicodeError, RecursionError):
            raise InputError(f"The equation file {path} is not YAML text. Save it as UTF-8.") from None

    def refusal(self, problem: str, keys: Sequence[str | int], position: int | None = None) -> InputError:
        """Follow `keys` as far as the file has them. `position` counts the other characters than spaces from there."""
        node, line = self._root, 0
        for key in keys:
            if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
                line = node.start_mark.line
                continue
            entries = node.value if isinstance(node, yaml.MappingNode) else []
            if not (found := [entry for entry in entries if entry[0].value == str(key)]):
                return self._on(line, problem)
            line, node = found[-1][0].start_mark.line, found[-1][1]
        if position is None or not isinstance(node, yaml.ScalarNode):
            return self._on(line, problem)
        # Folding changes only the spaces, so the other characters are counted off, line by line.
        lines, is_block = self._text.split("\n"), node.style in (">", "|")
        for line in range(node.start_mark.line + is_block, min(node.end_mark.line + 1, len(lines))):
            start = node.start_mark.column if line == node.start_mark.line else 0
            if (position := position - len(re.sub(r"\s", "", lines[line][start:]))) < 0:
                break
        return self._on(line, problem)

    def _on(self, line: int, problem: str) -> InputError:
        return InputError(
            f"The equation file {self.path} has a mistake on line {line + 1}: {problem.rstrip('.')}."
        )

    def _refuse_repeated_keys(self, node: yaml.Node, visited: set[int]) -> None:
        """YAML would keep the last without a word. An alias may lead to a node many times."""
        if isinstance(node, yaml.ScalarNode) or id(node) in visited:
            return
        visited.add(id(node))
        seen = set()
        for key, value in (
            node.value if isinstance(node, yaml.MappingNode) else ((None, v) for v in node.value)
        ):
            if isinstance(key, yaml.ScalarNode):
                if columns.spell(key.value) in seen:
                    raise self._on(key.start_mark.line, f"{key.value} is given twice. Keep one")
                seen.add(columns.spell(key.value))
            self._refuse_repeated_keys(value, visited)
