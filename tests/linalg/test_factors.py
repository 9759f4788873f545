"""Both routes to a basis find the relations, and the shortest weights obey them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.linalg import least_squares, moments
from mlbook.linalg.factors import (
    _sparse_relations,
    gram_basis,
    independent_columns,
    least_norm,
    triangle,
)


def table(near=1.0):
    """Three independent columns, a combination of two of them, and a constant."""
    X = np.random.default_rng(0).normal(size=(50, 3))
    X[:, 2] = X[:, 1] + near * X[:, 2]
    return np.c_[X * [1, 1e3, 1], 2 * X[:, 0] - X[:, 1] + 7, np.full(50, 0.1)]


def by_gram(X):
    x_mean, _, gram, _ = moments(X, X[:, 0])
    return gram_basis(X, x_mean, gram)


def by_qr(X):
    mean = X[0] + (X - X[0]).mean(axis=0)
    return independent_columns(triangle(X, X[:, :0], np.ones(5), mean), mean, len(X))


@pytest.mark.parametrize("route", [by_gram, by_qr])
def test_a_basis_whitens_the_kept_columns_and_gives_the_rest(route):
    X = table()
    Z, (kept, rest, T, _, F, blur, inflation) = X - X.mean(axis=0), route(X)
    assert sorted([*kept, *rest]) == [0, 1, 2, 3, 4]
    assert_allclose((Z @ F).T @ (Z @ F), np.eye(3), atol=1e-12)
    assert_allclose(Z[:, kept] @ T, Z[:, rest], atol=1e-10)
    assert np.count_nonzero(T) == 2  # rounding ties no other column in
    assert inflation == pytest.approx(np.linalg.inv(np.corrcoef(X.T[kept])).trace())
    assert_allclose(np.log10(blur[:3] / np.linalg.norm(Z, axis=0)[:3]), -13.6, atol=0.1)


def test_relations_among_ill_conditioned_columns_are_left_to_qr():
    X = table(near=1e-3)
    assert by_gram(X) is None
    assert len(by_qr(X).kept) == len(by_gram(X[:, [0, 1, 2, 4]]).kept) == 3


@pytest.mark.parametrize("size", [0.0, 1.0, 1e5])
def test_least_norm_is_the_pseudoinverse(size):
    rng = np.random.default_rng(1)
    T, b = size * rng.normal(size=(3, 2)), rng.normal(size=(3, 2))
    kept, rest = np.array([4, 0, 2]), np.array([3, 1])
    w = least_norm(b, kept, rest, T)
    assert_allclose(w[[4, 0, 2, 3, 1]], np.linalg.pinv(np.c_[np.eye(3), T]) @ b, 1e-7)
    assert (kept.tolist(), rest.tolist()) == ([4, 0, 2], [3, 1])


@pytest.mark.parametrize(("noise", "exact"), [(0, True), (1e-10, False)])
@pytest.mark.parametrize("near", [1.0, 1e-6])
def test_a_fit_is_exact_if_rounding_explains_its_residual(noise, exact, near):
    X = table(near)[:, :3]
    y = X @ [1, 1e-3, 1] + 2 + noise * np.sin(np.arange(50))
    assert least_squares(X, y).exact is exact


@pytest.mark.parametrize("columns", [[0, 1, 2], [0, 1, 2, 3, 4], [0, 4], [0, 0, 0]])
def test_the_gram_matrix_gives_a_basis_of_any_rank_and_no_q(columns):
    X = table()[:, columns]
    kept, rest, T, Q, *_ = by_gram(X)
    r = np.linalg.matrix_rank(X - X[0], tol=1e-8)
    assert sorted([*kept, *rest]) == list(range(len(columns)))
    assert (T.shape, Q.shape) == ((r, len(columns) - r), (0, r))


@pytest.mark.parametrize("seed", range(4))
def test_totals_of_correlated_columns_need_no_qr(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 20)) + rng.normal(size=(200, 1))
    basis = by_gram(np.c_[X, X @ rng.normal(size=(20, 10))])
    assert len(basis.kept) == 20


@pytest.mark.parametrize(("gap", "rank"), [(0.6, 1), (1.7, 2), (2.5, 2)])
def test_a_column_is_independent_if_it_stands_more_than_its_blur_from_the_rest(
    gap, rank
):
    N = 400
    u, v = np.tile([[1.0, -1, 1, -1], [1, 1, -1, -1]], N // 4) / N**0.5
    blur = independent_columns(u[:, None], np.zeros(1), N).blur[0]
    X = np.c_[u, u + gap * blur * v]
    assert len(independent_columns(X, np.zeros(2), N).kept) == rank
    assert (by_gram(X) is None) == (rank == 2)


@pytest.mark.parametrize(("N", "d"), [(2, 4), (600, 4), (600, 150)])
def test_a_triangle_has_the_tables_gram_matrix_and_no_more_rows(N, d):
    A = np.random.default_rng(0).normal(size=(N, d + 1))
    R = triangle(A[:, :d] * 8, A[:, d:], np.full(d, 8.0), None)
    assert R.shape == (min(N, d + 1), d + 1)
    assert_allclose(np.triu(R).T @ R, A.T @ A, atol=1e-10)


@pytest.mark.parametrize(
    ("entry", "gap", "dropped", "refits"),
    [
        (5e-7, 1.0, True, 0),  # the relation holds without it
        (1.5e-6, 0.1, True, 1),  # it holds once the partner has made up the loss
        (1.5e-6, 1.0, False, 1),  # the partner cannot
        (0.5, 1e-7, False, 0),  # this is a third of the relation
    ],
)
def test_a_slight_entry_leaves_a_relation_that_can_do_without_it(
    monkeypatch, entry, gap, dropped, refits
):
    calls, lstsq = [], np.linalg.lstsq
    monkeypatch.setattr(
        np.linalg, "lstsq", lambda *a, **k: calls.append(a) or lstsq(*a, **k)
    )
    R = 1e6 * np.array([[1, (1 - gap**2) ** 0.5], [0, gap]])  # `gap` is a sine
    C = R @ [[1], [entry]]
    T = _sparse_relations(R, C, reach=np.array([0, 2 * entry]))
    assert np.linalg.norm(R @ T - C) <= 1
    assert (T[1, 0] == 0, len(calls)) == (dropped, refits)


def test_the_rounding_of_an_exchange_does_not_pass_for_a_relation():
    for u, v in np.random.default_rng(0).integers(1, 99, (60, 2, 3)):
        T, b = 2.0**60 * np.outer(u, v), np.array([[1.0], [-2], [3]])
        w = least_norm(b, np.arange(3), np.arange(3, 6), T)[:, 0]
        share = u @ b / (u @ u)  # the long columns take all of `b` that lies along `u`
        assert_allclose(w[:3], b[:, 0] - share * u, atol=1e-12)
        assert_allclose(w[3:] * 2.0**60, share * v / (v @ v), atol=1e-12)
