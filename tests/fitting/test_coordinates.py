"""Each change of coordinates keeps the risk, and gives the columns it promises."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlbook.fitting import coordinates
from mlbook.fitting.coordinates import (
    change_coordinates,
    in_row_space,
    standardise,
    well_posed,
    well_scaled,
    whiten,
)
from mlbook.fitting.outliers import direction_by_qr, tamed
from mlbook.losses import Logistic
from mlbook.risk import Risk


def risk_of(X, lam=0.0, penalize_bias=False, **more):
    y = np.resize([1.0, -1, -1], X.shape[0])
    return Risk(Logistic(), X, y, lam, penalize_bias, **more)


def draw(N=40, d=4):
    return np.random.default_rng(0).normal(size=(N, d))


def assert_same_risk(given, new):
    phi = np.random.default_rng(1).normal(size=new.risk.size)
    there, here = new.risk.at(phi), given.at(new.restore(phi))
    assert_allclose(there.scores, here.scores, atol=1e-8)
    assert there.value == pytest.approx(here.value, rel=1e-8)


@pytest.mark.parametrize("penalize_bias", [False, True])
@pytest.mark.parametrize("lam", [0.0, 0.3])
@pytest.mark.parametrize("change", [standardise, whiten, well_scaled])
def test_the_risk_is_the_same_function_of_other_unknowns(change, lam, penalize_bias):
    X = draw() * [1, 30, 0.1, 2] + [0, 50, -3, 1]
    for rows in (X, np.c_[X, 2 * X[:, 1] + 7]):
        given = risk_of(rows, lam, penalize_bias, weights=1.0 + np.arange(40) % 3)
        assert_same_risk(given, change(given))


@pytest.mark.parametrize("lam", [0.0, 0.3])
def test_whitening_makes_the_gram_matrix_plus_the_penalty_the_identity(lam):
    X = draw() * [1, 30, 0.1, 2] + 9
    new = whiten(risk_of(np.c_[X, X[:, 0] - X[:, 3]], lam)).risk
    A = np.c_[new.X, np.ones(40)]
    assert_allclose(A.T @ A / 40 + new.penalty_hessian, np.eye(5), atol=1e-12)


def test_rows_that_tie_in_a_difference_of_timestamps_still_tie():
    made = 1.7e9 + np.random.default_rng(0).integers(0, 30_000_000, 60)
    delay = 1.0 * (np.arange(60) < 5)
    Z = whiten(risk_of(np.c_[made, made + delay])).risk.X
    assert np.linalg.lstsq(np.c_[Z, np.ones(60)], delay)[1] < 1e-26


@pytest.mark.parametrize("penalize_bias", [False, True])
@pytest.mark.parametrize("lam", [1e-12, 0.3])
@pytest.mark.parametrize("repeat", [False, True])
def test_a_wide_table_needs_no_more_unknowns_than_rows(repeat, lam, penalize_bias):
    X = draw(9, 30)
    X[1] = X[0] if repeat else X[1]
    given = risk_of(X, lam, penalize_bias)
    new = in_row_space(given)
    assert new.risk.X.shape[1] <= 9
    assert_same_risk(given, new)
    assert change_coordinates(given).risk.X.shape == new.risk.X.shape


def test_columns_are_left_alone_if_a_hessian_can_be_trusted():
    X = draw(9000)
    assert well_posed(risk_of(X + 100))
    assert not well_posed(risk_of(X + 1e5))
    assert not well_posed(risk_of(X[:, [0, 1, 1]], 1e-10))
    assert well_posed(risk_of(X[:, [0, 1, 1]], 1e-6))
    X[:, 3] = np.arange(9000) == 1  # a sample misses this row
    assert change_coordinates(given := risk_of(X)).risk is given


@pytest.mark.parametrize(
    ("scale", "shift", "lam", "even"),
    [
        (9.5, 0, 0, True),
        (10.5, 0, 0, False),
        (0.105, 0, 0, True),
        (0.095, 0, 0, False),
        (0.001, 0, 0.011, True),
        (0.001, 0, 0.009, False),
        (7, 7, 0, True),
        (7, 7, 3, False),
        (7, -7.5, 0, False),
    ],
)
def test_a_chosen_solver_bears_curvatures_within_a_hundredfold(scale, shift, lam, even):
    given = risk_of(scale * np.array([[1.0], [-1]]) + shift, lam)
    assert (well_scaled(given).risk is given) == even


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_an_l1_penalty_survives_the_change(form):
    given = risk_of(form(draw() * [1, 30, 0.1, 2] + 5), 0.3, l1_ratio=0.4)
    for change in (well_scaled, change_coordinates):
        assert_same_risk(given, change(given))
    assert_array_equal(change_coordinates(given).risk.l1, given.l1)


def test_a_row_is_drawn_in_to_a_thousand_typical_deviations():
    X = np.c_[np.r_[-3:4, 0], [0, 0, 0, 0, 0, 0, 1, -1], np.zeros(8)] * [5, 1, 1] + 7
    X[-1, 0] = 12 + 9_900  # that column has the middle 12, and typically deviates by 10
    assert tamed(X) is X
    X[-1, 0] = 12 + 40_000
    want = np.vstack([X[:-1], [12 + 10_000, 7 - 1 / 4, 7]])
    assert_allclose(tamed(X), want)
    assert X[-1, 0] == 40_012


@pytest.mark.parametrize("lam", [0.0, 0.3, np.ones((5, 5)) + np.diag(np.arange(5))])
def test_the_step_by_qr_is_newtons(lam):
    point = risk_of(draw(), lam, weights=1.0 + np.arange(40) % 3).at(np.ones(5))
    p, H = direction_by_qr(point)
    assert_allclose(H, point.hessian())
    assert_allclose(point.hessian() @ p, -point.gradient)


def test_the_step_by_qr_leaves_a_column_of_zeros_alone():
    p, _ = direction_by_qr(risk_of(draw() * [1, 0, 1, 1]).at(np.zeros(5)))
    assert np.isfinite(p).all()
    assert p[1] == 0


def test_a_column_of_mostly_zeros_is_measured_by_its_other_entries():
    X = np.zeros((20, 2))
    X[:, 0], X[1:8:2, 1] = np.arange(20) % 3, [1, 2, 3, 4e9]
    assert 1e3 <= tamed(X)[:, 1].max() <= 3e3


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_constant_column_needs_no_penalty_to_be_standardised(form):
    given = risk_of(form(draw() * [1, 0, 0, 1] + [0, 7, 0, 0]))
    assert_same_risk(given, standardise(given))


@pytest.mark.parametrize("d", [1, 3])
def test_standardising_gives_the_gram_matrix_plus_the_penalty_a_unit_diagonal(d):
    new = standardise(risk_of(draw(d=d) / 10 + 4, 0.3)).risk
    assert_allclose(np.mean(new.X**2, axis=0) + new.penalty.quadratic[:-1], 1)


def test_a_tall_table_is_judged_by_a_sample_of_its_rows(monkeypatch):
    seen, design = [], coordinates.Design
    monkeypatch.setattr(
        coordinates, "Design", lambda S: seen.append(len(S)) or design(S)
    )
    assert well_posed(risk_of(draw(16_000, 60)))
    assert sum(seen) < 16_000 / 3


@pytest.mark.parametrize("size", [1e-9, 1.0, 1e9])
def test_a_product_that_cancels_keeps_its_own_digits(size):
    D, F = size * draw(12, 1) * (1 + 1e-11 * draw(12, 16)), draw(16, 2)
    F -= F.mean(axis=0)
    exact = np.vectorize(Fraction, otypes=[object])
    want = (exact(D) @ exact(F)).astype(float)
    assert_allclose(coordinates._exact_product(D, F), want, rtol=1e-13)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]])
def test_the_heavy_penalty_on_a_short_column_stays_on_that_column(order):
    X = (draw() + draw()[:, :1]) * [1e-12, 1, 1e6, 1e12]
    new = whiten(risk_of(X[:, order], 1.0)).risk
    heaviest = np.sort(new.penalty_hessian.diagonal()[:-1])
    lengths = np.abs(np.linalg.qr(X[:, ::-1] - X[:, ::-1].mean(axis=0))[1].diagonal())
    assert_allclose(heaviest, 1 / (1 + lengths**2 / 40), rtol=1e-3)


@pytest.mark.parametrize(
    ("repeat", "lam", "widths"),
    [(False, 1e-5, []), (True, 1e-5, []), (False, 1e-12, [30]), (True, 1e-12, [50])],
)
def test_a_wide_table_is_whitened_only_if_its_penalty_is_too_light_to_hold_it(
    repeat, lam, widths, monkeypatch
):
    X, seen = draw(30, 50), []
    X[1] = X[0] if repeat else X[1]
    monkeypatch.setattr(
        coordinates, "whiten", lambda risk: seen.append(risk.X.shape[1]) or whiten(risk)
    )
    hessian = (
        (new := in_row_space(risk_of(X, lam)).risk).at(np.zeros(new.size)).hessian()
    )
    assert np.linalg.cond(hessian) < 1e13
    assert seen == widths
