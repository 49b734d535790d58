"""A grid of parameter values, read and checked before anything runs."""

import math
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from riskbook.book.parameters import Parameters, checked, read_settings, refuse_unknown
from riskbook.errors import InputError

MOST_RUNS = 10_000


def read_grid(file: Path) -> dict[str, Any]:
    """Read a YAML map. A name given twice is refused, where YAML would keep only its last list."""
    grid = read_settings(file)
    document = yaml.compose(file.read_bytes())
    names = [key.value for key, _ in document.value] if isinstance(document, yaml.MappingNode) else []
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{file} gives {name} twice. Put all of its values in one list.")
    return grid


def points_of(grid: Mapping[str, Any], defaults: Mapping[str, Any]) -> list[Parameters]:
    """Every combination of the grid's values, the last name changing fastest."""
    if not grid:
        raise InputError(
            "The grid is empty. Give each parameter a list of values, such as `seed: [1, 2, 3]`."
        )
    refuse_unknown(grid, defaults)
    for name, values in grid.items():
        if not isinstance(values, list | tuple | range) or not values:
            example = [defaults[name] if values in (None, []) else values]
            raise InputError(
                f"The grid gives {name} as {values!r}, but needs a list of one or more values, "
                f"such as `{name}: {_as_yaml(example)}`."
            )
    size = math.prod(map(len, grid.values()))
    if size > MOST_RUNS:
        raise InputError(
            f"The grid has {size:,} runs, and the limit is {MOST_RUNS:,}. Split it into several."
        )
    axes = [_axis(name, values, defaults) for name, values in grid.items()]
    return [dict(zip(grid, point, strict=True)) for point in product(*axes)]


def _axis(name: str, values: list[Any], defaults: Mapping[str, Any]) -> list[Any]:
    distinct: dict[str, Any] = {}
    for given in values:
        try:
            value = checked({name: given}, defaults)[name]
        except InputError as error:
            if isinstance(defaults[name], list) and not isinstance(given, list):
                example = _as_yaml([values])
                raise InputError(f"{error} In a grid, write a list of lists: `{name}: {example}`.") from None
            raise
        if repr(value) in distinct:
            raise InputError(f"The grid gives {name} the value {given!r} twice. Remove one.")
        distinct[repr(value)] = value
    return list(distinct.values())


def _as_yaml(values: list[Any]) -> str:
    return yaml.safe_dump(values, default_flow_style=True).strip()
