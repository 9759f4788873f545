"""The grid, the folds and the choice, alone and in `LassoCV`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.model_selection import KFold

from mlbook.fitting.cross_validation import choose, penalty_grid, penalty_scale, split
from mlbook.models.elastic_net import LassoCV


def draw(N=63, d=12, noise=1.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d))
    return X, 3 + X[:, 0] - 2 * X[:, 1] + noise * rng.normal(size=N)


@pytest.mark.parametrize("ratio", [1, 0.5])
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_weighted_errors_match_scikit_learn_in_the_callers_order(ratio, form):
    (X, y), weights = draw(), np.arange(63) % 4
    lams, folds = np.geomspace(0.003, 3, 12), KFold(4, shuffle=True, random_state=1)
    ours = LassoCV(lams, ratio, folds).fit(form(X), y, sample_weight=weights)
    peer = linear_model.ElasticNetCV(alphas=lams, l1_ratio=ratio, cv=folds, tol=1e-12)
    table = peer.fit(X, y, sample_weight=weights).mse_path_[::-1]
    assert_allclose(ours.cv_error_, table.mean(axis=1), rtol=1e-6)
    assert_allclose(ours.cv_std_error_, table.std(axis=1, ddof=1) / 2, rtol=1e-5)
    assert_allclose(ours.coef_, peer.coef_, atol=1e-7)
    assert (ours.lam_, ours.at_edge_) == (peer.alpha_, False)
    assert_array_equal(ours.lams_, lams)


@pytest.mark.parametrize(
    ("ratio", "wide", "ends"),
    [
        (1, False, [6, 0.002]),
        (1, True, [6, 0.02]),
        (0.5, False, [12, 0.002]),
        (0, False, [1e5, 0.001]),
    ],
)
def test_the_grid_runs_from_no_weights_to_almost_no_penalty(ratio, wide, ends):
    grid = penalty_grid(np.array([6, -2.0, 0]), np.array([100, 1.0, 0]), ratio, wide)
    assert_allclose(grid, np.geomspace(*ends, 100))


def test_the_default_grid_follows_the_units_and_the_shape():
    X, y = draw()
    model, scaled = LassoCV().fit(X, y), LassoCV().fit(X * 50, y / 1000)
    assert_allclose(scaled.lams_, model.lams_ / 20)
    assert_allclose(scaled.coef_ * 50_000, model.coef_)
    assert model.lams_[0] / model.lams_[-1] == pytest.approx(1000)
    wide = LassoCV().fit(*draw(30, 30)).lams_
    assert wide[0] / wide[-1] == pytest.approx(100)


def test_sorted_rows_are_shuffled_and_classes_are_spread():
    y = np.repeat([0, 1], [90, 10])
    for stratified in (False, True):
        held = [rows for _, rows in split(5, y, None, stratified)]
        assert_array_equal(np.sort(np.concatenate(held)), np.arange(100))
        assert min(map(np.ptp, held)) > 60
        assert ({y[rows].sum() for rows in held} == {2}) == stratified


@pytest.mark.parametrize(
    ("lams", "end"),
    [([0.6, 0.9], "smallest"), ([1e-4, 1e-3], "largest"), ([50, 60], "largest")],
)
def test_a_best_penalty_at_the_edge_is_reported(lams, end):
    with pytest.warns(UserWarning, match=f"is the {end} .* edge") as caught:
        assert LassoCV(lams).fit(*draw()).at_edge_
    assert caught[0].filename == __file__


def test_an_edge_with_nothing_beyond_it_draws_no_warning():
    X, y = draw(noise=0)
    assert LassoCV().fit(X, y).at_edge_
    assert LassoCV([0, 0.1]).fit(X, y).lam_ == 0
    assert LassoCV([0.1]).fit(X, y).lam_ == 0.1
    assert not LassoCV().fit(X, 0 * y).coef_.any()


@pytest.mark.filterwarnings("ignore:The best penalty")
def test_the_default_grid_reaches_a_column_in_small_units():
    X, y = draw(noise=0.5)
    X[:, 0] *= 1e-6
    assert LassoCV().fit(X, y).score(X, y) > 0.9


def test_a_default_grid_that_stops_short_is_reported():
    X, _ = draw()
    with pytest.warns(UserWarning, match="smallest"):
        LassoCV().fit(X[:, :2] * 0.03 + X[:, 2:3], X[:, 0] - X[:, 1] + X[:, 2])


def test_bad_folds_are_named():
    X, y = draw()
    for cv, message in [
        (1, "cv must"),
        (64, "need 64 rows"),
        ([([], [0])], "leave some"),
    ]:
        with pytest.raises(ValueError, match=message):
            LassoCV(cv=cv).fit(X, y)


def test_cv_none_shuffles_sorted_rows_too():
    y = np.repeat([0, 1], 20)
    assert [y[held].sum() for _, held in split(None, y, None, True)] == [4] * 5


def test_the_scale_is_one_if_no_column_is_of_any_use():
    assert penalty_scale(np.zeros(2), np.array([5.0, 0]), 0.5) == 1


def test_a_trace_of_l1_leaves_the_ridge_part_to_set_the_top_of_the_grid():
    pulls, squares = np.array([6, -2.0]), np.array([1e-6, 1e-7])
    ridge, mixed = (penalty_grid(pulls, squares, t, False)[0] for t in (0, 0.25))
    assert 0.75 * mixed == pytest.approx(ridge)


@pytest.mark.parametrize(("ratio", "power"), [(0, 2), (1, 1)])
def test_the_bottom_of_the_grid_follows_the_unit_of_the_narrowest_column(ratio, power):
    def bottom(unit):
        units = np.array([1, unit])
        return penalty_grid([6, 0] * units, [4, 1] * units**2, ratio, False)[-1]

    assert bottom(1e-4) / bottom(1e-2) == pytest.approx(1e-2**power)


def test_a_default_grid_stops_short_only_if_its_last_halving_still_gains():
    lams, folds = np.array([8.0, 4, 2, 1]), [(np.arange(1), np.arange(1))]
    levelled, falling = np.array([[[3, 2, 1 + 1e-6, 1]], [[3, 2, 1.1, 1]]])
    assert choose(lams, folds, lambda *fold: levelled, None, True).at_edge
    with pytest.warns(UserWarning, match="smallest"):
        choose(lams, folds, lambda *fold: falling, None, True)
