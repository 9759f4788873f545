"""The contract that every estimator exported from `mlbook` keeps, whatever it fits."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import has_fit_parameter

import mlbook

# These have no defaults: one fits a table, the other a model. Each has its own tests.
WRAPPERS = {"Formula", "Conformal"}
ESTIMATORS = {
    name: kind()
    for name in sorted(set(mlbook.__all__) - WRAPPERS)
    if isinstance(kind := getattr(mlbook, name), type)
    and issubclass(kind, BaseEstimator)
}
REGRESSORS = [name for name, model in ESTIMATORS.items() if is_regressor(model)]
CLASSIFIERS = [name for name, model in ESTIMATORS.items() if is_classifier(model)]
MODELS = REGRESSORS + CLASSIFIERS
ROW_BY_ROW = ["LMSRegressor", "Perceptron"]  # their answer depends on the path taken
WEIGHTED = [name for name in MODELS if name not in ROW_BY_ROW]
UNIT_FREE = [
    name
    for name in MODELS
    if name.endswith(("Regression", "LeastSquaresClassifier", "LDA"))
]
SPARSE = [
    name
    for name in MODELS
    if name.startswith(("Lasso", "ElasticNet", "Logistic", "Poisson", "SquaredHinge"))
    or name in ("LinearRegression", "Ridge")
]
every_model = pytest.mark.parametrize("name", MODELS)


def make(name):
    """The default model, but seeded, and with a single penalty for any search."""
    model = clone(ESTIMATORS[name])
    settings = {"random_state": 0, "lams": [0.1], "cv": 2}
    return model.set_params(
        **{k: v for k, v in settings.items() if k in model.get_params()}
    )


def draw(name, seed=0):
    """Small whole numbers, which every dtype holds exactly."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 100, (90, 4)).astype(float)
    signal = (X - 50) @ [0.04, -0.03, 0.02, 0.0]
    if name == "Perceptron":  # it needs a gap between the classes
        X, signal = X[abs(signal) > 0.7], signal[abs(signal) > 0.7]
    else:
        signal += rng.normal(size=90)
    if name == "PoissonRegression":
        signal = np.maximum(signal + 5, 0)
    return X, signal if name in REGRESSORS else (signal > 0).astype(int)


def output(model, X):
    return model.decision_function(X) if is_classifier(model) else model.predict(X)


def accuracy_of(name):
    """The relative error that the stopping rule of a model allows."""
    return 1e-2 if name == "KernelSVM" else 1e-5


def assert_same(got, want, tolerance=1e-6):
    assert_allclose(got, want, rtol=0, atol=tolerance * np.abs(want).max())


# scikit-learn's toy data are often separable, and sometimes not, and it skips the
# array API check unless SciPy is started in that mode.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:.*separat")
@pytest.mark.filterwarnings("ignore:The (best penalty|least populated class)")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learn_accepts_it(name):
    check_estimator(clone(ESTIMATORS[name]))


def test_the_estimators_are_found():
    assert {"Ridge", "LDA", "Standardizer", *ROW_BY_ROW} <= set(ESTIMATORS)


@every_model
def test_pipeline_in_a_grid_search_beats_a_constant(name):
    X, y = draw(name)
    pipeline = make_pipeline(mlbook.Standardizer(), make(name))
    grid = {"standardizer": [mlbook.Standardizer(), "passthrough"]}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > (0.4 if name in REGRESSORS else 0.65)


def whole_weights(N):
    return np.random.default_rng(1).integers(0, 4, N)


@pytest.mark.parametrize("name", WEIGHTED)
def test_a_whole_weight_is_that_many_copies(name):
    X, y = draw(name)
    k = whole_weights(len(y))
    weights = k.astype(float)
    weights.flags.writeable = False
    want = output(make(name).fit(X.repeat(k, axis=0), y.repeat(k)), X)
    got = output(make(name).fit(X, y, sample_weight=weights), X)
    assert_same(got, want, accuracy_of(name))


@every_model
def test_the_score_takes_weights_and_only_a_row_by_row_fit_does_not(name):
    X, y = draw(name)
    model, k = make(name).fit(X, y), whole_weights(len(y))
    want = model.score(X.repeat(k, axis=0), y.repeat(k))
    assert model.score(X, y, sample_weight=k) == pytest.approx(want)
    assert has_fit_parameter(model, "sample_weight") == (name in WEIGHTED)


