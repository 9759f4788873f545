"""When a Cholesky factor is trusted, and what stands in for it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.linalg.guarded import gram_root, solve_positive, trusted_factor


@pytest.mark.parametrize("n", [5, 80])
def test_the_inflation_is_the_sum_of_the_variance_inflation_factors(n):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(200, n)) + rng.normal(size=(200, 1))) * np.geomspace(
        1, 1e9, n
    )
    H, size = X.T @ X, np.linalg.norm(X, axis=0)
    R, F, loss = trusted_factor(H)
    assert_allclose(R.T @ R, H)
    assert_allclose((X @ F).T @ (X @ F), np.eye(n), atol=1e-12)
    assert loss == pytest.approx(np.linalg.inv(H / np.outer(size, size)).trace())
    assert trusted_factor(H, limit=0.99 * loss) is None
    assert trusted_factor(H, blur=1.01 * size**2 / loss) is None
    assert trusted_factor(H, blur=0.99 * size**2 / loss, limit=1.01 * loss)
    assert trusted_factor(H - 0.9 * np.diag(size**2)) is None


@pytest.mark.parametrize("entry", [0, 1e-250, 1e250, np.inf, np.nan])
def test_squares_near_the_ends_of_floating_point_are_not_trusted(entry):
    assert trusted_factor(np.diag([1.0, entry])) is None


@pytest.mark.parametrize("heavy", [1.0, 1e14, 1e20])
def test_a_root_keeps_the_diagonal_that_a_heavy_row_would_drown(heavy):
    R = gram_root(np.array([[1.0, 1.0]]), np.array([heavy]), np.array([0.1, 0.1]))
    assert np.sum((R @ [1, -1]) ** 2) == pytest.approx(0.2, rel=1e-5)
    assert np.sum((R @ [1, 1]) ** 2) == pytest.approx(4 * heavy + 0.2)


def test_a_matrix_that_is_not_definite_is_repaired():
    H = np.array([[4.0, 8, 0], [8, 4, 0], [0, 0, 0]])  # eigenvalues 12, -4 and 0
    assert_allclose(solve_positive(H, np.array([3.0, 1, 7])), [5 / 12, -1 / 12, 7])
    step = solve_positive(np.ones((2, 2)), np.array([1.0, -1]))
    assert_allclose(step, [1e13, -1e13])
    assert np.isnan(solve_positive(np.diag([-1, np.inf]), np.ones(2))).all()


@pytest.mark.parametrize("unit", [1e-40, 1.0, 1e40])
@pytest.mark.parametrize(("heavy", "by_qr"), [(1.0, False), (1e14, True)])
def test_a_root_is_left_to_qr_only_when_it_must_be_in_any_unit(
    monkeypatch, heavy, by_qr, unit
):
    if not by_qr:
        monkeypatch.delattr(np.linalg, "qr")
    R = gram_root(np.ones((1, 2)), np.array([heavy * unit]), np.full(2, 0.1 * unit))
    assert np.sum((R @ [1, -1]) ** 2) / unit == pytest.approx(0.2, rel=1e-5)
