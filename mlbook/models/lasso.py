"""The lasso: least squares with a penalty on the absolute values of the weights."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dnrm2

from mlbook.core.arrays import Array, Data, Matrix
from mlbook.core.base import LinearRegressor
from mlbook.core.frames import require_same_order
from mlbook.core.settings import check_number
from mlbook.core.validation import as_rows, as_targets
from mlbook.core.weights import as_weights
from mlbook.fitting.cross_validation import as_penalties, penalty_grid, penalty_scale
from mlbook.fitting.inference import Penalised
from mlbook.fitting.reports import warn_caller
from mlbook.models.least_squares import LinearRegression
from mlbook.optimize.coordinate_descent import TOLERANCE, coordinate_descent
from mlbook.optimize.lasso_active_set import ActiveColumns, active_set_lasso
from mlbook.optimize.result import Recorder, Result, Status
from mlbook.optimize.squares import NARROW, Squares, duality_gap, reduce
from mlbook.penalties import check_ratio

DEFAULT = 0.01  # the default penalty shrinks the best single column by about this share
CHEAP = 1000  # with so few entries, twice the digits cost next to nothing
LARGEST = 1e300  # a penalty is capped here, far past where every weight is zero

Rows = tuple[Matrix, Array, Array]  # X, y and the share of each row


def shares(weights: Array | None, N: int) -> Array:
    """Return the share of each row in a weighted mean."""
    return np.full(N, 1 / N) if weights is None else weights / weights.sum()


def by_active_set(problem: Squares, lams: Array) -> tuple[Array, Array, Result]:
    """Solve a dense lasso for each of `lams`, each from the factors of the last."""
    F, z, (n, d) = problem.F, problem.z, problem.F.shape
    if n > d + 1:
        F, z = problem.triangle()
    active, w, run = ActiveColumns(np.asfortranarray(F)), np.zeros(d), Recorder()
    W, status = np.empty((len(lams), d)), Status.CONVERGED
    for place, lam in enumerate(lams.tolist()):
        if active_set_lasso(active, w, z, lam, problem.blur, run) is Status.STALLED:
            status = Status.STALLED
        W[place] = w
    r = z - W @ F.T
    return W, duality_gap(r, r @ F, W, lams), run.result(w, status)


def by_coordinates(
    problem: Squares, l1s: Array, l2s: Array, tolerance: float
) -> tuple[Array, Array, Result]:
    """Solve for each pair of penalties, from where the last two solutions point."""
    runs, before = [], np.zeros(len(problem.m))
    w, tolerance = before, tolerance**2 if problem.F.size <= CHEAP else tolerance
    for l1, l2 in zip(l1s.tolist(), l2s.tolist(), strict=True):
        start = np.where(before * (2 * w - before) > 0, 2 * w - before, w)
        runs.append(coordinate_descent(problem, l1, l2, start, tolerance))
        before, w = w, runs[-1].theta
    W, gaps = np.array([run.theta for run in runs]), np.array([run.gap for run in runs])
    return W, gaps, next((run for run in runs if not run.converged), runs[-1])


class Path(NamedTuple):
    """Fits for L penalties `lams`: weights (L, d), biases (L,) and duality gaps."""

    lams: Array
    w: Array
    w_0: Array
    gaps: Array


def follow(
    problem: Squares, rows: Rows, lams: Array, ratio: float, tol: float = TOLERANCE
) -> tuple[Path, Result]:
    """Solve for the penalties from the largest down; return the worst run too.

    `problem` was reduced from the `rows`, on which a penalty of 0 is least squares.
    """
    positive = np.where(lams > 0, lams, LARGEST)
    unit, order = dnrm2(problem.z) or 1.0, (-positive).argsort()  # the solvers square z
    scaled, falling = problem._replace(z=problem.z / unit), positive[order]
    dense = isinstance(problem.F, np.ndarray)
    with np.errstate(all="ignore"):
        l1s = np.minimum(falling * ratio / unit, LARGEST)
        if ratio == 1 and dense and (len(lams) > 1 or min(problem.F.shape) <= NARROW):
            W, gaps, run = by_active_set(scaled, l1s)
        else:
            W, gaps, run = by_coordinates(scaled, l1s, falling * (1 - ratio), tol)
        W[order], gaps[order] = W * unit, gaps * unit * unit
        run.trace.value[:] = run.trace.value * unit * unit
    if not run.converged:
        warn_caller("The lasso did not converge: its gap stayed open. Raise lam.")
    if not all(lams):
        W[lams == 0] = w = LinearRegression().fit(*rows).coef_
        run.trace.value[-1] = dnrm2(problem.residual(w)) ** 2 / 2
    return Path(lams, W, problem.bias(W), gaps), run


def lasso_path(
    X: Data,
    y: Data,
    lams: Data = None,
    l1_ratio: float = 1.0,
    sample_weight: Data = None,
) -> Path:
    """Fit `Lasso` for many penalties, for little more than the cost of the smallest.

    Parameters
    ----------
    X : dense or sparse array of shape (N, d)
    y : array of shape (N,)
    lams : array of shape (L,), optional
        Penalties, in any order. By default 100 of them, falling geometrically from
        the least that makes every weight zero to a thousandth of that, or further if
        the columns differ in scale.
    l1_ratio : float
        Below 1, the path is that of `ElasticNet`.
    sample_weight : array of shape (N,), optional

    Raises
    ------
    ValueError
        If a penalty is negative, `l1_ratio` is outside [0, 1], or the data have gaps or
        the wrong shape.

    Examples
    --------
    >>> from mlbook.models.lasso import lasso_path
    >>> lasso_path([[-1], [1]], [0, 4], lams=[3, 1.5, 0]).w.round(12).tolist()
    [[0.0], [0.5], [2.0]]
    """
    require_same_order(X=X, y=y, sample_weight=sample_weight)
    N = (rows := as_rows(X)).shape[0]
    y, h = as_targets(y, N), shares(as_weights(sample_weight, N), N)
    problem, ratio = reduce(rows, y, h, narrow=N), check_ratio(l1_ratio)
    if lams is None:
        lams = penalty_grid(problem.z @ problem.F, problem.squares, ratio, wide=False)
    return follow(problem, (rows, y, h), as_penalties(lams), ratio)[0]


class Lasso(Penalised, LinearRegressor):
    """Minimise `‖X w + w_0 - y‖² / 2N + lam ‖w‖₁`, with exact zeros in `w`.

    The penalty treats all weights alike, so standardise the columns first unless
    they share a unit. `X` may be sparse. With `lam=0` the fit is `LinearRegression`'s.
    For prediction, let `LassoCV` choose the penalty.

    Parameters
    ----------
    lam : float or None
        The penalty, which is `alpha` in scikit-learn's `Lasso`. By default it is a
        hundredth of the covariance of `y` with the column that best predicts it.

    Attributes
    ----------
    coef_ : array of shape (d,)
    intercept_ : float
    lam_ : float
        The penalty that was used.
    gap_ : float
        The duality gap, an upper bound on the objective's excess over its minimum.
        It is a loose bound if `lam` is as small as the rounding errors in `X'y / N`.
    result_ : Result
        The solver's status and trace.

    Raises
    ------
    ValueError
        If a setting is out of range, or the data have gaps, text or the wrong shape.

    Examples
    --------
    >>> from mlbook import Lasso
    >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    >>> Lasso(lam=1.0).fit(X, [1.5, 2.5, 7.5, 8.5]).coef_.round(12)
    array([2., 0.])
    """

    _takes_sparse = _finds_gaps = True
    l1_ratio = 1.0

    def __init__(self, lam: float | None = None) -> None:
        self.lam = lam

    def _solve(self, X: Matrix, y: Array, weights: Array | None) -> None:
        ratio, h = check_ratio(self.l1_ratio), shares(weights, len(y))
        problem = reduce(X, y, h)
        if self.lam is None:
            lam = DEFAULT * penalty_scale(problem.z @ problem.F, problem.squares, ratio)
        else:
            lam = check_number("lam", self.lam)
        self._solve_at(lam, problem, (X, y, h))

    def _solve_at(self, lam: float, problem: Squares, rows: Rows) -> None:
        path, run = follow(problem, rows, np.array([lam]), self.l1_ratio)
        self.coef_, self.intercept_ = path.w[0], float(path.w_0[0])
        self.lam_, self.gap_ = lam, float(path.gaps[0])
        theta = np.concatenate([self.coef_, path.w_0])
        self.result_ = Result(theta, run.status, run.trace, gap=self.gap_)
