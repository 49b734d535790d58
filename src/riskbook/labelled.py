"""A column of codes that carries its value labels, so that they survive a filter, a merge or a concat."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.extensions import ExtensionArray, ExtensionDtype, take
from pandas.api.indexers import check_array_indexer


class LabelledDtype(ExtensionDtype):
    """The type of a `Labelled` column.

    Attributes
    ----------
    labels : dict
        The words for each code, which is spelt as text: ``{"1": "Never"}``.
    plain : numpy.dtype
        How the codes are stored: as floats, or as objects if they are text.
    clashes : tuple of str
        What was contradictory in the labels of columns that were joined into this one.
    """

    name = "labelled"
    _metadata = ("labels", "plain", "clashes")

    def __init__(self, labels: Mapping[str, str], plain: np.dtype, clashes: tuple[str, ...] = ()) -> None:
        self.labels, self.plain, self.clashes = dict(labels), plain, clashes
        self._hash = hash((frozenset(labels.items()), plain))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return LabelledDtype, (self.labels, self.plain, self.clashes)

    def __str__(self) -> str:
        return str(self.plain)  # Parquet records this, and must be readable without riskbook

    def __repr__(self) -> str:
        return f"labelled({self.labels})"

    @property
    def kind(self) -> str:
        return self.plain.kind

    @property
    def itemsize(self) -> int:
        return self.plain.itemsize

    @property
    def type(self) -> Any:
        return self.plain.type if self._is_numeric else str

    @property
    def _is_numeric(self) -> bool:
        return self.kind == "f"

    @classmethod
    def construct_array_type(cls) -> Any:
        return Labelled

    def _get_common_dtype(self, dtypes: list[Any]) -> Any:
        """Pool the labels. pandas also asks this of a row's columns, so a clash is recorded, and not raised."""
        if not all(dtype.kind in ("iuf" if self._is_numeric else "O") for dtype in dtypes):
            return None
        if not all(isinstance(dtype, LabelledDtype) for dtype in dtypes):
            return self.plain  # pandas can merge a labelled key with a plain one only as plain values
        labels, clashes = dict[str, str](), list[str]()
        for dtype in dtypes:
            clashes += dtype.clashes
            code_of = {words.casefold(): code for code, words in labels.items()}
            for code, words in dtype.labels.items():
                if code not in labels and words.casefold() in code_of:
                    clashes.append(f"{words!r} is both {code_of[words.casefold()]} and {code}")
                if labels.setdefault(code, words).casefold() != words.casefold():
                    clashes.append(f"{code} is both {labels[code]!r} and {words!r}")
        return LabelledDtype(labels, self.plain, tuple(clashes))


class Labelled(np.lib.mixins.NDArrayOperatorsMixin, ExtensionArray):
    """Codes that behave as plain values do. Arithmetic gives plain values, which the labels no longer describe."""

    def __init__(self, codes: np.ndarray, dtype: LabelledDtype) -> None:
        self._codes, self._dtype = codes, dtype

    @classmethod
    def of(cls, codes: ArrayLike, labels: Mapping[str, str]) -> Self:
        """Attach `labels`, such as ``{"1": "Never"}``, to numbers or text."""
        plain = np.dtype(float if np.asarray(codes).dtype.kind in "biuf" else object)
        return cls._from_sequence(codes, dtype=LabelledDtype(labels, plain), copy=True)

    @property
    def dtype(self) -> LabelledDtype:
        return self._dtype

    # The rest is what pandas and NumPy ask of an array.

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: LabelledDtype, copy: bool = False) -> Self:
        return cls(pd.Series(scalars).to_numpy(dtype.plain, copy=copy, na_value=np.nan), dtype)

    @classmethod
    def _from_scalars(cls, scalars: Any, *, dtype: LabelledDtype) -> Self:
        raise TypeError("A value that was computed from codes, such as a mean, has no label.")

    @classmethod
    def _from_factorized(cls, values: np.ndarray, original: Self) -> Self:
        return cls(values, original.dtype)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Self]) -> Self:
        return cls(np.concatenate(to_concat), to_concat[0].dtype)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_str_"):  # the methods behind Series.str
            raise AttributeError(name)
        return getattr(pd.arrays.NumpyExtensionArray(self._codes), name)

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, key: Any) -> Any:
        found = self._codes[check_array_indexer(self, key)]
        return Labelled(found, self.dtype) if isinstance(found, np.ndarray) else found

    def __setitem__(self, key: Any, value: Any) -> None:
        self._codes[check_array_indexer(self, key)] = np.nan if value is pd.NA else value

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._codes, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        return getattr(ufunc, method)(
            *(x._codes if isinstance(x, Labelled) else x for x in inputs), **keywords
        )

    def __arrow_array__(self, type: Any = None) -> Any:
        import pyarrow as pa

        return pa.array(self._codes, type, from_pandas=True)

    @property
    def nbytes(self) -> int:
        return self._codes.nbytes

    def isna(self) -> np.ndarray:
        return pd.isna(self._codes)

    def copy(self) -> "Labelled":
        return Labelled(self._codes.copy(), self.dtype)

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> "Labelled":
        return Labelled(take(self._codes, indices, allow_fill=allow_fill, fill_value=fill_value), self.dtype)

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        if isinstance(dtype, LabelledDtype):
            return self._from_sequence(self._codes, dtype=dtype, copy=copy)
        return pd.Series(self._codes).astype(dtype, copy=copy).values

    def value_counts(self, dropna: bool = True) -> pd.Series:
        return pd.Series(self._codes).value_counts(sort=False, dropna=dropna)

    def round(self, decimals: int = 0, *_: Any, **__: Any) -> np.ndarray:
        return self._codes.round(decimals)

    def _values_for_factorize(self) -> tuple[np.ndarray, float]:
        return self._codes, np.nan

    def _quantile(self, qs: np.ndarray, interpolation: str) -> np.ndarray:
        return pd.Series(self._codes).quantile(qs, interpolation).to_numpy()

    def _accumulate(self, name: str, *, skipna: bool = True, **keywords: Any) -> np.ndarray:
        return getattr(pd.Series(self._codes), name)(skipna=skipna, **keywords).to_numpy()

    def _reduce(self, name: str, *, skipna: bool = True, keepdims: bool = False, **keywords: Any) -> Any:
        result = getattr(pd.Series(self._codes), name)(skipna=skipna, **keywords)
        return np.array([result]) if keepdims else result
