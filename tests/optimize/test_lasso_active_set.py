"""The moves of the active-set method, each against what it must preserve."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.optimize import Recorder, lasso_active_set
from mlbook.optimize.lasso_active_set import (
    ActiveColumns,
    active_set_lasso,
    advance,
    enter,
)

F = np.random.default_rng(0).normal(size=(12, 8))


def holding(F, w):
    active = ActiveColumns(F)
    assert not len(active.index)
    for i in np.flatnonzero(w):
        assert active.add(i, np.sign(w[i]))
    return active


def test_weights_that_reach_zero_together_all_leave():
    w = np.array([2.0, 1, -4, 6, 3, 0, 0, 0])
    active = holding(F, w)
    assert advance(active, w, np.array([-1.0, 1, 2, -3, -1])) == 2
    assert w.tolist() == [0, 3, 0, 0, 1, 0, 0, 0]
    assert active.index.tolist() == [1, 4]
    assert_allclose(active.Q @ active.R[:2], F[:, [1, 4]])


def test_a_tie_within_rounding_leaves_no_weight_on_a_column_that_has_left():
    for size, rate in np.random.default_rng(1).random((200, 2)):
        w = np.full(2, size)
        active = holding(F, w)
        advance(active, w, np.full(2, -rate))
        assert np.flatnonzero(w).tolist() == active.index.tolist()


@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_a_column_in_the_span_is_traded_in_without_changing_the_fit(sign):
    G, w = np.array([[1, 0, sign], [0, 1, sign]]), np.array([3.0, 5, 0])
    active = holding(G, w)
    enter(active, w, 2, sign)
    assert_allclose(w, [0, 2, 3 * sign])
    assert active.index.tolist() == [1, 2]


@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize(("short", "status"), [(1e-6, "converged"), (0.1, "stalled")])
def test_a_stall_is_judged_alike_in_any_units(unit, short, status, monkeypatch):
    monkeypatch.setattr(lasso_active_set, "enter", lambda *_: None)  # w stays at 0
    z, w = unit * np.arange(12.0), np.zeros(8)
    lam = (1 - short) * np.abs(z @ F).max()
    assert active_set_lasso(holding(F, w), w, z, lam, 0 * w, Recorder()) == status
