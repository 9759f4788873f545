"""Turn what a caller hands in into float64 arrays, or say what is wrong with it.

Arrays and DataFrames of numbers take a short path that copies nothing it need not.
Anything unusual goes to scikit-learn's validation.
"""

import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array, issparse
from sklearn.utils import check_array, column_or_1d

from mlbook.core.arrays import AnyArray, Array, Data, Matrix, Sparse
from mlbook.core.frames import as_numpy_or_pandas, column_labels
from mlbook.core.messages import dense_size, listed

NUMERIC = "fiub"  # NumPy's kinds: float, signed, unsigned, boolean


def all_finite(values: Array) -> bool:
    """Whether every entry is finite; one dot product settles the usual case."""
    if values.flags.forc:
        flat = values.ravel(order="K")
        if math.isfinite(np.vdot(flat, flat)):
            return True
    return bool(np.isfinite(values).all())


def require_finite(values: Matrix, source: Data = None, name: str = "X") -> None:
    """Refuse NaN and infinity, naming the columns of `source` that hold them."""
    entries = values if isinstance(values, np.ndarray) else values.data
    if all_finite(entries):
        return
    gaps = np.isnan(entries)
    if gaps.any():
        bad, what = gaps, "missing values (NaN)"
        cure = "Drop those rows, for example with table.dropna(), or fill the gaps."
    else:
        bad, what, cure = np.isinf(entries), "infinity", "Drop or replace those rows."
    if isinstance(values, np.ndarray):
        places = bad.nonzero()
    else:
        places = tuple(axis[bad] for axis in values.tocoo().coords)
    where = f"first in row {places[0].min()}"
    if values.ndim == 2:
        labels, columns = column_labels(source), np.unique(places[1])
        named = columns if labels is None else [labels[j] for j in columns]
        where = f"in column {listed(named)}, {where}"
    raise ValueError(f"{name} contains {what} {where}. {cure}") from None


def _holds_numbers(column: "pd.Series[Any]") -> bool:
    """Whether a column is numeric, or holds only numbers, decimals and gaps."""
    if column.dtype.kind in NUMERIC:
        return True
    return not isinstance(column.dtype, pd.CategoricalDtype) and all(
        isinstance(value, Real | Decimal | np.bool_) for value in column.dropna()
    )


def _not_numbers(name: str, where: str = "") -> ValueError:
    """The error for text, with the cure that suits what `name` is for."""
    cures = {
        "X": "Encode categories with mlbook.OneHotEncoder, convert dates to numbers, "
        "or drop the column.",
        "y": "To predict a category, use a classifier such as "
        "mlbook.LogisticRegression; otherwise convert it to numbers.",
        "score": "Pass the output of decision_function or predict_proba, not predict.",
        "probability": "Pass the output of predict_proba, not predict.",
    }
    cure = cures.get(name, "Convert it to numbers.")
    return ValueError(f"{name} has text or other non-numeric values{where}. {cure}")


def _table_values(table: pd.DataFrame, name: str) -> Array:
    """The numbers of a DataFrame, with NaN for a gap of any kind."""
    if all(dtype.kind in NUMERIC for dtype in set(table.dtypes.to_numpy())):
        return table.to_numpy(dtype=np.float64)
    text = [label for label, column in table.items() if not _holds_numbers(column)]
    if text and len(table):
        raise _not_numbers(name, f" in column {listed(text)}")
    values = table.to_numpy(dtype=object)
    return np.where(pd.isna(values), np.nan, values).astype(np.float64)


def refuse_sparse(data: Data, name: str = "X", taker: str = "This call") -> None:
    """Refuse a sparse matrix, and say how large its dense form would be."""
    if issparse(data):
        N, d = data.shape[0], math.prod(data.shape[1:])
        raise TypeError(
            f"{taker} does not take sparse {name}. Its dense form, {name}.toarray(), "
            f"has {N:,} by {d:,} entries and would take {dense_size(N, d)}."
        )


