"""Restate a risk in coordinates where its Hessian can be trusted.

In exact arithmetic Newton's method does not care about coordinates. In floating
point it fails on columns that are dependent, or nearly so, or far from zero.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import solve_triangular

from mlbook.core.arrays import Array
from mlbook.fitting.outliers import tamed
from mlbook.linalg.design import Design, thinned
from mlbook.linalg.factors import Basis, independent_columns, least_norm, triangle
from mlbook.linalg.gram import lengths, row_blocks
from mlbook.linalg.guarded import SAFE, TRUSTED, trusted_factor
from mlbook.linalg.refinement import power_above, product_terms, scaled_means, slices
from mlbook.linalg.spread import mean_and_std
from mlbook.linalg.wide import span_by_gram, span_by_qr
from mlbook.penalties import Penalty
from mlbook.risk import Risk

EVEN = 100  # a ratio of curvatures, among the weights, that any solver can bear
BROAD = 500  # past so many columns, a table that is nearly all zeros is stored sparse


class Coordinates(NamedTuple):
    """A risk whose value at `phi` is that of the given risk at `restore(phi)`.

    `restore` is linear, and acts on each row of coefficients. `enter` is its inverse,
    where that is cheap.
    """

    risk: Risk
    restore: Callable[[Array], Array] = lambda phi: phi
    enter: Callable[[Array], Array] | None = lambda theta: theta


def standardise(risk: Risk, scale_too: bool = True) -> Coordinates:
    """Shift and scale each column on its own, which keeps zeros and the l1 penalty.

    A sparse column is shifted only if it is full: the mean of any other is at most
    `sqrt(N)` deviations. Its size is its largest entry, so that a rare feature does
    not make its rows long. A shift would tie a penalised bias to every weight.
    """
    X, (N, d), (Q, l1) = risk.X, risk.design.shape, risk.penalty
    shift, size, scale = np.zeros(d), np.zeros(d), np.ones(d + 1)
    if risk.design.dense:
        mean, std = mean_and_std(X)
        shift = shift if Q[-1] else mean
        X, size = np.subtract(X, shift, order="F"), np.hypot(mean - shift, std)
    else:
        X = sparse.csr_array(X)
        if not Q[-1] and (full := np.bincount(X.indices, minlength=d) == N).any():
            shift[full] = mean_and_std(X[:, full].toarray())[0]
            X.data = X.data - shift[X.indices]  # a new array: the caller's is kept
        np.maximum.at(size, X.indices, np.abs(X.data))
    if scale_too:
        scale[:-1] = np.where(size > 0, np.hypot(size, Q[0] ** 0.5), 1.0)
        if risk.design.dense:
            X /= scale[:-1]
        else:
            X.data = X.data / scale.take(X.indices)

    def restore(phi: Array) -> Array:
        theta = phi / scale
        theta[..., -1] -= theta[..., :-1] @ shift
        return theta

    def enter(theta: Array) -> Array:
        phi = theta * scale
        phi[..., -1] += theta[..., :-1] @ shift
        return phi

    penalty = Penalty(Q / scale / scale, None if l1 is None else l1 / scale)
    return Coordinates(replace(risk, X=X, lam=penalty), restore, enter)


def well_posed(risk: Risk) -> bool:
    """Whether the columns will do as they are. A sample of rows usually shows it."""
    X, Q = risk.X, risk.penalty_hessian
    stride = len(X) // (1000 + 20 * X.shape[1])
    return any(
        trusted_factor(Design(S).gram() / len(S) + Q)
        for S in ([X[::stride], X] if stride > 2 else [X])
    )


def _spread(basis: Basis, mean: Array, theta: Array, penalize_bias: bool) -> Array:
    """Share columns of `theta` among the dependent features, at the least penalty."""
    kept, rest, T = basis.kept, basis.rest, basis.T
    offset = mean[rest] - mean[kept] @ T  # X[:, rest] = X[:, kept] T + offset
    if penalize_bias:
        return least_norm(theta, np.r_[kept, len(mean)], rest, np.vstack([T, offset]))
    w = least_norm(theta[:-1], kept, rest, T)
    return np.vstack([w, theta[-1] - offset @ w[rest]])


def _exact_product(D: Array, F: Array) -> Array:
    """Return `D F` with its own digits, however much cancels, so that ties survive."""
    top, bits = power_above(D), (52 - len(F).bit_length()) // 2
    parts = slices(D / top, 1.0, bits)
    return np.sum(product_terms(parts, F * top[:, None], 0 * F, bits), axis=0)


def whiten(risk: Risk, diagonal: bool = False) -> Coordinates:
    """Drop dependent columns, and make the rest orthonormal, penalty included.

    With a free bias the penalty can be made `diagonal` too, by a rotation.
    """
    X, (N, d), Q = risk.X, risk.design.shape, risk.penalty.quadratic
    bulk = tamed(X)
    unit, mean = scaled_means(bulk)
    R, origin = triangle(bulk, X[:, :0], unit, mean), bulk[0] / unit
    del bulk
    basis = independent_columns(R, mean, N)
    # Long columns first, so that the heavy penalty on a short one is not mixed in.
    order = np.argsort(-(lengths([R]) * unit)[basis.kept])
    kept, r = basis.kept[order], len(order)

    # B maps the bias at the mean, then the scaled weights that are kept, to theta.
    B = np.vstack([np.eye(r + 1)[1:] / unit[kept, None], np.r_[1.0, -mean[kept]]])
    T = basis.T[order] * unit[basis.rest] / unit[kept, None]
    B = _spread(basis._replace(kept=kept, T=T), mean * unit, B, Q[-1] > 0)
    root = np.sqrt(Q)[:, None] * B
    data = np.pad(R[:, kept] / np.sqrt(N), [(0, 0), (1, 0)])
    U = np.linalg.qr(np.vstack([np.eye(1, r + 1), data, root]), mode="r")
    F = solve_triangular(U, np.eye(r + 1), check_finite=False)
    F[0, 0] = 1.0  # the bias keeps its column of ones
    F = np.roll(F, -1, axis=1)
    if Q[0] > 0 and r and (diagonal or r < d):  # shared weights mix penalties: unmix
        F[:, :r] = F[:, :r] @ np.linalg.svd(root @ F[:, :r], full_matrices=False)[2].T

    W, Z = F[1:, :r], np.empty((N, r))
    cancels = (lengths([data])[1:] @ np.abs(W) > SAFE).any()
    for rows in row_blocks(X):
        D = X[rows, kept] / unit[kept] - origin[kept]
        Z[rows] = _exact_product(D, W) if cancels else D @ W
    Z += (origin - mean)[kept] @ W + F[0, :r]
    B, root = B @ F, root @ F
    lam = Penalty(np.square(root).sum(axis=0) if diagonal else root.T @ root)
    return Coordinates(replace(risk, X=Z, lam=lam), lambda phi: phi @ B.T, None)


def in_row_space(risk: Risk) -> Coordinates:
    """Write `w = Q u`, where `X = L Q'`: it has the length of `u`, and scores `L u`.

    If the rows nearly depend, `L` holds rounding errors that need a penalty to be safe.
    """
    X, Q = risk.X, risk.penalty.quadratic
    firm = np.einsum("ji,ji", X, X) / len(X) < TRUSTED * Q[0]  # the Hessian is definite
    space = span_by_gram(X, centre=False)
    if space is None and not firm:
        return whiten(risk)
    L, _, lift = space or span_by_qr(X, centre=False)
    narrow = replace(risk, X=L, lam=Penalty(Q[-1 - L.shape[1] :]))
    inner = Coordinates(narrow) if firm else whiten(narrow)

    def restore(phi: Array) -> Array:
        u = inner.restore(phi)
        return np.concatenate([lift(u[..., :-1].T).T, u[..., -1:]], axis=-1)

    return Coordinates(inner.risk, restore, None)


def compact(risk: Risk) -> Risk:
    """Store a broad table that is nearly all zeros, as one-hot ones are, sparsely."""
    X = thinned(risk.X, BROAD)
    return risk if X is risk.X else replace(risk, X=X)


def change_coordinates(risk: Risk) -> Coordinates:
    """Return `risk` itself if it is safe to work with, or else a substitute.

    Where several weights give the same scores, a dense `X` gets the shortest.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook.fitting.coordinates import change_coordinates
    >>> from mlbook.losses import Poisson
    >>> from mlbook.risk import Risk
    >>> x = np.array([1.0, 2.0, 4.0, 8.0])
    >>> change_coordinates(Risk(Poisson(), np.c_[x, x + 273.15], x)).risk.X.shape
    (4, 1)
    """
    N, d = risk.design.shape
    if risk.l1 is not None or not risk.design.dense:
        return standardise(risk, scale_too=risk.l1 is None)
    if d > N:
        return in_row_space(risk)
    return Coordinates(risk) if well_posed(risk) else whiten(risk)


def well_scaled(risk: Risk) -> Coordinates:
    """Return `risk` itself if its columns are of like size, or else even them out.

    Newton's method needs only a Hessian that can be trusted. The speed of every other
    solver depends on the units and origins of the columns.
    """
    if not risk.design.dense:
        return standardise(risk)
    (mean, std), Q = mean_and_std(risk.X), risk.penalty.quadratic
    most, least = (mean**2 + std**2).max() + Q[0], (std**2).min() + Q[0]
    if max(most, 1) < EVEN * min(least, 1):  # the bias has a column of ones
        return Coordinates(risk)
    return whiten(risk, diagonal=not Q[-1]) if risk.l1 is None else standardise(risk)
