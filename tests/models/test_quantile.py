"""Quantile regression beside a linear-programming solver, and on hard inputs."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning

from mlbook import QuantileRegression
from mlbook.datasets import load_engel
from mlbook.models import quantile
from mlbook.optimize import interior_point


def draw(N=81, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 3))
    return X, X @ [1, -2, 0.5] + 3 + rng.standard_t(2, N) * (1 + np.abs(X[:, 0]))


def least_loss(X, y, q, k):
    A, box = np.c_[X, np.ones(len(X))], np.c_[(q - 1) * k, q * k]
    return -linprog(-y, A_eq=A.T, b_eq=np.zeros(A.shape[1]), bounds=box).fun


def tables():
    X, y = draw()
    groups = np.eye(4)[np.arange(81) % 4]
    return {
        "plain": (X, y),
        "tall": draw(2500),
        "ties": (np.round(X), np.round(y)),
        "mostly zero": (X, np.where(y > 6, y, 0)),
        "one-hot": (groups, np.round(y)),
        "dependent": (np.c_[X, X[:, 0] + 273.15, np.full(81, 7.3)], y),
        "constant": (np.ones((81, 2)), y),
        "strong": (X, y + 1e5 * X[:, 0]),
        "steep tail": (np.exp(4 * X), y + np.exp(4 * X[:, 0])),
    }


@pytest.mark.parametrize("q", [0.01, 0.5, 0.9])
@pytest.mark.parametrize("name", tables())
def test_the_loss_is_the_least(name, q):
    X, y = tables()[name]
    k = np.resize([1, 2.5, 0.3, 4, 1], len(y))
    model = QuantileRegression(q).fit(X, y, sample_weight=k)
    e, result = y - model.predict(X), model.result_
    loss = k @ np.maximum(q * e, (q - 1) * e)
    assert_allclose([loss, result.value], least_loss(X, y, q, k), rtol=1e-8)
    assert 0 <= result.gap < 1e-8 * loss
    assert result.multipliers @ e == pytest.approx(loss, rel=1e-6)
    assert k[e < -1e-7].sum() <= q * k.sum() <= k[e < 1e-7].sum()


def test_engels_median_line():
    table = load_engel()
    model = QuantileRegression().fit(table[["income_francs"]], table["food_francs"])
    assert_allclose([model.intercept_, *model.coef_], [81.48225, 0.5601806], rtol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_the_plane_passes_exactly_through_as_many_rows_as_it_has_unknowns(seed):
    X, y = draw(seed=seed)
    e = y - QuantileRegression(0.3).fit(X, y).predict(X)
    assert np.sum(np.abs(e) < 1e-14) == 4


@pytest.mark.parametrize("wild", [1e4, 1e15, 1e300])
def test_moving_a_target_further_out_changes_nothing(wild):
    X, y = draw()
    model = QuantileRegression().fit(X, y)
    e, w = y - model.predict(X), model.coef_
    far = np.where(np.abs(e) > 3, wild * np.sign(e), y)
    assert_allclose(model.fit(X, far).coef_, w, rtol=1e-9)


def test_units_and_origins_do_not_matter():
    X, y = draw()
    w, units = QuantileRegression(0.7).fit(X, y).coef_, np.array([1e-90, 1, 1e200])
    model = QuantileRegression(0.7).fit((X + 1e4) * units, 1e-30 * (y - 1e5))
    assert_allclose(model.coef_ * units, 1e-30 * w, rtol=1e-8)


def test_of_many_medians_the_same_is_chosen_for_weights_and_for_copies():
    X, y, k = np.zeros((3, 1)), np.array([1.0, 2, 8]), np.array([1, 2, 3])
    weighted = QuantileRegression().fit(X, y, sample_weight=k).intercept_
    copied = QuantileRegression().fit(X.repeat(k, axis=0), y.repeat(k)).intercept_
    assert 2 < weighted < 8
    assert weighted == pytest.approx(copied, rel=1e-5)


@pytest.mark.parametrize(("N", "d"), [(1, 2), (4, 3), (5, 12), (40, 3), (2100, 3)])
@pytest.mark.parametrize("slope", [0, 1])
def test_an_exact_fit_has_the_shortest_weights(N, d, slope):
    X = np.random.default_rng(0).normal(size=(N, d))
    y = slope * X.sum(axis=1) + 2
    model = QuantileRegression(0.2).fit(X, y)
    assert_allclose(model.predict(X), y, atol=1e-10)
    shortest = np.linalg.pinv(X - X.mean(axis=0), rcond=1e-10) @ y
    assert_allclose(model.coef_, shortest, atol=1e-10)


@pytest.mark.parametrize("q", [0, 1, 50, -0.1, np.nan])
def test_an_impossible_quantile_is_refused(q):
    with pytest.raises(ValueError, match="q must"):
        QuantileRegression(q).fit(*draw())


def test_an_unfinished_fit_warns(monkeypatch):
    monkeypatch.setattr(interior_point, "MAX_ITER", 2)
    with pytest.warns(ConvergenceWarning, match="after 2 iterations"):
        QuantileRegression().fit(*draw())


@pytest.mark.parametrize("seed", range(6, 12))
def test_heavy_tails_in_a_tall_table_leave_no_wild_start_behind(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(3, 2100))[1]
    X = rng.standard_t(0.5, (2100, 2))
    y = X[:, 0] + noise
    e = y - QuantileRegression().fit(X, y).predict(X)
    assert np.abs(e).sum() <= np.abs(noise).sum()  # the loss of the true plane


@pytest.mark.parametrize("name", ["plain", "one-hot", "dependent", "ties"])
def test_the_solver_meets_one_problem_of_full_rank_and_size_one(monkeypatch, name):
    seen, solve = [], quantile.solve_box
    monkeypatch.setattr(quantile, "solve_box", lambda p: seen.append(p) or solve(p))
    X, y = tables()[name]
    QuantileRegression().fit(1e5 * X, 1e-7 * y + 1, np.full(len(y), 30))
    ((B, t, C, _, _),) = seen
    assert B.shape[1] == np.linalg.matrix_rank(B) == 4
    assert_allclose(np.abs(B).max(axis=0), 2.5, atol=1.5 + 1e-9)
    assert_allclose(
        [np.median(t), np.median(np.abs(t[t != 0])), C.mean()], [0, 1, 1], atol=0.05
    )


def test_a_vertex_that_is_worse_is_not_taken():
    t, one = np.array([1.0, 2.0, 2.001, 1.9, 7.0]), np.ones(5)
    program = interior_point.BoxProgram(one[:, None], t, one, np.zeros(1), q=0.5)
    found = interior_point.interior_point(program)
    misled = replace(found, multipliers=np.array([-0.5, -0.5, 0, -0.5, 0.5]))
    assert quantile.on_vertex(program, misled) is misled


@pytest.mark.parametrize("cost", [1e-3, 1e3])
def test_the_vertex_is_found_whatever_the_size_of_the_costs(cost):
    t, one = np.array([1.0, 2, 7]), np.ones(3)
    program = interior_point.BoxProgram(one[:, None], t, cost * one, np.zeros(1), 0.4)
    rough = interior_point.interior_point(program, tol=1e-3)
    assert quantile.on_vertex(program, rough).theta[0] == pytest.approx(2, abs=1e-14)


def test_a_huge_column_that_never_exceeds_its_median_is_scaled_too():
    X, y = draw()
    X[:, 0] = X[:, 0].clip(max=-1)
    w, units = QuantileRegression().fit(X, y).coef_, np.array([1e200, 1, 1])
    assert_allclose(QuantileRegression().fit(X * units, y).coef_ * units, w, rtol=1e-8)


def test_the_rounding_of_a_shifted_copy_is_not_fitted():
    X, y = draw()
    plain = QuantileRegression().fit(X, y).result_
    copied = QuantileRegression().fit(np.c_[X, X[:, 1] + 1e8], y).result_
    assert copied.value == pytest.approx(plain.value, rel=1e-6)
    assert np.abs(copied.multipliers - plain.multipliers).max() < 1e-4


def test_the_trace_falls_to_the_loss_in_the_callers_units():
    X, y = draw()
    result = QuantileRegression().fit(X, 50 * y, np.full(81, 7)).result_
    assert len(result.trace.value) == len(result.trace.iteration)
    assert result.trace.value[-2] == pytest.approx(result.value, rel=1e-3)
