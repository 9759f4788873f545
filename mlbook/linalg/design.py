"""The design matrix `A = [X, 1]`: dense or sparse, with weighted rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlbook.core.arrays import Array, Indices, Matrix
from mlbook.linalg.gram import CROWDED, SLIGHT, weighted_gram


@dataclass(frozen=True, eq=False)
class Design:
    """The products with `A = [X, 1]` that a linear model needs.

    Parameters
    ----------
    X : array or sparse matrix of shape (N, d)
        Or an array (R, N, d), to give each of R points its own rows.
    weights : array of shape (N,), or None
        Every sum over the rows counts row j `weights[j]` times.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook.linalg.design import Design
    >>> A = Design(np.array([[1.0], [2.0]]), weights=np.array([3.0, 1.0]))
    >>> A.scores(np.array([10.0, 1.0])), A.row_sum(np.ones(2))
    (array([11., 21.]), array([5., 4.]))
    """

    X: Any
    weights: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of features, `(N, d)`."""
        return self.X.shape[-2], self.X.shape[-1]

    @property
    def dense(self) -> bool:
        """Whether `X` is an ordinary array."""
        return isinstance(self.X, np.ndarray)

    @cached_property
    def _transposed(self) -> Any:
        return self.X.mT if self.dense else self.X.T

    def weighted(self, c: Array) -> Array:
        """Return `c`, (..., N), times the weights of the rows."""
        if self.weights is None:
            return c
        own_rows = c.ndim > self.weights.ndim > 1
        return c * (self.weights[:, None] if own_rows else self.weights)

    def scores(self, theta: Array) -> Array:
        """Return `A theta`, (..., N), for each `theta` in a stack (..., d + 1)."""
        if self._formed is not None:
            return theta @ self._formed.T
        w = theta[..., :-1]
        z = self.X @ w if w.ndim == 1 else _times(w, self._transposed)
        z += theta[..., -1:]
        return z

    def row_sum(self, c: Array) -> Array:
        """Return `A'c`, (..., d + 1), the sum of the rows times `c`, (..., N)."""
        c = self.weighted(c)
        if self._formed is not None:
            return c @ self._formed
        total = np.empty((*c.shape[:-1], self.X.shape[-1] + 1))
        total[..., :-1] = self._transposed @ c if c.ndim == 1 else _times(c, self.X)
        total[..., -1] = c.sum(axis=-1)
        return total

    def gram(self, c: Array | None = None) -> Array:
        """Return `A' diag(c) A`, or `A'A`: a dense array of shape (d + 1, d + 1)."""
        c = self.weights if c is None else self.weighted(c)
        if self._formed is not None:
            return weighted_gram(self._formed, c)
        return weighted_gram(self.X, c, bias=True)

    @cached_property
    def _formed(self) -> Array | None:
        """`A` itself, if it is so small that one product is quicker than two."""
        X = self.X
        small = self.dense and X.ndim == 2 and X.size + len(X) <= SLIGHT
        return _with_ones(X) if small else None

    def block(self, rows: slice) -> Array:
        """Return some rows of a dense `A`."""
        return _with_ones(self.X[rows]) if self._formed is None else self._formed[rows]

    @cached_property
    def _squared(self) -> "Design":
        return Design(self.X**2, self.weights)

    def squares(self, c: Array) -> Array:
        """Return the diagonal of `gram(c)`, for each `c` in a stack (..., N)."""
        return self._squared.row_sum(c)

    def take(self, rows: Indices) -> "Design":
        """Return the design of `rows`: (b,), or (R, b) if `X` is dense."""
        quick = self.dense and self.X.flags.c_contiguous  # or `take` would copy it all
        X = self.X.take(rows, axis=0) if quick else self.X[rows]
        return Design(X, None if self.weights is None else self.weights[rows])


def thinned(X: Matrix, broad: int) -> Matrix:
    """Store sparsely a table of nearly all zeros, if each side exceeds `broad`."""
    N, d = X.shape
    if min(N, d) <= broad or not isinstance(X, np.ndarray):
        return X
    if np.mean(X[:: 1 + N // 64] != 0) > CROWDED:
        return X
    rows, columns = np.divmod(np.flatnonzero(X != 0), d)
    return sparse.csr_array((X[rows, columns], (rows, columns)), shape=(N, d))


def _with_ones(X: Array) -> Array:
    """Return `[X, 1]`, stored column by column: its rows are then quick to weight."""
    A = np.empty((len(X), X.shape[1] + 1), order="F")
    A[:, :-1], A[:, -1] = X, 1.0
    return A


def _times(c: Array, M: Any) -> Array:
    """Return `c M` for a stack of row vectors `c`, and one `M` or one for each."""
    if isinstance(M, np.ndarray):
        return (c[:, None] @ M)[:, 0] if M.ndim > c.ndim else c @ M
    flat = np.ascontiguousarray(c.reshape(-1, c.shape[-1]) @ M)
    return flat.reshape(*c.shape[:-1], -1)
