"""LDA on inputs that defeat the plain formulas."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from mlbook import LDA
from mlbook.models import lda
from tests.theorems.test_lda import draw, posterior


@pytest.mark.parametrize("counts", [(15, 40), (20, 35, 11), (9000, 14_000, 3)])
def test_units_origins_and_redundant_columns_change_nothing(counts):
    _, X, y = draw(4, counts)
    want, ones = posterior(X, y), np.ones(len(y))
    for other in (
        X * [1e-12, 1, -1e12, 3] + [0, 1e7, 0, -40],
        X * [1e-200, 1, 1e200, 1],
        np.c_[X, 7.3 * ones, X[:, 0], 0.1 * X[:, 1] + 273.15],
        np.c_[X[:, :3], X[:, 0] + 1e-7 * X[:, 3]],
        np.asfortranarray(X),
    ):
        assert_allclose(LDA().fit(other, y).predict_proba(other), want, atol=1e-6)


def test_constant_features_give_the_priors():
    model = LDA().fit(np.full((10, 2), 0.1), np.repeat([0, 1, 2], [2, 3, 5]))
    assert_allclose(model.predict_proba([[0.1, 9]]), [[0.2, 0.3, 0.5]])


def test_a_perfect_predictor_decides_and_leaves_other_classes_alone():
    _, X, y = draw(5)
    marked = np.c_[X, 0.1 * (y == 0)]
    want = posterior(X, y) * ((y == 0)[:, None] == [True, False, False])
    got = LDA().fit(marked, y).predict_proba(marked)
    assert_allclose(got, want / want.sum(axis=1, keepdims=True), atol=1e-5)


def test_distant_classes_keep_their_digits():
    model = LDA().fit([[0], [2], [1e9], [1e9 + 2]], [0, 0, 1, 1])
    assert_allclose([*model.coef_, model.intercept_], [1e9, -1e9 * (5e8 + 1)])


def test_a_rare_distant_class_keeps_the_scatter_of_the_others():
    X, y = np.resize([-1.0, 1.0], (3000, 1)), np.zeros(3000)
    X[1:3], y[1:3] = X[1:3] + 1e9, 1
    assert_allclose(LDA().fit(X, y).coef_, [1e9])


def test_a_distant_class_does_not_blur_two_near_ones():
    _, X, y = draw(9)
    X[y == 2, 0] += 1e6
    for other in (X, np.c_[X, np.ones(len(X))]):
        got = LDA().fit(other, y).predict_proba(other)
        assert_allclose(got, posterior(X, y), atol=1e-3)


@pytest.mark.parametrize("K", [2, 4])
def test_wide_data_are_fitted_whatever_the_units_and_repeats(K):
    rng, X, y = draw(6, [100] * K, d=150, apart=0.5)
    model = LDA().fit(X[:40], y[:40])
    assert_array_equal(model.predict(X[:40]), y[:40])
    assert model.score(X[40:], y[40:]) > 0.9
    want = model.decision_function(X[40:])
    other = np.c_[X, X[:, :9], X[:, 0], np.full(len(X), 7.3)]
    other = (other + 3) * 10.0 ** rng.uniform(-9, 9, other.shape[1])
    got = LDA().fit(other[:40], y[:40]).decision_function(other[40:])
    assert_allclose(got, want, atol=1e-8 * np.abs(want).max())


def test_one_row_for_each_class():
    X = [[0.0, 1], [3, 1], [0, 5]]
    assert LDA().fit(X, list("bca")).predict(X).tolist() == list("bca")


@pytest.mark.parametrize(("K", "repeat"), [(2, False), (40, False), (3, True)])
def test_fit_adds_under_half_of_the_data_in_memory(K, repeat):
    X, y = np.random.default_rng(7).normal(size=(40_000, 30)), np.arange(40_000) % K
    X[:, 0] = X[:, int(repeat)]
    tracemalloc.start()
    LDA().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize(
    "offsets", [(0, 0, 1e9, 1e9), (1e9, 0, 0, -3e8), (0, 0, 0, 1e5)]
)
@pytest.mark.parametrize("extra", ["none", "constant", "repeated", "nearly repeated"])
def test_near_classes_are_told_apart_wherever_the_others_lie(offsets, extra):
    _, X, y = draw(9, (20, 35, 11, 30))
    X[:, 0] += np.array(offsets)[y]
    means = np.array([X[y == c].mean(axis=0) for c in range(4)])
    D, E = X[:, None] - means, X - means[y]
    squares = np.einsum("jci,ik,jck->jc", D, np.linalg.inv(E.T @ E / len(y)), D)
    want = softmax(np.log(np.bincount(y)) - squares / 2, axis=1)
    X = {
        "none": X,
        "constant": np.c_[X, np.full(len(y), 0.1)],
        "repeated": np.c_[X, X[:, 0]],
        "nearly repeated": np.c_[X[:, :3], X[:, 2] + 1e-7 * X[:, 3]],
    }[extra]
    assert_allclose(LDA().fit(X, y).predict_proba(X), want, atol=1e-4)


def test_ordinary_scores_are_linear():
    _, X, y = draw(9)
    model = LDA().fit(X, y)
    assert_allclose(model.decision_function(X), X @ model.coef_.T + model.intercept_)


@pytest.mark.parametrize(("d", "near"), [(4, 1.0), (4, 1e-7), (80, 1.0)])
def test_a_whole_weight_is_so_many_copies_on_every_route(d, near):
    rng, X, y = draw(10, (6, 9, 7), d)
    X[:, 1] = X[:, 0] + near * X[:, 1]
    k = rng.integers(1, 4, len(y))
    new = X + 0.3 * (X[::-1] - X)
    want = LDA().fit(X.repeat(k, axis=0), y.repeat(k)).decision_function(new)
    got = LDA().fit(X, y, k).decision_function(new)
    assert_allclose(got - got[:, :1], want - want[:, :1], rtol=1e-5)


@pytest.mark.parametrize("offset", [0, 100])
def test_an_ordinary_table_takes_one_pass_shifted_only_if_far(monkeypatch, offset):
    shifted, products = [], lda.products
    monkeypatch.delattr(lda, "by_regression")
    monkeypatch.setattr(
        lda, "products", lambda *a: shifted.append(a[3] is not None) or products(*a)
    )
    _, X, y = draw(9, apart=0.5)
    assert_allclose(LDA().fit(X + offset, y).predict_proba(X + offset), posterior(X, y))
    assert shifted == [offset > 0]


def test_fair_units_share_one_spread_among_a_columns_repeats():
    x, z, c = np.array([[1.0, 2, 6, 3], [0, -5, 1, 1], [1, 2, 0.5, 0.5]])
    X = np.c_[x, z, 7 - 3 * x, np.full(4, 0.1), 1e9 * x]
    Z = X / lda.fair_units(X, c)
    assert_allclose(c @ (Z - c @ Z / 4) ** 2, [1 / 3, 1, 1 / 3, 0, 1 / 3], atol=1e-12)
    assert Z[0, 3] == 0.1


def test_class_codes_are_centred_and_white():
    shares = np.array([0.5, 0.2, 0.25, 0.05])
    Q = lda.class_codes(shares)
    assert_allclose(shares @ Q, np.zeros(3), atol=1e-12)
    assert_allclose(Q.T * shares @ Q, np.eye(3), atol=1e-12)


def test_the_rounding_of_a_far_origin_does_not_pass_for_spread():
    _, X, y = draw(5, (20, 35))
    X[:, 0] = y - X[:, 1]  # the sum of two columns is the class
    near, far = (LDA().fit(X + origin, y).coef_ for origin in (0, 1e7))
    assert_allclose(far, near, atol=1e-4 * np.abs(near).max())


@pytest.mark.parametrize("d", [4, 21, 22])
def test_one_regression_is_enough_unless_a_tall_table_separates(monkeypatch, d):
    fits, least_squares = [], lda.least_squares
    monkeypatch.setattr(
        lda, "least_squares", lambda *a, **k: fits.append(1) or least_squares(*a, **k)
    )
    if d > 4:  # 22 rows in 3 classes give a scatter of rank 19
        monkeypatch.delattr(lda, "by_covariance")
    _, X, y = draw(10, (6, 9, 7), d)
    X[:, 1] = X[:, 0] + 1e-7 * X[:, 1]
    LDA().fit(X, y)
    assert len(fits) == (2 if d == 21 else 1)


@pytest.mark.parametrize("means", [(0, 0, 3), (-1e6, 0, 1e6)])
def test_scores_stay_linear_if_the_classes_are_all_near_or_all_distant(means):
    X, y = np.add.outer(means, [-1.0, 1]).reshape(6, 1), [0, 0, 1, 1, 2, 2]
    model = LDA().fit(X, y)
    assert_allclose(model.decision_function(X), X @ model.coef_.T + model.intercept_)
