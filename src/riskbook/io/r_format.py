"""R's format for saved objects, as in "Serialization Formats" of the manual R Internals.

Vectors and lists are kept. Code and environments, which a saved model holds, are only stepped over. The rdata
package cannot do that, and it misreads `6:1` and the NA in `as.character(c(1, NA))`.
"""

import io
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from riskbook.io import layout

_SYMBOL, _PAIRLIST, _ENVIRONMENT, _CALL, _CHARACTERS, _LOGICAL, _INTEGER, _DOUBLE = 1, 2, 4, 6, 9, 10, 13, 14
_COMPLEX, _STRINGS, _LIST, _EXPRESSIONS, _BYTECODE, _POINTER, _WEAK, _RAW, _S4 = (
    15,
    16,
    19,
    20,
    21,
    22,
    23,
    24,
    25,
)
_ALTREP, _REPEAT, _FIRST_OF_REPEATS, _NULL, _REFERENCE = 238, 243, 244, 254, 255
_PAIRS = (_PAIRLIST, 3, 5, _CALL, 17)  # closures, promises and dots are stored as pairlists too
_PRIMITIVES = (7, 8)
_CODE_WITH_ATTRIBUTES = (239, 240)
_NAMED_ENVIRONMENTS = (247, 248, 249)  # a persistent object, a package, a namespace
_CONSTANTS = (241, 242, 250, 251, 252, 253, _NULL)  # such as the global environment
_HAS_ATTRIBUTES, _HAS_TAG, _IS_LATIN1, _IS_UTF8 = 1 << 9, 1 << 10, 1 << 14, 1 << 15
_NA_INTEGER = -(2**31)


@dataclass(frozen=True, eq=False)
class RObject:
    """A vector has `values`, with NaN or None for NA, and a list has `items`. Any other object has neither."""

    values: np.ndarray | None = None
    items: list["RObject"] = field(default_factory=list)
    attributes: dict[str, "RObject"] = field(default_factory=dict)

    def attribute(self, name: str) -> list[Any]:
        """An attribute's values; none if it is absent."""
        found = self.attributes.get(name)
        return [] if found is None or found.values is None else found.values.tolist()

    def members(self) -> list[tuple[str, "RObject"]]:
        """A list's items with their names, or else their numbers."""
        names = self.attribute("names") or range(1, len(self.items) + 1)
        return [(str(name or ""), item) for name, item in zip(names, self.items, strict=False)]


def unserialize(data: bytes, encoding: str | None) -> RObject:
    """Read an unpacked .rds file, or an .RData file as a list. `encoding` overrides the one that it declares.

    A damaged file raises ValueError, LookupError, TypeError or RecursionError.
    """
    stream = io.BytesIO(data)
    if data.startswith(b"RD"):
        stream.readline()
    form = stream.readline(3).strip()
    if form not in (b"X", b"B", b"A"):
        raise ValueError("it does not start as R's files do")
    reader = _Ascii(stream) if form == b"A" else _Binary(stream, ">" if form == b"X" else "<")
    version, _, _ = reader.array("i4", 3)
    declared = reader.string(reader.integer()).decode("ascii") if version == 3 else "utf-8"
    # In the C locale R declares ASCII, and passes on the bytes that it was given.
    encoding = encoding or ("utf-8" if declared in ("ANSI_X3.4-1968", "US-ASCII") else declared)
    return _Parser(reader, encoding).read()


class _Binary:
    def __init__(self, stream: io.BytesIO, byte_order: str) -> None:
        self.stream, self.byte_order = stream, byte_order

    def string(self, length: int) -> bytes:
        if len(data := self.stream.read(length)) != length:
            raise ValueError("it ends too soon")
        return data

    def integer(self) -> int:
        return int.from_bytes(self.string(4), "big" if self.byte_order == ">" else "little", signed=True)

    def array(self, dtype: str, length: int) -> np.ndarray:
        stored = np.dtype(self.byte_order + dtype)
        return np.frombuffer(self.string(length * stored.itemsize), stored).astype(dtype)


class _Ascii:
    """Each number or string is a line."""

    def __init__(self, stream: io.BytesIO) -> None:
        self.stream = stream

    def string(self, length: int) -> bytes:
        return self._line().replace(rb"\?", b"?").decode("unicode_escape").encode("latin-1")

    def integer(self) -> int:
        return _NA_INTEGER if (line := self._line()) == b"NA" else int(line)

    def array(self, dtype: str, length: int) -> np.ndarray:
        read = {"i4": self.integer, "f8": self._double, "u1": lambda: int(self._line(), 16)}[dtype]
        return np.array([read() for _ in range(length)], dtype)

    def _double(self) -> float:
        text = self._line().decode()
        return np.nan if text == "NA" else float.fromhex(text) if "x" in text else float(text)

    def _line(self) -> bytes:
        if not (line := self.stream.readline()):
            raise ValueError("it ends too soon")
        return line.strip()