@pytest.mark.parametrize("name", [n for n in CLASSIFIERS if n in WEIGHTED])
def test_the_weight_of_a_class_multiplies_that_of_its_rows(name):
    X, y = draw(name)
    k = whole_weights(len(y))
    want = output(make(name).fit(X, y, k * (1 + 2 * y)), X)
    assert_same(
        output(make(name).set_params(class_weight={1: 3}).fit(X, y, k), X), want
    )


@every_model
def test_sparse_rows_give_the_dense_answer_or_are_refused(name):
    X, y = draw(name)
    X[:, 1:] *= X[:, 1:] > 50
    X[:, 0] += 1000
    if name not in SPARSE and not get_tags(make(name)).input_tags.sparse:
        with pytest.raises(TypeError, match=f"{name} does not take sparse.* kB"):
            make(name).fit(sparse.csr_array(X), y)
        return
    for form, k in (sparse.csr_matrix, None), (sparse.csc_array, whole_weights(len(y))):
        rows = form(X)
        want = output(make(name).fit(X, y, k), X)
        assert_same(output(make(name).fit(rows, y, k), rows), want, 1e-4)
        assert_array_equal(rows.toarray(), X)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_polars_columns_are_matched_by_label(name):
    X, y = draw(name)
    table = pl.DataFrame(X, schema=list("abcd"))
    model = make(name).fit(table, pl.Series(y))
    assert model.feature_names_in_.tolist() == list("abcd")
    apply = getattr(model, "transform", lambda rows: output(model, rows))
    assert_same(apply(table.select(*"cadb")), apply(X), 1e-12)
    with pytest.raises(ValueError, match=r"Missing: 'a'\. Unseen: 'e'"):
        apply(table.rename({"a": "e"}))


@every_model
def test_labelled_rows_in_another_order_are_refused(name):
    X, y = draw(name)
    table, target = pd.DataFrame(X), pd.Series(y)
    model = make(name).fit(table, target)
    for call in (model.fit, model.score):
        with pytest.raises(ValueError, match="same index labels in different orders"):
            call(table, target[::-1])


@every_model
def test_input_is_not_changed_or_kept(name):
    X, y = draw(name)
    new = X.copy()
    X.flags.writeable = y.flags.writeable = False
    model = make(name).fit(X, y)
    before = output(model, new)
    X.flags.writeable = True
    X[:] = 0
    assert_array_equal(output(model, new), before)


@every_model
def test_a_fitted_model_survives_pickling(name):
    X, y = draw(name)
    model = make(name).fit(pd.DataFrame(X), y)
    assert_array_equal(output(pickle.loads(pickle.dumps(model)), X), output(model, X))


@every_model
def test_every_numeric_type_gives_the_float64_answer(name):
    X, y = draw(name)
    want = output(make(name).fit(X, y), X)
    arrays = [X.astype(t) for t in (np.float32, np.float16, np.uint8, np.int8, object)]
    tables = [pd.DataFrame(X).astype(t) for t in ("Int8", "Float32", object)]
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for other in [*arrays, *tables, X.tolist(), np.asfortranarray(X), strided]:
        assert_same(output(make(name).fit(other, y), other), want)


@pytest.mark.parametrize("name", [n for n in MODELS if n != "Perceptron"])
def test_booleans_count_as_zero_and_one(name):
    X, y = draw(name)
    flags = X > 50
    want = output(make(name).fit(1.0 * flags, y), 1.0 * flags)
    for other in (flags, pd.DataFrame(flags).astype("boolean")):
        assert_same(output(make(name).fit(other, y), other), want)


@every_model
@pytest.mark.parametrize(
    "labels",
    [
        list("abcd"),
        [3, 0, 2, 1],
        ["a", 1, 2.5, (0, 1)],
        pd.MultiIndex.from_product([["a", "b"], ["c", "d"]]),
    ],
    ids=["text", "numbers", "mixed", "levels"],
)
def test_columns_are_matched_by_label(name, labels):
    X, y = draw(name)
    table = pd.DataFrame(X, columns=labels)
    model = make(name).fit(table, y)
    assert_same(output(model, table.iloc[:, [2, 0, 3, 1]]), output(model, X), 1e-12)
    with pytest.raises(ValueError, match="Unseen: 'other'"):
        model.predict(table.set_axis([*labels[:3], "other"], axis=1))


