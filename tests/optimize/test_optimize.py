"""The contract that every solver keeps on every smooth loss, and their shared parts."""

import re
from dataclasses import FrozenInstanceError, fields

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model

from mlbook import LogisticRegression, optimize
from mlbook.losses import Exponential, Logistic, Sigmoid, TruncatedQuadratic
from mlbook.optimize import Recorder, Status, backtrack, conjugate_gradients
from mlbook.risk import Risk

LOSSES = [Logistic(), Exponential(), TruncatedQuadratic(), Sigmoid(0.5)]
EXACT = ["GradientDescent", "HeavyBall", "Nesterov", "ProximalGradient"]
EXACT += ["Newton", "NewtonCG", "LazyNewton", "LBFGS"]
ROUGH = ["StochasticGradient", "StochasticLBFGS", "AdaGrad", "Adam"]
SAMPLING = [*ROUGH, "SubsampledNewton", "SVRG", "SAGA"]
PROXIMAL = ["ProximalGradient", "SVRG", "SAGA"]


def make(name, **settings):
    return getattr(optimize, name)(
        **settings, **{"seed": 0} if name in SAMPLING else {}
    )


def planted(loss, lam=0.3):
    """Return a risk and its minimiser; the penalty cancels the gradient there."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 3))
    y = np.sign(X @ [1.0, -0.5, 0.0] + rng.normal(size=150))
    theta = np.array([0.4, -0.2, 0.1, 0.1])
    pull = Risk(loss, X, y).at(theta).gradient
    # A rank-two change to lam I makes the penalty's gradient at theta equal -pull.
    penalty = lam * (np.eye(4) - np.outer(theta, theta) / (theta @ theta))
    penalty -= np.outer(pull, pull) / (pull @ theta)
    assert np.linalg.eigvalsh(penalty)[0] > 0
    return Risk(loss, X, y, penalty), theta


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_every_solver_finds_a_planted_minimum(name, loss):
    risk, theta = planted(loss)
    start = np.zeros(4)
    start.flags.writeable = False
    result = make(name, max_iter=200).minimize(risk, start)
    first, best = risk.at(start).value, risk.at(theta).value
    assert result.value - best < 0.03 * (first - best)
    assert result.converged == (name not in ROUGH)
    if result.converged:
        assert_allclose(result.theta, theta, atol=2e-6)
    trace = result.trace
    assert_allclose(trace.value[[0, -1]], [first, risk.at(result.theta).value])
    assert (np.diff(trace.passes) > 0).all()
    assert (np.diff(trace.seconds) >= 0).all()


@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_a_spent_budget_is_not_convergence(name):
    result = make(name, max_iter=1).minimize(planted(Logistic())[0], np.ones(4))
    assert (result.status, result.n_iter) == (Status.BUDGET, 1)
    with pytest.raises(ValueError, match="max_iter"):
        make(name, max_iter=-1)


@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_overflow_is_named(name):
    result = make(name).minimize(planted(Exponential())[0], np.full(4, 1e3))
    assert result.status is Status.DIVERGED


def test_the_contract_covers_every_solver():
    public = {name: getattr(optimize, name) for name in optimize.__all__}
    solvers = {name for name, kind in public.items() if hasattr(kind, "minimize")}
    assert solvers == {"Solver", *EXACT, *SAMPLING}


@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_every_setting_is_documented_and_checked_at_construction(name):
    kind = getattr(optimize, name)
    listed = re.findall(r"^ {0,4}(\w[\w, ]*) : ", kind.__doc__, re.MULTILINE)
    assert set(", ".join(listed).split(", ")) == {f.name for f in fields(kind)}
    for setting in fields(kind):
        for bad in ("fast", np.nan):
            with pytest.raises((TypeError, ValueError), match=setting.name):
                kind(**{setting.name: bad})


@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_an_l1_penalty_is_minimised_or_refused_by_name(name):
    smooth = planted(Logistic())[0]
    risk = Risk(Logistic(), smooth.X, smooth.y, 0.06, l1_ratio=0.8)
    if name not in PROXIMAL:
        with pytest.raises(ValueError, match=f"{name} .* cannot take an l1"):
            make(name).minimize(risk, np.zeros(4))
        return
    peer = linear_model.LogisticRegression(
        C=1 / 9, l1_ratio=0.8, solver="saga", tol=1e-9, random_state=0
    ).fit(risk.X, risk.y)
    result = make(name).minimize(risk, np.ones(4))
    assert result.converged
    assert_allclose(result.theta, np.append(peer.coef_, peer.intercept_), atol=1e-5)
    assert result.theta[2] == 0


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_every_solver_fits_the_estimator(name, classes):
    X = planted(Logistic())[0].X
    y = np.digitize(X[:, 0] + np.sin(np.arange(150)), [0, 1][: classes - 1])
    solver = make(name, **{"max_iter": 600} if name in ROUGH else {})
    exact, fit = (LogisticRegression(0.05, solver=s).fit(X, y) for s in (None, solver))
    assert_allclose(fit.coef_, exact.coef_, atol=0.1 if name in ROUGH else 1e-5)


def test_a_stack_of_batches_equals_each_batch_alone():
    risk, rng = planted(Logistic())[0], np.random.default_rng(1)
    rows, theta = rng.integers(150, size=(5, 30)), rng.normal(size=(5, 4))

    def step(rows, theta):
        batch = risk.batch(rows)
        point = batch.at(theta)
        p, used = conjugate_gradients(point.hessian_product, -point.gradient, 0.05, 9)
        eta, new = backtrack(batch, point, 7 * p)
        return p, used, eta, new.value

    alone = zip(*map(step, rows, theta), strict=True)
    for together, separately in zip(step(rows, theta), alone, strict=True):
        assert_allclose(together, separately)


def test_conjugate_gradients_solve_in_n_steps_and_stop_at_negative_curvature():
    M = np.random.default_rng(2).normal(size=(9, 5))
    H, b = M.T @ M, np.arange(5.0)
    assert_allclose(conjugate_gradients(H.dot, b, 0, 5)[0], np.linalg.solve(H, b))
    assert_allclose(conjugate_gradients(np.negative, b, 0, 5)[0], b)
    assert conjugate_gradients(H.dot, 0 * b, 0, 5)[1] == 0


def test_batches_are_charged_their_share_and_monitoring_is_free():
    risk, theta = planted(Logistic())
    recorder = Recorder(risk)
    risk.batch(np.arange(30)).at(theta).hessian_product(theta)
    recorder.monitor(1, theta)
    assert recorder.result(theta, Status.BUDGET).trace.passes == pytest.approx([0.4])


@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_a_solver_is_frozen_and_with_no_budget_returns_its_start(name):
    solver = getattr(optimize, name)(max_iter=0)
    result = solver.minimize(planted(Logistic())[0], np.ones(4))
    assert (result.status, result.theta.tolist()) == (Status.BUDGET, [1] * 4)
    assert (result.trace.iteration.tolist(), result.trace.theta.size) == ([0], 0)
    with pytest.raises(FrozenInstanceError):
        solver.max_iter = -1


@pytest.mark.parametrize("name", SAMPLING)
def test_a_sampling_solver_takes_its_settings_by_name_only(name):
    with pytest.raises(TypeError, match="takes 1 positional"):
        getattr(optimize, name)(1)


@pytest.mark.parametrize("name", EXACT + SAMPLING)
def test_a_setting_that_would_stop_every_step_or_divide_by_zero_is_refused(name):
    kind = getattr(optimize, name)
    for setting in {"step", "epsilon", "max_passes"} & {f.name for f in fields(kind)}:
        with pytest.raises(ValueError, match=setting):
            kind(**{setting: 0})


def test_conjugate_gradients_stop_at_negative_curvature_however_slight():
    b = np.array([1e-3, 1e-3])
    assert_allclose(conjugate_gradients(lambda v: -2 * v, b, 0, 5)[0], b)
    p, products = conjugate_gradients(np.diag([3.0, -1]).dot, b, 0, 5)
    assert_allclose(p, b)  # the minimum along b, and not the saddle beyond it
    assert products == 2
