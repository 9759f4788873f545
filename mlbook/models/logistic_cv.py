"""Logistic regression, with its penalty chosen by cross-validation."""

from functools import partial
from typing import Any

import numpy as np

from mlbook.core.arrays import Array, Data, Indices, Matrix
from mlbook.core.labels import Labels
from mlbook.core.settings import check_number
from mlbook.core.weights import ClassWeight
from mlbook.fitting.cross_validation import as_penalties, choose, penalty_grid, split
from mlbook.fitting.path import risk_path
from mlbook.models.lasso import shares
from mlbook.models.logistic import LogisticRegression, log_loss_risk
from mlbook.optimize.squares import reduce
from mlbook.penalties import check_ratio

SIZE = 34  # penalties in a default grid: each costs a run of Newton's method
DEEPER = 0.1  # than a wide lasso's grid: the log-loss gains long after the fit is right


def default_lams(X: Matrix, labels: Labels, h: Array, l1_ratio: float) -> Array:
    """Return the grid for the quadratic model of the loss at w = 0."""
    own = labels.codes == np.arange(len(labels.classes))[:, None]
    p, (N, d) = own @ h, X.shape
    pulls = np.abs((own - p[:, None]) * h @ X).max(axis=0)
    squares = reduce(X, np.zeros(N), h, narrow=0).squares * np.max(p * (1 - p))
    grid = penalty_grid(pulls * (squares > 0), squares, l1_ratio, wide=d >= N)
    return np.geomspace(grid[0], grid[-1] * (DEEPER if d >= N else 1), SIZE)


class LogisticRegressionCV(LogisticRegression):
    """`LogisticRegression`, at the penalty of least cross-validated log-loss.

    Standardise the columns first unless they share a unit. `X` may be sparse. A row is
    held out with all its weight. The fit warns if the grid seems to stop short.

    Parameters
    ----------
    lams : array of shape (L,), optional
        The positive penalties to try, in any order. By default 34, from the scale of
        the data, falling from one that leaves the weights at zero or very near it.
    l1_ratio : float in [0, 1]
        The penalty is `lam (l1_ratio ‖w‖₁ + (1 - l1_ratio) ‖w‖² / 2)`.
    cv : int, splitter, or list of pairs of index arrays
        A number of stratified folds, dealt after a fixed shuffle; or scikit-learn's
        splitter, or the training and held-out rows of each fold. For grouped rows,
        pass `list(GroupKFold(5).split(X, y, groups))`. A held-out row whose class is
        missing from the training rows is not scored, as no penalty could predict it.
    class_weight : "balanced", dict or None
        A factor for the weights of each class's rows, held out or not.

    Attributes
    ----------
    coef_, intercept_, classes_, result_
        Those of `LogisticRegression`, fitted to all the rows.
    lam_ : float
        The best penalty; of several that tie, the largest.
    lams_, cv_error_, cv_std_error_ : arrays of shape (L,)
        The penalties, the mean over the folds of their held-out log-losses, and the
        standard errors of those means.
    at_edge_ : bool
        Whether `lam_` is at an end of the grid.

    Raises
    ------
    ValueError
        If a setting is out of range, or no fold trains on two classes.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook import LogisticRegressionCV
    >>> X = np.random.default_rng(0).normal(size=(200, 6))
    >>> model = LogisticRegressionCV(l1_ratio=1.0).fit(X[:, :5], X[:, 0] > X[:, 5])
    >>> np.sign(model.coef_.round()).astype(int)
    array([1, 0, 0, 0, 0])
    """

    _finds_gaps = False  # the grid of penalties is chosen before any fit

    def __init__(
        self,
        lams: Data = None,
        l1_ratio: float = 0.0,
        cv: Any = 5,
        class_weight: ClassWeight = None,
    ) -> None:
        self.lams, self.l1_ratio, self.cv = lams, l1_ratio, cv
        self.class_weight = class_weight

    def _solve(self, X: Matrix, labels: Labels, weights: Array | None) -> None:
        ratio, y = check_ratio(self.l1_ratio), labels.codes
        if self.lams is None:
            lams = default_lams(X, labels, shares(weights, len(y)), ratio)
        else:
            lams = as_penalties(self.lams)
            check_number("Each of lams", lams.min(), positive=True)
        folds = [
            (train, held[seen])
            for train, held in split(self.cv, y, self._kept, stratified=True)
            if np.ptp(y[train]) and (seen := np.isin(y[held], y[train])).any()
        ]
        if not folds:
            raise ValueError(
                "No fold of cv trains on two classes and holds out either."
            )

        def losses(train: Indices, held: Indices) -> Array:
            classes, codes = np.unique(y[train], return_inverse=True)
            h = None if weights is None else weights[train]
            risk_at = partial(
                log_loss_risk, X[train], Labels(classes, codes), h, l1_ratio=ratio
            )
            truth = Labels(classes, np.searchsorted(classes, y[held]))
            test = log_loss_risk(X[held], truth, None, 0.0)
            scores = test.design.scores(risk_path(risk_at, lams))
            return test.score_loss.value(scores, test.y).T

        choice = choose(lams, folds, losses, weights, self.lams is None)
        self._minimise(log_loss_risk(X, labels, weights, choice.lam, ratio))
        self.lam_, self.cv_error_, self.cv_std_error_, self.at_edge_ = choice
        self.lams_, self.separating_direction_ = lams, None
