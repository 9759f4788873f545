"""The safeguards of `RidgeCV`, each on an input that needs it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlbook import RidgeCV
from mlbook.models.ridge import leave_one_out
from mlbook.models.ridge.leave_one_out import doubtful_rows, unpenalised_terms
from tests.models.test_ridge_solvers import exact, table

LAMS = [0.0, 300.0, 1e6]


def factors(X, y):
    """A basis of the centred columns, the unit vector of the bias, and residuals."""
    Q = np.linalg.qr(np.c_[np.ones(len(X)), X])[0]
    return Q[:, 1:], Q[:, 0], (y - Q @ (Q.T @ y))[:, None]


def test_a_leverage_of_one_is_found_in_a_basis_that_has_lost_digits():
    U, bias, E = factors(*table("singleton"))
    rng = np.random.default_rng(0)
    blurred = U + 1e-10 * np.c_[U, bias] @ rng.normal(size=(5, 4))
    gap, residuals = unpenalised_terms(blurred, bias, E)
    assert gap[4] == residuals[4] == 0
    assert_allclose(gap, 1 - bias**2 - np.square(U).sum(axis=1), atol=1e-8)


@pytest.mark.parametrize("kind", ["plain", "wide"])
def test_no_row_is_projected_if_no_leverage_is_high_or_all_are_one(monkeypatch, kind):
    monkeypatch.delattr(leave_one_out, "lengths")
    X, y = table(kind)
    A = np.c_[X, np.ones(len(X))]
    gap, _ = unpenalised_terms(*factors(X, y))
    assert_allclose(gap, 1 - np.diag(A @ np.linalg.pinv(A)), atol=1e-10)


@pytest.mark.parametrize("unit", [1e-20, 1.0, 1e20])
@pytest.mark.parametrize(
    ("gap", "residual", "lost", "doubtful"),
    [
        (0, 0, [1e-12, 0.5], True),  # both are far below the rounding of other terms
        (0, 0, [1e-12, 1e-12], False),  # all the terms are as small
        (0, 0, [1e-4, 0.5], False),
        (1e-10, 0, [1e-12, 1e-12], True),  # least squares left terms of its own
        (1e-10, 1e-3, [1e-12, 1e-12], False),  # the error stands clear of rounding
        (1e-10, -3e-9, [1e-9, 1e-9], True),
    ],
)
def test_doubt_about_a_row_is_relative_to_the_terms_of_its_sums(
    unit, gap, residual, lost, doubtful
):
    U, beta = np.array([[1.0, 0], [0, 0.5]]), unit * np.array([[3.0], [2]])
    gap_0, E_0 = np.array([gap, 0.75]), unit * np.array([[residual], [0.1]])
    assert doubtful_rows(U, beta, np.array(lost), gap_0, E_0).tolist() == [0] * doubtful


def test_an_error_of_zero_is_no_cause_for_doubt_if_its_gap_is_sound():
    U, beta, lost = np.eye(2), np.array([[0.0], [2]]), np.full(2, 1e-12)
    assert not len(doubtful_rows(U, beta, lost, np.zeros(2), np.zeros((2, 1))))


def test_a_row_in_doubt_is_left_out_by_fitting_again(monkeypatch):
    monkeypatch.setattr(leave_one_out, "doubtful_rows", lambda *_: np.array([2, 5]))
    X, y = table("plain")
    c = np.arange(1.0, 15)
    want = exact(X, y, 300.0, c=c)[1]
    assert RidgeCV([300]).fit(X, y, c).loo_mse_[0] == pytest.approx(want)


def test_without_a_penalty_the_units_of_the_columns_change_no_error():
    X, y = table("plain")
    plain, scaled = (RidgeCV([0]).fit(M, y) for M in (X, X * [1, 1e30, 1, 1]))
    assert_allclose(scaled.loo_mse_, plain.loo_mse_)


def test_the_origin_of_the_target_changes_no_error():
    X, y = table("plain")
    far = y + 2.0**48
    got, want = (RidgeCV(LAMS).fit(X, t) for t in (far, far - 2.0**48))
    assert_allclose(got.loo_mse_, want.loo_mse_)
    assert_allclose(got.coef_, want.coef_)


def test_a_target_whose_squares_underflow_gets_the_same_penalty():
    X, y = table("plain")
    plain, minute = (RidgeCV(LAMS).fit(X, t) for t in (y, 1e-200 * y))
    assert minute.lam_ == plain.lam_ > 0
    assert_allclose(minute.coef_, 1e-200 * plain.coef_)


def test_a_constant_target_is_predicted_without_error():
    X, _ = table("plain")
    model = RidgeCV().fit(X, np.full(len(X), 2.0))
    assert_array_equal(model.loo_mse_, 0)
    assert_allclose(model.predict(X), 2)


@pytest.mark.parametrize("unit", [0, 1])
def test_the_default_is_a_hundred_rising_penalties_even_with_no_spread(unit):
    X, y = table("plain")
    lams = RidgeCV().fit(unit * X, y).lams_
    assert len(lams) == 100
    assert (np.diff(lams) > 0).all()
