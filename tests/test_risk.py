"""One `Risk` for every loss: derivatives, weights, sparse rows and penalties."""

from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import expit, huber, log_softmax, softmax
from scipy.stats import poisson

from mlbook.linalg.design import Design
from mlbook.losses import (
    Exponential,
    Hinge,
    Huber,
    Logistic,
    OfMargin,
    Poisson,
    Sigmoid,
    Softmax,
    TruncatedQuadratic,
)
from mlbook.optimize import Newton
from mlbook.risk import Risk

LOSSES = [Logistic(), TruncatedQuadratic(), Poisson(), Huber(), Softmax(3)]
LOSSES.append(Softmax(3, sum_to_zero=False))


def draw(loss, N=40):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(N, 3)) * (rng.random((N, 3)) < 0.7), np.arange(N) % 3
    if isinstance(loss, Logistic | TruncatedQuadratic):
        y = np.where(y == 0, 1, -1)
    return rng, X, y if isinstance(loss, Softmax) else 1.0 * y, rng.integers(1, 4, N)


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_derivatives_match_differences(loss):
    rng, X, y, k = draw(loss)
    risk = Risk(loss, X, y, 0.3, weights=k)
    theta, v = rng.normal(size=(2, risk.size))
    down, point, up = (risk.at(theta + t * v) for t in (-1e-6, 0, 1e-6))
    assert_allclose(point.gradient @ v, (up.value - down.value) / 2e-6, rtol=1e-6)
    change = (up.gradient - down.gradient) / 2e-6
    # Huber's outliers are given a trace of curvature.
    assert_allclose(point.hessian() @ v, change, atol=5e-3 if loss == Huber() else 1e-6)
    assert_allclose(point.hessian_product(v), point.hessian() @ v)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_a_weight_is_so_many_copies(loss, form):
    rng, X, y, k = draw(loss)
    risk = Risk(loss, form(X), y, 0.3, weights=k)
    theta = rng.normal(size=risk.size)
    a, b = risk.at(theta), Risk(loss, X.repeat(k, 0), y.repeat(k), 0.3).at(theta)
    assert_allclose(a.value, b.value)
    assert_allclose(a.gradient, b.gradient)
    assert_allclose(a.hessian(), b.hessian(), atol=1e-14)


def test_batches_of_weighted_rows_average_to_the_whole():
    rng, X, y, k = draw(Logistic())
    risk, theta = Risk(Logistic(), X, y, 0.3, weights=k), rng.normal(size=4)
    rows = np.arange(40).reshape(8, 5)
    parts = risk.batch(rows).at(np.tile(theta, (8, 1)))
    assert_allclose(parts.gradient.mean(axis=0), risk.at(theta).gradient)
    with pytest.raises(ValueError, match="dense"):
        Risk(Logistic(), sparse.csr_array(X), y).batch(rows)


def test_values_against_scipy():
    rng, X, y, _ = draw(Softmax(3))
    z, Z = rng.normal(size=40), rng.normal(size=(3, 40))
    want = poisson.logpmf(y, y) - poisson.logpmf(y, np.exp(z))
    assert_allclose(Poisson().value(z, 1.0 * y), want)
    assert_allclose(Huber(1.5).value(z, y), 2 * huber(1.5, z - y))
    assert_allclose(Huber(1.5).curvature(z, y), 2 * (abs(z - y) < 1.5))
    assert_allclose(Softmax(3).value(Z, y), -log_softmax(Z, axis=0)[y, np.arange(40)])
    assert_allclose(Softmax(3).slope(Z, y), softmax(Z, axis=0) - np.eye(3)[:, y])
    r = rng.standard_cauchy(40)
    best = minimize_scalar(
        lambda s: s + 2 * s * huber(1.35, r / s).mean(), bounds=(0.1, 9)
    )
    assert Huber().scale(r, Design(X)) == pytest.approx(best.x, rel=1e-4)
    assert Huber().scale(r * (y == 0), Design(X)) == Huber().least_scale


@pytest.mark.parametrize(
    ("loss", "y", "why"),
    [
        (Logistic(), [0.0, 1.0], "2 \\* y - 1"),
        (Poisson(), [0.0, -1.0], "negative"),
        (Softmax(3), [0, 3], "0 to 2"),
        (Softmax(3), [-1, 1], "0 to 2"),
        (Softmax(3), [0.0, 1.0], "integers"),
    ],
)
def test_targets_that_would_be_misread_are_refused(loss, y, why):
    with pytest.raises(ValueError, match=why):
        Risk(loss, np.ones((2, 1)), np.array(y))


def test_an_l1_part_is_in_the_value_and_a_smooth_solver_refuses_it():
    _, X, y, _ = draw(Logistic())
    theta, smooth = np.array([1.0, -2.0, 0.0, 5.0]), Risk(Logistic(), X, y, 0.3)
    risk = Risk(Logistic(), X, y, 0.4, l1_ratio=0.25)
    assert risk.at(theta).value - smooth.at(theta).value == pytest.approx(0.3)
    assert_allclose(risk.at(theta).gradient, smooth.at(theta).gradient)
    with pytest.raises(ValueError, match=r"Newton .* l1"):
        Newton().minimize(risk, theta)
    with pytest.raises(ValueError, match="l1_ratio"):
        Risk(Logistic(), X, y, 0.4, l1_ratio=1.5)