@pytest.mark.parametrize("name", WEIGHTED)
@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_origin_do_not_matter(name, seed):
    X, y = draw(name, seed)
    model = make(name)
    if "gamma" in model.get_params():  # "scale" is scikit-learn's, and sees the origin
        model.set_params(gamma=3e-4)
    want = output(model.fit(X, y), X)
    order = np.random.default_rng(seed).permutation(len(y))
    moved = X + np.array([1e9, -3e4, 0, 17])
    assert_same(output(model.fit(X[order], y[order]), X), want, 1e-5)
    assert_same(output(model.fit(moved, y), moved), want, 1e-5)


@pytest.mark.parametrize("name", UNIT_FREE)
@pytest.mark.parametrize("seed", range(3))
def test_without_a_penalty_units_and_redundant_columns_do_not_matter(name, seed):
    X, y = draw(name, seed)
    want = output(make(name).fit(X, y), X)
    rescaled = X * [1e12, 1e-12, -1, 0.1]
    padded = np.column_stack([X, np.full(len(X), 7.3), X[:, 0], 0.1 * X[:, 1] + 273.15])
    for other in (rescaled, padded):
        assert_same(output(make(name).fit(other, y), other), want)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_renaming_the_classes_renames_the_predictions(name):
    X, y = draw(name)
    plain = make(name).fit(X, y).predict(X)
    for classes in (
        ["yes", "no"],
        [True, False],
        [-1, 1],
        [0.5, 1.5],
        [2**60, 2**60 + 1],
    ):
        classes = np.array(classes)
        predicted = make(name).fit(X, classes[y]).predict(X)
        assert predicted.dtype == classes.dtype
        assert_array_equal(predicted, classes[plain])


def spoiled(X, value):
    table = pd.DataFrame(X, columns=list("abcd")).astype({"c": type(value)})
    table.loc[3, "c"] = value
    return table


@every_model
def test_bad_input_is_named_and_leaves_the_last_fit_whole(name):
    X, y = draw(name)
    model = make(name).fit(pd.DataFrame(X, columns=list("abcd")), y)
    before = output(model, X)
    bad_rows = [
        (spoiled(X, np.nan), "NaN.* column 'c', first in row 3"),
        (spoiled(X, np.inf), "infinity in column 'c'"),
        (spoiled(X, "tall"), "text .* column 'c'"),
        (X[:0], "empty"),
        (X[:, 0], "2D"),
    ]
    for rows, message in bad_rows:
        with pytest.raises(ValueError, match=message):
            model.fit(rows, y[: len(rows)])
        with pytest.raises(ValueError, match=message):
            model.predict(rows)
    with pytest.raises(ValueError, match="length"):
        model.fit(X, y[1:])
    with pytest.raises(ValueError, match="y contains missing"):
        model.fit(X, np.r_[np.nan, y[1:]])
    assert_array_equal(output(model, X), before)
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier_says_how_many_classes_it_needs(name):
    X, y = draw(name)
    with pytest.raises(ValueError, match="only one class"):
        make(name).fit(X, 0 * y)
    three = np.arange(len(y)) % 3
    if get_tags(make(name)).classifier_tags.multi_class:
        assert make(name).fit(X, three).coef_.shape == (3, 4)
    else:
        with pytest.raises(ValueError, match="two classes, and y has 3"):
            make(name).fit(X, three)


def test_importing_the_package_loads_no_solver_or_plotting_library():
    heavy = {"cvxpy", "matplotlib", "numba", "formulaic"}
    code = f"import sys, mlbook; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("name", SPARSE)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_gap_in_a_sparse_table_is_named_even_where_its_weight_is_zero(name, bad):
    X, y = draw(name)
    X = np.c_[X, np.zeros(len(X))]
    model = make(name).fit(sparse.csr_array(X), y)
    X[7, -1] = bad
    where = f"in column {X.shape[1] - 1}, first in row 7"
    with pytest.raises(ValueError, match=where):
        model.predict(sparse.csr_array(X))
    with pytest.raises(ValueError, match=where):
        model.fit(sparse.csc_array(X), y)


@every_model
@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_a_gap_in_a_dense_table_is_named_by_its_label(name, bad):
    X, y = draw(name)
    X[7, 2] = bad
    with pytest.raises(ValueError, match="in column 'c', first in row 7"):
        make(name).fit(pd.DataFrame(X, columns=list("abcd")), y)
