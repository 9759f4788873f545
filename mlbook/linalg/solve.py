"""Least squares: through the Gram matrix when that is safe, by QR when it is not."""

from typing import NamedTuple

import numpy as np

from mlbook.core.arrays import Array, Matrix
from mlbook.core.validation import all_finite, require_finite
from mlbook.linalg.factors import (
    Basis,
    gram_basis,
    independent_columns,
    least_norm,
    triangle,
)
from mlbook.linalg.gram import (
    by_row,
    column_means,
    dense,
    lengths,
    mean_one,
    moments,
    row_blocks,
)
from mlbook.linalg.guarded import EPSILON, SAFE
from mlbook.linalg.refinement import power_above, refine, scaled_means
from mlbook.linalg.wide import solve_by_rows

BIAS_CANCELS = 200  # a bias this much smaller than its terms has lost digits: refine
PYTHAGORAS = 1e-5  # a smaller share of the total squares is lost in their difference
NEGLIGIBLE = 1e-10  # the share of a target that shortening the weights may cost
UNNOTICED = 1e-4  # and the share of its residual, which adds 1e-8 to the squared error


class Problem(NamedTuple):
    """Rows (N, d), targets (N, K), whether to fit a bias, and weights of mean 1."""

    X: Matrix
    Y: Array
    centre: bool
    weights: Array | None


class Solution(NamedTuple):
    """A least-squares fit, with what its standard errors need.

    `rank` is that of `X`, centred if there is a bias. `residual` is the length of
    each target's residual, and `exact` says that rounding of the data could explain
    them all. `F F'` is the inverse of `A'CA`, with the bias last; `F` is None if the
    rank is short. `route` names the method that was used.
    """

    w: Array
    w_0: Array
    rank: int
    residual: Array
    exact: bool
    F: Array | None
    route: str


def misfit(p: Problem, Y_c: Array, w: Array, x_mean: Array) -> Array:
    """Return the length of each column of `Y_c - (X - x_mean) w`.

    A large mean is rounded, which shifts all the rows alike. That is no misfit.
    """
    r = Y_c.copy()
    for rows in row_blocks(p.X):
        r[rows] -= (dense(p.X[rows]) - x_mean) @ w
    if p.centre:
        r -= np.average(r, axis=0, weights=p.weights)
    return lengths([r], p.weights)


def shortest(
    p: Problem, fit: Solution, basis: Basis, x_mean: Array, total: Array
) -> Solution:
    """Turn a fit on the kept columns into the least-norm fit on all of them.

    The others depend on these only to within their blur, which the new weights may
    magnify. A target whose fitted values would move keeps the weights that it has.
    """
    kept, rest, T = basis.kept, basis.rest, basis.T
    w = least_norm(fit.w[kept], kept, rest, T)
    allowed = UNNOTICED * fit.residual + NEGLIGIBLE * total
    moved = basis.blur @ np.abs(w - fit.w)  # an estimate, on the high side
    if not (moved <= allowed).all():
        moved = misfit(p, np.zeros_like(p.Y), w - fit.w, x_mean)
    w = np.where(moved <= allowed, w, fit.w)
    w_0 = fit.w_0 + (x_mean[kept] @ T - x_mean[rest]) @ w[rest]
    return fit._replace(w=w, w_0=w_0, F=None)


def with_bias(F: Array, x_mean: Array, N: int) -> Array:
    """Extend the inverse factor of the centred `X` to that of `A = [X, 1]`."""
    full = np.zeros((F.shape[0] + 1, F.shape[1] + 1))
    full[:-1, :-1], full[-1, :-1], full[-1, -1] = F, -x_mean @ F, N**-0.5
    return full


