"""Elimination of a diagonal block gives the dense answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook.linalg import guarded, schur


@pytest.mark.parametrize(
    ("levels", "left"), [((12,), 1), ((3, 12), 3), ((20, 2, 3), 5)]
)
def test_only_the_columns_outside_the_largest_category_are_factorised(
    monkeypatch, levels, left
):
    rng, sizes, cholesky = np.random.default_rng(0), [], schur.cholesky
    X = np.hstack([np.eye(K)[rng.permutation(120) % K] for K in levels])
    weights, (ridge, b) = rng.uniform(1, 3, 120), rng.uniform(1, 2, (2, sum(levels)))
    monkeypatch.setattr(
        schur, "cholesky", lambda S: sizes.append(len(S)) or cholesky(S)
    )
    expected = np.linalg.solve(X.T * weights @ X + np.diag(ridge), b)
    for table in (X, sparse.csr_array(X)):
        assert_allclose(schur.gram_solver(table, weights, ridge)(b), expected)
    assert sizes == [left]


@pytest.mark.parametrize("n", [1, 2, 7])
@pytest.mark.parametrize("band", [0, 1])
def test_a_banded_system_is_solved_with_one_factorisation(monkeypatch, n, band):
    H, b = (
        3 * np.eye(n) - band * (np.eye(n, k=1) + np.eye(n, k=-1)),
        np.arange(1.0, n + 1),
    )
    solve = schur.by_elimination(sparse.csr_array(H))
    monkeypatch.delattr(guarded, "cholesky")
    assert_allclose(H @ solve(b), b)


def test_a_complement_that_rounding_has_made_singular_is_repaired():
    X, b = sparse.csr_array(np.ones((1, 2))), np.array([3.0, 3.0])
    p = schur.gram_solver(X, np.ones(1), np.full(2, 1e-30))(b)
    assert p.sum() == pytest.approx(3)
