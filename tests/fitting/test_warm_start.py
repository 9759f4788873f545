"""The accelerators of a tall fit, judged by the passes that they save."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from mlbook import LogisticRegression, PoissonRegression
from mlbook.fitting.warm_start import (
    first_step,
    fit_sample,
    split_sample,
    surprises,
    unusual_rows,
    warm_start,
)
from mlbook.losses import Logistic, Poisson, Softmax
from mlbook.optimize import LazyNewton, Newton
from mlbook.optimize.lazy_newton import LazyRule
from mlbook.risk import Risk


def with_rare_category(rare, d=10):
    X = np.random.default_rng(0).normal(size=(12_000, d))
    X[:, 0] = np.isin(np.arange(len(X)), rare)
    return X


def signs(X):
    noise = np.random.default_rng(1).logistic(size=len(X))
    return np.sign(X[:, 1:5].sum(axis=1) + noise)


@pytest.mark.parametrize("rare", [[], [5, 700, 9001], list(range(0, 12_000, 150))])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0.1), (1e6, -3e7)])
def test_a_rare_category_is_kept_whole_and_counted_once(rare, scale, shift):
    rows, unusual = split_sample(with_rare_category(rare) * scale + shift, 10)
    assert sorted(unusual) == rare
    assert len(rows) > 1100
    assert not set(rows) & set(rare)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_samples_hessian_is_near_the_true_one_in_every_direction(weighted):
    X = with_rare_category(range(0, 12_000, 300))
    weights = 1 + 9.0 * (X[:, 1] > 0) if weighted else None
    risk = Risk(Logistic(), X, signs(X), weights=weights)
    theta, H = warm_start(risk, np.zeros(11))
    ratios = np.linalg.eigvals(np.linalg.solve(H, risk.at(theta).hessian())).real
    assert 0.5 < ratios.min() < ratios.max() < 2


def test_the_default_fit_starts_near_the_end_and_halves_newtons_passes():
    X = with_rare_category([], d=25)[:, 1:]
    ours = LogisticRegression().fit(X, signs(X)).result_
    cold = Newton().minimize(Risk(Logistic(), X, signs(X)), np.zeros(25))
    assert ours.value == pytest.approx(cold.value, rel=1e-12)
    assert ours.trace.value[0] - ours.value < 0.1 * (np.log(2) - ours.value)
    assert ours.trace.passes[-1] < cold.trace.passes[-1] / 2


def test_the_corrected_hessian_meets_the_secant_equation_and_saves_steps(monkeypatch):
    X = with_rare_category([], d=40)[:2000, 1:]
    risk, zero = Risk(Logistic(), X, signs(X)), np.zeros(40)
    rule, a, b = LazyRule(LazyNewton(), None), risk.at(zero), risk.at(zero + 0.1)
    rule(a)
    assert_allclose(rule.corrected(rule.H, b) @ b.theta, b.gradient - a.gradient)
    corrected = LazyNewton().minimize(risk, zero).n_iter
    monkeypatch.setattr(LazyRule, "corrected", lambda self, H, point: H)
    assert corrected < LazyNewton().minimize(risk, zero).n_iter


def test_the_first_step_for_k_classes_is_newtons():
    X = with_rare_category([3])[:200]
    risk = Risk(Softmax(3), X, X[:, 1:4].argmax(axis=1), 0.1)
    step = Newton(max_iter=0).minimize(risk, np.zeros(risk.size)).step
    assert_allclose(first_step(risk), step, atol=1e-12)


def test_a_far_row_that_the_sample_missed_does_not_spoil_a_poisson_start():
    X = with_rare_category([])[:, 1:]
    y = np.random.default_rng(1).poisson(np.exp(0.5 * X[:, 0]))
    X[-1, 0] = 40
    trace = PoissonRegression().fit(X, y).result_.trace
    assert trace.value[0] < 1.2 * trace.value[-1]


def test_a_fit_with_a_rare_category_is_stationary():
    X, lam = with_rare_category([5, 700, 9001]), 1e-6
    noise = np.random.default_rng(2).gumbel(size=(len(X), 3))
    y = (X[:, 1:4] + noise).argmax(axis=1)
    model = LogisticRegression(lam).fit(X, y)
    residual = softmax(model.decision_function(X), axis=1) - np.eye(3)[y]
    assert np.abs(residual.T @ X / len(X) + lam * model.coef_).max() < 1e-12


@pytest.mark.parametrize(
    ("N", "d", "stride"),
    [(1199, 9, None), (1200, 9, 3), (4399, 9, 10), (4400, 9, 11), (12_000, 9, 24)],
)
def test_a_sample_has_forty_rows_for_each_unknown(N, d, stride, monkeypatch):
    X, strides = with_rare_category([])[:N, 1 : d + 1], [None]

    def spy(X, stride):
        strides.append(stride)
        return split_sample(X, stride)

    monkeypatch.setattr("mlbook.fitting.warm_start.split_sample", spy)
    theta, H = warm_start(Risk(Logistic(), X, signs(X)), np.zeros(d + 1))
    assert strides[-1] == stride
    assert (H is not None) == theta.any() == (stride is not None)


def test_a_usual_row_stands_for_many_and_each_range_is_steadied():
    X = np.c_[np.arange(100) % 5, 3.0 * (np.arange(100) == 99), np.zeros(100)]
    risk = Risk(Logistic(), X, np.resize([1.0, -1], 100), 0.5)
    usual, unusual, zero = np.arange(20), np.array([99]), np.zeros(3)
    theta, H = fit_sample(replace(risk, X=X[:, :2]), zero, usual, unusual)
    A, counts = np.c_[X[:, :2], np.ones(100)][np.r_[:20, 99]], np.r_[[99 / 20] * 20, 1]
    c = counts / 100 * Logistic().curvature(A @ theta)
    steadying = np.array([16, 9, 0]) / 100 / 20
    assert_allclose(
        H, (A.T * c) @ A + np.diag(steadying) + risk.penalty_hessian[1:, 1:]
    )
    assert fit_sample(risk, np.zeros(4), usual, unusual)[1] is None  # a blank column


def test_an_entry_is_unusual_past_six_deviations_in_a_column_made_of_such():
    sample = 1.0 * (np.arange(400) < 4)[:, None]  # its deviation is 0.0995
    X = np.array([[0.0], [0.6], [0.62], [-0.58], [-0.7], [1]])
    assert unusual_rows(X, sample).tolist() == [5, 4, 2]
    assert not len(unusual_rows(X, sample + np.resize([0.04, -0.04], (400, 1))))


def test_a_surprise_scores_twice_as_far_as_any_row_seen_and_costs_much():
    X = np.array([[1.0], [3], [5.9], [6.1], [-7]])
    risk, seen = Risk(Poisson(), X, np.zeros(5)), np.arange(2)
    assert surprises(risk, np.array([1.0, 0]), seen).tolist() == [3, 4]
    assert surprises(risk, np.array([0.26, 0]), seen).tolist() == [3, 4]
    assert surprises(risk, np.array([0.25, 0]), seen).tolist() == []


def test_a_hessian_is_renewed_after_a_slow_step_and_before_the_end():
    X = with_rare_category([])[:500, 1:]
    risk, rule = Risk(Logistic(), X, signs(X)), LazyRule(LazyNewton(), None)
    best = Newton().minimize(risk, np.zeros(10)).polished()
    offsets = [1e-2, 2e-3, 1e-3, 2e-4, 0]  # the promise goes as the square
    formed = [rule(risk.at(best + t))[1] is not None for t in offsets]
    assert formed == [True, False, True, False, True]


@pytest.mark.parametrize("loss", [Softmax(4), Softmax(3, False)], ids=repr)
def test_the_first_step_is_newtons_up_to_four_classes_however_they_are_coded(loss):
    X, K = with_rare_category([3])[:200], len(loss.expand(np.zeros(loss.n_scores * 11)))
    risk = Risk(loss, X, X[:, 1 : K + 1].argmax(axis=1), 0.1, penalize_bias=True)
    point = risk.at(np.zeros(risk.size))
    assert_allclose(point.hessian() @ first_step(risk), -point.gradient, atol=1e-12)


@pytest.mark.parametrize(("scale", "shift"), [(1e-3, 0), (1, 50)])
def test_the_fit_of_a_sample_ignores_the_units_and_origins(scale, shift):
    X = with_rare_category([398, 399], d=5)[:400]

    def scores(rows):
        risk, rare = Risk(Logistic(), rows, signs(X)), np.array([398, 399])
        return risk.scores(fit_sample(risk, np.zeros(6), np.arange(200), rare)[0])

    assert_allclose(scores(X * scale + shift), scores(X), atol=1e-6)


def test_a_column_that_is_constant_in_the_sample_gets_no_weight():
    X = with_rare_category(range(200), d=5)[:400]
    risk, start = Risk(Logistic(), X, signs(X)), np.eye(6)[0]
    assert abs(fit_sample(risk, start, np.arange(200), np.arange(0))[0][0]) < 1e-8
