"""The one way in which the estimators minimise a risk, whatever its loss."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlbook.core.arrays import Array
from mlbook.fitting.coordinates import (
    Coordinates,
    change_coordinates,
    compact,
    well_scaled,
)
from mlbook.fitting.descents import (
    FEW,
    NOTHING,
    descend,
    descend_patiently,
    hessian_free,
)
from mlbook.fitting.existence import certify, find_separation, searchable
from mlbook.fitting.outliers import STIFF, overwhelmed
from mlbook.fitting.proximal_newton import proximal_newton
from mlbook.fitting.sparse_squares import by_iteration
from mlbook.linalg.solve import least_squares
from mlbook.linalg.threads import threads_for
from mlbook.optimize.result import Result, Solver, Status
from mlbook.risk import Risk

CLOSE = 1e-8  # a chosen solver has converged if it is within this share of the optimum


class Fit(NamedTuple):
    """What the driver found, in the caller's units.

    Attributes
    ----------
    result : Result
        Its `theta` holds the coefficients: (d + 1,), or a row for each class.
    direction : array of that shape, or None
        One along which the risk falls for ever.
    root : array of shape (d + 1, d + 1), or None
        `F` with `F F' = H⁻¹`, for one score, no penalty and independent columns.
    undecided : bool
        True if the problem was too large to tell whether a minimiser exists.
    """

    result: Result
    direction: Array | None = None
    root: Array | None = None
    undecided: bool = False


def default_fit(given: Risk, start: Array | None = None) -> Fit:
    """Minimise the risk, or find a direction that shows that nothing does."""
    new = change_coordinates(given)
    risk, changed = new.risk, new.risk is not given
    if start is not None:
        start = risk.score_loss.contract(new.enter(start)) if new.enter else None
    if risk.l1 is not None:
        return Fit(restored(new, proximal_newton(risk, start)))
    result = descend(risk, start)
    proof = certify(risk, result, changed)
    if not proof.exists and (v := find_separation(given, new, result)) is not None:
        result = replace(result, status=Status.NO_MINIMISER)
        return Fit(shortest(given, restored(new, result)), direction=v)
    doubt = not proof.settled or (hessian_free(risk) and overwhelmed(given, STIFF))
    if doubt and not 0 <= result.value < NOTHING:  # outliers, most likely
        result = descend_patiently(risk)
        proof = certify(risk, result, changed)
    if not (proof.exists or searchable(risk)):
        result = replace(result, status=Status.STALLED)
        return Fit(restored(new, result), undecided=True)
    return finished(given, new, result, proof.root)


def restored(new: Coordinates, result: Result) -> Result:
    """Return to the caller's coordinates, with a row of them for each class."""
    theta, trace = new.restore(new.risk.score_loss.expand(result.theta)), result.trace
    if len(trace.theta):
        path = new.risk.score_loss.expand(trace.theta)
        rows = new.restore(path.reshape(-1, path.shape[-1]))
        trace = replace(trace, theta=rows.reshape(len(path), *theta.shape))
    return Result(theta, result.status, trace, gap=result.gap)


def shortest(risk: Risk, result: Result) -> Result:
    """Give dependent sparse columns the shortest weights that score the same."""
    (_, d), X = risk.design.shape, risk.X
    if risk.design.dense or risk.penalised or (d > FEW and not result.converged):
        return result
    z = risk.design.scores(result.theta).T
    w, w_0 = by_iteration(X, z, 0.0, True, None) or least_squares(X, z)[:2]
    return replace(result, theta=np.concatenate([w, [w_0]]).T)


def finished(given: Risk, new: Coordinates, result: Result, F: Array | None) -> Fit:
    """Take the last step, and return to the caller's coordinates.

    A risk cannot be negative, so one that is zero but for rounding has converged,
    although rounding may have kept the solver from seeing it.
    """
    risk, theta = new.risk, result.polished()
    # A loss with a kink may have too few curved rows, and then the step can be wild.
    kinked = not risk.score_loss.may_escape
    if kinked and risk.at(theta).value > result.value * (1 + 1e-9):
        theta = result.theta
    result = replace(result, theta=theta)
    if result.value < 1e-15:
        result = replace(result, status=Status.CONVERGED, step=None)
        if F is None and risk.size <= risk.n_rows:  # a saturated model has errors too
            F = certify(risk, result, changed=False).root
    result = restored(new, result)
    if F is None:
        return Fit(shortest(given, result))
    if risk.size < given.size or risk.n_scores > 1:
        return Fit(result)
    return Fit(result, root=new.restore(F.T).T)


def chosen_fit(given: Risk, solver: Solver) -> Fit:
    """Run `solver` from zero on well-scaled columns, and check what it claims."""
    new = well_scaled(given)
    result = restored(new, solver.minimize(new.risk, np.zeros(new.risk.size)))
    if given.penalised and not result.converged:
        return Fit(result)
    best = default_fit(compact(given), result.theta if given.penalised else None)
    if best.direction is not None or best.undecided:
        return best._replace(result=replace(result, status=best.result.status))
    if result.value <= best.result.value * (1 + CLOSE):
        return best._replace(result=result)
    return Fit(replace(result, status=Status.STALLED) if result.converged else result)


@np.errstate(over="ignore", invalid="ignore")
def fit_risk(
    risk: Risk, solver: Solver | None = None, start: Array | None = None
) -> Fit:
    """Minimise a convex risk whose penalty was given by a number `lam`.

    Parameters
    ----------
    risk : Risk
    solver : Solver or None
        One that is given runs from zero, and the default fit checks its answer.
    start : array of shape (d + 1,) or (K, d + 1), or None
        Coefficients for the default fit to start from, if it keeps the columns.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook.fitting.driver import fit_risk
    >>> from mlbook.losses import Softmax
    >>> from mlbook.risk import Risk
    >>> y = np.array([0, 1, 1, 2, 2, 2, 2])
    >>> result = fit_risk(Risk(Softmax(3), np.zeros((7, 1)), y)).result
    >>> print(result.status, np.exp(result.theta[:, -1]).round(6))
    converged [0.5 1.  2. ]
    """
    (N, d), k = risk.design.shape, risk.n_scores
    with threads_for((N, d)), threads_for((k * N, k * d)):  # gradients, then Hessians
        doubtful = overwhelmed(risk)
        if solver is not None:
            fit = chosen_fit(risk, solver)
        else:
            fit = default_fit(compact(risk), start)
    if fit.result.converged and doubtful:
        return Fit(replace(fit.result, status=Status.STALLED))
    return fit
