"""`PoissonRegression`, against scikit-learn and cases solved on paper."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.linear_model import PoissonRegressor

from mlbook import PoissonRegression


def draw(N=200):
    rng = np.random.default_rng(0)
    X, exposure = rng.normal(size=(N, 3)), rng.uniform(0.5, 9, N)
    return X, rng.poisson(exposure * np.exp(0.5 * X[:, 0] - 1)), exposure


@pytest.mark.parametrize("lam", [0.0, 0.3])
@pytest.mark.parametrize("N", [200, 70_000])
def test_it_agrees_with_scikit_learn(N, lam):
    X, y, _ = draw(N)
    ours = PoissonRegression(lam).fit(X, y)
    peer = PoissonRegressor(alpha=lam, solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert_allclose(ours.predict(X), peer.predict(X), rtol=1e-7)
    assert_allclose(ours.result_.theta, np.r_[peer.coef_, peer.intercept_], atol=1e-7)


def test_an_exposure_is_an_offset_under_a_penalty_and_weights():
    (X, y, exposure), k = draw(), 1 + np.arange(200) % 3

    def objective(theta):
        z = X @ theta[:-1] + theta[-1] + np.log(exposure)
        return np.average(np.exp(z) - y * z, weights=k) + 0.15 * theta[:-1] @ theta[:-1]

    model = PoissonRegression(0.3).fit(X, y, k, exposure)
    assert_allclose(model.result_.theta, minimize(objective, np.zeros(4)).x, atol=1e-4)
    assert_allclose(model.predict(X, exposure), exposure * model.predict(X))


@pytest.mark.parametrize("size", [1e-12, 1.0, 1e15])
def test_an_exact_fit_converges_at_any_size_of_count(size):
    X = draw()[0]
    model = PoissonRegression().fit(X + 1e4, size * np.exp(X[:, 1]))
    assert_allclose(model.coef_, [0, 1, 0], atol=1e-8)


def test_bad_counts_and_exposures_are_refused():
    X, y, exposure = draw()
    for counts, t, why in [
        (y - 1, None, "negative.*-1"),
        (0 * y, None, "Every count"),
        (y, np.log(exposure), "not its logarithm"),
        (y, 0 * exposure, "positive"),
        (y, exposure[1:], "exposure has length"),
    ]:
        with pytest.raises(ValueError, match=why):
            PoissonRegression().fit(X, counts, exposure=t)
    model = PoissonRegression().fit(X, y)
    with pytest.raises(ValueError, match="positive"):
        model.predict(X, -exposure)
    with pytest.raises(ValueError, match="overflows"):
        model.predict(1e4 * X)


def test_counts_are_never_scored_against_rates():
    X, y, exposure = draw()
    model = PoissonRegression().fit(X, y, exposure=exposure)
    errors = y - exposure * np.exp(X @ model.coef_ + model.intercept_)
    assert_allclose(model.score(X, y, None, exposure), 1 - np.mean(errors**2) / y.var())
    with pytest.raises(ValueError, match="had an exposure"):
        model.score(X, y)
    errors = y - model.fit(X, y).predict(X)
    assert_allclose(model.score(X, y), 1 - np.mean(errors**2) / y.var())


@pytest.mark.parametrize("slope", [0, 0.5])
def test_an_exact_fit_has_only_classical_errors(slope):
    X, _, exposure = draw()
    y = 3 * exposure * np.exp(slope * X[:, 0])
    model = PoissonRegression().fit(X, y, exposure=exposure)
    for options in {}, {"errors": "robust"}, {"groups": np.arange(200) % 20}:
        with pytest.raises(ValueError, match="exact up to rounding"):
            model.summary(**options)
    A = np.c_[np.ones(200), X]
    variances = np.linalg.inv(A.T * y @ A).diagonal()
    assert_allclose(model.summary(errors="classical").std_error ** 2, variances, 1e-5)


def test_a_saturated_table_gives_woolfs_error_for_the_log_odds_ratio():
    X, y = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 1]], np.array([30, 12, 7, 51])
    row = PoissonRegression().fit(X, y).summary(errors="classical").iloc[-1]
    assert_allclose(row.estimate, np.log(30 * 51 / (12 * 7)))
    assert_allclose(row.std_error, np.sum(1 / y) ** 0.5, 1e-6)


@pytest.mark.parametrize("size", [1e-12, 1e15])
def test_noise_is_told_from_rounding_at_any_size_of_count(size):
    X, y, _ = draw()
    want, got = (PoissonRegression().fit(X, t * y).summary() for t in (1, size))
    assert_allclose(got.std_error, want.std_error, rtol=1e-6)
    with pytest.raises(ValueError, match="exact up to rounding"):
        PoissonRegression().fit(X, size * np.exp(X[:, 1])).summary()


def test_a_zero_count_whose_mean_underflows_adds_only_a_degree_of_freedom():
    X, y, _ = draw()
    want = PoissonRegression().fit(X, y).summary().std_error
    got = PoissonRegression().fit(np.r_[X, [[-1e4, 0, 0]]], np.r_[y, 0]).summary()
    assert_allclose(got.std_error, want * (196 / 197) ** 0.5, rtol=1e-6)
