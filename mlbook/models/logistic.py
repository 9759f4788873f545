"""Logistic regression: `P(y | x) = sigma(y (w'x + w_0))`, by maximum likelihood."""

import numpy as np
from scipy.special import expit, log_softmax, softmax

from mlbook.core.arrays import Array, Data, Matrix
from mlbook.core.base import LinearClassifier
from mlbook.core.labels import Labels
from mlbook.core.settings import check_flag, check_number
from mlbook.core.weights import ClassWeight
from mlbook.fitting.inference import Estimate, MaximumLikelihood, Rows
from mlbook.losses import Logistic, Softmax
from mlbook.optimize import Solver
from mlbook.risk import Risk


def log_loss_risk(
    X: Matrix,
    labels: Labels,
    weights: Array | None,
    lam: float,
    l1_ratio: float = 0.0,
    penalize_bias: bool = False,
) -> Risk:
    """Return the penalised mean log-loss: logistic for two classes, else softmax."""
    K = len(labels.classes)
    loss = Logistic() if K == 2 else Softmax(K, sum_to_zero=lam * l1_ratio == 0)
    y = labels.signs if K == 2 else labels.codes
    return Risk(loss, X, y, lam, penalize_bias, weights=weights, l1_ratio=l1_ratio)


class LogisticRegression(MaximumLikelihood, LinearClassifier):
    """Minimise the mean logistic loss plus `(lam / 2) ‖w‖²`; softmax past two classes.

    The default fit reaches the optimum whatever the units of the columns, and gives
    the shortest `w` if they are dependent. If `lam` is 0 and the classes are
    separated there is no optimum, and a `SeparationWarning` names the columns at
    fault. `X` may be sparse.

    Parameters
    ----------
    lam : float
        The weight of the penalty. scikit-learn's `C` is `1 / (N lam)`, where `N` is
        the total weight of the rows.
    penalize_bias : bool
        Penalise `‖theta‖²` in place of `‖w‖²`. Only for `l1_ratio=0`.
    solver : Solver or None
        One from `mlbook.optimize`, to run from zero. If the columns differ widely in
        size or lie far from zero, it sees the same problem in better coordinates.
        The default fit checks its claim to have converged.
    class_weight : "balanced", dict or None
        A factor for the weights of each class's rows.
    l1_ratio : float in [0, 1]
        The penalty is `lam (l1_ratio ‖w‖₁ + (1 - l1_ratio) ‖w‖² / 2)`. An l1 part
        gives weights that are exactly zero.

    Attributes
    ----------
    coef_ : array of shape (d,), or (K, d) past two classes
    intercept_ : float, or array of shape (K,)
    classes_ : array of shape (K,)
    result_ : Result
        Why the solver stopped, and its trace; with an l1 part, its duality `gap`.
    separating_direction_ : array of shape (d + 1,) or (K, d + 1), or None
        For separated classes, coefficients that give no row a negative margin.

    Raises
    ------
    ValueError
        If `y` has one class or looks like a measurement, a setting is out of range, or
        the data have gaps, text or the wrong shape.

    Examples
    --------
    >>> from mlbook import LogisticRegression
    >>> X, y = [[0], [0], [0], [1], [1], [1]], ["no", "no", "yes", "no", "yes", "yes"]
    >>> LogisticRegression().fit(X, y).predict_proba([[1]]).round(4)
    array([[0.3333, 0.6667]])
    """

    _finds_gaps = True
    _takes_sparse = True

    def __init__(
        self,
        lam: float = 0.0,
        penalize_bias: bool = False,
        solver: Solver | None = None,
        class_weight: ClassWeight = None,
        l1_ratio: float = 0.0,
    ) -> None:
        self.lam, self.penalize_bias, self.solver = lam, penalize_bias, solver
        self.class_weight, self.l1_ratio = class_weight, l1_ratio

    def _solve(self, X: Matrix, labels: Labels, weights: Array | None) -> None:
        lam, solver = check_number("lam", self.lam), self.solver
        l1_ratio = check_number("l1_ratio", self.l1_ratio)
        penalize_bias = check_flag("penalize_bias", self.penalize_bias)
        if penalize_bias and l1_ratio:
            raise ValueError("penalize_bias=True needs l1_ratio=0.")
        if solver is not None and (
            isinstance(solver, type) or not hasattr(solver, "minimize")
        ):
            raise TypeError(
                "solver must be None or a solver such as mlbook.optimize.NewtonCG(), "
                f"not {solver!r}."
            )
        risk = log_loss_risk(X, labels, weights, lam, l1_ratio, penalize_bias)
        self._minimise(risk, solver)
        self.separating_direction_, self._rows = self._fit.direction, None
        if len(labels.classes) == 2 and not self._penalised:
            self._keep(X, risk.y, weights)

    def predict_proba(self, X: Data) -> Array:
        """Return each class's probability, (N, K); a tiny one keeps its digits."""
        z = self.decision_function(X)
        return softmax(z, axis=1) if z.ndim == 2 else expit(np.array([-z, z])).T

    def predict_log_proba(self, X: Data) -> Array:
        """Return the logarithm of `predict_proba`, finite even where that is zero."""
        z = self.decision_function(X)
        if z.ndim == 2:
            return log_softmax(z, axis=1)
        return -Logistic().value(np.array([-z, z])).T

    def _estimate(self) -> Estimate:
        if len(self.classes_) > 2:
            raise ValueError("This fit has no summary: it is for two classes only.")
        F = self._root() / (self._total or self._n_rows) ** 0.5
        return Estimate(self.result_.theta, F, None)

    def _residuals(self, rows: Rows) -> tuple[Array, Array]:
        margins = rows.y * (rows.X @ self.coef_ + self.intercept_)
        return -rows.y * Logistic().slope(margins), Logistic().curvature(margins)
