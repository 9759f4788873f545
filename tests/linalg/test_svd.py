"""Each route to the thin SVD gives the SVD, and the cheapest that is safe is taken."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook import RidgeCV
from mlbook.linalg import svd


def table(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(2, size=(6, 12) if "wide" in kind else (20, 4))
    if "repeated" in kind:
        X[:, 1] = X[:, 0]
    if "near" in kind:
        X[:, 1] = X[:, 0] + 1e-5 * X[:, 1]
    if "scales" in kind:
        X[:, 2] *= 1e-4
    if "twins" in kind:
        X[1] = X[0]
    return X, rng.uniform(1, 3, len(X))


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize(
    ("kind", "rank", "needless"),
    [
        ("plain", 4, "gram_basis _by_qr _by_rows"),
        ("repeated", 3, "gram_basis _by_qr"),
        ("scales", 4, "_by_qr dgejsv"),
        ("repeated scales", 3, "_by_qr"),
        ("near", 4, "dgejsv"),
        ("wide", 5, "_by_qr _by_columns"),
        ("wide twins", 4, "dgejsv"),
    ],
)
def test_the_factors_give_back_the_table(monkeypatch, form, kind, rank, needless):
    for name in needless.split():
        monkeypatch.delattr(svd, name)
    X, c = table(kind)
    c /= c.mean()
    U, sigma, lift, mean = svd.centred_svd(form(X), c)
    Z, V = np.sqrt(c)[:, None] * (X - c @ X / len(X)), lift(np.eye(rank))
    assert_allclose(mean, c @ X / len(X))
    assert_allclose(sigma, np.linalg.svd(Z, compute_uv=False)[:rank], rtol=1e-9)
    assert_allclose([U.T @ U, V.T @ V], [np.eye(rank)] * 2, atol=1e-9)
    assert_allclose(U * sigma @ V.T, Z, atol=1e-11)


@pytest.mark.parametrize("centre", [False, True])
def test_the_projection_leaves_the_least_squares_error(centre):
    X, c = table("repeated")
    c, Y = c / c.mean(), np.c_[np.sin(np.arange(20)), np.arange(20)]
    sigma, V, beta, floor, mean = svd.projected_svd(X, Y, centre, c)
    Z, T = (np.sqrt(c)[:, None] * (M - centre * c @ M / 20) for M in (X, Y))
    w = np.linalg.lstsq(Z, T)[0]
    assert_allclose(V / sigma @ beta, w)
    assert_allclose(floor, np.square(Z @ w - T).sum(axis=0))
    assert_allclose(mean, centre * c @ X / 20)


def precise(X):
    """The centred table's singular values and right vectors, in long arithmetic."""
    with mpmath.workdps(700):
        Z = np.vectorize(mpmath.mpf)(X)
        _, sigma, Vt = mpmath.svd_r(
            mpmath.matrix((Z - Z.sum(axis=0) / len(Z)).tolist())
        )
    return np.array(sigma.tolist(), float)[:, 0], np.array(Vt.tolist(), float).T


@pytest.mark.parametrize("unit", [1e-60, 1.0, 1e60])
@pytest.mark.parametrize(
    "sizes", [(1, 1e-30, 1, 1), (1, 1e-20, 1e20, 1e10), (1, 1e-100, 1e100, 1e-50)]
)
def test_columns_of_any_sizes_keep_every_singular_value_and_weight(sizes, unit):
    X = table("plain")[0] * sizes * unit
    thin, (sigma, V) = svd.centred_svd(X), precise(X)
    assert_allclose(thin.sigma, sigma, rtol=1e-11)
    assert_allclose(np.abs(thin.lift(np.eye(4))), np.abs(V), rtol=1e-8)


@pytest.mark.parametrize("sizes", [(1e200, 1, 1e-200, 1), (1e300, 1, 1e-100, 1)])
def test_columns_at_both_ends_of_floating_point_keep_their_singular_values(sizes):
    X = table("plain")[0] * sizes
    assert_allclose(svd.centred_svd(X).sigma, precise(X)[0], rtol=1e-11)


@pytest.mark.parametrize("unit", [1e-100, 1.0, 1e100])
def test_a_huge_column_keeps_its_least_squares_weight_beside_minute_ones(unit):
    X, y = table("plain")[0], np.sin(np.arange(20))
    want = np.linalg.lstsq(X, y)[0]
    for sizes in unit * 10.0 ** np.random.default_rng(0).integers(-40, 40, (15, 4)):
        sigma, V, beta, *_ = svd.projected_svd(X * sizes, y[:, None], False)
        assert_allclose(V @ (beta[:, 0] / sigma) * sizes, want, rtol=1e-9)


def test_wide_rows_that_nearly_repeat_keep_their_small_singular_value():
    X = table("wide")[0]
    X[1] = X[0] + 1e-3 * X[1]
    want = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:5]
    assert_allclose(svd.centred_svd(X).sigma, want, rtol=5e-12)


def test_a_large_offset_costs_nearly_dependent_columns_no_digits():
    X = np.random.default_rng(0).integers(-(10**8), 10**8, (21, 3))
    X[:, 1] = X[:, 0] + X[:, 1] // 10**5
    want = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    assert_allclose(svd.centred_svd(X + 1.5 * 2.0**52).sigma, want, rtol=1e-9)


def test_a_full_set_of_sparse_indicators_needs_only_the_eigenvectors(monkeypatch):
    monkeypatch.delattr(svd, "gram_basis")
    X = np.eye(4)[np.arange(20) % 4]
    assert_allclose(svd.centred_svd(sparse.csr_array(X)).sigma, [5**0.5] * 3)


def test_a_column_near_the_largest_float_is_as_free_of_penalty_as_a_merely_huge_one():
    X, y = np.random.default_rng(0).normal(2, size=(20, 4)), np.sin(np.arange(20))
    tables = X * [1e303, 1, 1, 1], X * [1e9, 1, 1, 1]
    assert_allclose(*(RidgeCV([1e-3]).fit(Z, y).predict(Z) for Z in tables), atol=1e-9)
