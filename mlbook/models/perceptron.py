"""The perceptron: add each misclassified row to the weights, until none is left."""

from collections import deque
from itertools import islice
from typing import Self

import numpy as np

from mlbook.core.arrays import Array, Data, Indices
from mlbook.core.base import LinearClassifier
from mlbook.core.compiled import compiled
from mlbook.core.labels import Labels
from mlbook.core.seeding import Seed, generator, shuffles
from mlbook.core.settings import check_count, check_flag
from mlbook.fitting.reports import warn_caller
from mlbook.linalg import row_blocks
from mlbook.linalg.guarded import EPSILON
from mlbook.linalg.spread import mean_and_std
from mlbook.models.separability import separating_plane
from mlbook.optimize.result import Recorder, Status

DISPARITY = 20  # columns whose sizes and spreads differ by more slow the rule too much
SAMPLE = 256  # rows that are enough to show the columns' orders of magnitude
POCKET = 100  # epochs whose weights are kept: by then a noisy run only wanders
VISITS = 10**7  # visits to rows that a separable run is allowed: about a second
DECIDABLE = 500  # with more rows and columns, the linear program takes many seconds
FALLING = 0.75  # on separable data, twice the epochs leave about 0.6 of the mistakes
NOISY = 0.1  # a share of mistakes at which a level count means overlap, not a thin gap

ENDINGS = {
    "inseparable": "A linear program shows that the classes are not separable by a "
    "hyperplane, so it never would. Add features, or use LogisticRegression or "
    "LinearSVM.",
    "narrow_margin": "The classes are separable, but by so narrow a margin that the "
    "budget ran out. The weights are those of a linear program, which do separate "
    "them. For the perceptron's own, set a larger max_epochs.",
    "max_epochs": "The budget ran out, which does not show that the classes are "
    "inseparable. Set a larger max_epochs, or ask is_separable.",
}


@compiled
def perceptron_epoch(
    theta: Array, X: Array, y: Array, order: Indices, one: float
) -> int:
    """Update `theta = (w, w_0)` on the rows in `order`, and count the mistakes.

    The labels `y` are -1 and +1. `one` is the last entry of `x̃`: 0 for no bias.
    """
    d, mistakes = X.shape[1], 0
    for j in order:
        score = theta[d]
        for i in range(d):
            score += theta[i] * X[j, i]
        if not y[j] * score > 0:
            for i in range(d):
                theta[i] += y[j] * X[j, i]
            theta[d] += y[j] * one
            mistakes += 1
    return mistakes


class Run:
    """The perceptron from zero, with each epoch's `mistakes` and the latest weights."""

    def __init__(
        self, X: Array, y: Array, one: float, rng: np.random.Generator
    ) -> None:
        self.X, self.y, self.one = np.ascontiguousarray(X), y, one
        self.orders = shuffles(len(y), rng)
        self.theta, self.record = np.zeros(X.shape[1] + 1), Recorder()
        self.mistakes: list[int] = []
        self.latest: deque[Array] = deque(maxlen=POCKET)

    def go_on(self, epochs: int) -> bool:
        """Run shuffled epochs; stop, and return True, after one with no mistake."""
        for order in islice(self.orders, epochs):
            made = perceptron_epoch(self.theta, self.X, self.y, order, self.one)
            self.mistakes.append(made)
            self.latest.append(self.theta.copy())
            self.record.note(len(self.mistakes), made, self.theta)
            if made == 0:
                return True
        return False

    @np.errstate(over="ignore", invalid="ignore")
    def best(self, pocket: bool) -> tuple[Array, bool]:
        """Return the weights that get most rows right, and whether they get all.

        With a `pocket`, the last weights have rivals: the latest ones, their mean,
        and the rule that always gives the commoner label.
        """
        rivals = self.theta[None]
        if pocket:
            latest, constant = np.array(self.latest), np.zeros_like(self.theta)
            constant[-1] = self.one * (1 if self.y.sum() > 0 else -1)
            rivals = np.vstack([latest.mean(axis=0), latest[::-1], constant])
        right, W, w_0 = np.zeros(len(rivals)), rivals[:, :-1], rivals[:, -1:]
        for rows in row_blocks(self.X):
            right += ((W @ self.X[rows].T + w_0) * self.y[rows] > 0).sum(axis=1)
        return rivals[right.argmax()], right.max() == len(self.y)


