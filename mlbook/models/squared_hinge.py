"""A linear classifier under the truncated quadratic loss, by Newton's method."""

import numpy as np

from mlbook.core.arrays import AnyArray, Array, Indices, Matrix
from mlbook.core.base import LinearClassifier
from mlbook.core.compiled import compiled
from mlbook.core.labels import Labels
from mlbook.core.seeding import shuffles
from mlbook.core.settings import check_flag, check_number
from mlbook.core.weights import ClassWeight
from mlbook.fitting.descents import FEW
from mlbook.fitting.estimator import RiskMinimiser
from mlbook.losses import TruncatedQuadratic
from mlbook.risk import Risk

EPOCHS = 1000  # of the dual start, which crawls on columns of very different sizes
SETTLED = 1e-4  # in units of the margin: once no row is further off, few change sides


@compiled
def dual_epoch(
    values: Array, columns: AnyArray, starts: AnyArray, y: Array, give: Array,
    squares: Array, alpha: Array, theta: Array, order: Indices,
) -> float:  # fmt: skip
    """Maximise the dual in each `alpha_j` in turn; return the largest miss that it met.

    At the optimum `theta` is the sum of `alpha_j y_j (x_j, 1)`, and the margin of row
    j falls short of 1 by `give_j alpha_j`, or exceeds 1 if `alpha_j` is 0.
    """
    worst = 0.0
    for j in order:
        x, where = values[starts[j] : starts[j + 1]], columns[starts[j] : starts[j + 1]]
        z = theta[-1]
        for t in range(len(x)):
            z += x[t] * theta[where[t]]
        miss = 1 - y[j] * z - give[j] * alpha[j]
        change = max(miss / (squares[j] + give[j]), -alpha[j])
        if change != 0:
            alpha[j], worst = alpha[j] + change, max(worst, abs(miss))
            for t in range(len(x)):
                theta[where[t]] += change * y[j] * x[t]
            theta[-1] += change * y[j]
    return worst


@np.errstate(over="ignore", invalid="ignore")
def dual_start(risk: Risk) -> Array | None:
    """Find the active rows of a wide, sparse problem by dual coordinate ascent.

    Under a light penalty Newton's method finds only a few of them at each step.
    """
    X, y, N, Q = risk.X.tocsr(), risk.y, risk.n_rows, risk.penalty.quadratic
    give = N * Q[0] / 2 / risk.design.weighted(np.ones(N))
    rows = X.data, X.indices.view(f"u{X.indices.itemsize}"), X.indptr, y, give
    squares, orders = (X**2).sum(axis=1) + 1, shuffles(N, np.random.default_rng(0))
    alpha, theta = np.zeros(N), np.zeros(risk.size)
    for _ in range(EPOCHS):
        if not dual_epoch(*rows, squares, alpha, theta, next(orders)) > SETTLED:
            break
        if not Q[-1]:  # a free bias is the multiplier of the constraint alpha'y = 0
            theta[-1] += alpha @ y
    return theta if risk.at(theta).value < 1 else None  # 1 is the value at zero


class SquaredHingeSVM(RiskMinimiser, LinearClassifier):
    """Minimise the mean of `max(1 - m, 0)²` plus `lam ‖w‖²`, for two classes.

    `X` may be sparse.

    Parameters
    ----------
    lam : float
        The weight of the penalty. `LinearSVC`'s `C` is `1 / (2 N lam)`.
    penalize_bias : bool
        Penalise `‖theta‖²` in place of `‖w‖²`, as `LinearSVC` does.
    class_weight : "balanced", dict or None
        A factor for the weights of each class's rows.

    Attributes
    ----------
    coef_ : array of shape (d,)
    intercept_ : float
    classes_ : array of shape (2,)
    result_ : Result
        Why the solver stopped, and its trace.

    Raises
    ------
    ValueError
        If `y` has one class or looks like a measurement, a setting is out of range, or
        the data have gaps, text or the wrong shape.

    Examples
    --------
    >>> from mlbook import SquaredHingeSVM
    >>> SquaredHingeSVM(lam=1.0).fit([[-1.0], [1.0]], ["no", "yes"]).coef_.round(9)
    array([0.5])
    """

    _two_classes_only = _takes_sparse = _finds_gaps = True

    def __init__(
        self,
        lam: float = 0.01,
        penalize_bias: bool = False,
        class_weight: ClassWeight = None,
    ) -> None:
        self.lam, self.penalize_bias = lam, penalize_bias
        self.class_weight = class_weight

    def _solve(self, X: Matrix, labels: Labels, weights: Array | None) -> None:
        lam = check_number("lam", self.lam)
        bias = check_flag("penalize_bias", self.penalize_bias)
        loss, (N, d) = TruncatedQuadratic(), X.shape
        risk = Risk(loss, X, labels.signs, 2 * lam, bias, weights=weights)
        wide = lam > 0 and not risk.design.dense and d > max(N / 2, FEW)
        self._minimise(risk, start=dual_start(risk) if wide else None)
