"""The least-squares classifier, against scikit-learn and its invariances."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import RidgeClassifier

from mlbook import LeastSquaresClassifier


def draw(seed, N=40, d=3):
    rng = np.random.default_rng(seed)
    y = np.resize([1.0, -1, -1], N)
    return rng, rng.normal(size=(N, d)) + np.outer(y, rng.normal(size=d)), y


@pytest.mark.parametrize("K", [2, 4])
@pytest.mark.parametrize("lam", [1e-3, 50])
@pytest.mark.parametrize("d", [3, 70])
def test_agrees_with_scikit_learn(K, lam, d):
    _, X, _ = draw(1, d=d)
    y = np.array(list("dbca"))[np.arange(len(X)) % K]
    ours = LeastSquaresClassifier(lam).fit(X, y)
    peer = RidgeClassifier(lam, solver="svd").fit(X, y)
    assert_allclose(ours.decision_function(X), peer.decision_function(X), atol=1e-9)
    assert_array_equal(ours.predict(X), peer.predict(X))


@pytest.mark.parametrize("K", [2, 3])
def test_units_and_redundant_columns_change_no_score(K):
    _, X, _ = draw(2)
    y = np.arange(len(X)) % K
    raw = np.c_[X * [1e-9, 1, 1e8] + [0, 1e5, 1e12], X[:, 0], np.full(len(X), 7.3)]
    assert_allclose(
        LeastSquaresClassifier().fit(raw, y).decision_function(raw),
        LeastSquaresClassifier().fit(X, y).decision_function(X),
        atol=1e-8,
    )


@pytest.mark.parametrize("lam", [-1, np.nan, np.inf])
def test_bad_penalty_is_refused(lam):
    with pytest.raises(ValueError, match="lam"):
        LeastSquaresClassifier(lam).fit(*draw(0)[1:])


def test_a_sparse_table_gives_the_same_scores():
    _, X, y = draw(3)
    X[X < 0] = 0
    want = RidgeClassifier(2.0).fit(X, y).decision_function(X)
    rows = sparse.csr_array(X)
    model = LeastSquaresClassifier(2.0).fit(rows, y)
    assert_allclose(model.decision_function(rows), want)
