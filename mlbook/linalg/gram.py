"""Sums of products over the rows of a table, taken a cache-sized block at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlbook.core.arrays import AnyArray, Array, Matrix
from mlbook.linalg.threads import threads_for

BLOCK = 2**16  # entries in a block: half a megabyte, which stays in the cache
SLIGHT = 2**14  # entries up to which calls, not arithmetic, are the cost of a product
CANCELLATION = 32  # centring a finished sum of squares may shrink it by this factor
CROWDED = 0.05  # past this share of stored entries, dense blocks multiply faster


class Moments(NamedTuple):
    """Column means, and the products `Xc'Xc` and `Xc'Yc` of the centred columns."""

    x_mean: Array
    y_mean: Array
    gram: Array
    cross: Array


def row_blocks(X: Matrix, entries: int = BLOCK) -> list[slice]:
    """Return slices that cut the rows of `X` into blocks of about so many entries."""
    N, d = X.shape
    step = max(entries // (d or 1), 256)
    return [slice(start, start + step) for start in range(0, N, step)]


def by_row(X: Matrix) -> Matrix:
    """Return `X` in a form from which blocks of rows are quick to take."""
    return X if isinstance(X, np.ndarray) else sparse.csr_array(X)


def dense(block: Matrix) -> Array:
    """Return a block of a table as an array."""
    return block if isinstance(block, np.ndarray) else block.toarray()


def column_means(X: Array, weights: Array | None = None) -> Array:
    """Return the mean of each column; that of a constant column is exact."""
    if weights is None:
        return X[0] + np.einsum("j...->...", X - X[0]) / len(X)
    return X[0] + weights @ (X - X[0]) / weights.sum()


def lengths(blocks: Iterable[Array], weights: Array | None = None) -> Array:
    """Return the length of each column of a matrix, given its blocks of rows."""
    if weights is not None:  # one for each row of a single block
        blocks = (block * np.sqrt(weights)[:, None] for block in blocks)
    return np.sqrt(sum(np.einsum("jk,jk->k", block, block) for block in blocks))


def mean_one(weights: Array | None) -> tuple[Array | None, float]:
    """Return the weights divided by their mean, and that mean."""
    scale = 1.0 if weights is None else float(weights.mean())
    return None if weights is None else weights / scale, scale


def shift_full_columns(X: Matrix, shift: Array) -> tuple[Matrix, Array]:
    """Shift the columns of a sparse `X` that are over half full; return the rest too.

    At most twice as many entries are stored. Any other column has a mean below its
    spread, so its shift can be taken out of a finished product with no cancellation.
    """
    N, X = X.shape[0], sparse.csr_array(X)
    taken = shift * (np.bincount(X.indices, minlength=len(shift)) > N / 2)
    if taken.any():
        X = X - sparse.csr_array(np.ones((N, 1))) @ sparse.csr_array(taken[None])
    return X, shift - taken


def _sparse_products(
    X: Matrix, beside: list[AnyArray], weights: Array, shift: Array
) -> list[Array]:
    """Return `products` for a sparse `X`, which stays sparse."""
    X, rest = shift_full_columns(X, shift)
    weighted = X.T @ sparse.diags_array(weights)
    gram, half = (weighted @ X).toarray(), weights @ X - weights.sum() / 2 * rest
    if rest.any():
        gram -= np.c_[half, rest] @ np.array([rest, half])
    return [gram, *((weighted @ B).T - np.outer(weights @ B, rest) for B in beside)]


def products(
    X: Matrix, beside: list[AnyArray], weights: Array | None, shift: Array | None
) -> list[Array]:
    """Return `Z'CZ`, then `B'CZ` for each `B` beside it, of shape (N, K).

    `Z = X - shift` is never formed, and `C = diag(weights)` has no negative entry.
    `shift` is (d,); for a dense `X` it may be (K, d), to subtract `beside[0] @ shift`.
    """
    N, d = X.shape
    if not isinstance(X, np.ndarray) and X.nnz < CROWDED * N * d:
        c = np.ones(N) if weights is None else weights
        return _sparse_products(X, beside, c, np.zeros(d) if shift is None else shift)
    X, sums = by_row(X), [np.zeros((B.shape[1], d)) for B in [X, *beside]]
    for rows in row_blocks(X, max(BLOCK, d * d)):
        Z, others = dense(X[rows]), [B[rows].astype(float, copy=False) for B in beside]
        if shift is not None:
            Z = Z - (shift if shift.ndim == 1 else others[0] @ shift)
        if weights is not None:
            root = np.sqrt(weights[rows, None])
            Z, others = Z * root, [B * root for B in others]
        for total, B in zip(sums, [Z, *others], strict=True):
            total += B.T @ Z
    return sums


def weighted_gram(X: Matrix, weights: Array | None = None, bias: bool = False) -> Array:
    """Return `A' diag(weights) A`, where `A` is `X`, or with a `bias` is `[X, 1]`.

    `X` is (N, d), dense or sparse, and the `weights`, (N,), may have any sign.

    Examples
    --------
    >>> import numpy as np
    >>> weighted_gram(np.array([[1.0], [2.0]]), np.array([4.0, 1.0]), bias=True)
    array([[8., 6.],
           [6., 5.]])
    """
    N, d = X.shape
    if isinstance(X, np.ndarray) and X.size <= SLIGHT and not bias:
        return (X.T if weights is None else X.T * weights) @ X
    if weights is not None and weights.min() < 0:
        above, below = weights.clip(min=0), (-weights).clip(min=0)
        return weighted_gram(X, above, bias) - weighted_gram(X, below, bias)
    if not bias:
        return products(X, [], weights, None)[0]
    gram, (sums,) = products(X, [np.ones((N, 1), dtype=bool)], weights, None)
    full = np.empty((d + 1, d + 1))
    full[:d, :d], full[d, :d], full[:d, d] = gram, sums, sums
    full[d, d] = N if weights is None else weights.sum()
    return full


def _first_shift(X: Matrix) -> Array | None:
    """Guess the means from a row or a few; None if a large `X` seems to need none."""
    N, d = X.shape
    if N * d <= SLIGHT:
        return dense(X[:1])[0]
    sample = dense(X[:: 1 + N // 128])
    guess = column_means(sample)
    variance = np.square(sample - guess).mean(axis=0)
    far = guess**2 > CANCELLATION / 2 * variance
    return guess if far.any() else None


def _centred(X: Matrix, Y: Array, weights: Array | None) -> Moments:
    """Take products about a guess of the means, and again if the guess was poor."""
    shift, y_shift = _first_shift(X), column_means(Y, weights)
    ones, Y_c = np.ones((len(Y), 1), dtype=bool), np.subtract(Y, y_shift, order="F")
    total = len(Y) if weights is None else weights.sum()
    for _ in range(3):
        gram, (sums,), cross = products(X, [ones, Y_c], weights, shift)
        missed = sums / total  # the part of the mean that the shift missed
        excess = total * (missed[:, None] * missed)
        gram -= excess
        shift = mean = missed if shift is None else shift + missed
        if not any(excess.diagonal() > CANCELLATION * gram.diagonal()):
            break
    y_sum = Y_c.sum(axis=0) if weights is None else weights @ Y_c
    cross = cross.T - missed[:, None] * y_sum
    return Moments(mean, y_shift + y_sum / total, gram, cross)


@np.errstate(over="ignore", invalid="ignore")
def moments(
    X: Matrix, Y: Array, centre: bool = True, weights: Array | None = None
) -> Moments:
    """Return the means of `X` and `Y`, the centred Gram matrix and the centred `X'Y`.

    The products are accurate however far the columns lie from zero, those of a
    constant column are exactly zero, and `X` is not copied. A NaN, an infinity or
    an overflow in a column shows on the diagonal of `gram`, without a warning.

    `X` is (N, d), dense or sparse, `Y` is (N,) or (N, K), and row `j` counts
    `weights[j]` times. If not `centre`, the means are given as zero.

    Examples
    --------
    >>> import numpy as np
    >>> X = 1e12 + np.array([[0.0], [1.0], [2.0]])
    >>> m = moments(X, np.array([1.0, 3.0, 8.0]))
    >>> m.gram, m.cross
    (array([[2.]]), array([7.]))
    """
    (N, d), targets = X.shape, Y.reshape(len(Y), -1)
    with threads_for((min(N, 4096), d)):  # no product takes many more rows at once
        if centre:
            m = _centred(X, targets, weights)
        else:
            gram, cross = products(X, [targets], weights, None)
            m = Moments(np.zeros(d), np.zeros(len(cross)), gram, cross.T)
    return m if Y.ndim == 2 else Moments(m.x_mean, m.y_mean[0], m.gram, m.cross[:, 0])
