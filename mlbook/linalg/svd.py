"""A thin SVD that keeps the small singular values of badly scaled columns.

The usual SVD is accurate relative to the largest singular value, so a column of
timestamps drowns a column of fractions. Ridge regression cannot escape by rescaling,
which would change the problem. Here the rank is judged on rescaled columns, and the
singular values of the original ones come from Jacobi's method, which scale does not
disturb.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr
from scipy.linalg.lapack import dgejsv

from mlbook.core.arrays import Array, Matrix
from mlbook.linalg.factors import gram_basis, independent_columns, triangle
from mlbook.linalg.gram import (
    by_row,
    column_means,
    dense,
    lengths,
    moments,
    shift_full_columns,
)
from mlbook.linalg.guarded import ACCURATE, EPSILON, TINY, blurred_squares
from mlbook.linalg.refinement import scaled_means
from mlbook.linalg.wide import CentredRows

Factors = tuple[Array, Array, Array]

EVEN = 100  # the usual SVD serves for columns whose sizes lie within this ratio
CONDITION = 1e5  # a matrix up to this condition number keeps 11 digits of its spectrum
DWARFED = 1e6  # a singular value this much smaller than a row is lost in its rounding


class Thin(NamedTuple):
    """`sqrt(C) (X - mean) = U diag(sigma) V'`, where `lift(u)` is `V u`.

    `U` is (N, r). `sigma` is positive and decreasing: the rank `r` leaves out what
    rounding of `X` could explain.
    """

    U: Array
    sigma: Array
    lift: Callable[[Array], Array]
    mean: Array


def _mended(V: Array, R: Array, images: Array, sigma: Array) -> Array:
    """Correct `V` so that `R V = images` also in rows of `R` far larger than `sigma`.

    Jacobi's method may round a minute entry of `V` to zero. If that entry belongs
    to a huge column, it is part of that column's weight.
    """
    size = np.abs(R).max(axis=1, keepdims=True)
    large = size / DWARFED > sigma
    if not (rows := large.any(axis=1)).any():
        return V
    W = R[rows] / size[rows]
    miss = (images[rows] / size[rows] - W @ V) * large[rows]
    return V + W.T @ np.linalg.solve(W @ W.T + EPSILON * np.eye(len(W)), miss)


def _graded_svd(M: Array, blur: Array) -> Factors:
    """The SVD of a matrix with independent rows, and columns of any sizes.

    Each column is known to within its `blur`. Once larger columns explain it that
    well, the rest is dropped, lest a large column's rounding pass for a small column.
    """
    if len(M) == 0:
        return np.empty((0, 0)), np.empty(0), M.T
    sizes = np.abs(M).max(axis=0)
    U, sigma, Vt = np.linalg.svd(M, full_matrices=False)
    if sizes.max() < EVEN * sizes.min() or sigma[0] < CONDITION * sigma[-1]:
        return U, sigma, Vt.T
    Q, R, order = np.eye(len(M)), M, np.arange(M.shape[1])
    for _ in range(2):  # the first pass may have taken mere rounding for a pivot
        turn, R, pivots = qr(R, mode="economic", pivoting=True)
        Q, order = Q @ turn, order[pivots]
        R[np.hypot.accumulate(np.abs(R[::-1]))[::-1] < blur[order] / 2] = 0
    sigma, V, P, work, _, info = dgejsv(R.T, joba=0, jobu=0, jobv=0, jobr=0, jobp=0)
    if info:
        raise np.linalg.LinAlgError("Jacobi's method for the SVD did not converge.")
    rank = np.count_nonzero(sigma)
    P, sigma = P[:, :rank], sigma[:rank] * work[0] / work[1]
    return Q @ P, sigma, _mended(V[:, :rank], R, P * sigma, sigma)[order.argsort()]


def _eigenvectors(Z: Matrix, G: Array, blur: Array) -> tuple[Array, Array] | None:
    """Return `sigma` and `V` from `G = Z'Z`, if each eigenvalue is large or is zero."""
    if not TINY < G.trace() < 1 / TINY:
        return None
    values, V = np.linalg.eigh(G)
    least = max(values[-1] / CONDITION, blur.sum())
    small = values.searchsorted(least)
    if small:
        null = V[:, :small]
        images, squares = Z @ null, G.diagonal()
        vanish = lengths([images - images.mean(axis=0)]) <= np.sqrt(blur) @ np.abs(null)
        if not (vanish.all() and (squares > least).all()):
            return None
    return np.sqrt(values[small:][::-1]), V[:, small:][:, ::-1]


def _by_columns(X: Matrix, weights: Array | None, root: Array) -> Thin | None:
    """The SVD from `X'X`, unless independent columns are nearly dependent."""
    mean, _, G, _ = moments(X, np.empty((len(root), 0)), weights=weights)
    Z = X - mean if isinstance(X, np.ndarray) else shift_full_columns(X, mean)[0]
    if found := _eigenvectors(Z, G, blurred_squares(G.diagonal(), mean, X.shape)):
        sigma, V = found
    elif (basis := gram_basis(X, mean, G)) and basis.inflation < ACCURATE:
        _, sigma, V = _graded_svd(basis.F.T @ G, basis.blur)
    else:
        return None
    U = Z @ (V / sigma)
    U -= root**2 @ U / len(U)  # a large mean was rounded, or a sparse one left in
    return Thin(U if weights is None else U * root[:, None], sigma, V.__matmul__, mean)


def _by_rows(X: Matrix, weights: Array | None, root: Array) -> Thin | None:
    """The SVD from `X X'`, unless the rows nearly depend, centring aside."""
    rows = CentredRows(X, True, weights)
    K, blur = rows.gram()
    if not TINY < K.trace() < 1 / TINY:
        return None
    values, U = np.linalg.eigh(root[:, None] * K * root)
    values, U = values[:0:-1], U[:, :0:-1].copy()
    if values[-1] < max(values[0] / CONDITION, (root**2 * blur).max()):
        return None
    sigma = np.sqrt(values)
    W = root[:, None] * U / sigma
    return Thin(U, sigma, lambda u: rows.combine(W @ u), rows.mean)


def _by_qr(B: Array, unit: Array, mean: Array, N: int) -> Factors:
    """The SVD of `B * unit`, which came from `N` rows with these scaled means."""
    basis = independent_columns(B, mean, N)
    P, sigma, V = _graded_svd(basis.Q.T @ B * unit, basis.blur * unit)
    return basis.Q @ P, sigma, V


def projected_svd(
    X: Matrix, Y: Array, centre: bool, weights: Array | None = None
) -> tuple[Array, ...]:
    """Return `sigma`, `V`, `U'Y`, the least-squares errors and the means of `X`.

    `X` is (N, d) and `Y` is (N, K); both are centred first if asked. The weights have
    mean 1. `U` is never formed, and a tall `X` is not copied.
    """
    d, (unit, mean) = X.shape[1], scaled_means(X := by_row(X), centre, weights)
    shift = np.r_[mean, column_means(Y, weights)] if centre else None
    R = triangle(X, Y, unit, shift, weights)
    U, sigma, V = _by_qr(R[:, :d], unit, mean, len(Y))
    beta = U.T @ R[:, d:]
    with np.errstate(over="ignore"):
        floor = np.square(R[:, d:] - U @ beta).sum(axis=0)
    return sigma, V, beta, floor, mean * unit


def centred_svd(X: Matrix, weights: Array | None = None) -> Thin:
    """Factorise the centred `X`, of two rows or more, under weights of mean 1.

    Examples
    --------
    >>> import numpy as np
    >>> centred_svd(np.array([[1e20, 1], [-1e20, 1], [1e20, -1], [-1e20, -1]])).sigma
    array([2.e+20, 2.e+00])
    """
    (N, d), X = X.shape, by_row(X)
    root = np.ones(N) if weights is None else np.sqrt(weights)
    with np.errstate(over="ignore", invalid="ignore"):  # QR takes what overflows here
        if thin := (_by_columns if d < N else _by_rows)(X, weights, root):
            return thin
    unit, mean = scaled_means(X, True, weights)
    B = dense(X) / unit - mean
    B -= root**2 @ B / N
    B *= root[:, None]
    U, sigma, V = _by_qr(B, unit, mean, N)
    return Thin(U, sigma, V.__matmul__, mean * unit)
