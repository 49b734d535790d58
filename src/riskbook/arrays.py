"""Array types, and the decorator that compiles a loop over them."""

from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
F = TypeVar("F", bound=Callable[..., object])


def dot(a: NDArray, b: NDArray) -> float:
    """The inner product. Unlike `@`, it wakes no BLAS threads, which cost more than they save here."""
    return float(np.einsum("i,i", a, b))


def kernel(function: F) -> F:
    """Compile with numba: no GIL, sums may be reordered, and the machine code is kept between runs.

    It is kept in the user's cache folder, so the installation may be read-only. numba notices changes
    to a kernel's own file only, so a kernel must not call one from another file.
    """
    import numba
    from platformdirs import user_cache_dir

    configured = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = configured or user_cache_dir("riskbook")  # type: ignore[attr-defined]
    try:
        compiler = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
        return cast(F, compiler(function))
    finally:
        numba.config.CACHE_DIR = configured  # type: ignore[attr-defined]