def as_floats(data: Data, name: str) -> Array:
    """The numbers of an array, list, Series or DataFrame, in its own shape."""
    data = as_numpy_or_pandas(data)
    if type(data) is np.ndarray and data.dtype.kind in NUMERIC:
        return data.astype(np.float64, copy=False)
    if isinstance(data, pd.DataFrame):
        return _table_values(data, name)
    if isinstance(data, pd.Series):
        if data.dtype.kind in NUMERIC:
            return data.to_numpy(dtype=np.float64)
        return _table_values(data.to_frame(), name)[:, 0]
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, as_floats(data.data, name))
    if isinstance(data, str):
        raise TypeError(f"{name} must hold numbers, not a name: pass table[{data!r}].")
    refuse_sparse(data, name)
    values = check_array(
        data,
        dtype=None,
        ensure_all_finite=False,
        ensure_2d=False,
        allow_nd=True,
        ensure_min_samples=0,
        ensure_min_features=0,
        input_name=name,
    )
    if values.dtype.kind in NUMERIC:
        return values.astype(np.float64, copy=False)
    if values.dtype.kind != "O" or any(isinstance(v, str | bytes) for v in values.flat):
        raise _not_numbers(name)
    return np.where(pd.isna(values), np.nan, values).astype(np.float64)


def require_table_shape(shape: tuple[int, ...], name: str = "X") -> None:
    """Refuse a shape that is not that of a table with some rows and columns."""
    if len(shape) != 2:
        raise ValueError(
            f"{name} must be a 2D table of rows and columns, but its shape is {shape}. "
            f"Reshape your data: {name}.reshape(-1, 1) for a single column, "
            f"{name}.reshape(1, -1) for a single row."
        )
    if 0 in shape:
        what = "sample(s)" if shape[0] == 0 else "feature(s)"
        raise ValueError(
            f"{name} is empty: 0 {what} (shape={shape}) while a minimum of 1 is "
            "required."
        )


def as_matrix(X: Data, name: str = "X", *, finite: bool = True) -> Array:
    """Return `X` as a float64 array of shape (N, d), which may share its memory.

    `finite=False` saves a pass over the data, for a caller whose own result
    will reveal a NaN or an infinity and who then calls `require_finite`.
    """
    values = as_floats(X, name)
    require_table_shape(values.shape, name)
    if finite:
        require_finite(values, X, name)
    return values


def _canonical(X: Data, name: str) -> Sparse:
    """A float64 CSR or CSC array with sorted indices and no entry stored twice."""
    require_table_shape(X.shape, name)
    if X.dtype.kind not in NUMERIC:
        raise ValueError(f"Complex data not supported in {name}.")
    rows = (csc_array if X.format == "csc" else csr_array)(X, dtype=np.float64)
    if not (X if X.format == rows.format else rows).has_canonical_format:  # X may know
        rows = rows.copy()  # it may share the caller's memory
        rows.sum_duplicates()
    return rows


def as_rows(X: Data, name: str = "X", *, finite: bool = True) -> Matrix:
    """Return `as_matrix(X)` or, if `X` is sparse, a float64 CSR or CSC array."""
    if not issparse(X):
        return as_matrix(X, name, finite=finite)
    rows = _canonical(X, name)
    if finite:
        require_finite(rows, name=name)
    return rows


def require_given(y: Data) -> None:
    """Refuse a missing target, in the words that scikit-learn expects."""
    if y is None:
        raise ValueError("This call requires y to be passed, but the target y is None.")


def one_per_row(y: AnyArray, n_rows: int | None, name: str, many: bool) -> AnyArray:
    """Return `y` with shape (N,), or (N, K) if `many` allows it."""
    if y.size == 0:
        raise ValueError(f"{name} is empty: its shape is {y.shape}.")
    if y.ndim != 1 and not (many and y.ndim == 2):
        if y.shape[1:] != (1,):
            raise ValueError(
                f"{name} should be a 1d array with one value for each row, "
                f"but its shape is {y.shape}."
            )
        y = column_or_1d(y, warn=True)
    if n_rows is not None and len(y) != n_rows:
        raise ValueError(
            f"Inconsistent numbers of samples: {name} has length {len(y)}, "
            f"but there are {n_rows} rows."
        )
    return y


def as_targets(
    y: Data, n_rows: int | None = None, name: str = "y", *, many: bool = False
) -> Array:
    """Return finite float64 targets of shape (N,), or (N, K) if `many` allows it."""
    require_given(y)
    values = one_per_row(as_floats(y, name), n_rows, name, many)
    require_finite(values, y, name)
    return values
