"""The kernel machine's cost, its gap, and how it makes its kernel."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mlbook import KernelSVM
from mlbook.models.svm import kernel
from mlbook.optimize import smo


def draw(N, d):
    y = np.resize([1.0, -1, 1], N)
    return np.random.default_rng(0).normal(size=(N, d)) + y[:, None] / 2, y


def test_a_cost_of_zero_is_refused():
    with pytest.raises(ValueError, match="C must be finite and positive"):
        KernelSVM(0).fit(*draw(9, 2))


@pytest.mark.parametrize(
    ("N", "d", "at_once"), [(50, 2, True), (800, 2, False), (800, 100, True)]
)
def test_only_a_tall_narrow_table_gets_its_kernel_by_rows(monkeypatch, N, d, at_once):
    asked = []
    monkeypatch.setattr(
        kernel,
        "RowCache",
        lambda rows, N, whole: asked.append(whole) or smo.RowCache(rows, N, whole),
    )
    KernelSVM().fit(*draw(N, d))
    assert asked == [at_once]


@pytest.mark.parametrize("C", [1e-4, 3.0])
def test_the_gap_of_a_rough_fit_is_in_the_callers_units(monkeypatch, C):
    monkeypatch.setattr(smo, "TOLERANCE", 0.3)
    X, y = draw(45, 3)
    result, K = KernelSVM(C, 0.3).fit(X, y).result_, np.exp(-0.3 * cdist(X, X) ** 2)
    c, w_0 = result.theta[:-1], result.theta[-1]
    primal = c @ K @ c / 2 + C * np.maximum(0, 1 - y * (K @ c + w_0)).sum()
    assert result.gap > 1e-3 * C**2
    assert result.gap / (primal - result.value) == pytest.approx(1, rel=1e-4)


def test_two_rows_at_their_bounds_leave_no_gap():
    assert KernelSVM(0.5, 1.0).fit([[0], [1]], [0, 1]).result_.gap == 0
