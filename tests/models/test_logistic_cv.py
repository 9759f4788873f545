"""`LogisticRegressionCV`, against scikit-learn's fits and against plain loops."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model, metrics
from sklearn.model_selection import KFold, StratifiedKFold

from mlbook import LogisticRegression, LogisticRegressionCV
from mlbook.core.labels import Labels
from mlbook.fitting.cross_validation import RIDGE_TOP
from mlbook.models.logistic import log_loss_risk
from mlbook.models.logistic_cv import default_lams

LAMS = [0.01, 9.0, 0.001, 0.1, 0.03, 0.1]


def draw(K=2, N=90, d=7):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d))
    return X, np.argmax(2.5 * X[:, :K] + rng.gumbel(size=(N, K)), axis=1)


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize(("ratio", "form"), [(0, np.asarray), (0.7, sparse.csr_array)])
def test_weighted_errors_are_those_of_scikit_learn_in_the_callers_order(K, ratio, form):
    (X, y), h, cv = draw(K), np.arange(90) % 3, KFold(2)
    ours = LogisticRegressionCV(LAMS, ratio, cv).fit(form(X), y, sample_weight=h)

    def peer(rows, lam):
        rows = np.repeat(rows, h[rows])
        model = linear_model.LogisticRegression(C=1 / (len(rows) * lam), tol=1e-7)
        model.set_params(l1_ratio=ratio, solver="saga" if ratio else "newton-cholesky")
        return model.set_params(max_iter=9000, random_state=0).fit(X[rows], y[rows])

    def error(train, held, lam):
        p = peer(train, lam).predict_proba(X[held])
        return metrics.log_loss(y[held], p, sample_weight=h[held])

    for i in (0, 3, 4, 5):
        errors = [error(*fold, LAMS[i]) for fold in cv.split(X)]
        assert_allclose(ours.cv_error_[i], np.mean(errors), rtol=2e-3)
    assert ours.lam_ == LAMS[ours.cv_error_.argmin()]
    assert not ours.at_edge_
    assert_array_equal(ours.lams_, LAMS)
    best = peer(np.arange(90), ours.lam_).coef_
    assert_allclose(ours.coef_, best.squeeze(), atol=1e-4)
    assert_array_equal(ours.coef_ == 0, best.squeeze() == 0)


@pytest.mark.parametrize("K", [2, 3])
def test_the_l1_grid_starts_where_the_first_weight_enters(K):
    X, y = draw(K)
    lams = LogisticRegressionCV(l1_ratio=1, cv=2).fit(X + 5, y).lams_
    above, below = (LogisticRegression(t * lams[0], l1_ratio=1) for t in (1.001, 0.99))
    assert not above.fit(X, y).coef_.any()
    assert below.fit(X, y).coef_.any()
    assert len(lams) == 34
    assert lams[-1] == pytest.approx(lams[0] / 1000)


@pytest.mark.parametrize(("ratio", "power"), [(0, 2), (1, 1)])
def test_the_choice_does_not_depend_on_a_common_unit(ratio, power):
    X, y = draw()
    a, b = (LogisticRegressionCV(None, ratio, 2).fit(t * X, y) for t in (1, 1e-5))
    assert_allclose(b.lam_, a.lam_ * 1e-5**power)
    assert_allclose(b.coef_ * 1e-5, a.coef_, atol=1e-5)


def test_sorted_rows_are_shuffled_and_stratified():
    X, y = draw()
    order = np.lexsort([X[:, 0], y])
    X, y, cv = X[order], y[order], StratifiedKFold(5, shuffle=True, random_state=0)
    ours, same = (LogisticRegressionCV(LAMS, **c).fit(X, y) for c in ({}, {"cv": cv}))
    assert_array_equal(ours.cv_error_, same.cv_error_)
    assert ours.cv_error_[1] < np.log(2)


def test_a_best_penalty_at_the_edge_is_reported():
    X, y = draw()
    with pytest.warns(UserWarning, match="lam=10, is the smallest"):
        assert LogisticRegressionCV([10, 30]).fit(X, y).at_edge_
    with pytest.warns(UserWarning, match="smallest"):
        LogisticRegressionCV().fit(np.sign(X[:, :1]), X[:, 0] > 0)


def test_a_class_of_one_row_is_fitted_but_not_scored():
    X, y = draw()
    y = np.r_[-1, y[1:]]
    held = np.arange(30)
    with_it, without = (
        LogisticRegressionCV(LAMS, cv=[(np.arange(30, 90), rows)]).fit(X, y)
        for rows in (held, held[1:])
    )
    assert_array_equal(with_it.cv_error_, without.cv_error_)
    assert with_it.coef_.shape == (3, 7)


def test_class_weights_are_row_weights():
    X, y = draw()
    a = LogisticRegressionCV(LAMS, class_weight={0: 1, 1: 3}).fit(X, y)
    b = LogisticRegressionCV(LAMS).fit(X, y, sample_weight=1 + 2 * y)
    assert_allclose(a.cv_error_, b.cv_error_)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lams": [0, 1]}, "Each of lams"),
        ({"l1_ratio": 2}, "between 0 and 1"),
        ({"cv": 1}, "cv"),
        ({"cv": [([0], [1, 2])]}, "trains on two classes"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        LogisticRegressionCV(**settings).fit(*draw())


def grid(X, y, ratio):
    labels = Labels(np.arange(2), y)
    return default_lams(X, labels, np.full(len(y), 1 / len(y)), ratio)


def test_the_ridge_grid_starts_far_above_the_curvature_of_the_empty_model():
    X, y = draw()[0], 1 * (np.arange(90) < 20)
    risk = log_loss_risk(X - X.mean(axis=0), Labels(np.arange(2), y), None, 1.0)
    hessian = risk.at(np.r_[np.zeros(7), np.log(20 / 70)]).hessian()
    curvature = hessian.diagonal()[:-1].max() - 1  # less the penalty's
    assert grid(X, y, 0)[0] == pytest.approx(RIDGE_TOP * curvature)


def test_on_a_wide_table_the_grid_goes_as_deep_as_on_a_tall_one():
    tall, wide = grid(*draw(), 1), grid(*draw(N=30, d=60), 1)
    assert wide[-1] / wide[0] == pytest.approx(tall[-1] / tall[0], rel=0.5)


@pytest.mark.parametrize("ratio", [0, 1])
def test_a_huge_constant_column_leaves_the_grid_alone(ratio):
    X, y = draw()
    assert_allclose(grid(np.c_[X, np.full(90, 1e30)], y, ratio), grid(X, y, ratio))
