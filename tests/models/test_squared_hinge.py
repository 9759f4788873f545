"""`SquaredHingeSVM`: when it starts from the dual, and what that start costs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook import SquaredHingeSVM
from mlbook.losses import TruncatedQuadratic
from mlbook.models import squared_hinge
from mlbook.risk import Risk


def draw(N, d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d)) * (rng.random((N, d)) < 0.1)
    y = rng.choice([-1.0, 1], N)
    X[:, 0] = y * rng.exponential(2, N)  # many rows lie beyond the margin
    return X, y


def test_each_dual_update_is_exact_and_the_epochs_end_once_rows_settle(monkeypatch):
    (X, y), epoch, misses = draw(40, 60), squared_hinge.dual_epoch, []

    def spy(*arguments):
        worst, (alpha, theta, order) = epoch(*arguments), arguments[-3:]
        j = order[-1]  # the row just updated has `lam N alpha` as its shortfall
        shortfall = max(1 - y[j] * (X[j] @ theta[:-1] + theta[-1]), 0)
        misses.append(shortfall - 0.05 * 40 * alpha[j])
        return worst

    monkeypatch.setattr(squared_hinge, "dual_epoch", spy)
    risk = Risk(TruncatedQuadratic(), sparse.csr_array(X), y, 2 * 0.05, True)
    assert risk.at(squared_hinge.dual_start(risk)).margins.max() > 1.1
    assert_allclose(misses, 0, atol=1e-12)
    assert len(misses) < 100


@pytest.mark.parametrize(
    ("form", "d", "settings", "dual"),
    [
        (sparse.csr_array, 300, {}, True),
        (sparse.csr_array, 300, {"lam": 0}, False),
        (sparse.csr_array, 30, {}, False),
        (np.array, 300, {}, False),
    ],
)
def test_only_a_wide_sparse_penalised_fit_starts_from_the_dual(
    form, d, settings, dual, monkeypatch
):
    (X, y), calls = draw(20, d), []
    monkeypatch.setattr(squared_hinge, "dual_start", calls.append)
    assert SquaredHingeSVM(**settings).fit(form(X), y).score(X, y) == 1
    assert bool(calls) == dual
