"""The blocked Gram kernel, against the products written out."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook.linalg import gram as kernel
from mlbook.linalg import moments, weighted_gram
from mlbook.linalg.gram import products, shift_full_columns

FORMS = [np.asarray, sparse.csr_array, sparse.csc_array]


def table(share, N=1500, d=50):
    """Mostly zeros, but for a full column far from zero and a constant one."""
    rng = np.random.default_rng(0)
    X = rng.normal(1, size=(N, d)) * (rng.random((N, d)) < share)
    X[:, 3], X[:, 4] = 1e9 + rng.integers(0, 5, N), 0.1
    return X, rng.normal(size=(N, 2)), rng.uniform(0.5, 2, N)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("share", [0.005, 0.3])
@pytest.mark.parametrize("lowered", [0, 1])
def test_products_with_a_shift_a_bias_or_negative_weights(form, share, lowered):
    X, _, c = table(share)
    Z = X - (shift := X.mean(axis=0) + 0.25)
    gram, sums = products(form(X), [np.ones((len(X), 1))], c, shift)
    assert_allclose(np.r_[gram, sums], np.r_[Z.T * c, c[None]] @ Z, atol=1e-9)
    X[:, 3], c = X[:, 3] - 1e9, c - lowered
    A = np.c_[X, np.ones(len(X))]
    want = A.T * c @ A
    assert_allclose(weighted_gram(form(X), c, bias=True), want, atol=1e-9)
    assert_allclose(weighted_gram(form(X), c), want[:-1, :-1], atol=1e-9)
    assert_allclose(weighted_gram(form(X), bias=True), A.T @ A, rtol=1e-9)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("share", [0.005, 0.3])
@pytest.mark.parametrize("weighted", [False, True])
def test_moments_keep_their_digits_beside_a_large_offset(form, share, weighted):
    X, Y, c = table(share)
    c = c if weighted else None
    m = moments(form(X), Y + 1e3, weights=c)
    both = np.c_[X - X[0], Y]
    want = np.cov(both.T, aweights=c, bias=True) * (c.sum() if weighted else len(X))
    assert_allclose(np.c_[m.gram, m.cross], want[:-2], atol=1e-9)
    assert_allclose(m.x_mean, np.average(X, axis=0, weights=c), rtol=1e-12)
    assert_allclose(m.y_mean, np.average(Y, axis=0, weights=c) + 1e3, rtol=1e-14)
    assert not m.gram[4].any()


def test_each_group_of_rows_may_have_its_own_shift():
    X, groups = np.array([[1.0], [2], [11], [14]]), np.eye(2, dtype=bool)[[0, 0, 1, 1]]
    gram, sums = products(X, [groups], None, np.array([[0.0], [10]]))
    assert (gram.tolist(), sums.tolist()) == ([[22]], [[3], [5]])


def test_only_columns_over_half_full_are_shifted_in_store():
    X = sparse.csr_array([[1.0, 1], [2, 2], [3, 0], [0, 0]])
    shifted, rest = shift_full_columns(X, np.array([5.0, 7]))
    assert shifted.toarray().tolist() == [[-4, 1], [-3, 2], [-2, 0], [-5, 0]]
    assert rest.tolist() == [0, 7]


@pytest.mark.parametrize(
    ("N", "offset", "shifted"), [(50, 0, True), (9000, 3, False), (9000, 5.5, True)]
)
def test_one_pass_serves_and_shifts_only_if_it_must(monkeypatch, N, offset, shifted):
    X, shifts = 10 * np.random.default_rng(0).normal(offset, size=(N, 3)), []
    monkeypatch.setattr(
        kernel, "products", lambda *a: shifts.append(a[3] is not None) or products(*a)
    )
    assert_allclose(moments(X, X[:, 0]).gram, N * np.cov(X.T, bias=True))
    assert shifts == [shifted]


@pytest.mark.parametrize(
    ("d", "height"), [(0, 2**16), (1, 2**16), (64, 1024), (999, 256)]
)
def test_blocks_of_rows_fit_the_cache_but_are_never_thin(d, height):
    first, second, *_ = kernel.row_blocks(np.broadcast_to(0.0, (70_000, d)))
    assert (first, second) == (slice(0, height), slice(height, 2 * height))


@pytest.mark.parametrize(
    ("share", "needless"), [(0.005, "dense"), (0.3, "_sparse_products")]
)
def test_only_a_crowded_sparse_table_is_expanded(monkeypatch, share, needless):
    monkeypatch.delattr(kernel, needless)
    X = table(share)[0][:, 5:]
    assert_allclose(weighted_gram(sparse.csr_array(X)), X.T @ X, atol=1e-10)


def test_a_shift_by_groups_follows_the_first_table_beside():
    X, groups = np.array([[1.0], [2], [11], [14]]), np.eye(2)[[0, 0, 1, 1]]
    *_, cross = products(X, [groups, np.ones((4, 2))], None, np.array([[0.0], [10]]))
    assert cross.tolist() == [[8], [8]]


def test_rows_are_taken_from_a_dense_table_or_a_compressed_one():
    X = np.eye(3)
    assert kernel.by_row(X) is X
    assert kernel.by_row(sparse.coo_array(X)).format == "csr"


@pytest.mark.parametrize("N", [100, 200, 300])
def test_moments_of_a_short_broad_table(N):
    X = np.random.default_rng(0).normal(50, size=(N, 200))
    assert_allclose(moments(X, X[:, 0]).gram, N * np.cov(X.T, bias=True), atol=1e-10)


@pytest.mark.parametrize("unit", [2.0**-60, 1.0, 2.0**60])
@pytest.mark.parametrize("first", [-1e30, -1e9, 1e9, 1e30])
def test_a_wild_first_row_of_no_weight_costs_no_digits(first, unit):
    x = np.random.default_rng(0).normal(1e6, size=64)
    X, c = unit * np.r_[first, x][:, None], np.r_[1e-100, np.ones(64)]
    m = moments(X, np.r_[1e9, x - 1e6], weights=c)
    assert m.gram[0, 0] / unit**2 == pytest.approx(64 * x.var(), rel=1e-12)
    assert m.x_mean[0] / unit == pytest.approx(x.mean(), rel=1e-14)
    assert m.y_mean == pytest.approx(np.mean(x - 1e6), abs=1e-14)


def test_a_large_table_is_weighted_without_being_copied():
    X, c = np.ones((50_000, 20)), np.full(50_000, 4.0)
    tracemalloc.start()
    gram = weighted_gram(X, c)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (gram == 200_000).all()
    assert peak < X.nbytes / 2