def run_to_an_end(run: Run, X: Array) -> tuple[str, tuple[Array, float] | None]:
    """Spend the default budget; return the ending, and any plane of the program's."""
    N, budget = len(X), max(VISITS // max(len(X), 200), 100)
    if min(X.shape) > DECIDABLE:
        while not run.go_on(max(len(run.mistakes), 4)):  # double the epochs
            epochs, now = len(run.mistakes), run.mistakes[-1]
            level = now > FALLING * run.mistakes[epochs // 2 - 1]
            if epochs > budget or (level and (now > NOISY * N or epochs > POCKET)):
                return "max_epochs", None
    elif not run.go_on(min(max(VISITS // 10 // N, 5), 100)):
        if not (plane := separating_plane(X, run.y, bool(run.one))):
            return "inseparable", None
        if not run.go_on(budget):
            return "narrow_margin", plane
    return "separated", None


def working_units(X: Array, fit_intercept: bool) -> tuple[Array, Array] | None:
    """Return a centre and a scale for the columns, or None if they need neither."""
    for rows in (X[:: 1 + len(X) // SAMPLE], X):  # a glance settles the usual case
        mean, spread = mean_and_std(rows)
        size = np.hypot(mean, spread)
        spread[spread <= EPSILON * size] = 0.0
        centre, scale = (mean, spread) if fit_intercept else (0 * mean, size)
        if max(size.max(), 1) <= DISPARITY * scale.min(where=scale > 0, initial=1):
            return None
    return centre, np.where(scale > 0, scale, np.inf)  # constant columns become 0


class Perceptron(LinearClassifier):
    """Rosenblatt's perceptron, run until it makes no mistake.

    It starts from `theta = 0`, visits the rows in a fresh random order each epoch, and
    adds `y_j x̃_j` to `theta` whenever the margin of row j is not positive. It warns if
    it has to stop with mistakes left, and says why.

    Columns of very different size, or far from the origin, would slow the method
    beyond any budget. It runs on a standardised copy of those, centred only if there
    is an intercept. The weights are always reported in the units of `X`.

    Parameters
    ----------
    fit_intercept : bool
        Whether the plane may miss the origin.
    random_state : int, Generator or None
        The seed of the shuffles.
    max_epochs : int or None
        The most passes over the data. If None, a linear program is consulted after at
        most 100: the run ends if the classes are inseparable, and otherwise goes on
        for about ten million visits to rows, but from 100 to 50,000 epochs. Should
        those be too few, the fit warns and returns the linear program's plane. With
        over 500 rows and columns there is no program: the run ends when its mistakes
        stop falling.
    keep_best : bool
        If mistakes remain, return whichever gets the most training rows right: the
        weights after one of the last 100 epochs, their mean, or, with an intercept,
        the rule that always gives the commoner label. If False, the last weights.

    Attributes
    ----------
    coef_ : array of shape (d,)
    intercept_ : float
    classes_ : array of shape (2,)
    n_mistakes_ : int
        The number of updates.
    n_epochs_ : int
        The number of passes over the data.
    stop_reason_ : str
        "separated", "inseparable", "narrow_margin" or "max_epochs".
    rescaled_ : bool
        Whether the run was on standardised columns.
    result_ : Result
        Its trace holds the mistakes of each epoch.

    Raises
    ------
    ValueError
        If `y` has one class or looks like a measurement, a setting is out of range, or
        the data have gaps, text or the wrong shape.

    Examples
    --------
    >>> from mlbook import Perceptron
    >>> model = Perceptron(random_state=0).fit([[-3], [1], [2]], ["no", "no", "yes"])
    >>> model.stop_reason_, model.predict([[1], [2]]).tolist()
    ('separated', ['no', 'yes'])
    """

    _two_classes_only = True

    def __init__(
        self,
        fit_intercept: bool = True,
        random_state: Seed = None,
        max_epochs: int | None = None,
        keep_best: bool = True,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.max_epochs = max_epochs
        self.keep_best = keep_best

    def fit(self, X: Data, y: Data) -> Self:  # type: ignore[override]
        """Fit the model to rows `X` of shape (N, d) and their two labels `y`."""
        return self._check_and_solve(X, y)

    def _solve(self, X: Array, labels: Labels, weights: Array | None) -> None:
        bias = check_flag("fit_intercept", self.fit_intercept)
        keep_best, d = check_flag("keep_best", self.keep_best), X.shape[1]
        units, rng = working_units(X, bias), generator(self.random_state)
        centre, scale = units or (np.zeros(d), np.ones(d))
        run = Run((X - centre) / scale if units else X, labels.signs, float(bias), rng)
        if self.max_epochs is None:
            reason, plane = run_to_an_end(run, X)
        else:
            done = run.go_on(check_count("max_epochs", self.max_epochs))
            reason, plane = "separated" if done else "max_epochs", None
        theta, done = run.best(keep_best) if run.mistakes[-1] else (run.theta, True)
        if done:
            reason, plane, status = "separated", None, Status.CONVERGED
        else:
            status = Status.NO_MINIMISER if reason == "inseparable" else Status.BUDGET
            message = f"The perceptron did not converge in {len(run.mistakes)} epochs. "
            warn_caller(message + ENDINGS[reason])
        w = theta[:d] / scale
        self.coef_, self.intercept_ = plane or (w, float(theta[d] - w @ centre))
        self.n_mistakes_, self.n_epochs_ = sum(run.mistakes), len(run.mistakes)
        self.stop_reason_, self.rescaled_ = reason, units is not None
        self.result_ = run.record.result(np.append(self.coef_, self.intercept_), status)
