"""Least squares takes the shortest safe route, and says truly how well it fits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.linalg import least_squares, solve
from mlbook.studies.floating_point import exact_solution


def draw(N, d):
    """A table, and noise of size 1 that neither its columns nor a bias can fit."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d))
    Q = np.linalg.qr(np.c_[X, np.ones(N), rng.normal(size=N)])[0]
    return X, N**0.5 * Q[:, -1]


def test_a_noisy_fit_has_its_residual_without_a_second_pass(monkeypatch):
    monkeypatch.delattr(solve, "misfit")
    X, noise = draw(100, 3)
    assert least_squares(X, X.sum(axis=1) + noise).residual == pytest.approx(10)


@pytest.mark.parametrize("d", [6, 7, 20])
def test_more_unknowns_than_rows_are_fitted_exactly_through_the_rows(d):
    X, y = draw(6, d)
    fit = least_squares(X, y)
    assert (fit.route, fit.exact, fit.rank, fit.residual) == ("rows", True, 5, 0)
    assert_allclose(X @ fit.w + fit.w_0, y, atol=1e-10)


@pytest.mark.parametrize(("last_bits", "exact"), [(1, True), (16, False)])
def test_a_constant_target_is_fitted_exactly_if_only_its_last_bit_varies(
    last_bits, exact
):
    X, noise = draw(2500, 2)
    y = 0.7 + last_bits * np.spacing(0.7) * np.sign(noise)
    assert least_squares(X, y).exact is exact


def test_a_bias_that_cancels_keeps_its_digits_on_a_long_noisy_table():
    X, noise = draw(2000, 2)
    X += 3e4
    y = X @ [1.3, 0.9] + 0.1 + noise
    want = exact_solution(np.c_[X, np.ones(2000)], y)[-1]
    assert least_squares(X, y).w_0 == pytest.approx(want, rel=1e-13, abs=0)


def test_noise_is_no_excuse_for_shorter_weights_that_fit_worse():
    X, noise = draw(30, 2)
    y = X.sum(axis=1) + 1e-3 * noise
    X = np.c_[X[:, 0], 1e-20 * X[:, 1], X[:, 0] + 1e-12 * X[:, 1]]
    fit = least_squares(X, y)
    missed = np.linalg.norm(X @ fit.w + fit.w_0 - y)
    assert missed == pytest.approx(fit.residual, rel=1e-6)


@pytest.mark.parametrize("origin", [0, 2.0**45])
def test_a_multiple_shares_its_weight_wherever_the_target_has_its_origin(origin):
    X = np.random.default_rng(0).integers(-9, 9, (32, 2)).astype(float)
    fit = least_squares(np.c_[X, 3 * X[:, 0]], X @ [10, 1] + origin)
    assert_allclose(fit.w, [1, 1, 3], rtol=1e-10)
