"""Array types, the decorator that compiles a loop over them, and the one that keeps a result."""

import math
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Generic, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Number = Any  # a float; or in a batch, an array with one for each replicate
F = TypeVar("F", bound=Callable[..., object])
T = TypeVar("T")


class lazy(Generic[T]):
    """`functools.cached_property`, less the lock with which Python 3.11 makes all threads take turns at it."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        return instance.__dict__.setdefault(self._compute.__name__, self._compute(instance))


@overload
def kernel(function: F) -> F: ...
@overload
def kernel(*, reorder: bool = True) -> Callable[[F], F]: ...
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
    fastmath = {"contract", "reassoc"} if reorder else {"contract"}
    compiler = partial(numba.njit, nogil=True, error_model="numpy", fastmath=fastmath, no_cfunc_wrapper=True)
    try:
        return compiler(cache=True)(function)
    except RuntimeError:  # no folder can be written to
        _say_uncached()
        return compiler()(function)
    finally:
        settings.CACHE_DIR = configured


def aligned_zeros(*shape: int) -> Floats:
    """Scratch for a kernel. It starts on a cache line, since a vector that straddles two takes two loads."""
    spare = np.zeros(math.prod(shape) + 7)
    return spare[-spare.ctypes.data % 64 // 8 :][: len(spare) - 7].reshape(shape)


@cache
def _say_uncached() -> None:
    print(
        "Note: to avoid compiling on every run, set NUMBA_CACHE_DIR to a folder you can write to.",
        file=sys.stderr,
    )
