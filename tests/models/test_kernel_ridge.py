"""Kernel ridge regression beside its bordered system, and beside refitting."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from mlbook import KernelRidge

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(25, 2)) + 50, rng.normal(size=(7, 2)) + 50
y = np.sin(2 * X[:, 0]) + 0.3 * rng.normal(size=25) + 100
both = pytest.mark.parametrize(
    "k", [None, rng.uniform(0.2, 4, 25)], ids=["", "weights"]
)


def bordered(X, y, k, lam, new):
    K, one = np.exp(-0.4 * cdist(X, X) ** 2), np.ones((len(X), 1))
    M = np.block([[K + np.diag(lam / k), one], [one.T, 0]])
    *c, w_0 = np.linalg.solve(M, np.r_[y, 0])
    return np.exp(-0.4 * cdist(new, X) ** 2) @ c + w_0


@both
def test_one_penalty(k):
    model = KernelRidge(0.3, 0.4).fit(X, y, sample_weight=k)
    expected = bordered(X, y, np.ones(25) if k is None else k, 0.3, NEW)
    assert_allclose(model.predict(NEW), expected, atol=1e-10, rtol=0)
    assert (model.lam_, model.loo_mse_) == (0.3, None)


@both
def test_leave_one_out_equals_refitting(k):
    lams = [30, 0.1, 1e-6, 3]
    model = KernelRidge(lams, 0.4).fit(X, y, sample_weight=k)
    k, others = np.ones(25) if k is None else k, ~np.eye(25, dtype=bool)
    misses = [
        [bordered(X[r], y[r], k[r], lam, X[~r])[0] for r in others] - y for lam in lams
    ]
    assert_allclose(model.loo_mse_, np.square(misses) @ k / k.sum(), rtol=1e-6)
    assert model.lam_ == lams[np.argmin(np.square(misses) @ k)] != lams[0]
    assert_allclose(
        model.predict(NEW), bordered(X, y, k, model.lam_, NEW), atol=1e-9, rtol=0
    )


def test_the_fit_keeps_its_own_rows():
    rows = X.copy()
    model = KernelRidge().fit(rows, y)
    before, rows[:] = model.predict(NEW), 0
    assert_allclose(model.predict(NEW), before)


def test_the_smallest_penalty_copes_with_repeated_rows():
    model = KernelRidge(6e-12, 50).fit(np.r_[X, X], np.r_[y - 1, y + 1])
    assert_allclose(model.predict(X), y, atol=1e-2)


@pytest.mark.parametrize(
    ("lam", "N", "message"),
    [
        (0, 9, "lam must be finite and positive"),
        ([1, -1], 9, "lam must be finite and positive"),
        ([], 9, "flat list"),
        ([[1.0]], 9, "flat list"),
        ([1, 2], 1, "two rows"),
        ([1, 1e-13], 9, "rounding error.*9e-13"),
        (1, 10**6, "8,000.0 GB.*RandomFourierFeatures"),
        ([1], 10**6, "24,000.0 GB.*RandomFourierFeatures"),
    ],
)
def test_refusals(lam, N, message):
    with pytest.raises(ValueError, match=message):
        KernelRidge(lam).fit(np.zeros((N, 1)), np.zeros(N))


def test_of_two_rows_each_predicts_the_other():
    assert_allclose(KernelRidge([0.1, 5]).fit([[0], [1]], [1, 4]).loo_mse_, 9)


def test_only_the_ratio_of_the_penalty_to_the_weights_matters():
    model = KernelRidge(3e7, 0.4).fit(X, y, sample_weight=np.full(25, 1e8))
    assert_allclose(model.predict(NEW), bordered(X, y, np.ones(25), 0.3, NEW))


@pytest.mark.parametrize(("lam", "matrices"), [(1.0, 1), ([1.0, 2.0], 3)])
def test_a_fit_takes_the_memory_that_it_asks_for(lam, matrices):
    rows = np.random.default_rng(0).normal(size=(400, 2))
    tracemalloc.start()
    KernelRidge(lam).fit(rows, rows[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (matrices + 0.7) * 8 * 400**2
