"""The choice among Newton's methods, their preconditioner, and when they may stop."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.linalg import null_space

from mlbook.fitting import descents
from mlbook.fitting.descents import (
    NOTHING,
    HessianFreeRule,
    descend,
    descend_patiently,
    hessian_free,
    low_enough,
    preconditioner,
    settled,
)
from mlbook.losses import Exponential, Logistic, Poisson, Softmax, TruncatedQuadratic
from mlbook.models.squared_hinge import dual_epoch, dual_start
from mlbook.optimize import Newton
from mlbook.optimize.descent import Descent
from mlbook.risk import Risk


def problem(K=2, N=60, d=4, form=np.array, lam=0.1, **more):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(N, d)) + 1) * (rng.random((N, d)) < 0.5)
    y = (X[:, :K] + rng.gumbel(size=(N, K))).argmax(axis=1)
    loss, y = (Logistic(), 2.0 * y - 1) if K == 2 else (Softmax(K), y)
    return Risk(loss, form(X), y, lam, **more)


def test_a_run_may_stop_once_no_row_can_be_wrong():
    X, y, k = np.zeros((4, 1)), np.ones(4), np.array([1.0, 2, 2, 5])
    assert low_enough(Risk(Logistic(), X, y)) == pytest.approx(np.log(2) / 4)
    assert low_enough(Risk(Exponential(), X, y, weights=k)) == pytest.approx(1 / 10)
    assert low_enough(Risk(Softmax(3), X, y.astype(int))) == np.log(2) / 4
    assert low_enough(Risk(Logistic(), X, y, 1e-9)) == -np.inf
    for loss in (Poisson(), TruncatedQuadratic()):
        assert low_enough(Risk(loss, X, y)) == NOTHING


@pytest.mark.parametrize("sign", [-1, 1])
def test_rows_are_settled_if_none_with_curvature_moves_by_a_half(sign):
    X, zero = np.array([[0.0], [1.0]]), np.zeros(2)
    risk = Risk(Logistic(), X, np.ones(2))
    assert settled(risk, zero, None)
    assert settled(risk, zero, np.array([sign * 0.49, 0]))
    assert not settled(risk, zero, np.array([sign * 0.51, 0]))
    assert settled(risk, np.array([800.0, 0]), np.array([sign * 9.0, 0]))


def test_for_k_classes_it_is_a_rivals_log_probability_that_must_not_move():
    risk = Risk(Softmax(2, False), np.zeros((1, 1)), np.array([0]))
    sure = np.array([0, 20.0, 0, 0])  # the rival's log-probability is minus the lead
    assert settled(risk, sure, np.array([0, 0.24, 0, -0.24]))
    assert not settled(risk, sure, np.array([0, 0.26, 0, -0.26]))
    assert settled(risk, sure, np.array([0, 5.0, 0, 5.0]))
    assert settled(risk, -sure, np.array([0, 3.0, 0, 0]))  # only its own class moves


def test_the_dense_preconditioner_whitens_the_hessian():
    point = problem(weights=1.0 + np.arange(60) % 3).at(np.linspace(-1, 1, 5))
    forward, back = preconditioner(point)
    assert_allclose(back(forward(np.eye(5)) @ point.hessian()), np.eye(5), atol=1e-12)
    point = problem(3).at(np.zeros(10))  # here each score has the curvature 1 / K
    forward, back = preconditioner(point)
    assert_allclose(
        back(forward(np.eye(5)) @ point.hessian()[:5, :5]), np.eye(5), atol=1e-12
    )


def test_the_sparse_preconditioner_centres_and_takes_a_tenth_of_each_variance():
    point = problem(form=sparse.csr_array).at(np.linspace(-1, 1, 5))
    (forward, back), H = preconditioner(point), point.hessian()
    F = forward(np.eye(5)).T
    assert_allclose(back(np.eye(5)), F)
    assert_allclose((F.T @ H @ F)[-1, :-1], 0, atol=1e-12)
    variances = H.diagonal()[:-1] - H[-1, :-1] ** 2 / H[-1, -1] - 0.1
    assert_allclose(F.diagonal() ** -2, np.append(0.1 + variances / 10, H[-1, -1] / 10))


@pytest.mark.parametrize(
    ("K", "N", "d", "dense", "free"),
    [
        (2, 50, 199, False, False),
        (2, 50, 200, False, True),
        (2, 50, 2000, True, False),
        (3, 50, 99, True, False),
        (3, 50, 100, True, True),
        (3, 600, 149, True, False),
        (3, 600, 150, True, True),
        (11, 4000, 149, True, False),
        (11, 4000, 150, True, True),
    ],
)
def test_no_hessian_is_formed_where_it_would_cost_too_much(K, N, d, dense, free):
    X = np.zeros((N, d)) if dense else sparse.csr_array((N, d))
    assert hessian_free(Risk(Softmax(K), X, np.zeros(N, int))) == free


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_rough_directions_sharpen_so_that_few_steps_and_passes_suffice(form):
    risk, settings = problem(3, 300, 30, form, 0.01), Descent(1e-13)
    zero = np.zeros(risk.size)
    result = settings.descend(risk, zero, HessianFreeRule(settings))
    exact = Newton().minimize(risk, zero)
    assert result.value == pytest.approx(exact.value, rel=1e-12)
    assert result.n_iter <= exact.n_iter + 5
    assert result.trace.passes[-1] < 50


@pytest.mark.parametrize("lam", [0.0, 0.1])
def test_without_a_penalty_the_last_direction_is_solved_accurately(lam):
    point = problem(2, 300, 30, sparse.csr_array, lam).at(np.zeros(31))
    p, _ = HessianFreeRule(Descent(tol=1))(point)
    miss = np.linalg.norm(point.hessian() @ p + point.gradient)
    assert (miss < 1e-7 * np.linalg.norm(point.gradient)) == (lam == 0)


@pytest.mark.parametrize(
    ("K", "N", "d", "lam", "lazy"),
    [
        (2, 900, 29, 0.1, False),  # a Hessian is cheap
        (2, 1200, 29, 0.1, True),
        (2, 390, 99, 0.1, False),  # a sample would say little of it
        (2, 410, 99, 0.1, True),
        (2, 900, 49, 0.0, True),  # two classes seldom are separated
        (3, 1100, 29, 0.0, False),  # the classes may well be separated
        (3, 1100, 29, 0.1, True),
        (3, 1300, 29, 0.0, True),
    ],
)
def test_hessians_are_reused_only_where_that_pays(K, N, d, lam, lazy):
    risk = problem(K, N, d, lam=lam)
    result = descend(risk, None)
    assert result.converged
    assert (np.diff(result.trace.passes).min() < risk.size / 4) == lazy
    assert lam == 0 or descend(risk, None, tol=1e-3).n_iter < result.n_iter


@pytest.mark.parametrize("run", [dual_epoch, dual_epoch.__wrapped__])
def test_an_epoch_of_dual_ascent_is_the_textbooks(run):
    risk, give, order = problem(N=12), np.linspace(0.1, 1, 12), np.arange(36) * 5 % 12
    Z, X = risk.y[:, None] * np.c_[risk.X, np.ones(12)], sparse.csr_array(risk.X)
    want, misses = np.zeros(12), []
    for j in order:
        miss = 1 - Z[j] @ (want @ Z) - give[j] * want[j]
        new = max(want[j] + miss / (Z[j] @ Z[j] + give[j]), 0)
        misses.append(abs(miss) * (new != want[j]))
        want[j] = new
    alpha, theta, squares = np.zeros(12), np.zeros(5), np.sum(Z**2, axis=1)
    rows = X.data, X.indices, X.indptr, risk.y, give, squares
    assert run(*rows, alpha, theta, order) == pytest.approx(max(misses))
    assert_allclose(alpha, want, atol=1e-12)
    assert_allclose(theta, want @ Z)


@pytest.mark.parametrize("penalize_bias", [False, True])
def test_the_dual_start_is_all_but_the_answer(penalize_bias):
    data, k = problem(N=30, d=50, form=sparse.csr_array), 1.0 + np.arange(30) % 3
    risk = Risk(TruncatedQuadratic(), data.X, data.y, 0.3, penalize_bias, weights=k)
    best = Newton().minimize(risk, np.zeros(51)).theta
    assert_allclose(dual_start(risk), best, atol=1e-3)
    assert dual_start(Risk(TruncatedQuadratic(), 1e200 * data.X, data.y, 0.3)) is None


def test_a_small_step_is_settled_without_a_look_at_the_loss():
    risk = problem()
    assert settled(risk, np.zeros(5), np.full(5, 1e-3))
    assert risk.meter.passes == 0


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("loss", [Logistic(), TruncatedQuadratic()], ids=repr)
def test_the_preconditioner_bears_constant_columns_and_no_curvature(loss, form):
    X = np.c_[problem().X, np.ones((60, 1)) * np.arange(12) / 7]
    point = Risk(loss, form(X), np.ones(60)).at(2 * np.eye(17)[-1])
    F = preconditioner(point)[0](np.eye(17))
    assert np.isfinite(F).all()
    assert form is np.array or np.abs(F).max() < 100  # rounding is not magnified


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_sparse_preconditioner_undoes_the_units(unit):
    def seen(unit):
        risk = problem(form=lambda X: sparse.csr_array(unit * X), lam=0.0)
        forward, back = preconditioner(point := risk.at(np.zeros(5)))
        return back(forward(np.eye(5)) @ point.hessian())

    assert_allclose(seen(unit), seen(1), atol=1e-9)


@pytest.mark.parametrize(
    ("form", "falls", "least", "most"),
    [
        (np.array, np.ones(60), 2, 10),
        (sparse.csr_array, np.linspace(1, 1.2, 6), 1, 1),
        (sparse.csr_array, [1, 8], 2, 2),  # a diagonal is cheap
        (np.array, [1, 8], 1, 1),
        (np.array, [1, 300], 2, 2),
    ],
)
def test_the_preconditioner_is_renewed_after_a_fall_and_now_and_then(
    form, falls, least, most, monkeypatch
):
    risk, rule, made = problem(form=form), HessianFreeRule(Descent()), []
    monkeypatch.setattr(
        descents, "preconditioner", lambda at: made.append(at) or preconditioner(at)
    )
    for fall in falls:
        rule(risk.at(np.full(5, 1e4 / fall**0.5)))  # the penalty is nearly all the risk
    assert least <= len(made) <= most


@pytest.mark.parametrize("bias", [-8, 0])
@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_a_rough_direction_goes_downhill_and_ignores_the_unit_of_the_risk(size, bias):
    X = problem(d=30, form=sparse.csr_array).X

    def direction(size):
        risk = Risk(Poisson(), X, size * (np.arange(60) % 4), 0.01 * size)
        point = risk.at(np.r_[np.zeros(30), bias + np.log(size)])
        p, _ = HessianFreeRule(Descent())(point)
        assert point.gradient @ p < 0
        return p

    assert_allclose(direction(size), direction(1.0), rtol=1e-6)


def test_under_a_tiny_penalty_the_margins_have_time_to_creep_up():
    risk = Risk(Logistic(), np.array([[-1.0], [1]]), np.array([-1.0, 1]), 1e-60)
    w = descend(risk, None).polished()[0]
    assert w * (1 + np.exp(w)) == pytest.approx(1e60, rel=1e-6)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_given_start_is_not_traded_for_a_samples(form):
    risk = problem(N=4000, d=19, form=form)
    start = descend(risk, None).theta + 0.01
    assert descend(risk, start).trace.value[0] == pytest.approx(risk.at(start).value)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("K", "d"), [(2, 4), (3, 4), (4, 600)])
def test_a_patient_descent_forms_a_hessian_if_it_can_afford_one(K, d, form):
    risk = problem(K, 30, d, form, lam=1.0)
    result = descend_patiently(risk)
    assert np.abs(risk.at(result.theta).gradient).max() < 1e-4
    assert (result.hessian is not None) == (d == 4)


def test_a_patient_descent_takes_a_row_of_huge_codes_for_a_constraint():
    rest = problem(lam=0.1 * 61 / 60)
    free = Newton().minimize(rest, np.zeros(5)).theta
    X, y = np.r_[rest.X, [[1e16] * 4]], np.r_[rest.y, -np.sign(free[:-1].sum())]
    w = descend_patiently(Risk(Logistic(), X, y, 0.1)).polished()[:-1]
    B = null_space(np.ones((1, 4)))  # the weights are forced to sum to zero
    held = Newton().minimize(replace(rest, X=rest.X @ B), np.zeros(4)).polished()
    assert_allclose(w, B @ held[:-1], rtol=0, atol=1e-11)