class _Parser:
    def __init__(self, reader: _Binary | _Ascii, encoding: str) -> None:
        self.reader, self.encoding = reader, encoding
        self.referable: list[RObject] = []  # symbols and environments are written once, and then by number

    def read(self) -> RObject:
        return self._object(self.reader.integer())

    def _object(self, flags: int) -> RObject:
        kind = flags & 0xFF
        if kind in _CONSTANTS:
            return RObject()
        if kind == _REFERENCE:
            return self.referable[((flags >> 8) or self.reader.integer()) - 1]
        if kind == _SYMBOL:
            self.referable.append(RObject(np.array([self._text()], object)))
            return self.referable[-1]
        if kind in _PAIRS:
            return self._pairlist(flags)
        if kind == _ALTREP:
            compact = _expand(self.read(), self.read())
            return replace(compact, attributes=dict(self.read().members()))
        content = self._content(kind)
        return (
            replace(content, attributes=dict(self.read().members())) if flags & _HAS_ATTRIBUTES else content
        )

    def _content(self, kind: int) -> RObject:
        if kind == _DOUBLE:
            return RObject(self.reader.array("f8", self.reader.integer()))
        if kind in (_LOGICAL, _INTEGER):
            integers = self.reader.array("i4", self.reader.integer())
            if (missing := integers == _NA_INTEGER).any():
                return RObject(np.where(missing, np.nan, integers))
            return RObject(integers.astype(bool if kind == _LOGICAL else np.int64))
        if kind == _STRINGS:
            return RObject(np.array([self._text() for _ in range(self.reader.integer())], object))
        if kind in (_LIST, _EXPRESSIONS):
            return RObject(items=[self.read() for _ in range(self.reader.integer())])
        self._skip(kind)
        return RObject()

    def _text(self) -> str | None:
        flags, length = self.reader.integer(), self.reader.integer()
        if length < 0:
            return None
        # R itself reads what it calls Latin-1 as Windows-1252.
        encoding = "cp1252" if flags & _IS_LATIN1 else "utf-8" if flags & _IS_UTF8 else self.encoding
        return self.reader.string(length).decode(encoding, "replace")

    def _pairlist(self, flags: int) -> RObject:
        names, items = [], []
        while flags & 0xFF in _PAIRS:
            if flags & _HAS_ATTRIBUTES:
                self.read()
            tag = self.read().values if flags & _HAS_TAG else None
            names.append("" if tag is None else tag[0])
            items.append(self.read())
            flags = self.reader.integer()
        self._object(flags)
        return RObject(items=items, attributes={"names": RObject(np.array(names, object))})

    def _skip(self, kind: int) -> None:
        if kind in (_ENVIRONMENT, _POINTER, _WEAK, *_NAMED_ENVIRONMENTS):
            self.referable.append(RObject())
        if kind == _ENVIRONMENT:
            self.reader.integer()  # whether it is locked
            self._skip_objects(4)  # its parent, frame, hash table and attributes
        elif kind == _POINTER:
            self._skip_objects(2)
        elif kind in _NAMED_ENVIRONMENTS:
            self.reader.integer()
            self._content(_STRINGS)
        elif kind in (*_PRIMITIVES, _CHARACTERS):
            self.reader.string(max(self.reader.integer(), 0))
        elif kind == _COMPLEX:
            self.reader.array("f8", 2 * self.reader.integer())
        elif kind == _RAW:
            self.reader.array("u1", self.reader.integer())
        elif kind == _BYTECODE:
            self.reader.integer()  # how many of its calls are repeated
            self._skip_code(_BYTECODE)
        elif kind not in (_WEAK, _S4):
            raise ValueError(f"it has an object of the unknown type {kind}")

    def _skip_objects(self, count: int) -> None:
        for _ in range(count):
            self.read()

    def _skip_code(self, kind: int) -> None:
        """Step over compiled code, or one of its constants."""
        while kind in (_PAIRLIST, _CALL, _FIRST_OF_REPEATS, *_CODE_WITH_ATTRIBUTES):
            if kind == _FIRST_OF_REPEATS:
                _, kind = self.reader.array("i4", 2)
            self._skip_objects(2 if kind in _CODE_WITH_ATTRIBUTES else 1)  # and its tag
            self._skip_code(self.reader.integer())
            kind = self.reader.integer()
        if kind == _REPEAT:
            self.reader.integer()
            return
        self.read()
        for _ in range(self.reader.integer() if kind == _BYTECODE else 0):
            self._skip_code(self.reader.integer())


def _expand(about: RObject, state: RObject) -> RObject:
    """A vector that R stored in a compact form. One in a form that is not known has no values."""
    form = "" if (symbol := about.items[0].values) is None else str(symbol[0])
    if form in ("compact_intseq", "compact_realseq") and state.values is not None:
        length, start, step = map(int, state.values)
        layout.check_size(length, 1)
        return RObject(start + step * np.arange(length))
    if form.startswith("wrap_"):
        return state.items[0]
    if form == "deferred_string" and (numbers := state.items[0].values) is not None:
        return RObject(np.array([None if np.isnan(x) else f"{x:.15g}" for x in numbers], object))
    return RObject()
