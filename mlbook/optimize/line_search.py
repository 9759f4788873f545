"""How far to go along a direction of descent."""

import numpy as np

from mlbook.core.arrays import Array
from mlbook.optimize.objective import Objective, Point, dot, l1_part

HALVINGS = 60  # after which a step of any sensible length is lost in rounding


def promised_slope(objective: Objective, point: Point, p: Array) -> Array:
    """Return `g'p`, plus the change that the whole step `p` makes in any l1 part."""
    slope, l1 = dot(point.gradient, p), l1_part(objective)
    if l1 is None:
        return slope
    return slope + (np.abs(point.theta + p) - np.abs(point.theta)) @ l1


def backtrack(
    objective: Objective,
    point: Point,
    p: Array,
    c: float = 1e-4,
    slack: float = 1e-12,
    wolfe: float | None = None,
) -> tuple[Array, Point]:
    """Halve `eta` from 1 until `f(theta + eta p) <= f(theta) + c eta g'p`.

    Given `wolfe`, the slope along `p` must also have risen to `wolfe g'p`. A step
    too short for that is doubled, until one is too long; the search then bisects.

    Returns `eta` and the new point; `eta` is 0 if no step passed. Each point of
    a stack gets its own `eta`. A relative `slack` forgives rounding in `f`, which
    near a minimiser is larger than the decrease.

    Parameters
    ----------
    objective : Objective
    point : Point
        From `objective.at(theta)`.
    p : array
        A direction of descent.
    c, slack, wolfe : float
        As above.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook.losses import Logistic
    >>> from mlbook.optimize import backtrack
    >>> from mlbook.risk import Risk
    >>> X, y = np.array([[0.0], [1.0], [2.0]]), np.array([-1.0, 1.0, 1.0])
    >>> risk = Risk(Logistic(), X, y, lam=0.1)
    >>> point = risk.at(np.zeros(2))
    >>> float(backtrack(risk, point, -100 * point.gradient)[0])
    0.03125
    """
    ceiling = point.value + slack * abs(point.value)
    slope = promised_slope(objective, point, p)
    eta, step = slope**0, p  # 1 for each point, even if its slope overflows
    short, long = 0 * eta, np.inf * eta
    for _ in range(HALVINGS):
        trial = objective.at(point.theta + step)
        passed = lower = trial.value <= ceiling + c * slope * eta  # Armijo
        if wolfe is not None:
            passed = lower & (dot(trial.gradient, p) >= wolfe * slope)
        if passed.all():
            return eta, trial
        short, long = np.where(lower, eta, short), np.where(lower, long, eta)
        eta = np.where(passed, eta, np.where(long < np.inf, short + long, 4 * eta) / 2)
        step = eta[..., None] * p
    step = np.where(short[..., None] > 0, short[..., None] * p, 0.0)
    return short, objective.at(point.theta + step)