def project(
    p: Problem, basis: Basis, z: Array, x_mean: Array, y_mean: Array, route: str
) -> Solution:
    """Finish a fit, given the coordinates `z = Q'Y_c` in the basis `Q = X_c F`."""
    N, d = p.X.shape
    w = basis.F @ z
    w_0, Y_c = y_mean - x_mean @ w, p.Y - y_mean
    squares = np.vecdot(Y_c.T, Y_c.T if p.weights is None else Y_c.T * p.weights)
    rss = squares - np.vecdot(z.T, z.T)  # by Pythagoras, unless that cancels
    cancels = any(rss < PYTHAGORAS * squares)
    residual = misfit(p, Y_c, w, x_mean) if cancels else np.sqrt(rss)
    F = with_bias(basis.F, x_mean, N) if p.centre else basis.F
    terms, left = np.abs(x_mean) @ np.abs(w), np.abs(w_0) + residual / N**0.5
    if basis.inflation > SAFE or any(terms > BIAS_CANCELS * left):
        theta = np.vstack([w, w_0]) if p.centre else w
        theta, residual = refine(p.X, p.Y, p.weights, theta, F, route != "QR")
        w, w_0, route = theta[:d], theta[d:].sum(axis=0), f"{route}, refined"
    rounding = basis.blur @ np.abs(w) + EPSILON * N**0.5  # no target exceeds 1
    fit = Solution(w, w_0, len(z), residual, all(residual <= rounding), F, route)
    return fit if len(z) == d else shortest(p, fit, basis, x_mean, squares**0.5)


def by_cholesky(p: Problem) -> Solution | None:
    """Fit through the Gram matrix; None if it has lost too much to be trusted."""
    x_mean, y_mean, gram, cross = moments(p.X, p.Y, p.centre, p.weights)
    if (basis := gram_basis(p.X, x_mean, gram)) is None:
        return None
    return project(p, basis, basis.F.T @ cross, x_mean, y_mean, "Cholesky")


def by_rows(p: Problem) -> Solution | None:
    """Fit wide data exactly by `w = X'(X X')^-1 y`; None if the rows nearly depend."""
    if (fit := solve_by_rows(p.X, p.Y, 0.0, p.centre)) is None:
        return None
    zero = np.zeros(p.Y.shape[1])
    return Solution(*fit, len(p.Y) - p.centre, zero, True, None, "rows")


def by_qr(p: Problem) -> Solution:
    """Fit the independent columns by QR, which squares nothing."""
    require_finite(p.X)
    N, d = p.X.shape
    unit, mean = scaled_means(p.X, p.centre, p.weights)
    y_mean = column_means(p.Y, p.weights) * p.centre
    R = triangle(p.X, p.Y, unit, np.r_[mean, y_mean] if p.centre else None, p.weights)
    kept, rest, T, Q, F, blur, loss = independent_columns(R[:, :d], mean, N)
    T = T * unit[rest] / unit[kept, None]
    basis = Basis(kept, rest, T, Q, F / unit[:, None], blur * unit, loss)
    return project(p, basis, Q.T @ R[:, d:], mean * unit, y_mean, "QR")


def require_finite_fit(w: Array, w_0: Array) -> None:
    """Refuse a fit that lies outside the range of floating point."""
    if not (all_finite(w) and all_finite(w_0)):
        raise ValueError("The weights overflow: rescale the columns of X, or y.")


@np.errstate(over="ignore", invalid="ignore")
def least_squares(
    X: Matrix, Y: Array, fit_intercept: bool = True, weights: Array | None = None
) -> Solution:
    """Minimise `sum(c (X w + w_0 - y)²)` for each target; among ties, the shortest `w`.

    `X` is (N, d), `Y` is (N,) or (N, K), and the `weights` `c` are positive, (N,).
    Then `w` is (d,) or (d, K). A sparse `X` is expanded a block of rows at a time.

    Examples
    --------
    >>> import numpy as np
    >>> fit = least_squares(np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 2.0, 6.0]))
    >>> print(fit.w.round(12), fit.w_0.round(12), fit.rank)
    [2.5] 0.5 1
    """
    N, d = X.shape
    targets = Y.reshape(N, -1)
    unit = power_above(targets)  # so that no square overflows
    weights, scale = mean_one(weights)
    p = Problem(by_row(X), targets / unit, fit_intercept, weights)
    fit = (by_cholesky(p) if d + fit_intercept <= N else by_rows(p)) or by_qr(p)
    w, w_0 = fit.w * unit, fit.w_0 * unit
    require_finite_fit(w, w_0)
    residual, F = fit.residual * unit, fit.F
    if weights is not None:
        residual, F = residual * scale**0.5, None if F is None else F / scale**0.5
    k = 0 if Y.ndim == 1 else slice(None)
    return Solution(w[:, k], w_0[k], fit.rank, residual[k], fit.exact, F, fit.route)
