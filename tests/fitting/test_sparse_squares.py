"""Conjugate gradients on sparse tables, against the dense formulas."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mlbook import LinearRegression, Ridge
from mlbook.fitting import sparse_squares
from mlbook.fitting.sparse_squares import by_iteration


def words(N, d):
    """Counts of a few common words and many rare ones, two targets, and weights."""
    rng = np.random.default_rng(0)
    places = np.arange(N).repeat(12), (d ** rng.random(12 * N)).astype(int) - 1
    X = sparse.csr_array((np.ones(12 * N), places), shape=(N, d))
    Y = X @ rng.normal(size=(d, 2)) + rng.normal(5, size=(N, 2))
    return X, Y, rng.uniform(1, 9, N)


def shortest(X, Y, lam, c, centre=True):
    x_mean, y_mean = (centre * np.average(M, axis=0, weights=c) for M in (X, Y))
    root = np.sqrt(c)[:, None]
    U, sigma, V_T = np.linalg.svd(root * (X - x_mean), full_matrices=False)
    gain = np.divide(sigma, sigma**2 + lam, out=0 * sigma, where=sigma > 1e-6)
    w = V_T.T @ (gain[:, None] * (U.T @ (root * (Y - y_mean))))
    return w, y_mean - x_mean @ w


@pytest.fixture
def products(monkeypatch):
    """Iterate on tables of any width, and list the products of each run."""
    counts, run = [], sparse_squares.conjugate_gradients

    def counted(*arguments):
        p, count = run(*arguments)
        counts.append(int(count))
        return p, count

    monkeypatch.setattr(sparse_squares, "conjugate_gradients", counted)
    monkeypatch.setattr(sparse_squares, "MANY", 0)
    return counts


@pytest.mark.parametrize("shape", [(400, 140), (60, 300)])
@pytest.mark.parametrize("lam", [0.0, 0.01, 3.0, 1e9])
@pytest.mark.parametrize("centre", [True, False])
def test_the_fit_is_that_of_the_dense_table(products, shape, lam, centre):
    X, Y, c = words(*shape)
    X = sparse.hstack([X, X[:, :3], np.full((len(Y), 1), 0.1)], "csc")
    want = shortest(X.toarray(), Y, lam, c, centre)
    for got, right in zip(by_iteration(X, Y, lam, centre, c), want, strict=True):
        assert_allclose(got, right, atol=1e-5 * np.abs(right).max())


@pytest.mark.parametrize("lam", [0.0, 1.0])
@pytest.mark.parametrize("unit", [1e-7, 1.0, 1e7])
def test_a_full_column_may_have_any_unit_and_origin(products, lam, unit):
    X, Y, _ = words(400, 140)
    x = np.arange(400.0) % 7
    X = sparse.hstack([X, unit * (2.0**30 + x)[:, None]], "csr")
    y = Y[:, 0] + 3 * x
    w, w_0 = by_iteration(X, y, lam, True, None)
    assert_allclose(X @ w + w_0, Ridge(lam).fit(X.toarray(), y).predict(X), atol=1e-4)


@pytest.mark.parametrize(("shape", "most"), [((3000, 300), 25), ((500, 5000), 65)])
def test_preconditioning_keeps_the_products_few(products, shape, most):
    X, Y, _ = words(*shape)
    Ridge().fit(X, Y[:, 0])
    assert len(products) == 1
    assert products[0] <= most


@pytest.mark.parametrize(("lam", "most"), [(1.0, 128), (0.0, 1000)])
def test_a_table_of_few_columns_is_left_to_the_factorisation(lam, most):
    X, Y, _ = words(40, most + 1)
    assert by_iteration(X, Y, lam, True, None)
    assert by_iteration(X[:, 1:], Y, lam, True, None) is None
    assert by_iteration(X.toarray(), Y, lam, True, None) is None


def test_a_penalised_bias_is_one_more_weight():
    X, Y, c = words(60, 300)
    fit = Ridge(2.0, penalize_bias=True).fit(X, Y, c)
    want = shortest(np.c_[X.toarray(), np.ones(60)], Y, 2.0, c, centre=False)[0]
    assert_allclose(np.c_[fit.coef_, fit.intercept_], want.T, atol=1e-5)


def test_an_iteration_that_stalls_is_rescued_or_reported(monkeypatch):
    monkeypatch.setattr(sparse_squares, "MAX_PRODUCTS", 1)
    X, Y, c = words(60, 300)
    assert_allclose(
        Ridge().fit(X, Y, c).coef_.T, shortest(X.toarray(), Y, 1, c)[0], atol=1e-9
    )
    with pytest.warns(ConvergenceWarning, match="stopped short"):
        Ridge().fit(*words(60, 3001))


def test_a_table_of_zeros_predicts_the_mean_and_a_gap_is_named():
    X, y = sparse.csr_array((3, 2000)), [1.0, 2, 6]
    for model in (Ridge(), LinearRegression()):
        assert_allclose(model.fit(X, y).predict(X), 3)
        with pytest.raises(ValueError, match="NaN"):
            model.fit(sparse.hstack([X, np.array([[1], [np.nan], [2]])]), y)


def test_only_a_factorised_fit_has_a_rank_and_a_summary():
    X, Y, _ = words(400, 20)
    few = LinearRegression().fit(X[:, :9], Y[:, 0])
    assert_allclose(
        few.summary(), LinearRegression().fit(X.toarray()[:, :9], Y[:, 0]).summary()
    )
    X, Y, _ = words(40, 1001)
    assert few.fit(X, Y[:, 0]).rank_ is None
    with pytest.raises(ValueError, match="toarray"):
        few.summary()


@pytest.mark.parametrize("model", [Ridge(), LinearRegression()])
def test_a_sparse_table_stays_sparse(model):
    X, Y, _ = words(300, 20_000)
    tracemalloc.start()
    model.fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 300 * 20_000 / 10


def test_scaling_evens_out_the_diagonal_but_spares_the_shortest_weights():
    X, squares = sparse.csr_array(np.full((10, 4), 2.0)), np.array([4, 9, 0, 1e8])
    for s in sparse_squares._preconditioners(X, squares, 3.0):
        assert_allclose(s**2 * (squares + 3), [1, 1, 0, 1])
    alike, *_, last = sparse_squares._preconditioners(X, squares, 0.0)
    assert_allclose(alike, [1 / 200, 1 / 200, 0, 1e-4])  # 200 is sqrt(1000 * 10 * 4)
    assert_allclose(last**2 * squares, [1, 1, 0, 1])


@pytest.mark.parametrize("lam", [0.0, 1e-3, 1e3])
def test_a_change_of_units_costs_no_products(products, lam):
    X, Y, c = words(400, 140)
    by_iteration(X, Y[:, 0], lam, True, c)
    plain = products.copy()
    by_iteration(X * 2.0**20, Y[:, 0] * 2.0**-30, lam * 2.0**50, True, c * 2.0**10)
    assert products == 2 * plain
    assert len(plain) <= 2


@pytest.mark.parametrize("lam", [0.0, 3.0])
def test_the_origin_of_the_target_changes_no_weight(products, lam):
    X, Y, c = words(400, 140)
    far = Y + 2.0**48
    want = shortest(X.toarray(), far - 2.0**48, lam, c)[0]
    assert_allclose(by_iteration(X, far, lam, True, c)[0], want, atol=1e-4)


@pytest.mark.parametrize("lam", [0.0, 1.0])
def test_small_units_do_not_make_a_stalled_fit_look_finished(
    monkeypatch, products, lam
):
    monkeypatch.setattr(sparse_squares, "MAX_PRODUCTS", 1)
    X, Y, _ = words(400, 140)
    assert by_iteration(X * 1e-6, Y, lam * 1e-12, True, None) is None


def test_ridge_certifies_at_once_a_target_that_no_column_explains(products):
    X, Y, _ = words(200, 140)
    y = np.r_[Y[:, 0], -Y[:, 0]]
    w, _ = by_iteration(sparse.vstack([X, X], "csr"), y, 100.0, True, None)
    assert not w.any()
    assert not products


def test_large_weights_that_cancel_are_certified(products):
    X, Y, _ = words(400, 20)
    x = X[:, [0]].toarray()
    X = sparse.hstack([X, x + 1e-4 * np.sin(np.arange(400))[:, None]], "csr")
    Y = Y + 100 * np.sin(np.arange(400))[:, None]
    want = shortest(X.toarray(), Y, 0.0, np.ones(400))[0]
    w, _ = by_iteration(X, Y, 0.0, True, None)
    assert_allclose(w, want, atol=1e-5 * np.abs(want).max())


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(1e-14)])
@pytest.mark.parametrize("share", [0, 1e-13, 1e-12, 1e-11, 1e-9, 1e-6])
def test_groups_that_explain_next_to_nothing_get_next_to_no_weight(model, share):
    rng, K = np.random.default_rng(0), 1200
    X = sparse.vstack([sparse.eye_array(K)] * 3, format="csr")
    noise, effects = rng.normal(size=(3, K)), share * rng.normal(size=K)
    model.fit(X, (noise - noise.mean(axis=0) + effects).ravel())
    assert_allclose(model.coef_, effects - effects.mean(), atol=1e-11)
