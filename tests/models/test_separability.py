"""The search for a separating plane: its program, its units and its rounds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.models import separability
from mlbook.models.separability import best_worst_margin, is_separable


@pytest.fixture
def programs(monkeypatch):
    """The number of rows in each linear program that is solved."""
    sizes = []
    monkeypatch.setattr(
        separability,
        "best_worst_margin",
        lambda Z: sizes.append(len(Z)) or best_worst_margin(Z),
    )
    return sizes


def test_the_best_plane_lies_in_the_unit_box():
    t, theta, alpha = best_worst_margin(np.array([[1.0, -2], [3, -4]]))
    assert_allclose([t, *theta, *alpha], [3, 1, -1, 1, 0], atol=1e-9)


@pytest.mark.parametrize(("t", "sign"), [(1.0, -1), (1e-12, 1)])
def test_a_plane_needs_both_a_clear_optimum_and_true_margins(monkeypatch, t, sign):
    def misled(Z):
        return t, sign * 1e-3 * best_worst_margin(Z)[1], None

    monkeypatch.setattr(separability, "best_worst_margin", misled)
    assert not is_separable([[0], [1], [2]], [0, 1, 1])


@pytest.mark.parametrize("unit", [1e-80, 1.0, 1e80])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_spike_may_be_an_outlier_or_the_signal_in_any_units(sign, unit):
    outlier = np.array([[1], [2], [3], [4], [1e13]])
    assert is_separable(sign * unit * outlier, [0, 0, 1, 1, 1])
    rng = np.random.default_rng(0)
    x, flag = rng.normal(size=40), np.arange(40) < 8
    dusty = np.where(flag, 1, 1e-17 * rng.normal(size=40))
    X = np.c_[x, sign * unit * dusty]
    assert is_separable(X, x + flag > 0.5)


def test_a_small_table_without_spikes_takes_one_program(programs):
    X = np.random.default_rng(0).normal(size=(60, 3))
    assert not is_separable(X, np.arange(60) % 2)
    assert programs == [60]


def test_a_sample_is_enough_to_show_that_a_tall_table_is_inseparable(programs):
    X = np.random.default_rng(0).normal(size=(3000, 40))
    assert not is_separable(X, X[:, 0] * X[:, 1] > 0)
    assert len(programs) == 1
    assert programs[0] < 1000


def test_three_classes_are_refused():
    with pytest.raises(ValueError, match="two classes"):
        is_separable([[0], [1], [2]], [0, 1, 2])
