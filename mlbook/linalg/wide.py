"""Wide data: weights that are a combination of the N rows need only N unknowns."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from mlbook.core.arrays import Array, Matrix
from mlbook.linalg.gram import (
    CANCELLATION,
    column_means,
    row_blocks,
    shift_full_columns,
    weighted_gram,
)
from mlbook.linalg.guarded import EPSILON, SAFE, TRUSTED, trusted_factor

NOISE = 1e-14  # a direction this much shorter than the columns that make it is rounding


class CentredRows:
    """The rows of `Z = X - mean`, or of `X` if not `centre`. `Z` is never formed.

    `X` is (N, d), dense or sparse. Means that are small beside the spread are taken
    out of each finished product, and larger ones out of a block of `X` at a time.
    """

    def __init__(self, X: Matrix, centre: bool, weights: Array | None = None) -> None:
        weights = np.ones(X.shape[0]) if weights is None else weights
        self.shares = centre * weights / weights.sum()
        self.X, self.far = X, False
        self.mean = mean = self.shares @ X
        if not isinstance(X, np.ndarray):
            self.X = shift_full_columns(X, mean)[0]
        elif mean @ mean > CANCELLATION * np.square(X[0] - mean).sum():
            parts = (column_means(X[:, part], weights) for part in row_blocks(X.T))
            self.far, self.mean = True, np.concatenate(list(parts))

    def _blocks(self) -> Iterator[tuple[slice, Matrix]]:
        if not self.far:
            return iter([(slice(None), self.X)])
        return ((at, self.X[:, at] - self.mean[at]) for at in row_blocks(self.X.T))

    def gram(self) -> tuple[Array, Array]:
        """Return `Z Z'`, and the `blur` with which to ask for its `trusted_factor`."""
        is_dense = isinstance(self.X, np.ndarray)
        grams = (Z @ Z.T if is_dense else weighted_gram(Z.T) for _, Z in self._blocks())
        K = reduce(np.add, grams)
        sizes, means = K.diagonal().copy(), self.shares @ K
        K -= means
        K -= (means - self.shares @ means)[:, None]
        sizes += self.shares @ sizes  # a long row has spread its rounding over all of K
        return K, sizes / TRUSTED + 16 * EPSILON**2 * (self.mean @ self.mean)

    def combine(self, alpha: Array) -> Array:
        """Return `Z' alpha`, for `alpha` of shape (N,) or (N, K)."""
        alpha = alpha - np.multiply.outer(self.shares, alpha.sum(axis=0))
        return np.concatenate([Z.T @ alpha for _, Z in self._blocks()])

    def scores(self, w: Array) -> Array:
        """Return `Z w`, for `w` of shape (d,) or (d, K)."""
        z = sum(Z @ w[part] for part, Z in self._blocks())
        return z - self.shares @ z


def solve_by_rows(
    X: Matrix, Y: Array, lam: float, centre: bool, weights: Array | None = None
) -> tuple[Array, Array] | None:
    """Solve `(Z Z' + lam C⁻¹) alpha = Y_c`, and return `w = Z' alpha` and the bias.

    This is ridge regression, or with `lam = 0` the shortest exact fit. `Y` is (N,) or
    (N, K). None means that the system cannot be trusted.
    """
    N, rows = len(Y), CentredRows(X, centre, weights)
    (K, blur), y_mean = rows.gram(), column_means(Y, weights) * centre
    ridge = np.full(N, lam) if weights is None else lam / weights
    K += centre * K.trace() / N**2  # fill the gap that centring leaves; alpha sums to 0
    K.flat[:: N + 1] += ridge
    if (factor := trusted_factor(K, blur)) is None:
        return None
    alpha = factor.F @ (factor.F.T @ (Y - y_mean))
    w = rows.combine(alpha)
    if factor.inflation > SAFE:  # one step of refinement
        r = Y - y_mean - rows.scores(w) - (ridge * alpha.T).T
        w += rows.combine(factor.F @ (factor.F.T @ r))
    return w, y_mean - rows.mean @ w


class RowSpace(NamedTuple):
    """`X - mean = L Q'`, where `Q` is (d, r) with orthonormal columns and `L` (N, r).

    `lift(u)` is `w = Q u`, for `u` of shape (r,) or (r, K). These weights have the
    length of `u`, and give the scores `(X - mean) w = L u`. So a fit that is penalised
    by `‖w‖²` loses nothing on `L`, which has no more columns than rows.
    """

    L: Array
    mean: Array
    lift: Callable[[Array], Array]


def span_by_gram(X: Matrix, centre: bool) -> RowSpace | None:
    """Take `L` from Cholesky's method on `Z Z'`; None if the rows nearly depend."""
    rows = CentredRows(X, centre)
    (K, blur), r = rows.gram(), X.shape[0] - centre
    if r == 0 or (factor := trusted_factor(K[:r, :r], blur[:r])) is None:
        return None
    L, F = factor.R.T, factor.F
    if centre:  # the last row is minus the sum of the others
        L, F = np.vstack([L, -L.sum(axis=0)]), np.vstack([F, np.zeros(r)])
    return RowSpace(L, rows.mean, lambda u: rows.combine(F @ u))


def span_by_qr(X: Array, centre: bool) -> RowSpace:
    """Rotate the rows, and drop the directions in which they are rounding noise."""
    mean = column_means(X) * centre
    R = Z = X - mean
    if len(Z) > Z.shape[1]:  # a triangle has the same row span as the whole table
        R = np.vstack([np.linalg.qr(Z[rows], mode="r") for rows in row_blocks(Z)])
    R, order = qr(R, mode="raw", pivoting=True, check_finite=False)[1:]
    Q = np.linalg.qr(R.T).Q[np.argsort(order)]
    L = (Q.T @ Z.T).T
    keep = np.linalg.norm(L, axis=0) > NOISE * np.linalg.norm(Z, axis=0) @ np.abs(Q)
    return RowSpace(L[:, keep], mean, lambda u: Q[:, keep] @ u)
