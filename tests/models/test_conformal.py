"""`Conformal` around models of every kind."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import mlbook
from mlbook.models.conformal import Conformal, conformal_quantile


class Column(RegressorMixin, BaseEstimator):
    """Predicts a multiple of the first column, and remembers what it was given."""

    def __init__(self, factor=0.0):
        self.factor = factor

    def fit(self, X, y, sample_weight=None):
        self.y_, self.weights_ = y, sample_weight
        return self

    def predict(self, X):
        return self.factor * X[:, 0]


class LabelsOnly(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_ = mlbook.LDA().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)


def draw(N=200):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, 2))
    return X, X @ [1, -2] + rng.normal(size=N)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", [Ridge(), RidgeClassifier()])
def test_scikit_learn_accepts_it(model):
    whole = "A row is held out with all its weight, and its copies would be parted."
    check_estimator(
        Conformal(model, level=0.1),
        expected_failed_checks={
            f"check_sample_weight_equivalence_on_{kind}_data": whole
            for kind in ("dense", "sparse")
        },
    )


@pytest.mark.parametrize(
    ("n", "level", "k"),
    [(9, 0.9, 9), (10, 0.9, 10), (99, 0.07, 7), (99, 0.9, 90), (8, 0.9, np.inf)],
)
def test_the_rank_is_exact(n, level, k):
    assert conformal_quantile(np.arange(n, 0.0, -1), level) == k


def test_the_threshold_comes_from_the_rows_that_the_model_did_not_see():
    X, y = draw(41)
    fit = Conformal(Column(), 0.8, random_state=0).fit(X, y)
    held = np.setdiff1d(y, fit.models_[0].y_)
    assert len(held) == 20
    assert fit.threshold_ == np.sort(np.abs(held))[16]
    assert_array_equal(fit.predict_interval(X[:1]), [[-fit.threshold_, fit.threshold_]])
    assert fit.threshold_ == Conformal(Column(), 0.8, 0).fit(X, y).threshold_
    assert not hasattr(fit.model, "y_")


def test_a_row_is_held_out_with_all_its_weight():
    X, y = draw()
    k = np.arange(200) % 4
    fit = Conformal(Column(), 0.8, random_state=0).fit(X, y, k)
    trained = np.isin(y, fit.models_[0].y_)
    assert trained.sum() == 75
    assert sorted(fit.models_[0].weights_) == sorted(k[trained])
    copies = np.r_[np.abs(y[~trained]).repeat(k[~trained]), [np.inf] * 3]
    assert fit.threshold_ == np.quantile(copies, 0.8, method="inverted_cdf")
    plain = Conformal(Column(), random_state=0)
    assert plain.fit(X, y).threshold_ == plain.fit(X, y, np.full(200, 0.1)).threshold_


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_last_step_of_a_pipeline(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        last = Column().set_fit_request(sample_weight=True) if routing else Column()
        model = make_pipeline("passthrough", make_pipeline(last))
        fit = Conformal(model).fit(*draw(), sample_weight=np.full(200, 3))
    assert_array_equal(fit.models_[0][-1][-1].weights_, np.full(100, 3))


@pytest.mark.parametrize(("level", "needed"), [(0.9, 18), (0.95, 38), (0.6, 4)])
def test_too_few_rows_is_an_error_that_gives_the_number(level, needed):
    model = Conformal(Column(), level)
    assert np.isfinite(model.fit(*draw(needed)).threshold_)
    with pytest.raises(ValueError, match=f"at least {needed} rows.* has {needed - 1} "):
        model.fit(*draw(needed - 1))


def test_bad_requests_are_named():
    X, y = draw()
    with pytest.raises(ValueError, match="rows of the largest weight"):
        Conformal(Column()).fit(X, y, np.r_[100, np.ones(199)])
    for level in (0, 1, 90):
        with pytest.raises(ValueError, match="level must"):
            Conformal(Column(), level).fit(X, y)
    for model in [Column()], (Column(), mlbook.LDA()):
        with pytest.raises(TypeError, match="pair of regressors"):
            Conformal(model).fit(X, y)
    with pytest.raises(TypeError, match="Use predict_interval"):
        Conformal(Column()).fit(X, y).predict_set(X)
    with pytest.raises(TypeError, match="Use predict_set"):
        Conformal(mlbook.LDA()).fit(X, y > 0).predict_interval(X)
    with pytest.raises(NotFittedError):
        Conformal(Column()).predict_interval(X)
    with pytest.raises(ValueError, match="different orders"):
        Conformal(Column()).fit(pd.DataFrame(X), pd.Series(y)[::-1])


def test_a_pair_gives_a_band_that_is_widened_or_narrowed():
    X, y = np.full((40, 1), 5.0), np.full(40, 7.0)
    fit = Conformal((Column(2), Column(1))).fit(X, y)  # from 5 to 10, given crossed
    assert fit.threshold_ == -2
    new = np.array([[10.0], [2.0]])
    assert_array_equal(fit.predict_interval(new), [[12, 18], [3, 3]])
    assert_array_equal(fit.predict(new), [15, 3])
    assert Conformal((Column(1), Column(2))).fit(X, y + 6).threshold_ == 3


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("model", [mlbook.LDA(), RidgeClassifier(), LabelsOnly()])
def test_sets_cover_whatever_the_classifier_offers(model, K):
    X, y = draw(6000)
    labels = np.array(["c", "a", "b"])[np.digitize(y, [-1, 1][: K - 1])]
    fit = Conformal(model, 0.7, random_state=0).fit(X[:3000], labels[:3000])
    sets = fit.predict_set(X[3000:])
    covered = sets[labels[3000:, None] == fit.classes_].mean()
    assert 0.66 < covered < (0.9 if isinstance(model, LabelsOnly) else 0.74)
    assert sets.sum(axis=1).mean() < 0.55 * K  # guessing would need 0.7 K


def test_a_class_that_the_model_never_met_has_a_column():
    X, y = draw()
    seen = Conformal(Column(), random_state=0).fit(X, y).models_[0].y_
    labels = np.where(y > 0, "b", "c")
    labels[np.argmin(np.isin(y, seen))] = "a"
    fit = Conformal(mlbook.LDA(), random_state=0).fit(X, labels)
    assert fit.classes_.tolist() == ["a", "b", "c"]
    assert fit.predict_set([[9, -9], [-9, 9]]).tolist() == [[0, 1, 0], [0, 0, 1]]


def test_rows_reach_the_model_in_their_own_form():
    X, y = draw()
    model = Conformal(Ridge(tol=1e-12), random_state=0)
    want = model.fit(X, y).predict_interval(X)
    for rows in pd.DataFrame(X), pl.DataFrame(X), sparse.coo_array(X), X.tolist():
        assert_allclose(model.fit(rows, y).predict_interval(rows), want)
    text = ["hot day" if value > 0 else "cold day" for value in y]
    words = Conformal(make_pipeline(CountVectorizer(), Ridge()), random_state=0)
    constant = Conformal(DummyRegressor(), random_state=0).fit(X, y)
    assert words.fit(text, y).threshold_ < 0.8 * constant.threshold_


def test_with_just_enough_rows_the_weights_are_blamed():
    with pytest.raises(ValueError, match=r"at least 18 rows.*of the largest weight"):
        Conformal(Column()).fit(*draw(18), np.arange(1, 19))
