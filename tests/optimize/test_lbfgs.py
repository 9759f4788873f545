"""L-BFGS: its count of steps, its line search and its certificate."""

import numpy as np
import pytest
from scipy.optimize import minimize

from mlbook.losses import Logistic
from mlbook.optimize import LBFGS, Newton
from mlbook.optimize.lbfgs import make_pair, two_loop
from mlbook.risk import Risk
from mlbook.studies.gradient_descent import Quadratic


def risk(scales):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, len(scales)))
    return Risk(
        Logistic(), X * scales, np.sign(X.sum(axis=1) + 3 * rng.normal(size=200))
    )


def test_the_bfgs_correction_makes_it_as_quick_as_scipy():
    f, start, values = risk(np.geomspace(1, 30, 8)), np.zeros(9), []
    goal = Newton().minimize(f, start).value + 1e-10

    def evaluate(theta):
        point = f.at(theta)
        values.append(point.value)
        return point.value, point.gradient

    minimize(evaluate, start, jac=True, method="L-BFGS-B", tol=1e-15)
    theirs = np.flatnonzero(np.array(values) < goal)[0]
    ours, forgetful = (LBFGS(target=goal, memory=m).minimize(f, start) for m in (10, 1))
    assert ours.status == "target reached"
    assert ours.trace.passes[-1] < 1.25 * theirs
    assert forgetful.n_iter > 1.5 * ours.n_iter


def test_every_step_meets_the_curvature_condition():
    f = risk(np.geomspace(1, 1000, 4))
    path = LBFGS(tol=1e-10, keep_path=True).minimize(f, np.zeros(5)).trace.theta
    g, s = f.at(path).gradient, np.diff(path, axis=0)
    assert (np.vecdot(g[1:], s) >= 0.9 * np.vecdot(g[:-1], s)).all()


def test_the_first_step_has_the_right_length():
    result = LBFGS().minimize(Quadratic(2.0**20 * np.eye(2), np.ones(2)), np.zeros(2))
    assert (result.n_iter, result.trace.passes[-1]) == (1, 2)


@pytest.mark.parametrize("scales", [[1, 1e-8], [1e-4, 1, 1e5]])
def test_a_flat_direction_is_not_mistaken_for_convergence(scales):
    start = np.zeros(len(scales) + 1)
    result = LBFGS().minimize(risk(np.array(scales)), start)
    best = Newton().minimize(risk(np.ones(len(scales))), start).value
    assert result.converged
    assert result.value == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize(
    ("s", "z"),
    [([1, 0], [-1, 1]), ([1, 0], [1e-14, 1]), ([0, 0], [0, 0]), ([1, 0], [1e-170, 0])],
    ids=["concave", "orthogonal", "no move", "underflow"],
)
def test_a_pair_without_clear_curvature_changes_no_direction(s, z):
    good = make_pair(np.array([1.0, 2]), np.array([3.0, 1]), np.ones(()))
    bad, g = make_pair(np.array(s, float), np.array(z, float), good.tau), np.ones(2)
    assert two_loop(g, [good, bad]) == pytest.approx(two_loop(g, [good]))