@pytest.mark.parametrize("penalize_bias", [False, True])
def test_a_risk_is_restated_by_replace_and_shows_its_penalty(penalize_bias):
    _, X, y, _ = draw(Logistic())
    risk = replace(Risk(Logistic(), X, y, 0.3), lam=2.0, penalize_bias=penalize_bias)
    Q, V = np.diag([2, 2, 2, 2.0 * penalize_bias]), np.arange(8.0).reshape(2, 4)
    for same in (risk, replace(risk, lam=Q), replace(risk.batch(np.arange(40)))):
        assert_allclose(same.penalty_hessian, Q)
        assert_allclose(same.penalty_product(V), V @ Q)
        point = same.at(V[0])
        mean = same.loss.value(point.margins).mean()
        assert point.value == pytest.approx(mean + V[0] @ Q @ V[0] / 2)
    assert (risk.batch(np.arange(5)).n_rows, risk.meter.passes) == (5, 3)


def test_a_readers_own_loss_of_the_margin_is_taken():
    class Squared:
        value = staticmethod(lambda m: (1 - m) ** 2)
        slope = staticmethod(lambda m: 2 * (m - 1))
        curvature = staticmethod(lambda m: 2 + 0 * m)

    _, X, y, _ = draw(Logistic())
    theta = Newton().minimize(Risk(Squared(), X, y), np.zeros(4)).theta
    assert_allclose(theta, np.linalg.lstsq(np.c_[X, np.ones(40)], y)[0])


@pytest.mark.parametrize(("loss", "passes"), [(Logistic(), 1), (Softmax(3), 3)])
def test_a_hessian_is_charged_a_quarter_pass_for_each_coefficient(loss, passes):
    _, X, y, _ = draw(loss)
    risk = Risk(loss, X, y)
    point = risk.batch(np.arange(10)).at(np.zeros(risk.size))
    point.hessian_product(point.gradient)
    assert risk.meter.passes == 2 / 4
    point.hessian()
    assert risk.meter.passes == (2 + passes) / 4


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_a_direction_with_no_negative_margin_never_raises_a_rows_loss(loss):
    rng, X, y, _ = draw(loss)
    risk = Risk(loss, X, y)
    z, f = risk.scores(rng.normal(size=risk.size)), risk.score_loss
    safe = np.atleast_2d(f.margins(z, y)).min(axis=0) >= 0
    assert (safe == (f.value(1e4 * z, y) <= f.value(0 * z, y))).all()
    assert f.may_escape == (not isinstance(loss, Huber | TruncatedQuadratic))


def test_the_logistic_slope_keeps_both_tails():
    m = np.array([-np.inf, -800, -30, 0, 30, 700, 800, np.inf])
    assert_allclose(Logistic().slope(m), -expit(-m), rtol=1e-14)


def test_hubers_outliers_keep_a_thousandth_of_their_reweighted_curvature():
    X, y = np.zeros((6, 1)), np.array([1.0, -1, 1, -1, 1, 40])
    terms = Risk(Huber(2.0), X, y).at(np.zeros(2)).terms
    assert terms.scale == pytest.approx(2.5**0.5)  # (5 / sigma² + 4) / 6 = 1
    assert_allclose(terms.curvature, [2 / terms.scale] * 5 + [1e-3 * 2 * 2 / 40])
    with pytest.raises(ValueError, match="least_scale must be finite and positive"):
        Huber(least_scale=0)


@pytest.mark.parametrize(
    "loss", [*LOSSES, Exponential(), Hinge(), Sigmoid(), OfMargin(Hinge())], ids=repr
)
def test_a_loss_is_a_value_that_cannot_be_changed(loss):
    assert {loss, replace(loss)} == {loss}
    with pytest.raises(FrozenInstanceError):
        loss.value = None


def test_a_risk_is_one_object_and_prints_its_settings_without_its_data():
    _, X, y, k = draw(Logistic())
    risk = Risk(Logistic(), X, y, 0.3, weights=k)
    assert len({risk, risk, replace(risk)}) == 2
    want = "Risk(loss=Logistic(), lam=0.3, penalize_bias=False, l1_ratio=0.0)"
    assert repr(risk) == want


def test_a_stack_of_points_keeps_a_block_for_each_score():
    _, X, y, _ = draw(Softmax(3))
    risk, stack = Risk(Softmax(3), X, y), np.arange(40.0).reshape(5, 8)
    assert (risk.blocks(stack) == np.stack(np.hsplit(stack, 2), axis=1)).all()


def test_each_point_of_a_stack_may_be_given_its_own_table():
    rng, X, y, _ = draw(Logistic())
    X, y, theta = X.reshape(4, 10, 3), y.reshape(4, 10), rng.normal(size=(4, 4))
    stack = Risk(Logistic(), X, y, 0.3).at(theta)
    alone = Risk(Logistic(), X[2], y[2], 0.3).at(theta[2])
    assert stack.value[2] == pytest.approx(alone.value)
    assert_allclose(stack.gradient[2], alone.gradient)
