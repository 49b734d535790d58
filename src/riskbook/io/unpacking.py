"""A file's bytes, unpacked if need be, and never more than the limit."""

import bz2
import gzip
import io
import lzma
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from riskbook.errors import InputError
from riskbook.io.layout import check_bytes

_BLOCK_BYTES = 4_000_000
_PACKINGS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def read_bytes(path: Path) -> bytes:
    """Return the content of a plain file or a pipe, or of a file that gzip, bzip2 or xz has packed."""
    with path.open("rb") as file:
        unpack = next((opener for mark, opener in _PACKINGS.items() if file.peek().startswith(mark)), None)
        if unpack is None:
            return b"".join(_blocks(file))
        try:
            with unpack(file) as packed:
                deque(_blocks(packed), maxlen=0)  # refuses one that is too large, with little memory
                packed.seek(0)
                return b"".join(_blocks(packed))
        except (EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError("It is damaged or incomplete. Export it again.") from error


def _blocks(file: io.BufferedIOBase) -> Iterator[bytes]:
    """Read up to the limit: neither a pipe nor a packed file says how much will come."""
    size = 0
    while block := file.read(_BLOCK_BYTES):
        check_bytes(size := size + len(block), "unpacks to")
        yield block
