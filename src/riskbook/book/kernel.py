"""The Jupyter kernel in which a chapter runs."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TypeVar

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

K = TypeVar("K")
T = TypeVar("T")
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_LONGEST_SOCKET_FOLDER = 95  # a socket's whole path must fit in 103 bytes
_running: list[AsyncKernelManager] = []


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def private_kernel(threads: int, environment: dict[str, str]) -> Iterator[type[AsyncKernelManager]]:
    """A kernel manager class that runs this interpreter, clear of the user's kernels and IPython profile.

    `threads` is the kernel's share of the cores. Linear algebra gets one whatever the share, since the
    order of its sums would otherwise vary with the machine.
    """
    mine: list[AsyncKernelManager] = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        spec = KernelSpec(
            argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
            language="python",
            metadata={"supported_encryption": "curve"},
            env=environment
            | dict.fromkeys(_THREAD_LIMITS, "1")
            | {
                "OMP_NUM_THREADS": str(threads),  # the bootstrap uses this many threads
                "IPYTHONDIR": profile,
                "MPLBACKEND": "module://matplotlib_inline.backend_inline",
                "PYTHONHASHSEED": "0",
            },
        )

        class Manager(AsyncKernelManager):
            kernel_spec = spec

            def __init__(self, **options: object) -> None:
                super().__init__(**options, **_transport(profile))
                mine.append(self)
                _running.append(self)

        try:
            yield Manager
        finally:
            for manager in mine:
                _running.remove(manager)


def _transport(folder: str) -> dict[str, str]:
    """Sockets in the private `folder`, where possible: a TCP port may be taken between choosing and binding it."""
    if os.name == "posix" and len(os.fsencode(folder)) <= _LONGEST_SOCKET_FOLDER:
        return {"transport": "ipc", "ip": f"{folder}/k"}
    return {"transport_encryption": "auto"}


@contextmanager
def side_by_side(
    function: Callable[[K], T], items: Iterable[K], workers: int
) -> Iterator[dict[Future[T], K]]:
    """Start `function`, which runs a chapter, on each item, and give the item of each future.

    Leaving the block, by an error or Ctrl-C too, cancels the rest. Threads suffice, since each only waits
    for its kernel.
    """
    with ThreadPoolExecutor(workers) as pool:
        futures: dict[Future[T], K] = {}
        try:
            for item in items:
                futures[pool.submit(function, item)] = item
            yield futures
        finally:
            running = [future for future in futures if not future.cancel()]
            while wait(running, timeout=0.05).not_done:
                stop_kernels()


def stop_kernels() -> None:
    """End the kernels that this process is running. Ctrl-C does not reach them by itself."""
    for manager in list(_running):
        if process := getattr(manager.provisioner, "process", None):
            process.kill()
