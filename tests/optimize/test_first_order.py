"""Gradient descent and its accelerated relatives, step by step and by their counts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.losses import Logistic, Poisson
from mlbook.optimize import GradientDescent, HeavyBall, Nesterov, ProximalGradient
from mlbook.optimize.first_order import largest_curvature, step_for
from mlbook.optimize.proximal_gradient import least_subgradient
from mlbook.risk import Risk
from mlbook.studies.gradient_descent import Quadratic, Terraced

SOLVERS = [GradientDescent, HeavyBall, Nesterov, ProximalGradient]
H, START = np.array([1.0, 30.0, 400.0]), np.ones(3)


def valley():
    return Quadratic(np.diag(H), np.zeros(3))


@pytest.mark.parametrize(
    ("solver", "expected"),
    [
        (GradientDescent(0.5, 0, 3, True), [8, 4, 2, 1]),
        (HeavyBall(0.5, 0, 3, True, 0.25), [8, 4, 1, -0.25]),
        (Nesterov(0.5, 0, 3, True), [8, 4, 2, 0.75]),
        (Nesterov(0.5, 0, 4, True, 0.75, False), [8, 4, 0.5, -1.0625, -1.1171875]),
        (Nesterov(0.5, 0, 4, True, 0.75), [8, 4, 0.5, -1.0625, -0.53125]),
        (ProximalGradient(0.5, 0, 3, True, 0.0), [8, 4, 2, 1]),
    ],
)
def test_steps_worked_on_paper(solver, expected):
    result = solver.minimize(Quadratic(np.eye(1), np.zeros(1)), np.array([8.0]))
    assert result.trace.theta[:, 0].tolist() == expected


def test_momentum_and_restarts_earn_their_keep():
    solvers = GradientDescent(), HeavyBall(), Nesterov(), Nesterov(restart=False)
    plain, ball, restarted, rippling = (s.minimize(valley(), START) for s in solvers)
    assert plain.n_iter > 3 * max(ball.n_iter, restarted.n_iter)
    assert rippling.n_iter > 3 * restarted.n_iter
    assert plain.trace.passes[-1] == pytest.approx(2 * plain.n_iter, abs=12)
    same = ProximalGradient().minimize(valley(), START)
    assert_allclose(same.trace.value, restarted.trace.value)


@pytest.mark.parametrize("method", SOLVERS)
def test_it_stops_at_the_first_gradient_below_tol(method):
    result = method(tol=1e-2, keep_path=True).minimize(valley(), START)
    lengths = np.linalg.norm(result.trace.theta * H, axis=1)
    assert result.converged
    assert lengths[-1] <= 1e-2 < lengths[:-1].min()


@pytest.mark.parametrize("method", SOLVERS)
@pytest.mark.parametrize("budget", [5, 10_000])
def test_a_step_that_is_too_long_diverges_with_or_without_overflow(method, budget):
    result = method(step=0.02, max_iter=budget).minimize(valley(), START)
    assert result.status == "diverged"
    assert result.n_iter < 300


@pytest.mark.parametrize("method", SOLVERS)
def test_the_default_step_shrinks_when_the_curvature_grows(method):
    X = np.linspace(-1, 1, 30)[:, None]
    result = method().minimize(Risk(Poisson(), X, np.exp(4 + X[:, 0])), np.zeros(2))
    assert_allclose(result.theta, [1, 4], atol=1e-6)


@pytest.mark.parametrize("method", SOLVERS)
def test_a_function_that_cannot_be_lowered_stalls(method):
    class Cliff(Quadratic):
        def at(self, theta):
            return super().at(theta)._replace(value=1.0 + theta.any())

    result = method().minimize(Cliff(np.eye(2), np.ones(2)), np.zeros(2))
    assert (result.status, result.value) == ("stalled", 1)


def test_the_default_heavy_ball_never_goes_uphill():
    result = HeavyBall().minimize(Terraced(), np.array([1.5]))
    assert result.converged
    assert (np.diff(result.trace.value) <= 0).all()


def test_the_first_step_comes_from_the_largest_curvature():
    assert largest_curvature(valley().at(START), START) == pytest.approx(400)
    assert [step_for(c) for c in (4, 0, np.inf, np.nan)] == [0.25, 1, 1, 1]
    with pytest.raises(ValueError, match="momentum must be below 1"):
        HeavyBall(momentum=1)


def test_the_shortest_subgradient_and_one_proximal_step():
    risk = Risk(
        Logistic(), np.eye(4)[:, :3], np.array([1.0, 1, -1, 1]), 1.0, l1_ratio=1
    )
    theta, g = np.array([0.0, 0, -2, 0]), np.array([0.5, -3, 0.25, 0.5])
    assert least_subgradient(risk, theta, g).tolist() == [0, -2, -0.75, 0.5]
    weak = Risk(Logistic(), risk.X, risk.y, 0.1, l1_ratio=1)
    step = ProximalGradient(step=2, max_iter=1).minimize(weak, np.zeros(4)).theta
    assert_allclose(step, [0.05, 0.05, -0.05, 0.5])


def test_a_flat_function_gets_a_long_first_step_and_a_minimiser_gets_none():
    flat = Quadratic(np.eye(3) / 64, np.zeros(3))
    assert Nesterov().minimize(flat, START).n_iter == 1
    assert largest_curvature(flat.at(0 * START), 0 * START) == 0


def test_after_a_restart_the_run_is_a_fresh_one():
    f, solver = Quadratic(np.eye(1), np.zeros(1)), Nesterov(0.1, 0, 30, True)
    path = solver.minimize(f, np.ones(1)).trace.theta
    overshoot = np.flatnonzero(path < 0)[0]
    fresh = solver.minimize(f, path[overshoot]).trace.theta
    assert_allclose(path[overshoot : overshoot + 6], fresh[:6])


@pytest.mark.parametrize("eta", [0.99, 1.01, 2.5, 100])
def test_a_proximal_step_is_halved_until_it_is_at_most_one_over_the_curvature(eta):
    f = Quadratic(np.eye(3), 5 * START)
    taken, new = ProximalGradient().downhill(f, f.at(START), eta)
    assert 0.5 < taken <= 1
    assert np.log2(eta / taken) % 1 == 0
    assert_allclose(new.theta, 1 + 4 * taken)


@pytest.mark.parametrize(("rise", "eta"), [(2.0**-52, 1), (1e-12, 0)])
def test_a_proximal_step_forgives_a_rise_in_the_last_place_and_no_more(rise, eta):
    class Rough(Quadratic):
        def at(self, theta):
            return super().at(theta)._replace(value=2.0**20 * (1 + rise * theta.any()))

    f = Rough(np.eye(3), 1e-9 * START)
    assert ProximalGradient().downhill(f, f.at(0 * START), 1.0)[0] == eta
