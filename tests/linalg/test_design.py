"""The design matrix's products, against those of the matrix written out."""

import tracemalloc
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook.linalg.design import Design, thinned

FORMS = [np.array, sparse.csr_array, sparse.csc_array]


def table(N=30):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, 5)) * (rng.random((N, 5)) < 0.4)
    X[:, 1], X[:, 2], X[:, 3] = 1e9 + np.arange(N), 7.3, 0
    return rng, X


@pytest.mark.parametrize("N", [30, 9000])
@pytest.mark.parametrize("form", FORMS)
def test_weighted_products(form, N):
    rng, X = table(N)
    A, k = np.c_[X, np.ones(N)], rng.integers(1, 4, N).astype(float)
    design, Theta, C = Design(form(X), k), rng.random((2, 6)), rng.random((2, N))
    for theta, c in ((Theta, C), (Theta[0], C[0])):
        assert_allclose(design.scores(theta), theta @ A.T)
        assert_allclose(design.row_sum(c), (c * k) @ A)
        assert_allclose(design.squares(c), (c * k) @ A**2)
    assert_allclose(design.gram(C[0] - 0.2), (A.T * k * (C[0] - 0.2)) @ A)
    rows = np.array([4, 4, 9])
    assert_allclose(design.take(rows).row_sum(np.ones(3)), k[rows] @ A[rows])


def test_each_point_of_a_stack_has_its_own_rows_and_weights():
    rng, X = table()
    design, rows = Design(X, rng.random(30)), rng.integers(30, size=(4, 7))
    for shape in ((4,), (4, 3)):
        theta, c = rng.random((*shape, 6)), rng.random((*shape, 7))
        stack, alone = design.take(rows), design.take(rows[2])
        assert_allclose(stack.scores(theta)[2], alone.scores(theta[2]))
        assert_allclose(stack.row_sum(c)[2], alone.row_sum(c[2]))


def test_a_design_is_a_fixed_object_that_may_be_a_key():
    _, X = table()
    design = Design(X)
    assert len({design, design, Design(X.copy())}) == 2
    assert design.take(np.zeros((4, 7), int)).shape == (7, 5)
    with pytest.raises(FrozenInstanceError):
        design.X = 2 * X  # what it has cached would be stale


@pytest.mark.parametrize(("N", "d", "kept"), [(30, 5, True), (100_000, 1, False)])
def test_the_column_of_ones_is_stored_only_beside_a_small_table(N, d, kept):
    design, rows = Design(np.full((N, d), 3.0)), slice(2, 9)
    assert design.block(rows).tolist() == [[3] * d + [1]] * 7
    assert np.shares_memory(design.block(rows), design.block(rows)) == kept


@pytest.mark.parametrize("N", [40, 600])
def test_a_table_of_indicators_is_thinned_to_the_entries_that_are_not_zero(N):
    X = np.eye(200)[np.arange(N) % 200] * (-1.0) ** np.arange(200)
    X[0] = 1  # one row does not speak for the rest
    thin = thinned(X, broad=10)
    assert thin.nnz == np.count_nonzero(X)
    assert (thin.toarray() == X).all()
    assert isinstance(thinned(1 - X, broad=10), np.ndarray)


@pytest.mark.parametrize("order", "CF")
def test_a_few_rows_are_taken_without_a_copy_of_the_rest(order):
    X = np.arange(200_000.0).reshape((-1, 10), order=order)
    tracemalloc.start()
    taken = Design(X).take(np.array([7, 3]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert taken.X.tolist() == [X[7].tolist(), X[3].tolist()]
    assert peak < X.nbytes / 100
