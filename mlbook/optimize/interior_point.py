"""A primal-dual interior-point method, for programs whose dual lives in a box."""

from typing import NamedTuple

import numpy as np

from mlbook.core.arrays import Array
from mlbook.linalg.gram import dense
from mlbook.linalg.guarded import EPSILON
from mlbook.linalg.schur import gram_solver
from mlbook.optimize.result import Recorder, Result, Status

TOLERANCE = 1e-10  # on the relative gap, which fixes five digits of theta at the least
RESIDUAL = 1e-6  # on stationarity, which keeps half its digits at a degenerate solution
MAX_ITER = 300  # ten times what a hard problem with ordinary costs needs


class BoxProgram(NamedTuple):
    """Minimise `sum_i ridge_i theta_i² / 2 + sum_j C_j max(q e_j, (q - 1) e_j)`.

    Here `e = t - B theta`, where `B` is (N, n); `t` and the positive costs `C` are
    (N,), `ridge` is (n,), and `0 <= q <= 1`. The dual has one multiplier for each
    row, in the box `(q - 1) C <= u <= q C`, and `B'u = ridge * theta` at the solution.
    """

    B: Array
    t: Array
    C: Array
    ridge: Array
    q: float = 1.0

    def value(self, theta: Array) -> float:
        """Return the objective at `theta`."""
        e = self.t - self.B @ theta
        loss = np.maximum(self.q * e, (self.q - 1) * e)
        return float(self.ridge @ theta**2 / 2 + self.C @ loss)


def mehrotra_step(
    program: BoxProgram, z: Array, r: Array, shares: Array
) -> tuple[Array, Array]:
    """Return the changes in `theta` and in `z`, whose rows are alpha, beta, s and xi.

    `r` is the residual of stationarity. On the central path, each of a row's two
    products is that row's entry of `shares` times the gap.
    """
    B, dual, primal = program.B, z[:2], z[2:]
    ratio = primal / dual
    D = 1 / (ratio[0] + ratio[1])
    solve = gram_solver(B, D, program.ridge)  # factorises diag(ridge) + B'DB

    def newton(p: Array) -> tuple[Array, Array, float]:
        v = D * (p[0] - p[1])
        d_theta = solve(v @ B - r)
        dz = np.empty_like(z)
        dz[1] = D * (B @ d_theta) - v
        dz[0] = -dz[1]
        dz[2:] = p - ratio * dz[:2]
        return d_theta, dz, -(dz / z).min()  # dz over this takes some z to 0

    _, dz, excess = newton(-primal)  # predictor: aim straight at mu = 0
    trial, gap = z + dz / max(1.0, excess), np.vdot(dual, primal)
    left = np.vdot(trial[:2], trial[2:]) / gap
    mu = (left**3 * gap) * shares
    d_theta, dz, excess = newton((mu - dz[:2] * dz[2:]) / dual - primal)
    eta = 1 / max(1.0, excess / (0.9999 if left < 0.1 else 0.99))  # keeps z > 0
    return eta * d_theta, eta * dz


def interior_point(
    program: BoxProgram,
    tol: float = TOLERANCE,
    start: tuple[Array, Array] | None = None,
    keep_path: bool = False,
) -> Result:
    """Follow the central path until the duality gap is `tol` times the objective.

    The residual of stationarity must be negligible too. The result holds the `gap`,
    and `u` as `multipliers`. A `start` is `theta` and a positive `z`, in which
    `alpha + beta = C` and `xi - s = e`.

    Examples
    --------
    The median of three numbers:

    >>> import numpy as np
    >>> from mlbook.optimize.interior_point import BoxProgram, interior_point
    >>> t, one = np.array([1.0, 2.0, 7.0]), np.ones(3)
    >>> result = interior_point(BoxProgram(one[:, None], t, one, np.zeros(1), q=0.5))
    >>> result.theta.round(6), result.multipliers.round(6) + 0
    (array([2.]), array([-0.5,  0. ,  0.5]))
    """
    B, t, C, ridge, q = program
    slacks = 2 + np.maximum(-t, 0), 2 + np.maximum(t, 0)
    cold = np.zeros(len(ridge)), [C / 2, C / 2, *slacks]
    theta, z = map(np.array, start or cold)
    alpha, beta, s, xi = z  # views, which follow the updates
    shares = (alpha * s + beta * xi) / (2 * np.vdot(z[:2], z[2:]))
    low, prices = (q - 1) * C, np.array([(1 - q) * C, q * C])  # of s and of xi
    noise = max(tol, RESIDUAL) * np.maximum(dense(B.max(axis=0)), -dense(B.min(axis=0)))
    exact = EPSILON * min(q, 1 - q) * (C @ (s + xi))  # zero, but for rounding
    recorder, status = Recorder(keep_path=keep_path), Status.BUDGET
    for k in range(MAX_ITER + 1):
        u, pull = low + alpha, ridge * theta
        r = pull - u @ B
        value = pull @ theta / 2 + np.vdot(prices, z[2:])
        gap = float(np.vdot(z[:2], z[2:]))
        recorder.note(k, value, theta)
        if gap <= tol * value + exact and (np.abs(r) <= noise * alpha.sum()).all():
            status = Status.CONVERGED
        elif not gap > EPSILON * tol * value:  # rounding has stopped all progress
            status = Status.STALLED
        if status is not Status.BUDGET or k == MAX_ITER:
            break
        d_theta, dz = mehrotra_step(program, z, r, shares)
        theta += d_theta
        z += dz
    return recorder.result(theta, status, multipliers=u, gap=gap)
