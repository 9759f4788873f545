"""The linear SVM at extreme costs and weights, and what it reports of its work."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook import LinearSVM
from mlbook.models.svm import linear
from mlbook.models.svm.problem import shrunk_bias


def draw(N=45, gap=0.6, seed=0):
    y = np.resize([1.0, -1, 1], N)
    return np.random.default_rng(seed).normal(size=(N, 3)) + gap * y[:, None], y


@pytest.mark.parametrize("copies", [1, 30])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("height", [1, 300])
def test_a_huge_cost_gives_the_shortest_plane_at_any_margin(height, sign, copies):
    X = np.array([[0, 0], [2, 0], [5, 1], [-3, 4], [1, 7], [1, 7]]) * [1, height]
    y = sign * np.array([-1, 1, 1, -1, -1, 1])
    model = LinearSVM(1e12).fit(X.repeat(copies, axis=0), y.repeat(copies))
    assert_allclose([*model.coef_, model.intercept_], [sign, 0, -sign], atol=1e-3)


def test_a_milder_cost_that_leaves_more_slack_is_not_taken():
    """The rows at 0 conflict, and only a huge cost pays to fit the light rows."""
    X, y = [[0], [0], [-1], [1], [-0.1], [0.1]], [0, 1, 0, 1, 0, 1]
    model = LinearSVM(1e9).fit(X, y, sample_weight=[1, 1, 1, 1, 1e-4, 1e-4])
    assert model.coef_[0] == pytest.approx(10, rel=0.05)


@pytest.mark.parametrize(("C", "gap", "weight"), [(100, 0.3, 1), (1e10, 4, 1e-10)])
def test_an_ordinary_cost_or_little_slack_is_solved_once(monkeypatch, C, gap, weight):
    solves, solve = [], linear.solve_box
    monkeypatch.setattr(linear, "solve_box", lambda p: solves.append(p) or solve(p))
    X, y = draw(600, gap)
    y[0] *= -1
    LinearSVM(C).fit(X, y, sample_weight=np.r_[weight, np.ones(599)])
    assert len(solves) == 1


def test_a_row_clear_of_its_wall_is_no_support_vector_whatever_its_multiplier():
    B = np.array([[0.5, 0], [1, 0], [1.1, 0]])
    assert linear.support(B, np.array([1.0, 0]), np.ones(3)).tolist() == [0, 1]


@pytest.mark.parametrize("weight", [1e-8, 1.0, 1e8])
def test_a_row_just_off_its_wall_is_no_support_vector_at_any_scale_of_weights(weight):
    x = np.r_[-1, 1, 1.0002, np.linspace(2, 3, 500), np.linspace(-3, -2, 500)]
    model = LinearSVM(10 / weight).fit(x[:, None], x > 0, np.full(len(x), weight))
    assert model.support_.tolist() == [0, 1]


def test_weights_count_towards_the_largest_cost():
    with pytest.raises(ValueError, match="Lower C"):
        LinearSVM(1e80).fit(*draw(), sample_weight=np.full(45, 1e80))


@pytest.mark.parametrize("total", [1e-20, 1.0, 1e20])
@pytest.mark.parametrize(("excess", "bias"), [(0.1, 1), (1e-15, 0), (-0.1, -1)])
def test_a_vanishing_cost_gives_the_heavier_label_or_a_tie(excess, bias, total):
    weights = total * np.array([1 + excess, 1])
    assert shrunk_bias(0.3, np.array([1.0, -1]), weights, shrink=0.0) == bias


def test_the_trace_falls_to_the_objective_in_the_callers_units():
    result = LinearSVM(7.0).fit(*draw()).result_
    assert len(result.trace.value) == len(result.trace.iteration)
    assert result.trace.value[-2] == pytest.approx(result.value, rel=1e-3)


def test_the_gap_is_not_negative_when_rounding_lifts_the_bound(monkeypatch):
    X, y = draw()
    least = LinearSVM().fit(X, y).result_.value
    monkeypatch.setattr(linear, "dual_bounds", lambda *_: iter([least * (1 + 1e-12)]))
    assert LinearSVM().fit(X, y).result_.gap == 0


def test_the_later_bounds_are_tight_at_a_tiny_cost_too(monkeypatch):
    bounds, every = [], linear.dual_bounds
    monkeypatch.setattr(
        linear, "dual_bounds", lambda *args: bounds.extend(every(*args)) or iter(bounds)
    )
    value = LinearSVM(1e-5).fit(*draw()).result_.value
    assert_allclose(1e-5 * np.array(bounds), value, rtol=1e-8)
