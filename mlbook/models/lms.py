"""The least-mean-squares rule: a gradient step on one row's squared error at a time."""

from dataclasses import replace
from itertools import islice
from typing import Self

import numpy as np

from mlbook.core.arrays import Array, Data, Indices
from mlbook.core.base import LinearRegressor
from mlbook.core.compiled import compiled
from mlbook.core.seeding import Seed, generator, shuffles
from mlbook.core.settings import check_count, check_number
from mlbook.fitting.reports import warn_caller
from mlbook.linalg import least_squares
from mlbook.linalg.spread import mean_and_std
from mlbook.optimize.result import Recorder, Result, Status

HALT = 1e-3  # a run ends at this share of its first RMS error: the fit is all but exact
BLOW_UP = 10  # no stable run's RMS error rises to this many times the first
SHORTFALL = 0.01  # an R² further than this below the best is worth a warning

ENDINGS = {
    Status.TARGET: "tolerance",
    Status.BUDGET: "max_epochs",
    Status.DIVERGED: "diverged",
}


@compiled
def lms_epoch(
    theta: Array, X: Array, y: Array, order: Indices, a: float, b: float
) -> float:
    """Update `theta = (w, w_0)` on the rows in `order`; return its RMS error on all."""
    N, d = X.shape
    for k, j in enumerate(order, 1):
        residual = theta[d] - y[j]
        for i in range(d):
            residual += theta[i] * X[j, i]
        step = a / (b + k) * residual
        for i in range(d):
            theta[i] -= step * X[j, i]
        theta[d] -= step
    total = 0.0
    for j in range(N):
        residual = theta[d] - y[j]
        for i in range(d):
            residual += theta[i] * X[j, i]
        total += residual**2
    return float(np.sqrt(total / N))


def lms(
    X: Array,
    y: Array,
    a: float,
    b: float,
    start: Array,
    max_epochs: int,
    rng: np.random.Generator,
) -> Result:
    """Run LMS with the steps `a / (b + k)`; the trace holds each epoch's RMS error."""
    N, theta, run = len(y), start.copy(), Recorder()
    first = rms = lms_epoch(theta, X, y, np.arange(0), a, b)  # visits no row
    run.note(0, rms, theta)
    for epoch, order in enumerate(islice(shuffles(N, rng), max_epochs)):
        if not HALT * first < rms < np.inf:
            break
        rms = lms_epoch(theta, X, y, order, a, b + epoch * N)
        run.note(epoch + 1, rms, theta)
    status = Status.BUDGET if rms <= BLOW_UP * first else Status.DIVERGED
    return run.result(theta, Status.TARGET if rms <= HALT * first else status)


def stable_schedule(
    squares: Array, a: float | None = None, b: float | None = None
) -> tuple[float, float]:
    """Fill in a missing `a` or `b`, so that no step exceeds `1 / max ‖x̃‖²`.

    `squares` holds each row's `‖x̃‖²`. With neither given, the step after 100 epochs
    is at most 1/1000, and 1/200 over the mean `‖x̃‖²`, unless the table is small.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook.models.lms import stable_schedule
    >>> stable_schedule(np.array([1.0, 4.0, 2.0]), a=10.0)
    (10.0, 40.0)
    """
    N, reach = len(squares), float(squares.max())
    if a is not None:
        return a, a * reach if b is None else b
    if b is None:
        b = N * reach / (2 * max(float(squares.mean()), 5))
        b = max(b, min(N, 50) * min(reach, 20))  # few rows make few steps: decay slowly
    return (b + 1) / reach, b


@np.errstate(over="ignore")
def _squares(X: Array) -> Array:
    """Return each row's `‖x̃‖²`."""
    squares = np.einsum("ji,ji->j", X, X) + 1
    if squares.max() == np.inf:
        raise ValueError("X is too large for any step. Leave a and b out.")
    return squares


@np.errstate(over="ignore", invalid="ignore")
def better_error(theta: Array, X: Array, y: Array, rms: float) -> float | None:
    """Return an RMS error that beats `rms` by the `SHORTFALL`; None if there is none.

    One step of steepest descent often finds one, for less than least squares costs.
    """
    needed = len(y) * (rms**2 - SHORTFALL * y.var())
    if needed <= 0 or not np.ptp(y):
        return None
    r = X @ theta[:-1] - y
    r -= r.mean()
    q = X @ (r @ X)
    q -= q.mean()
    least = float(r @ r - (r @ q) ** 2 / (q @ q or 1.0))
    if not least < needed:
        least = least_squares(X, y).residual.item() ** 2
    return float(max(least, 0) / len(y)) ** 0.5 if least < needed else None


