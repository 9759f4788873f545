"""Least squares and ridge on a sparse table with many columns, from products alone."""

import numpy as np

from mlbook.core.arrays import Array, Matrix, Sparse
from mlbook.core.validation import require_finite
from mlbook.fitting.reports import warn_caller
from mlbook.linalg.gram import column_means, mean_one, shift_full_columns
from mlbook.linalg.guarded import blurred_squares
from mlbook.linalg.refinement import power_above
from mlbook.linalg.solve import require_finite_fit
from mlbook.optimize import conjugate_gradients

FEW = 128  # up to so many columns, a ridge factorisation is no slower than iterating
MANY = 1000  # and up to so many, least squares pays for one, to have rank and errors
AFFORDABLE = 3000  # a Gram matrix up to this order can rescue an iteration that stalls
CERTIFIED = 1e-5  # the relative error of the weights that a ridge fit must rule out
STATIONARY = 1e-12  # or else the gradient, on unit columns, falls to this share of y
REDUCTION = 1e-8  # of the gradient in one run, before it is recomputed from the rows
MAX_PRODUCTS = 5000  # in one run: a bound on the work
TOWERING = 1e3  # a column with this many times the squares of a full, typical one


def _preconditioners(X: Sparse, squares: Array, lam: float) -> list[Array]:
    """Return the factor by which each run multiplies the columns.

    Jacobi's factors give every column one length. On wide data that would scatter the
    many eigenvalues equal to `lam`, so short columns are treated alike. With no penalty
    the first runs treat all but towering columns alike, which keeps `w` the shortest.
    """
    N, d = X.shape
    floor = 10 * np.median(squares) if d > N else 0
    diagonal = squares + lam + floor
    jacobi = np.divide(1, np.sqrt(diagonal), out=np.zeros(d), where=squares > 0)
    if lam > 0 or not squares.any():
        return [jacobi] * 4
    typical = N * np.median(X.data[X.data != 0] ** 2)
    alike = (squares > 0) / np.sqrt(np.maximum(squares, TOWERING * typical))
    return [alike, alike, jacobi, jacobi]


def _one_target(
    X: Sparse, y: Array, lam: float, c: Array, shares: Array, squares: Array
) -> tuple[Array, bool]:
    """Run conjugate gradients on the normal equations; say if `w` is certified."""
    X_T, norm, length = X.T, np.linalg.norm, np.sqrt(squares)

    def pull(r: Array) -> Array:  # Xc' C r
        return X_T @ (c * (r - shares @ r))

    def product(u: Array) -> Array:
        return s * (pull(X @ (s * u)) + lam * s * u)

    w, g, size = np.zeros(X.shape[1]), pull(y), float(c @ y**2) ** 0.5
    explained = float(norm(g[length > 0] / length[length > 0]))
    if explained <= STATIONARY * size:  # a step along rounding errors could be huge
        return w, True
    tol = max(REDUCTION, STATIONARY * size / explained / 10)
    unit = np.divide(1, np.sqrt(squares + lam), out=0 * w, where=squares > 0)
    for s in _preconditioners(X, squares, lam):
        w += s * conjugate_gradients(product, s * g, tol, MAX_PRODUCTS)[0]
        g = pull(y - X @ w) - lam * w
        goal = STATIONARY * (size + norm(length * w))
        # The error of w is at most ‖g‖ / lam.
        if norm(g) <= CERTIFIED * lam * norm(w) or norm(unit * g) <= goal:
            return w, True
        tol = max(REDUCTION, goal / norm(unit * g) / 10)  # more would amplify rounding
    return w, False


@np.errstate(over="ignore", invalid="ignore")
def by_iteration(
    X: Matrix, Y: Array, lam: float, centre: bool, weights: Array | None
) -> tuple[Array, Array] | None:
    """Return `w` and `w_0` of a ridge fit; None if a factorisation serves better."""
    N, d = X.shape
    if isinstance(X, np.ndarray) or d <= (FEW if lam else MANY):
        return None
    require_finite(X)
    c, scale = mean_one(weights)
    c = np.ones(N) if c is None else c
    shares = centre * c / N
    x_mean, y_mean, unit = shares @ X, centre * column_means(Y, weights), power_above(Y)
    Z = shift_full_columns(X, x_mean)[0]
    squares = c @ Z.power(2) - N * (shares @ Z) ** 2
    squares[squares <= blurred_squares(0 * squares, x_mean, X.shape)] = 0  # constant
    targets = ((Y - y_mean) / unit).reshape(N, -1).T
    fits = [_one_target(Z, y, lam / scale, c, shares, squares) for y in targets]
    if not all(certified for _, certified in fits):
        if d <= AFFORDABLE:
            return None
        warn_caller(
            "Conjugate gradients stopped short of the optimum: the columns of X are "
            "too nearly dependent. Use Ridge with a larger lam."
        )
    w = np.array([w for w, _ in fits]).T.reshape(d, *Y.shape[1:]) * unit
    require_finite_fit(w, squares)
    return w, y_mean - x_mean @ w
