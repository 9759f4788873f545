"""A row of missing-value codes gives the right fit or a warning, never a wrong one."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mlbook import LogisticRegression, SquaredHingeSVM
from mlbook.fitting.outliers import overwhelmed
from mlbook.losses import Logistic, Softmax, TruncatedQuadratic
from mlbook.optimize import Status
from mlbook.risk import Risk


def table(d, K=2):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(60, d)) + 1) * (rng.random((60, d)) < 0.5)
    return X, (X[:, :K] + rng.gumbel(size=(60, K))).argmax(axis=1)


@pytest.mark.parametrize("d", [4, 250, 2000])
@pytest.mark.parametrize("code", [1e9, 1e12])
def test_a_sparse_row_of_codes_on_the_wrong_side_makes_the_weights_sum_to_zero(d, code):
    X, y = table(d)
    rest = LogisticRegression(0.1 * 61 / 60)
    side = int(rest.fit(X, y).coef_.sum() < 0)
    held = rest.fit(X - X.mean(axis=1, keepdims=True), y)
    rows = sparse.csr_array(np.r_[X, [[code] * d]])
    model = LogisticRegression(0.1).fit(rows, np.r_[y, side])
    assert model.result_.value == pytest.approx(held.result_.value * 60 / 61, rel=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("model", "K"),
    [
        (LogisticRegression(0.1), 2),
        (LogisticRegression(0.1), 3),
        (LogisticRegression(0.02, l1_ratio=1), 2),
        (SquaredHingeSVM(0.1), 2),
    ],
)
def test_a_row_of_fill_values_is_never_said_to_have_been_fitted(form, model, K):
    X, y = table(4, K)
    with pytest.warns(ConvergenceWarning, match="huge values"):
        model.fit(form(np.r_[X, [[9.97e36] * 4]]), np.r_[y, 0])
    assert model.result_.status in (Status.STALLED, Status.BUDGET)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_row_is_huge_beside_its_columns_and_not_by_their_units(form):
    X, y = table(4)

    def found(rows, loss=None, **penalty):
        labels = y if isinstance(loss, Softmax) else 2.0 * y - 1
        return overwhelmed(Risk(loss or Logistic(), form(rows), labels, **penalty))

    assert not found(X * 1e30, Softmax(3))
    assert not found(np.exp(-80 * np.abs(X - 1)), Softmax(3))  # narrow bumps
    X[0, 0] = X[1, 3] = -1e20
    assert not found(X)
    assert found(X, Softmax(3))
    assert found(X, TruncatedQuadratic())
    assert found(X, lam=0.1, l1_ratio=1)
    X[1, 2] = 1e20
    assert found(X)
    assert found(X * 1e10)
