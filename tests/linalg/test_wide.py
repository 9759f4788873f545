"""The span of the rows: the same scores and the same lengths, in fewer columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook.linalg import wide
from mlbook.linalg.wide import CentredRows, solve_by_rows, span_by_gram, span_by_qr


@pytest.mark.parametrize("centre", [False, True])
@pytest.mark.parametrize("offset", [0, 100])
@pytest.mark.parametrize(
    ("shape", "repeats"), [((8, 30), 1), ((8, 30), 2), ((40, 3), 2)]
)
def test_the_reduced_table_is_a_rotation(centre, offset, shape, repeats):
    X = np.tile(np.random.default_rng(0).normal(offset, size=shape), (repeats, repeats))
    L, mean, lift = span_by_gram(X, centre) or span_by_qr(X, centre)
    Z = X - centre * X.mean(axis=0)
    assert_allclose(X - mean, Z, atol=1e-12)
    assert 0 <= L.shape[1] - np.linalg.matrix_rank(Z, tol=1e-8) <= (repeats > 1)
    Q = lift(np.eye(L.shape[1]))
    assert_allclose(Q.T @ Q, np.eye(L.shape[1]), atol=1e-9)
    assert_allclose(L @ Q.T, Z, atol=1e-8)
    assert (span_by_gram(X, centre) is None) == (repeats > 1)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("offset", [0, 1e7])
def test_rows_are_centred_on_their_weighted_mean(form, offset):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 9, (12, 400)) * (rng.random((12, 400)) < 0.03)
    c, alpha, w = rng.uniform(1, 3, 12), rng.normal(size=12), rng.normal(size=400)
    Z = X - np.average(X, axis=0, weights=c)
    rows = CentredRows(form(X + offset * np.eye(400)[7]), True, c)
    assert_allclose(rows.gram()[0], Z @ Z.T, atol=1e-10)
    assert_allclose(rows.combine(alpha), alpha @ Z, atol=1e-12)
    assert_allclose(rows.scores(w), Z @ w, atol=1e-12)


@pytest.mark.parametrize("lam", [0.0, 1e-7])
def test_one_step_of_refinement_wins_back_what_close_rows_lose(lam):
    rng = np.random.default_rng(0)
    U, V = (np.linalg.qr(rng.normal(size=(n, 8)))[0] for n in (8, 20))
    sigma, y = np.geomspace(1, 3e-4, 8), rng.normal(size=8)
    want = V @ (sigma / (sigma**2 + lam) * (y @ U))
    w, w_0 = solve_by_rows(U * sigma @ V.T, y, lam, centre=False)
    assert_allclose(np.append(w, w_0), [*want, 0], 0, 2e-12 * np.abs(want).max())


@pytest.mark.parametrize("gap", [1.0, 1e-3])
@pytest.mark.parametrize("lam", [0.0, 1e-6])
def test_the_origin_of_the_targets_moves_only_the_bias(lam, gap):
    rng = np.random.default_rng(0)
    X, y, c = rng.normal(size=(8, 20)), rng.integers(-9, 9, 8), rng.uniform(1, 3, 8)
    X[1] = X[0] + gap * X[1]
    w, w_0 = solve_by_rows(X, 1.0 * y, lam, True, c)
    far, far_0 = solve_by_rows(X, y + 1e12, lam, True, c)
    assert_allclose(far, w, rtol=0, atol=1e-10 * np.abs(w).max())
    assert far_0 == pytest.approx(w_0 + 1e12, rel=1e-14)


def test_filling_the_gap_that_centring_leaves_costs_no_conditioning(monkeypatch):
    monkeypatch.delattr(CentredRows, "scores")  # only refinement asks for them
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 600)), rng.normal(size=200)
    w, w_0 = solve_by_rows(X, y, 0.0, centre=True)
    assert_allclose(X @ w + w_0, y, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("steps", "trusted"), [(1, False), (1000, True)])
def test_rows_that_differ_only_in_their_last_bit_are_not_trusted(steps, trusted):
    bits = np.random.default_rng(0).integers(0, 2, (4, 30))
    X = 1e12 + steps * np.spacing(1e12) * bits
    assert (span_by_gram(X, True) is not None) == trusted


def test_two_centred_rows_span_a_line_and_one_spans_nothing():
    X = np.array([[1.0, 2, 3], [7, 10, 3]])  # ten apart
    assert_allclose(np.abs(span_by_gram(X, True).L), [[5], [5]])
    assert span_by_gram(X[:1], True) is None


def test_a_tall_table_is_reduced_before_its_columns_are_pivoted(monkeypatch):
    heights, qr = [], wide.qr
    monkeypatch.setattr(wide, "qr", lambda R, **k: heights.append(len(R)) or qr(R, **k))
    X = np.random.default_rng(0).normal(size=(1000, 3))
    L = span_by_qr(X, False).L
    assert_allclose(L[:9] @ L[:9].T, X[:9] @ X[:9].T, atol=1e-12)
    assert max(heights) < 100
