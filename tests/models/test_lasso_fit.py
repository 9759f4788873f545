"""`Lasso`, `ElasticNet` and their paths, on hard columns, dense and sparse."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import linprog
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from mlbook.models import lasso
from mlbook.models.elastic_net import ElasticNet
from mlbook.models.lasso import Lasso, lasso_path
from mlbook.optimize import coordinate_descent, lasso_active_set
from mlbook.optimize.squares import reduce


def violation(F, z, w, lam):
    c = F.T @ (z - F @ w)
    return np.where(
        np.abs(w) > 1e-12, np.abs(c - lam * np.sign(w)), np.abs(c) - lam
    ).max()


def centred(X, y):
    X = X - X[0]
    return (X - X.mean(axis=0)) / len(y) ** 0.5, (y - y.mean()) / len(y) ** 0.5


HARD = {
    "plain": lambda X: X,
    "binary": lambda X: 1.0 * (X > 0),
    "repeated": lambda X: np.column_stack([X, X, -X[:, 0], np.full(len(X), 7.3)]),
    "correlated": lambda X: X[:, :1] + 1e-4 * X,
    "low rank": lambda X: X[:, :3] @ np.sign(X[:3]),
    "shifted copy": lambda X: np.column_stack([X, X + 273.15]),
    "one-hot": lambda X: np.eye(X.shape[1])[X.argmax(axis=1)],
    "offset": lambda X: X + 1e9,
}


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("shape", [(50, 8), (12, 30), (13, 12)])
def test_hard_columns_meet_the_conditions_at_any_penalty(kind, shape):
    rng = np.random.default_rng(4)
    X, y = HARD[kind](rng.normal(size=shape)), 1.0 * rng.integers(0, 4, shape[0])
    lams = np.array([1e-3, 1e300, 0.1, 1e-12, 1e-6, 0, 1e-300])
    path, (F, z) = lasso_path(X, y, lams), centred(X, y)
    for lam, warm in zip(lams, path.w, strict=True):
        model = Lasso(lam).fit(X, y)
        assert max(violation(F, z, w, lam) for w in (warm, model.coef_)) < 1e-8
        assert abs(np.mean(model.predict(X) - y)) < 1e-4
        assert lam == 0 or np.count_nonzero(model.coef_) < len(y)


def draw(N, d):
    rng = np.random.default_rng(5)
    X = rng.normal(size=(N, d)) + rng.normal(size=(N, 1))
    return X, 3 + X[:, 0] - 2 * X[:, 1] + rng.normal(size=N)


@pytest.mark.parametrize("shape", [(200, 15), (30, 80)])
def test_the_default_path_matches_least_angle_regression(shape):
    X, y = draw(*shape)
    path = lasso_path(X, y)
    assert not path.w[0].any()
    assert path.w[1].any()
    assert path.gaps.max() < 1e-11
    for place in (10, 50, 99):
        peer = linear_model.LassoLars(path.lams[place]).fit(X, y)
        assert_allclose(path.w[place], peer.coef_, atol=1e-8)
        assert_array_equal(path.w[place] == 0, np.abs(peer.coef_) < 1e-12)
        assert path.w_0[place] == pytest.approx(peer.intercept_)


def test_wide_data_at_a_vanishing_penalty_and_at_none():
    X, y = draw(10, 25)
    F, z = centred(X, y)
    parts = linprog(np.ones(50), A_eq=np.hstack([F, -F])[1:], b_eq=z[1:]).x
    assert_allclose(Lasso(1e-15).fit(X, y).coef_, parts[:25] - parts[25:], atol=1e-8)
    assert_allclose(Lasso(0).fit(X, y).coef_, np.linalg.lstsq(F, z)[0], atol=1e-10)


def test_columns_of_very_different_scale():
    X, y = draw(40, 4)
    units = np.array([1e9, 1e-3, 1, 1e4])
    F, z = centred(X, y)
    v = Lasso(1e-4).fit(X * units, y).coef_ * units
    assert v.all()
    want = np.linalg.solve(F.T @ F, F.T @ z - 1e-4 * np.sign(v) / units)
    assert_allclose(v, want, rtol=1e-9)


@pytest.mark.parametrize("lam", [1e-22, 1e-300])
def test_a_penalty_below_rounding_gives_least_squares_in_any_units(lam):
    X, y = draw(60, 8)
    units = np.geomspace(1e-9, 1e12, 8)
    want = np.linalg.lstsq(*centred(X, y))[0]
    assert_allclose(Lasso(lam).fit(X * units, y).coef_ * units, want, rtol=1e-9)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-120, 1), (1e120, 1), (1, 1e-200)])
def test_units_move_the_penalty_and_nothing_else(x_unit, y_unit):
    X, y = draw(40, 6)
    scaled = Lasso(0.1 * x_unit * y_unit).fit(X * x_unit, y * y_unit)
    assert_allclose(scaled.coef_ * x_unit / y_unit, Lasso(0.1).fit(X, y).coef_)


def test_nothing_to_explain():
    X, y = draw(20, 3)
    for rows, target in ((X, np.full(20, 7.3)), (0 * X + 7.3, y), (X[:1], y[:1])):
        assert not lasso_path(rows, target).w.any()
        assert Lasso(0.1).fit(rows, target).intercept_ == pytest.approx(target.mean())


def test_bad_input_is_named():
    X, y = draw(20, 3)
    with pytest.raises(ValueError, match="lam must be finite and non-negative"):
        Lasso(-1).fit(X, y)
    with pytest.raises(ValueError, match="lams must be finite and non-negative"):
        lasso_path(X, y, [1, -1])
    with pytest.raises(ValueError, match="overflow"):
        Lasso().fit(X * 1e200, y)
    for ratio in (-0.1, 1.1):
        with pytest.raises(ValueError, match="l1_ratio must"):
            ElasticNet(l1_ratio=ratio).fit(X, y)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("shape", [(50, 8), (12, 30)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_coordinate_descent_meets_the_conditions_on_hard_columns(kind, shape, form):
    rng = np.random.default_rng(4)
    X, y = HARD[kind](rng.normal(size=shape)), 1.0 * rng.integers(0, 4, shape[0])
    F, z = centred(X, y)
    for lam, ratio in [
        (1e-3, 1),
        (1e-7, 1),
        (0.1, 0.5),
        (1e-6, 0.9),
        (0.1, 0),
        (1e-30, 0.5),
    ]:
        w = ElasticNet(lam, ratio).fit(form(X), y).coef_
        ridge = np.sqrt(lam * (1 - ratio)) * np.eye(len(w))
        assert (
            violation(np.vstack([F, ridge]), np.append(z, 0 * w), w, lam * ratio) < 3e-6
        )


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("shape", [(200, 15), (30, 300)])
def test_a_weighted_elastic_net_path_matches_scikit_learn(shape, form):
    X, y = draw(*shape)
    X[X < 0] = 0
    weights, lams = np.arange(len(y)) % 4 / 3, [0.05, 1.0, 0.2]
    path = lasso_path(form(X), y, lams, 0.7, weights)
    for lam, w, w_0, _ in zip(*path, strict=True):
        peer = linear_model.ElasticNet(lam, l1_ratio=0.7, tol=1e-13, max_iter=10**5)
        peer.fit(X, y, sample_weight=weights)
        assert_allclose([*w, w_0], [*peer.coef_, peer.intercept_], atol=1e-5)
        assert_array_equal(w == 0, peer.coef_ == 0)


@pytest.mark.parametrize("ratio", [1, 0.5])
def test_the_reported_gap_is_the_primal_less_the_dual(ratio, monkeypatch):
    monkeypatch.setattr(coordinate_descent, "SETS", 1)
    X, y = draw(30, 600)
    y *= 50
    with pytest.warns(ConvergenceWarning, match="gap stayed open"):
        model = ElasticNet(0.5, ratio).fit(sparse.csr_array(X), y)
    (F, z), w, l1, l2 = centred(X, y), model.coef_, 0.5 * ratio, 0.5 * (1 - ratio)
    r = z - F @ w
    primal = r @ r / 2 + l1 * np.abs(w).sum() + l2 * (w @ w) / 2
    nu = r if l2 else r * l1 / np.abs(r @ F).max()
    excess = np.maximum(np.abs(nu @ F) - l1, 0)
    dual = nu @ z - nu @ nu / 2 - (excess @ excess / (2 * l2) if l2 else 0)
    assert model.gap_ == model.result_.gap == pytest.approx(primal - dual)
    assert model.gap_ > 0.01
    assert model.result_.value == pytest.approx(primal)
    assert model.result_.status == "budget used up"


def test_the_exact_method_reports_its_gap_and_its_rounds(monkeypatch):
    X, y = draw(40, 6)
    model, (F, z) = Lasso(0.3).fit(X, y), centred(X, y)
    w = model.coef_
    assert model.result_.converged
    assert model.result_.n_iter == np.count_nonzero(w)
    assert_array_equal(model.result_.theta, [*w, model.intercept_])
    assert model.result_.value == pytest.approx(
        np.sum((F @ w - z) ** 2) / 2 + 0.3 * np.abs(w).sum()
    )
    monkeypatch.setattr(lasso_active_set, "CLOSED", 1.0)  # it stops at w = 0
    rho = 0.3 / np.abs(z @ F).max()
    assert Lasso(0.3).fit(X, y).gap_ == pytest.approx((1 - rho) ** 2 * (z @ z) / 2)


@pytest.mark.parametrize("ratio", [1, 0.5, 0])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_default_penalty_keeps_a_perfect_predictor_in_any_units(ratio, unit):
    X = np.random.default_rng(0).normal(size=(80, 4)) * [1e-3, 1, 1e3, 1e6]
    y = unit * X[:, 0]
    model = ElasticNet(l1_ratio=ratio).fit(X, y)
    assert model.score(X, y) > 0.999
    want = 0.01 * X[:, 0].var() / max(ratio / unit, 1 - ratio)
    assert model.lam_ == pytest.approx(want, abs=0, rel=1e-9)


def test_each_fit_of_a_path_starts_where_the_last_two_point(monkeypatch):
    answers, starts = np.array([[1.0, 4, 3], [2, 1, -1], [0, 0, 0]]), []

    def scripted(problem, l1, l2, start, tolerance):
        starts.append(start.tolist())
        k = len(starts) - 1
        return SimpleNamespace(theta=answers[k], gap=l1 + l2, converged=k != 1)

    monkeypatch.setattr(lasso, "coordinate_descent", scripted)
    problem = reduce(*draw(9, 3), np.ones(9))
    _, gaps, worst = lasso.by_coordinates(problem, np.arange(3), np.ones(3), 0.1)
    assert starts == [[0, 0, 0], [1, 4, 3], [3, 1, -1]]  # no weight crosses zero
    assert (gaps.tolist(), worst.gap) == ([1, 2, 3], 2)


def test_an_exact_run_that_stalls_is_accepted_only_if_it_is_close(monkeypatch):
    monkeypatch.setattr(lasso_active_set, "enter", lambda *_: None)  # w stays at 0
    X, y = draw(40, 6)
    F, z = centred(X, y)
    top = np.abs(z @ F).max()  # the gap is (1 - lam / top)² ‖z‖² / 2
    assert Lasso(top * (1 - 4e-5)).fit(X, y).result_.n_iter == 33
    with pytest.warns(ConvergenceWarning, match="gap stayed open") as caught:
        assert Lasso(top * (1 - 5e-5)).fit(X, y).result_.status == "stalled"
    assert caught[0].filename == __file__


def spy(monkeypatch, name):
    """Return a list that gains the arguments of each call of `lasso.name`."""
    calls, real = [], getattr(lasso, name)
    monkeypatch.setattr(lasso, name, lambda *a: calls.append(a) or real(*a))
    return calls


def test_a_tall_table_with_dependent_columns_is_still_solved_on_a_triangle(monkeypatch):
    calls, (X, y) = spy(monkeypatch, "ActiveColumns"), draw(200, 3)
    Lasso(0.1).fit(np.c_[X, X], y)
    assert calls[0][0].shape == (7, 6)


@pytest.mark.parametrize(("lams", "exact"), [([0.1], False), ([0.1, 0.2], True)])
def test_a_very_large_lasso_is_factorised_only_for_a_path(lams, exact, monkeypatch):
    monkeypatch.setattr(lasso, "NARROW", 5)
    calls = spy(monkeypatch, "by_active_set")
    lasso_path(*draw(40, 8), lams)
    assert bool(calls) == exact


@pytest.mark.parametrize(("d", "asked"), [(5, 1e-8), (300, 1e-4)])
def test_only_a_tiny_table_is_solved_to_twice_the_digits(d, asked, monkeypatch):
    calls = spy(monkeypatch, "coordinate_descent")
    problem = reduce(*draw(20, d), np.ones(20))
    lasso.by_coordinates(problem, np.ones(1), np.ones(1), 1e-4)
    assert calls[0][-1] == pytest.approx(asked)


def test_small_and_shrinking_weights_are_extrapolated_up_to_zero(monkeypatch):
    answers, starts = np.array([[10, 10, -10], [7, 4, -12], [0, 0, 0]]) / 1000, []

    def scripted(problem, l1, l2, start, tolerance):
        starts.append(start)
        return SimpleNamespace(theta=answers[l1], gap=l1, converged=True)

    monkeypatch.setattr(lasso, "coordinate_descent", scripted)
    problem = reduce(*draw(9, 3), np.ones(9))
    *_, reported = lasso.by_coordinates(problem, np.arange(3), np.ones(3), 0.1)
    assert_allclose(1000 * starts[2], [4, 4, -14])
    assert reported.gap == 2  # if all converge, the last run speaks for the path


def test_coordinate_descent_is_never_asked_for_a_fit_with_no_penalty(monkeypatch):
    calls, (X, y) = spy(monkeypatch, "coordinate_descent"), draw(20, 3)
    path = lasso_path(X, y, [0.1, 0], l1_ratio=0.5)
    assert all(l1 + l2 > 0 for _, l1, l2, *_ in calls)
    assert_allclose(path.w[1], np.linalg.lstsq(*centred(X, y))[0])


@pytest.mark.parametrize("shape", [(40, 4), (10, 30)])
def test_the_default_path_falls_to_a_thousandth_on_any_shape(shape):
    X, y = draw(*shape)
    lams = lasso_path(X / X.std(axis=0), y).lams
    assert lams[-1] / lams[0] == pytest.approx(1e-3)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("ratio", [1.0, 0.5])
@pytest.mark.parametrize("lam", [0.0, 0.1])
def test_the_reported_value_is_the_objective_at_the_fit(form, ratio, lam):
    X = np.random.default_rng(0).normal(size=(30, 2))
    y, k = X @ [1, 2] + 0.1 * np.sin(np.arange(30)), 1 + np.arange(30) % 3
    model = ElasticNet(lam, ratio).fit(form(X), y, k)
    w, loss = model.coef_, np.average((model.predict(X) - y) ** 2, weights=k) / 2
    penalty = ratio * np.abs(w).sum() + (1 - ratio) * w @ w / 2
    assert model.result_.value == pytest.approx(loss + lam * penalty)
