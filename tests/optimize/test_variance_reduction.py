"""SVRG and SAGA: both loops against the textbook's, on every kind of risk."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit

from mlbook.losses import Logistic, Poisson, Softmax, TruncatedQuadratic
from mlbook.optimize import SAGA, SVRG, Newton, ProximalGradient
from mlbook.optimize.epochs import cautious, compiled_epoch
from mlbook.optimize.variance_reduction import row_curvature
from mlbook.risk import Risk

both = pytest.mark.parametrize("method", [SVRG, SAGA])
rng = np.random.default_rng(0)
X = rng.normal(size=(200, 5)) * (rng.random((200, 5)) < [0.05, 0.2, 0.5, 1, 0])
signal, weights = X.sum(axis=1), rng.uniform(0, 3, 200)
y = np.sign(signal + rng.logistic(size=200))


class Uncompiled(Logistic):
    def slope(self, m):
        return -expit(-m)


@both
@pytest.mark.parametrize("loss", [Logistic(), Uncompiled()], ids=["rows", "batches"])
def test_the_loops_are_the_textbook_algorithms(method, loss):
    A, theta = np.c_[X, np.ones(200)][:20], np.full(6, 0.3)
    f, draws = Risk(loss, X[:20], y[:20]), np.random.default_rng(0)
    assert (compiled_epoch(f) is None) == isinstance(loss, Uncompiled)
    result = method(step=0.1, batch_size=1, max_iter=3).minimize(f, theta)
    if isinstance(loss, Uncompiled):
        draws.normal(size=6)  # the start of the power method

    def gradients(theta):
        return A * (-f.y * expit(-f.y * (A @ theta)))[:, None]

    stored = gradients(theta)
    for _ in range(3):
        if method is SVRG:
            stored = gradients(theta)
        for j in draws.integers(20, size=20):
            new = gradients(theta)[j]
            theta = theta - 0.1 * (new - stored[j] + stored.mean(axis=0))
            if method is SAGA:
                stored[j] = new
    assert_allclose(result.theta, theta)
    overhead = 5 * isinstance(loss, Uncompiled)
    assert result.trace.passes[-1] == pytest.approx(
        overhead + (6 if method is SVRG else 4)
    )


@both
@pytest.mark.parametrize(
    "form", [np.asfortranarray, sparse.csr_array, sparse.csc_matrix]
)
@pytest.mark.parametrize("loss", [Logistic(), TruncatedQuadratic(), Uncompiled()])
def test_weights_and_an_elastic_net_on_dense_and_sparse_rows(method, form, loss):
    dense, f = (
        Risk(loss, M, y, 0.2, weights=weights, l1_ratio=0.5) for M in (X, form(X))
    )
    best = ProximalGradient(tol=1e-9).minimize(dense, np.zeros(6)).theta
    result = method(tol=1e-6).minimize(f, np.zeros(6))
    assert result.converged
    assert_allclose(result.theta, best, atol=1e-4)
    assert ((result.theta == 0) == (best == 0)).all()
    assert best[0] == 0


@both
@pytest.mark.parametrize(
    ("loss", "target"),
    [
        (Poisson(), np.exp(3 + signal / 2).round()),
        (Softmax(3), np.digitize(signal + y, [-1, 1])),
    ],
    ids=["Poisson", "softmax"],
)
def test_the_default_step_suits_other_losses(method, loss, target):
    f = Risk(loss, X[:, 2:4], target, 0.05)
    start = np.zeros(f.size)
    result = method(tol=1e-5).minimize(f, start)
    assert result.converged
    assert result.value == pytest.approx(Newton().minimize(f, start).value, abs=1e-8)


@both
def test_the_default_step_and_the_certificate(method):
    f = Risk(Logistic(), X, y, 0.01, weights=weights)
    L = np.max(weights / weights.mean() * (np.sum(X**2, axis=1) + 1)) / 4
    result, given = (method(step=s).minimize(f, np.zeros(6)) for s in (None, 1 / 2 / L))
    assert_allclose(result.trace.value, given.trace.value)
    assert 1e-9 < np.linalg.norm(f.at(result.theta).gradient) <= 1e-7
    assert method(step=1e4, max_iter=3).minimize(f, np.zeros(6)).status == "diverged"
    with pytest.raises(ValueError, match=f"{method.__name__} makes one run at a time"):
        method().minimize(f, np.zeros((2, 6)))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_start_where_the_loss_is_flat_does_not_lengthen_the_step(form):
    far = Risk(Logistic(), form(X), y).at(np.r_[np.zeros(5), 50])
    assert row_curvature(far) == pytest.approx(np.max(np.sum(X**2, axis=1) + 1) / 4)


def test_the_step_of_a_large_batch_is_near_half_that_of_gradient_descent():
    point = Risk(Uncompiled(), 10 * X, y).at(np.zeros(6))
    _, eta = SAGA(batch_size=200).prepare(point, np.random.default_rng(0))
    assert 0.3 < eta * np.linalg.eigvalsh(point.hessian())[-1] < 0.6


def test_steps_on_sparse_rows_average_to_the_gradient_step():
    rare = np.c_[X, np.arange(200) == 7]  # one column is empty, and one has one entry
    f = Risk(Logistic(), sparse.csr_array(rare), y)
    point, epoch, ends = f.at(np.ones(7)), compiled_epoch(f), np.ones((200, 7))
    for j, theta in enumerate(ends):
        epoch(np.array([j]), theta, point.terms.slope, point.gradient, 0.1, False)
    assert_allclose(ends.mean(axis=0), 1 - 0.1 * point.gradient)


def test_an_epoch_that_raises_the_value_beyond_rounding_is_undone_and_halves_the_step():
    values, steps = iter([900, 950, 900 + 2e-13, 901, np.nan, 800]), []
    f = SimpleNamespace(at=lambda theta: SimpleNamespace(value=next(values)))

    def epoch(rows, theta, table, mean, eta, store):
        steps.append(eta)
        for part in theta, table, mean:
            part += eta

    attempt, state = cautious(f, epoch, 1000), np.zeros((3, 1))
    for _ in range(6):
        attempt(None, *state, 8.0, True)
    assert steps == [8, 8, 4, 4, 2, 1]
    assert (state == 8 + 4 + 1).all()
