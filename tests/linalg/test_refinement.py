"""Refinement gets every digit, and takes no more passes than it needs."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlbook.linalg import least_squares, refinement
from mlbook.linalg.refinement import power_above, product_terms, scaled_means, slices
from mlbook.studies.floating_point import conditioned, exact_solution

fractions = np.vectorize(Fraction)


@pytest.mark.parametrize(
    ("kappa", "route", "passes"),
    [
        (3, "Cholesky", {0}),
        (5e2, "Cholesky, refined", {1}),
        (1e5, "QR, refined", {1, 2}),
        (1e11, "QR, refined", {2, 3, 4, 5}),
    ],
)
def test_passes_grow_with_the_condition_number(monkeypatch, kappa, route, passes):
    calls, descent = [], refinement.accurate_descent
    monkeypatch.setattr(
        refinement, "accurate_descent", lambda *a: calls.append(a) or descent(*a)
    )
    fit = least_squares(*conditioned(kappa, 1.0, np.random.default_rng(2), N=60))
    assert fit.route == route
    assert len(calls) in passes


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("N", [3, 1500])
def test_a_unit_is_the_next_power_of_two(form, N):
    X = np.zeros((N, 4))
    X[-1], X[0, 0] = [-5, 0.25, 0, 1.7e308], 3
    assert power_above(form(X)).tolist() == [8, 0.5, 1, 2.0**1023]


def test_scaled_means_are_weighted_and_exact_on_a_constant():
    X, c = np.array([[1.0, 0.1], [3, 0.1], [7, 0.1]]), np.array([1.0, 2, 5])
    unit, mean = scaled_means(X, True, c)
    assert (unit * mean).tolist() == [42 / 8, 0.1]
    assert_array_equal(scaled_means(X, False), [unit, [0, 0]])


def test_the_terms_of_a_product_hold_thirty_digits():
    rng = np.random.default_rng(0)
    A, B = rng.uniform(-1, 1, (4, 7)), rng.normal(0, 50, (7, 2))
    low = 1e-17 * B[::-1]
    terms = product_terms(slices(A, 1.0, 25), B, low, 25)
    want = fractions(A) @ (fractions(B) + fractions(low))
    assert_allclose((sum(map(fractions, terms)) - want).astype(float), 0, atol=1e-28)


@pytest.mark.parametrize(("N", "d"), [(7, 1), (60, 3)])
def test_a_gradient_that_nearly_vanishes_keeps_its_digits(N, d):
    rng = np.random.default_rng(0)
    X, Y = rng.uniform(-1, 1, (N, d)), rng.normal(size=(N, 2))
    theta = np.linalg.lstsq(X, Y)[0]  # so the terms cancel to sixteen places
    g, rss = refinement.accurate_descent(X, Y, None, theta, 0 * theta, np.ones(d))
    r = fractions(Y) - fractions(X) @ fractions(theta)
    assert_allclose(g, (fractions(X).T @ r).astype(float), rtol=0, atol=3e-28)
    assert_allclose(rss, (r * r).sum(axis=0).astype(float), rtol=1e-14)


@pytest.mark.parametrize("small", 10.0 ** -np.arange(3, 10))
def test_a_small_weight_beside_large_ones_gets_all_its_own_digits(small):
    X = conditioned(5e3, 0.0, np.random.default_rng(2), N=60)[0]
    y = X @ [1, -1, small, 1, 1]
    fit = least_squares(X, y, fit_intercept=False)
    assert fit.route == "Cholesky, refined"
    assert_allclose(fit.w, exact_solution(X, y), rtol=1e-14)


def test_refinement_stops_at_a_step_that_would_make_matters_worse():
    X, F = (
        np.eye(2),
        2.5**0.5 * np.eye(2),
    )  # each step overshoots by 1.5 times the error
    best = np.array([[1.0], [2.0]])
    theta, _ = refinement.refine(X, best, None, best + 0.01, F, squared=True)
    assert np.abs(theta - best).max() < 0.02
