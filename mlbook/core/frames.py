"""DataFrames of any library, and the labels of their rows."""

from itertools import combinations
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy.sparse import sparray, spmatrix

from mlbook.core.arrays import Data

_LABELLED = (pd.DataFrame, pd.Series)
_FAMILIAR = (np.ndarray, *_LABELLED, list, tuple, type(None), sparray, spmatrix)


def wrapped(data: Data) -> Data:
    """Wrap a foreign table once, for a caller that will ask several things of it."""
    return data if (frame := _foreign(data)) is None else frame


def _foreign(data: Data) -> Any:
    """Narwhals' view of a DataFrame or Series that is not pandas', or else None."""
    if isinstance(data, _FAMILIAR):
        return None
    if isinstance(data, nw.DataFrame):
        return data
    frame = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("A lazy table has no rows yet. Collect it first.")
    return frame if isinstance(frame, nw.DataFrame | nw.Series) else None


def _pandas_column(column: Any) -> Data:
    """A column by way of NumPy, since Polars' own conversion needs PyArrow."""
    values = column.to_numpy()
    if column.dtype == nw.Enum:
        return pd.Categorical(values, column.dtype.categories)
    return values


def as_pandas(data: Data) -> Data:
    """Return a DataFrame or Series of any library as pandas', and all else as it is."""
    if (frame := _foreign(data)) is None:
        return data
    if isinstance(frame, nw.Series):
        return pd.Series(_pandas_column(frame), name=frame.name or None, copy=False)
    columns = {column.name: _pandas_column(column) for column in frame.iter_columns()}
    return pd.DataFrame(columns, copy=False)


def _dtypes(frame: Any) -> list[Any]:
    """The types in a frame. Narwhals is slow to name thousands, so ask for few."""
    if isinstance(frame, nw.Series):
        return [frame.dtype]
    native = getattr(frame.to_native(), "dtypes", None)
    if native is None:
        return list(frame.schema.dtypes())
    kinds, names = [*map(type, native)], frame.columns
    return [frame.get_column(names[kinds.index(kind)]).dtype for kind in set(kinds)]


def as_numpy_or_pandas(data: Data) -> Data:
    """Like `as_pandas`, but plain numbers take the shorter way to an array."""
    if (frame := _foreign(data)) is None:
        return data
    if all(dtype.is_float() or dtype.is_integer() for dtype in _dtypes(frame)):
        return frame.to_numpy()
    return as_pandas(data)


def column_labels(data: Data) -> Data:
    """Return a DataFrame's column labels, as an index or a list; or None."""
    frame = data if isinstance(data, pd.DataFrame) else _foreign(data)
    return getattr(frame, "columns", None)


def row_labels(*inputs: Data) -> "pd.Index[Any] | None":
    """Return the index of the first input that has one."""
    return next((x.index for x in inputs if isinstance(x, _LABELLED)), None)


def _reordered(a: "pd.Index[Any]", b: "pd.Index[Any]") -> bool:
    """Whether two indexes hold the same labels in different orders."""
    if len(a) != len(b) or a.equals(b):
        return False
    return bool(a.isin(b).all() and b.isin(a).all())


def require_same_order(**inputs: Data) -> None:
    """Refuse pandas inputs whose rows have the same labels in different orders.

    Rows are paired by position, as in scikit-learn. Such inputs would be paired
    otherwise by pandas, and only the caller knows which pairing is meant.
    """
    indexes = [(k, x.index) for k, x in inputs.items() if isinstance(x, _LABELLED)]
    for (first, a), (second, b) in combinations(indexes, 2):
        if _reordered(a, b):
            raise ValueError(
                f"{first} and {second} have the same index labels in different orders. "
                f"To pair the rows by label, pass {second}.loc[{first}.index]; to pair "
                f"them by position, pass {second}.to_numpy()."
            )
