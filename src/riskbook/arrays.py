"""Array types, and the decorator that compiles a loop over them."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
F = TypeVar("F", bound=Callable[..., object])


@overload
def kernel(function: F) -> F: ...
@overload
def kernel(*, reorder: bool) -> Callable[[F], F]: ...
def kernel(function: Any = None, *, reorder: bool = True) -> Any:
    """Compile with numba: no GIL, sums reordered unless that is refused, and the machine code kept between runs.

    It is kept in the user's cache folder, so the installation may be read-only. numba notices changes
    to a kernel's own file only, so a kernel must not call one from another file.
    """
    if function is None:
        return partial(kernel, reorder=reorder)

    import numba
    from platformdirs import user_cache_dir

    settings = cast(Any, numba.config)
    configured, settings.CACHE_DIR = settings.CACHE_DIR, settings.CACHE_DIR or user_cache_dir("riskbook")
    liberties = {"contract", "reassoc"} if reorder else {"contract"}
    compiler = partial(numba.njit, nogil=True, error_model="numpy", fastmath=liberties)
    try:
        return compiler(cache=True)(function)
    except RuntimeError:  # no folder can be written to
        _say_uncached()
        return compiler()(function)
    finally:
        settings.CACHE_DIR = configured


@cache
def _say_uncached() -> None:
    print(
        "Note: to avoid compiling on every run, set NUMBA_CACHE_DIR to a folder you can write to.",
        file=sys.stderr,
    )