def diagnose(run: Result, X: Array, y: Array, a: float, b: float, unit: float) -> None:
    """Warn of a run that blew up or fell short; `unit` is the unit of `y`."""
    rms = unit * run.trace.value
    if not rms.max() <= BLOW_UP * rms[0] < np.inf:
        steps = (
            f"Its first step, a / (b + 1), is {a / (b + 1):.3g}, and a step is sure to "
            f"be stable on these rows only below 2 / max ‖x̃‖² = "
            f"{2 / _squares(X).max():.3g}. Lower a, raise b, or leave both out."
        )
        if not np.isfinite(rms[-1]):
            raise ValueError(f"LMS diverged until its error overflowed. {steps}")
        message = (
            f"LMS diverged: its RMS error rose from {rms[0]:.3g} to {rms.max():.3g}, "
            f"and ended at {rms[-1]:.3g}. {steps}"
        )
    elif (best := better_error(run.theta, X, y, float(run.value))) is not None:
        message = (
            f"LMS did not converge: its RMS error is {rms[-1]:.3g} at epoch "
            f"{run.n_iter}, where least squares reaches {unit * best:.3g} or less. "
            "Raise max_epochs, change the steps a / (b + k), or use LinearRegression."
        )
    else:
        return
    warn_caller(message)


class LMSRegressor(LinearRegressor):
    """Least squares by the LMS rule, `theta -= eta (theta'x̃ - y) x̃`, a row at a time.

    The rows are shuffled each epoch, and the k-th row visited has the step
    `eta = a / (b + k)`. A run ends when the RMS error falls to 0.001 of its first
    value, or after `max_epochs`. The fit warns if the error blew up on the way, or if
    R² ends more than 0.01 below that of least squares. An overflow is a ValueError.

    Parameters
    ----------
    a, b : float or None
        If both are None, LMS runs on standardised columns and targets, from zero, with
        steps that are stable there; results are reported in the original units.
        Otherwise it runs on the data as given, from weights uniform on [-0.1, 0.1],
        and a missing one of the pair is chosen to make every step stable.
    max_epochs : int
        The most passes over the data.
    random_state : int, Generator or None
        The seed of the start and of the shuffles.

    Attributes
    ----------
    coef_ : array of shape (d,)
    intercept_ : float
    a_, b_ : float
        The schedule that was used.
    rms_history_ : array of shape (epochs + 1,)
        The RMS training error at the start and after each epoch.
    stop_reason_ : str
        "tolerance", "max_epochs" or "diverged".
    result_ : Result
        The same ending and errors, in the form that every solver reports.

    Raises
    ------
    ValueError
        If a setting is out of range, or the data have gaps, text or the wrong shape.

    Examples
    --------
    >>> from mlbook import LMSRegressor
    >>> model = LMSRegressor(random_state=0).fit([[1000], [1010], [1030]], [5, 7, 11])
    >>> model.stop_reason_, model.coef_.round(2)
    ('tolerance', array([0.2]))
    """

    def __init__(
        self,
        a: float | None = None,
        b: float | None = None,
        max_epochs: int = 100,
        random_state: Seed = None,
    ) -> None:
        self.a = a
        self.b = b
        self.max_epochs = max_epochs
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:  # type: ignore[override]
        """Fit the model to rows `X` of shape (N, d) and their targets `y`."""
        return self._check_and_solve(X, y)

    def _solve(self, X: Array, y: Array, weights: Array | None) -> None:
        a = None if self.a is None else check_number("a", self.a, positive=True)
        b = None if self.b is None else check_number("b", self.b)
        max_epochs = check_count("max_epochs", self.max_epochs)
        rng, d = generator(self.random_state), X.shape[1]
        if a is None and b is None:
            centre, scale = mean_and_std(np.column_stack([X, y]))
            scale[scale == 0] = 1.0
            X, y = (X - centre[:d]) / scale[:d], (y - centre[d]) / scale[d]
            start = np.zeros(d + 1)
        else:
            centre, scale = np.zeros(d + 1), np.ones(d + 1)
            start = rng.uniform(-0.1, 0.1, d + 1)
        X, y = np.ascontiguousarray(X), np.ascontiguousarray(y)
        if a is None or b is None:
            a, b = stable_schedule(_squares(X), a, b)
        run = lms(X, y, a, b, start, max_epochs, rng)
        diagnose(run, X, y, a, b, scale.item(d))
        theta = run.theta * scale[d]
        self.coef_ = theta[:d] / scale[:d]
        self.intercept_ = float(centre[d] + theta[d] - self.coef_ @ centre[:d])
        self.a_, self.b_, self.stop_reason_ = a, b, ENDINGS[run.status]
        self.rms_history_ = run.trace.value * scale[d]
        self.result_ = replace(
            run,
            theta=np.append(self.coef_, self.intercept_),
            trace=replace(run.trace, value=self.rms_history_),
        )
