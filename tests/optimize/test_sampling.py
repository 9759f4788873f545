"""What every solver that samples rows must do."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlbook import LogisticRegression
from mlbook.losses import Logistic, TruncatedQuadratic
from mlbook.optimize import (
    Newton,
    Status,
    StochasticGradient,
    StochasticLBFGS,
    SubsampledNewton,
)
from mlbook.optimize.sampling import charge_search
from mlbook.optimize.schedules import Constant, Halving, Inverse, InverseSqrt
from mlbook.risk import Risk
from mlbook.studies.gradient_descent import Quadratic

every_solver = pytest.mark.parametrize(
    "method", [StochasticGradient, SubsampledNewton, StochasticLBFGS]
)


def table(N=300, d=3, cut=0.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d))
    return X, np.where(X[:, 0] + rng.normal(size=N) > cut, 1.0, -1.0)


def risk(lam=0.01):
    return Risk(Logistic(), *table(), lam, penalize_bias=True)


X, y = table()
HARD = {
    "no penalty": Risk(Logistic(), X, y),
    "huge penalty": Risk(Logistic(), X, y, 1e12, penalize_bias=True),
    "huge units": Risk(Logistic(), 1e6 * X, y),
    "repeated and constant": Risk(Logistic(), np.c_[X, X, np.ones(300), 0 * y], y),
    "rare class": Risk(Logistic(), *table(2000, cut=3.7)),
    "wide": Risk(Logistic(), *table(90, 130), 0.01),
    "squared hinge": Risk(TruncatedQuadratic(), X, y, 0.01),
}


@every_solver
@pytest.mark.parametrize("name", HARD)
def test_defaults_close_most_of_the_gap(method, name):
    f = HARD[name]
    start = np.zeros(f.X.shape[1] + 1)
    best, first = Newton().minimize(f, start).value, f.at(start).value
    result = method().minimize(f, start)
    assert result.value - best <= 0.03 * (first - best) + 1e-12
    assert result.status is not Status.DIVERGED
    assert result.converged == (method is SubsampledNewton)


@every_solver
def test_as_the_solver_of_the_estimator(method):
    exact = LogisticRegression(lam=0.01).fit(X, y)
    model = pickle.loads(pickle.dumps(LogisticRegression(lam=0.01, solver=method())))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(X, y)
    assert_allclose(model.coef_, exact.coef_, atol=0.1)
    assert bool(caught) == (method is not SubsampledNewton)


@every_solver
def test_the_seed_alone_decides_the_result(method):
    solver, start = method(batch_size=5, max_iter=4, seed=3), np.zeros((6, 4))
    theta = solver.minimize(risk(), start).theta
    unmonitored = replace(solver, spacing=None).minimize(risk(), start)
    assert_array_equal(theta, unmonitored.theta)
    assert unmonitored.trace.iteration.tolist() == [0, 4]
    assert not np.allclose(theta, replace(solver, seed=4).minimize(risk(), start).theta)
    assert len(np.unique(theta, axis=0)) == 6
    assert not start.any()


@pytest.mark.parametrize(
    "solver",
    [
        StochasticGradient(step=0.5),
        SubsampledNewton(),
        StochasticLBFGS(pair_size=300, pair_every=1),
    ],
)
def test_a_stack_is_its_single_runs_and_costs_their_mean(solver):
    solver = replace(solver, batch_size=300, max_iter=3)
    starts = np.random.default_rng(1).normal(scale=3, size=(5, 4))
    stack = solver.minimize(risk(), starts)
    singles = [solver.minimize(risk(), start) for start in starts]
    assert_allclose(stack.theta, [single.theta for single in singles])
    assert_allclose(stack.trace.passes, np.mean([s.trace.passes for s in singles], 0))


def test_stochastic_gradient_is_the_textbook_loop():
    rng, theta, A = np.random.default_rng(7), np.zeros(4), np.c_[X, np.ones(300)]
    for k in range(20):
        j = rng.integers(300, size=3)
        slopes = -y[j] / (1 + np.exp(y[j] * (A[j] @ theta)))
        theta = theta - (slopes @ A[j] / 3 + 0.01 * theta) / (2 + k)
    solver = StochasticGradient(step=Inverse(1, 2), batch_size=3, max_iter=20, seed=7)
    result = solver.minimize(risk(), np.zeros(4))
    assert_allclose(result.theta, theta)
    assert result.trace.iteration.tolist() == [0, 1, 2, 4, 8, 16, 20]
    assert_allclose(result.trace.passes, result.trace.iteration * 3 / 300)


def test_budgets():
    solver = StochasticGradient(step=0.1, batch_size=30, max_passes=2)
    result = solver.minimize(risk(), np.zeros(4))
    assert (result.status, result.n_iter) == (Status.BUDGET, 20)
    result = SubsampledNewton(max_iter=0).minimize(risk(), np.ones(4))
    assert (result.status, result.theta.tolist()) == (Status.BUDGET, [1.0] * 4)


@pytest.mark.parametrize("method", [StochasticGradient, StochasticLBFGS])
@pytest.mark.parametrize(("step", "lam"), [(1e3, 0.0), (1e3, 1.0), (1e300, 1.0)])
def test_divergence_is_a_status_whether_or_not_it_overflows(method, step, lam):
    result = method(step=step, max_iter=200).minimize(risk(lam), np.zeros((3, 4)))
    assert result.status is Status.DIVERGED


def test_subsampled_newton_certifies_only_on_all_rows():
    noisy = SubsampledNewton(gradient_size=50, growth=1, tol=1.0, max_iter=20)
    assert noisy.minimize(risk(), np.zeros(4)).status is Status.BUDGET
    raw = Risk(Logistic(), X * [1e3, 1, 1e-2] + [0, 50, 0], y)
    result = SubsampledNewton(gradient_size=50).minimize(raw, np.zeros(4))
    assert result.converged
    assert_allclose(result.value, Newton().minimize(risk(0.0), np.zeros(4)).value)
    separable = Risk(Logistic(), X, np.sign(X[:, 0]))
    assert not SubsampledNewton(max_iter=60).minimize(separable, np.zeros(4)).converged


def test_schedules():
    assert [Halving(8, 2)(k) for k in (0, 1, 2, 5, 6, 13, 14)] == [8, 8, 4, 4, 2, 2, 1]
    assert (Constant(2)(9), Inverse(6, 2)(1), InverseSqrt(6, 2)(16)) == (2, 2, 2)


@pytest.mark.parametrize(
    ("make", "setting", "error"),
    [
        (StochasticGradient, {"batch_size": 0}, ValueError),
        (StochasticGradient, {"batch_size": 0.5}, TypeError),
        (StochasticGradient, {"step": -1.0}, ValueError),
        (StochasticGradient, {"step": "fast"}, TypeError),
        (StochasticGradient, {"seed": -1}, ValueError),
        (StochasticGradient, {"spacing": 0.5}, ValueError),
        (StochasticGradient, {"max_passes": np.nan}, ValueError),
        (SubsampledNewton, {"growth": 0.9}, ValueError),
        (SubsampledNewton, {"forcing": 1}, ValueError),
        (StochasticLBFGS, {"memory": 0}, ValueError),
        (StochasticLBFGS, {"step": 0}, ValueError),
        (Inverse, {"beta": 0}, ValueError),
    ],
)
def test_a_bad_setting_is_named(make, setting, error):
    with pytest.raises(error, match=next(iter(setting))):
        make(**setting)


@every_solver
def test_a_bad_start_is_refused(method):
    with pytest.raises(ValueError, match="start must be"):
        method().minimize(risk(), np.array([0, 0, np.nan, 0]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("penalty", [(0.0, False), (0.01, False), (0.01, True)])
@pytest.mark.parametrize("K", [2, 3])
@every_solver
def test_the_estimator_spares_a_solver_the_units(method, K, penalty):
    X, y = table()
    y = y + (K == 3) * (y > 0) * (X[:, 1] + X[::-1, 1] > 0)
    X = np.c_[X * [50, 1e-3, 1e4] + [250, 0, 1e6], X[:, 0]]
    best = LogisticRegression(*penalty).fit(X, y)
    model = LogisticRegression(*penalty, method(max_iter=600)).fit(X, y)
    assert -1e-9 < model.result_.value - best.result_.value < 2e-3
    assert_allclose(model.predict_proba(X), best.predict_proba(X), atol=0.06)


def test_averaging_weights_each_iterate_by_its_number():
    X = np.random.default_rng(0).normal(size=(20, 2))
    f, start = Risk(Logistic(), X, np.resize([1.0, -1.0], 20)), np.ones((4, 3))
    settings = {"step": 0.5, "batch_size": 3, "max_iter": 7, "spacing": 1}
    plain = StochasticGradient(keep_path=True, **settings).minimize(f, start)
    averaged = StochasticGradient(average=True, **settings).minimize(f, start)
    expected = np.average(plain.trace.theta, axis=0, weights=np.arange(8))
    np.testing.assert_allclose(averaged.theta, expected)
    with pytest.raises(TypeError, match="average"):
        StochasticGradient(average="yes")


@pytest.mark.parametrize("shape", [(), (0, 4), (2, 2, 4)])
def test_a_start_of_the_wrong_shape_is_refused(shape):
    with pytest.raises(ValueError, match="start must be"):
        StochasticGradient().minimize(risk(), np.zeros(shape))


def test_a_run_ends_as_soon_as_an_overflow_is_seen():
    solver = StochasticGradient(step=1e100, max_iter=50, spacing=1)
    values = solver.minimize(risk(1.0), np.zeros(4)).trace.value
    assert np.isfinite(values[:-1]).all()
    assert not np.isfinite(values[-1])


def test_a_stack_is_refunded_the_batches_for_which_its_runs_only_waited():
    f = risk()
    f.meter.passes = 4 * 0.1  # the slowest search tried four steps on 30 of 300 rows
    charge_search(f, 30, np.array([1, 1 / 2, 1 / 8]))
    assert f.meter.passes == pytest.approx(np.mean([1, 2, 4]) * 0.1)
    charge_search(f, 30, np.array([1.0, 0]))  # a search that fails has a finite cost
    assert np.isfinite(f.meter.passes)


class Bowl(Quadratic):
    """A mean of eight equal rows."""

    n_rows = 8

    def batch(self, rows):
        return self


def test_stochastic_lbfgs_is_dense_bfgs_on_damped_pairs():
    H, theta = np.diag([1.0, 3, 10]), np.ones(3)
    solver = StochasticLBFGS(
        step=Inverse(1, 2), memory=2, pair_every=3, damping=0.2, max_iter=11
    )
    result = solver.minimize(Bowl(H, np.zeros(3)), theta)
    s, z, anchor = H @ theta, H @ H @ theta, theta
    pairs, damped = [(s, z)], H + 0.2 * (z @ z) / (s @ z) * np.eye(3)
    for k in range(11):
        s, z = pairs[-1]
        B = (s @ z) / (z @ z) * np.eye(3)
        for s, z in pairs[-2:]:
            V = np.eye(3) - np.outer(z, s) / (s @ z)
            B = V.T @ B @ V + np.outer(s, s) / (s @ z)
        theta = theta - B @ H @ theta / (2 + k)
        if k in (2, 5, 8):
            pairs.append((theta - anchor, damped @ (theta - anchor)))
            anchor = theta
    assert_allclose(result.theta, theta)


@pytest.mark.parametrize(("tol", "at_once"), [(0.99, False), (1.01, True)])
def test_subsampled_newton_compares_tol_with_the_share_still_to_gain(tol, at_once):
    f = Bowl(np.diag([1.0, 3]), np.zeros(2))  # all of its value can be gained
    result = SubsampledNewton(tol=tol, max_iter=1).minimize(f, np.ones(2))
    assert result.converged == at_once


def test_subsampled_newton_stalls_only_when_its_batch_has_grown_to_all_the_rows():
    class Cliff(Bowl):
        def at(self, theta):
            return super().at(theta)._replace(value=1.0 + theta.any())

    solver = SubsampledNewton(batch_size=1, growth=2)
    result = solver.minimize(Cliff(np.eye(2), np.ones(2)), np.zeros(2))
    assert (result.status, result.n_iter) == (Status.STALLED, 3)
