"""Which form of Newton's method a smooth risk gets, by its size and its difficulty."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlbook.core.arrays import Array
from mlbook.fitting.outliers import direction_by_qr
from mlbook.fitting.warm_start import first_step, warm_start
from mlbook.linalg.guarded import repaired_inverse_root, trusted_factor
from mlbook.optimize.conjugate_gradients import conjugate_gradients
from mlbook.optimize.descent import Descent
from mlbook.optimize.lazy_newton import LazyNewton
from mlbook.optimize.newton import Newton, newton_direction
from mlbook.optimize.result import Result
from mlbook.risk import Risk, RiskPoint

CHEAP = 10**6  # a Hessian of fewer multiplications costs no more than a step
FEW = 200  # unknowns up to which a Hessian is always worth forming
MANY = 1500  # unknowns past which a softmax Hessian costs more than it saves
MOST = 5000  # unknowns past which none is formed to settle a doubt: it takes 200 MB
FIRST_TRY = 80  # steps; a fit that needs more has met outliers or separation
MAX_ITER = 1000  # steps; under a tiny penalty, margins may have to creep up to 700
MIX = 0.1  # of the data's diagonal: all of it would scatter the penalty's eigenvalues
IN_SIGHT = 1e-11  # a tolerance past which rounding hides a separating direction
SCARCE = 20  # rows for each unknown, below which K classes are often separated
NOTHING = 1e-20  # a risk below this is zero but for rounding, so cannot be bettered

Map = Callable[[Array], Array]


def low_enough(risk: Risk) -> float:
    """Return a value below which there is no more to learn."""
    loss, weights = risk.score_loss, risk.design.weights
    if not (loss.may_escape and loss.least_mistake):
        return NOTHING
    lightest = 1.0 if weights is None else weights.min()
    # Below this, no row can be wrong, and the classes are separated.
    return -np.inf if risk.penalised else loss.least_mistake * lightest / risk.n_rows


def settled(risk: Risk, theta: Array, p: Array | None) -> bool:
    """Whether the Newton step `p` moves no row by a half, among the rows that count."""
    if p is None:
        return True
    dz = risk.scores(p)
    if max(dz.max(), -dz.min()) < 0.25:  # then no log-probability moves by a half
        return True
    return bool(risk.at(theta).terms.moves(dz).max() < 0.5)


def preconditioner(point: RiskPoint) -> tuple[Map, Map]:
    """Return the products with `F` and `F'`, where `F'H F` is nearer the identity.

    Each score gets the same `F`, from the mean of their curvatures. For a dense design
    it whitens the columns; for a sparse one it centres and scales them.
    """
    risk, A = point.risk, point.risk.design
    c = point.terms.curvature.reshape(-1, risk.n_rows).sum(axis=0)
    c /= risk.n_scores * risk.n_rows
    if A.dense:
        G = A.gram(c) + risk.penalty_hessian
        F = factor.F if (factor := trusted_factor(G)) else repaired_inverse_root(G)
        return (lambda U: U @ F.T), (lambda V: V @ F)
    squares = A.squares(c) + (Q := risk.penalty.quadratic)
    mean = np.append(A.row_sum(c)[:-1] / (squares[-1] or 1.0), 0.0)
    variance = Q + MIX * (squares - squares[-1] * mean**2 - Q)
    scale = np.where(variance > 1e-12 * squares, variance, 1.0) ** -0.5

    def forward(U: Array) -> Array:
        P = U * scale
        P[:, -1] -= P @ mean
        return P

    return forward, lambda V: (V - V[:, -1:] * mean) * scale


class HessianFreeRule:
    """Newton's directions by preconditioned conjugate gradients."""

    def __init__(self, settings: Descent, careful: bool = False) -> None:
        self.settings, self.careful = settings, careful
        self.renew_below, self.steps = np.inf, 0

    def __call__(self, point: Any) -> tuple[Array, None]:
        risk, self.steps = point.risk, self.steps + 1
        if point.value < self.renew_below or self.steps % 16 == 0:
            fall = 30 if risk.design.dense else 2  # a diagonal costs little to renew
            self.maps, self.renew_below = preconditioner(point), point.value / fall
        forward, back = self.maps

        def through(F: Map, v: Array) -> Array:
            return F(risk.blocks(v)).ravel()

        def product(u: Array) -> Array:
            return through(back, point.hessian_product(through(forward, u)))

        def solve(tol: float) -> Array:
            return through(forward, conjugate_gradients(product, -g, tol, len(g))[0])

        g = through(back, point.gradient)
        p = solve(float(np.clip((g @ g / point.value) ** 0.25, 0.1, 0.5)))
        if (self.careful or not risk.penalised) and self.settings.negligible(point, p):
            p = solve(1e-8)  # a rough solve can miss a separation or an outlier
        return p, None


def hessian_free(risk: Risk) -> bool:
    """Whether products with the Hessian are a better buy than the matrix itself."""
    if not risk.design.dense:
        return risk.size > FEW
    return risk.n_scores > 1 and risk.size > min(max(risk.n_rows // 2, FEW), MANY)


def descend(risk: Risk, start: Array | None, tol: float | None = None) -> Result:
    """Minimise a smooth risk from `start` or zero, with few full Hessians."""
    N, n, target = risk.n_rows, risk.size, low_enough(risk)
    steps = MAX_ITER if risk.penalised else FIRST_TRY
    if hessian_free(risk):
        settings = Descent(tol or IN_SIGHT, steps, target)
        theta = np.zeros(n) if start is None else start
        return settings.descend(risk, theta, HessianFreeRule(settings))
    theta, hessian = first_step(risk) if start is None else start, None
    if risk.n_scores > 1 and not risk.penalised and SCARCE * n > N:
        return Newton(IN_SIGHT, steps, target).minimize(risk, theta)
    if N * n * n < CHEAP or 4 * n > N:
        return Newton(tol or Newton.tol, steps, target).minimize(risk, theta)
    if start is None and risk.design.dense:
        theta, hessian = warm_start(risk, theta)
    return LazyNewton(tol or 1e-13, steps, target).minimize(risk, theta, hessian)


class PatientNewton(Descent):
    """Newton's method for data with outliers, which waits for the rows to settle.

    One huge entry in `X` can swamp the Hessian, so that for many steps the
    quadratic model promises almost nothing although the minimum is far below.
    """

    def negligible(self, point: Any, p: Array) -> bool:
        return super().negligible(point, p) and settled(point.risk, point.theta, p)


def descend_patiently(risk: Risk) -> Result:
    """Start again from zero, with the most careful steps that can be afforded."""
    settings = PatientNewton(1e-12, MAX_ITER, low_enough(risk))
    careful = HessianFreeRule(settings, careful=True)
    rule: Any = newton_direction if risk.size <= MANY else careful
    if risk.design.dense and risk.n_scores == 1:
        rule = direction_by_qr
    return settings.descend(risk, np.zeros(risk.size), rule)
