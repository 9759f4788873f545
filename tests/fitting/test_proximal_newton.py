"""An l1 penalty on any loss: optimality conditions, exact zeros and an honest gap."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, softmax

from mlbook import LogisticRegression, PoissonRegression
from mlbook.fitting import proximal_newton
from mlbook.fitting.driver import fit_risk
from mlbook.fitting.proximal_newton import (
    all_scores_at_once,
    balance,
    dual_value,
    score_by_score,
    shuffled,
    solve_model,
)
from mlbook.losses import Logistic, Poisson, Softmax
from mlbook.optimize.squares import reduce
from mlbook.risk import Risk


def draw(N=120, d=8):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(N, d)) + 1) * (rng.random((N, d)) < 0.6)
    return rng, X, (X[:, :3] + rng.gumbel(size=(N, 3))).argmax(axis=1)


def assert_optimal(model, X, slope):
    """`slope`, (N,) or (N, K), is the derivative of the mean loss in the scores."""
    l1, w = model.lam * model.l1_ratio, model.coef_
    pull = -slope.T @ X - (model.lam - l1) * w
    assert_allclose(pull[w != 0], l1 * np.sign(w[w != 0]), rtol=1e-3)
    assert np.abs(pull[w == 0]).max() <= l1
    assert_allclose(slope.sum(axis=0), 0, atol=1e-7)
    assert 0 <= model.result_.gap < 1e-6 * model.result_.value


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
@pytest.mark.parametrize("shape", [(120, 8), (30, 45)])
def test_the_optimality_conditions_hold(shape, l1_ratio, form):
    rng, X, y = draw(*shape)
    k = rng.integers(1, 4, len(y))
    share = k / k.sum()
    model = LogisticRegression(0.05, l1_ratio=l1_ratio).fit(form(X), y == 0, k)
    assert_optimal(model, X, share * (expit(model.decision_function(X)) - (y == 0)))
    model.fit(form(X), y, k)
    P = softmax(model.decision_function(X), axis=1)
    assert_optimal(model, X, share[:, None] * (P - np.eye(3)[y]))
    assert model.result_.n_iter < 10
    model = PoissonRegression(0.1, l1_ratio).fit(form(X), y, k)
    assert_optimal(model, X, share * (model.predict(X) - y))


def test_class_by_class_reaches_the_same_point(monkeypatch):
    _, X, y = draw()
    model = LogisticRegression(0.03, l1_ratio=0.9)
    want = model.fit(X, y).coef_
    monkeypatch.setattr(proximal_newton, "MANY", 0)
    assert_allclose(model.fit(X, y).coef_, want, atol=1e-5)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
@pytest.mark.parametrize("loss", [Logistic(), Softmax(3, False), Poisson()], ids=repr)
def test_the_dual_value_is_below_the_least_value_everywhere(loss, l1_ratio):
    rng, X, y = draw()
    y = {Logistic: np.where(y == 0, 1.0, -1.0), Softmax: y, Poisson: 1.0 * y}[
        type(loss)
    ]
    risk = Risk(loss, X, y, 0.05, weights=rng.random(120), l1_ratio=l1_ratio)
    best = fit_risk(risk).result
    bias = np.arange(risk.size) % 9 == 8
    for size in np.geomspace(1e-5, 1, 12):
        for mask in (1, bias):
            theta = best.theta.ravel() + size * mask * rng.normal(size=risk.size)
            bound = dual_value(risk.at(theta))
            assert best.value * (1 - 300 * size) < bound <= best.value * (1 + 1e-12)


def test_one_huge_entry_does_not_end_the_fit_early():
    _, X, y = draw()
    want = LogisticRegression(0.01 * 120 / 119, l1_ratio=1).fit(X[1:], y[1:] == 0).coef_
    X[0, 0], y[0] = 1e12, 0
    got = LogisticRegression(0.01, l1_ratio=1).fit(X, y == 0).coef_
    assert_allclose(got, want, atol=1e-3)


def test_an_l1_penalty_leaves_the_bias_free():
    with pytest.raises(ValueError, match="penalize_bias"):
        LogisticRegression(0.1, True, l1_ratio=0.5).fit(*draw()[1:])


def test_a_run_that_cannot_finish_says_why_and_gives_its_gap(monkeypatch):
    _, X, y = draw()
    risk = Risk(Poisson(), X, 1.0 * y, 0.05, l1_ratio=1)
    best = fit_risk(risk).result.value
    monkeypatch.setattr(proximal_newton, "MAX_STEPS", 1)
    short = fit_risk(risk).result
    assert (short.status, short.n_iter) == ("budget used up", 1)
    assert short.gap >= short.value - best > 1e-6
    monkeypatch.setattr(proximal_newton, "backtrack", lambda f, point, p: (0, point))
    stuck = fit_risk(risk).result
    assert (stuck.status, stuck.n_iter) == ("stalled", 0)


def test_the_weights_in_play_are_those_in_use_and_the_strongest_pulls():
    risk = Risk(Poisson(), np.zeros((1, 300)), np.ones(1), 1.0, l1_ratio=1)
    theta, pulls = 1.0 * (np.arange(301) < 2), -np.arange(301.0)
    for scale, first in ((1, 198), (1 / 249.5, 250), (1e-3, 300)):
        point = SimpleNamespace(risk=risk, theta=theta, gradient=scale * pulls)
        chosen = np.flatnonzero(proximal_newton.in_play(point))
        assert chosen.tolist() == [0, 1, *range(first, 300)]
    point.theta = np.zeros(301)  # a model needs one column at least
    assert np.flatnonzero(proximal_newton.in_play(point)).tolist() == [299]


def calls_of(name, monkeypatch):
    """Return a list that gains the arguments of each call of a helper."""
    calls, helper = [], getattr(proximal_newton, name)
    monkeypatch.setattr(proximal_newton, name, lambda *a: calls.append(a) or helper(*a))
    return calls


def test_with_no_l1_part_it_finds_the_ridge_fit():
    _, X, y = draw()
    risk = Risk(Poisson(), X, 1.0 * y, 0.05)
    result = proximal_newton.proximal_newton(risk, None)
    assert_allclose(result.theta, fit_risk(risk).result.theta, atol=1e-4)


@pytest.mark.parametrize("slope", [[1.0, 2, 3], [-1.0, -2, -3], [-1.0, 2, 0]])
def test_balanced_slopes_sum_to_zero_even_if_all_pull_one_way(slope):
    risk = Risk(Poisson(), np.zeros((3, 1)), np.ones(3))
    assert balance(risk, np.array(slope)) @ slope == pytest.approx(0)


def test_a_start_at_which_wrong_rows_have_no_curvature_is_left_behind():
    _, X, y = draw()
    risk = Risk(Logistic(), X, np.where(y == 0, 1.0, -1.0), 0.05, l1_ratio=1)
    result = fit_risk(risk, start=800 * np.eye(9)[-1]).result
    assert result.converged
    assert result.value == pytest.approx(fit_risk(risk).result.value)


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_the_steps_ignore_the_unit_of_the_risk(size):
    _, X, y = draw()

    def run(size):
        risk = Risk(Poisson(), X, size * y, 0.05 * size, l1_ratio=1)
        return fit_risk(risk, start=np.log(size) * np.eye(9)[-1]).result

    want, got = run(1.0), run(size)
    assert_allclose(got.trace.value[:4] / size, want.trace.value[:4], rtol=1e-9)
    assert got.gap <= 1e-8 * got.value


def test_a_bound_that_rounding_puts_above_the_value_is_a_gap_of_zero(monkeypatch):
    monkeypatch.setattr(proximal_newton, "dual_value", lambda at: at.value + 1e-15)
    risk = Risk(Poisson(), np.eye(2), np.array([0.0, 2]), 9.0, l1_ratio=1)
    assert fit_risk(risk).result.gap == 0


def test_each_sweep_of_a_burst_visits_every_weight_in_its_own_order():
    sweeps = shuffled(30, 0).reshape(proximal_newton.BURST, 30)
    assert (np.sort(sweeps) == np.arange(30)).all()
    assert len(np.unique(sweeps, axis=0)) == len(sweeps)


@pytest.mark.parametrize("size", [1e-12, 1.0])
def test_the_first_steps_of_an_easy_fit_take_a_few_plain_sweeps(size, monkeypatch):
    _, X, y = draw()
    bursts = calls_of("swept", monkeypatch)
    monkeypatch.setattr(proximal_newton, "MAX_STEPS", 2)
    monkeypatch.delattr(proximal_newton, "coordinate_descent")
    risk = Risk(Poisson(), X, size * y, 0.01 * size, l1_ratio=1)
    fit_risk(risk, start=np.log(size) * np.eye(9)[-1])
    assert 2 <= len(bursts) <= 10


@pytest.mark.parametrize("value", [1e-3, 1e3])
def test_a_slow_model_is_solved_to_a_share_of_the_risk_not_of_itself(
    value, monkeypatch
):
    rng, X, _ = draw()
    X = X[:, :1] + 0.01 * X[:, 1:]
    z = value**0.5 * (100 * (X[:, 1] - X[:, 2]) + 300 * rng.normal(size=120))
    model, risk = reduce(X, z, np.full(120, 1 / 120)), Risk(Poisson(), X, 0 * z, 1e-9)
    point = SimpleNamespace(risk=risk, value=value)
    calls = calls_of("coordinate_descent", monkeypatch)
    w = solve_model(point, model, np.zeros(7), 1e-3)
    centred = X - X.mean(axis=0)
    miss = centred @ (w - np.linalg.lstsq(centred, z)[0])
    assert np.mean(miss**2) / 2 <= 1e-3 * value
    assert calls[0][-1] * z.var() / 2 < 2e-3 * value  # the gap that was asked for


def test_class_by_class_the_last_class_allows_for_the_moves_of_the_others():
    _, X, y = draw()
    point = Risk(Softmax(3, False), X, y, 0.01, l1_ratio=1).at(np.zeros(27))
    p = score_by_score(point, 0.0)
    pull, step = -(point.gradient + point.hessian() @ p)[-9:], p[-9:]
    used = np.flatnonzero(step[:-1])
    assert_allclose(pull[used], 0.01 * np.sign(step[used]), atol=1e-6)
    assert abs(pull[-1]) < 1e-9


def test_as_many_columns_in_play_as_rows_are_not_taken_for_all_of_them():
    N = proximal_newton.SPARE
    _, X, y = draw(N, N + 30)
    point = Risk(Poisson(), X, 1.0 * y, 1e-4, l1_ratio=1).at(np.zeros(N + 31))
    in_play = proximal_newton.in_play(point)[0]
    assert in_play.sum() == N
    assert not score_by_score(point, 0.1)[:-1][~in_play].any()


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_all_classes_at_once_ignore_the_units_and_clear_a_blank_column(unit):
    _, X, y = draw()
    X[:, -1], theta = 0, np.eye(27)[7]

    def step(unit):
        risk = Risk(Softmax(3, False), X * unit, y, 0.02 * unit, l1_ratio=1)
        p = all_scores_at_once(risk.at(theta / unit), 1e-3)
        return p.reshape(3, 9)[:, :-1] * unit

    assert_allclose(step(unit), step(1.0), atol=1e-6)
    assert step(unit)[0, 7] == pytest.approx(-1)


def test_too_many_weights_in_play_are_not_solved_for_at_once(monkeypatch):
    _, X, y = draw()
    monkeypatch.setattr(proximal_newton, "MANY", 20)
    point = Risk(Softmax(3, False), X, y, 1e-4, l1_ratio=1).at(np.zeros(27))
    assert all_scores_at_once(point, 0.1) is None
