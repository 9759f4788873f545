"""`HuberRegression`, against scikit-learn and on targets that defeat it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import HuberRegressor

from mlbook import HuberRegression


def draw(N=300):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, 4))
    return X, X @ [1.0, -2, 0, 0.5] + 3 + rng.standard_t(2, N)


@pytest.mark.parametrize("epsilon", [1.1, 1.35, 3.0])
def test_it_agrees_with_scikit_learn_in_few_steps(epsilon):
    X, y = draw()
    ours = HuberRegression(epsilon).fit(X, y)
    peer = HuberRegressor(epsilon=epsilon, alpha=0, tol=1e-10).fit(X, y)
    assert_allclose(ours.predict(X), peer.predict(X), atol=2e-3)
    assert ours.scale_ == pytest.approx(peer.scale_, rel=5e-3)
    assert ours.result_.n_iter < 10


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_units_and_a_strong_signal_change_nothing(unit):
    X, y = draw()
    want, got = HuberRegression().fit(X, y), HuberRegression()
    got.fit(X + 1e4, unit * (y + 1e6 * X[:, 2]))
    assert_allclose(got.coef_ / unit - [0, 0, 1e6, 0], want.coef_, atol=1e-5)
    assert got.scale_ / unit == pytest.approx(want.scale_, rel=1e-5)


@pytest.mark.parametrize("code", [1e6, 1e30, -1e200])
def test_how_far_out_an_outlier_lies_changes_nothing(code):
    (X, y), wild = draw(), np.arange(300) % 20 == 0
    want = HuberRegression().fit(X, np.where(wild, np.sign(code) * 100, y))
    got = HuberRegression().fit(X, np.where(wild, code, y))
    assert_allclose(got.predict(X), want.predict(X), atol=1e-6)


def test_a_huge_target_that_the_model_explains_is_not_drawn_in():
    X, y = draw()
    want = HuberRegression().fit(X := np.c_[X, np.arange(300) < 9], y).coef_
    got = HuberRegression().fit(X, y + 1e8 * X[:, 4]).coef_
    assert_allclose(got - [0, 0, 0, 0, 1e8], want, atol=1e-5)


@pytest.mark.parametrize("exact", [0.7, 1.0])
def test_a_line_through_most_rows_is_found_with_no_scale(exact):
    X, y = draw()
    model = HuberRegression().fit(X, np.where(np.arange(300) < 300 * exact, X[:, 0], y))
    assert_allclose(model.coef_, [1, 0, 0, 0], atol=1e-8)
    assert model.scale_ < 1e-8
    assert HuberRegression().fit(X, 0 * y).predict(X) == pytest.approx(0 * y)


def test_a_column_that_only_outliers_use():
    X, y = draw()
    y[:2] = 60, -80
    model = HuberRegression().fit(np.c_[X, np.arange(300) < 2], y)
    assert -85 < model.coef_[-1] < 60
    assert model.result_.n_iter < 15
    with pytest.raises(ValueError, match="epsilon must exceed 1"):
        HuberRegression(1.0).fit(X, y)


@pytest.mark.parametrize(
    ("unit", "origin", "code"), [(1e-20, 0, 1e10), (1, 1e12, 1e30), (1, 1e12, 0)]
)
def test_wild_targets_are_drawn_in_whatever_the_unit_and_origin(unit, origin, code):
    (X, y), wild = draw(), np.arange(300) % 10 == 0
    want = HuberRegression().fit(X, np.where(wild, np.sign(code - origin) * 100, y))
    got = HuberRegression().fit(X, np.where(wild, code, unit * y + origin))
    assert_allclose(got.coef_ / unit, want.coef_, atol=1e-3)
    assert got.scale_ / unit == pytest.approx(want.scale_, rel=1e-3)


def test_the_rounding_errors_of_an_exact_fit_are_not_fitted():
    X, _ = draw()
    assert HuberRegression().fit(X, X @ [0.1, 0.2, 0.3, 0.7] + 3).result_.n_iter <= 1
