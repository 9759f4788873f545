"""Summaries and diagnostics against statsmodels and NIST, and their refusals."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError

from mlbook import LinearRegression, LogisticRegression
from mlbook.datasets import NIST_NAMES, load_nist
from mlbook.fitting.inference.tables import summary_table, wald_test
from mlbook.models.diagnostics import diagnostics
from mlbook.studies.uncertainty import heart_rows, logistic_slopes, prostate_rows


def draw(N=40, d=3):
    rng = np.random.default_rng(0)
    X = rng.integers(-20, 20, (N, d)) / 8
    return X, X.sum(axis=1) + rng.normal(size=N)


def sandwich_errors(X, y):
    return LinearRegression().fit(X, y).summary(errors="robust").std_error.to_numpy()


def columns(fit, alpha=0.05):
    return np.c_[fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int(alpha)]


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("level", [0.95, 0.5])
def test_linear_summary_matches_statsmodels(bias, level):
    X, y = prostate_rows()
    peer = sm.OLS(y, sm.add_constant(X) if bias else X).fit()
    table = LinearRegression(bias).fit(X, y).summary(level)
    assert table.index.tolist() == ["intercept"] * bias + X.columns.tolist()
    assert_allclose(table, columns(peer, 1 - level), rtol=1e-9)


def test_logistic_summary_matches_statsmodels():
    X, y = heart_rows()
    peer = sm.Logit(y, sm.add_constant(X)).fit(disp=False)
    assert_allclose(LogisticRegression().fit(X, y).summary(), columns(peer), rtol=1e-6)


@pytest.mark.parametrize("name", NIST_NAMES)
def test_nist_standard_errors(name):
    problem = load_nist(name)
    model = LinearRegression(problem.fit_intercept).fit(problem.X, problem.y)
    if problem.residual_sd == 0:
        with pytest.raises(ValueError, match="exact up to rounding"):
            model.summary()
    else:
        tolerance = 1e-6 if name == "Filip" else 1e-9
        assert_allclose(model.summary()["std_error"], problem.std_error, tolerance)


@pytest.mark.parametrize("unit", [1e-180, 1e-9, 1e12, 1e180])
def test_units_and_origins_change_no_statistic(unit):
    X, y = draw()
    Z = X * [unit, 1, 1] + [0, 2.0**40, 0]
    want, got = (LinearRegression().fit(M, y).summary()["statistic"] for M in (X, Z))
    assert_allclose(got.iloc[1:], want.iloc[1:], rtol=1e-9)
    assert_allclose(diagnostics(Z, y), diagnostics(X, y), rtol=1e-8)
    assert_allclose(sandwich_errors(Z, y)[1] * unit, sandwich_errors(X, y)[1])


def test_terms_keep_labels_of_any_type():
    X, y = draw()
    labels = [7, ("a", "b"), "c"]
    table = LinearRegression().fit(pd.DataFrame(X, columns=labels), y).summary()
    assert table.index.tolist() == ["intercept", *labels]


def test_a_target_in_one_column_is_one_target():
    X, y = draw()
    flat, column = (LinearRegression().fit(X, t).summary() for t in (y, y[:, None]))
    assert_allclose(column, flat)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda X, y: (np.c_[X, X[:, 0] + 273.15], y), "rank deficient"),
        (lambda X, y: (np.c_[X, np.full(40, 0.1)], y), "rank deficient"),
        (lambda X, y: (X[:4], y[:4]), "degrees of freedom"),
        (lambda X, y: (X[:2], y[:2]), "degrees of freedom"),
        (lambda X, y: (X, np.c_[y, -y]), "one target"),
        (lambda X, y: (X, X @ [0.1, 0.2, 0.7] + 5), "exact"),
        (lambda X, y: (X, 0 * y), "exact"),
    ],
)
def test_the_summary_refuses_where_inference_does_not_hold(spoil, cause):
    model = LinearRegression().fit(*spoil(*draw()))
    with pytest.raises(ValueError, match=cause):
        model.summary()


def test_the_summary_needs_a_fit_and_a_probability():
    with pytest.raises(NotFittedError):
        LinearRegression().summary()
    for level in 0, 1, 95, np.nan:
        with pytest.raises(ValueError, match="level"):
            LinearRegression().fit(*draw()).summary(level)


def test_diagnostics_match_statsmodels():
    X, y = prostate_rows()
    peer = sm.OLS(y, sm.add_constant(X)).fit()
    rows, table = peer.get_influence(), diagnostics(X, y)
    want = rows.hat_matrix_diag, rows.resid_studentized_internal, rows.cooks_distance[0]
    assert_allclose(table, np.column_stack([peer.resid, *want]))
    assert table.index.equals(X.index)
    assert_allclose(sandwich_errors(X, y), peer.HC3_se)


@pytest.mark.parametrize("function", [diagnostics, sandwich_errors])
def test_diagnostics_refuse_what_they_cannot_judge(function):
    X, y = draw()
    for rows, targets, cause in (
        (np.c_[X, X[:, 0]], y, "rank deficient"),
        (X, X[:, 0], "exact"),
        (X, y[1:], "length"),
    ):
        with pytest.raises(ValueError, match=cause):
            function(rows, targets)


def test_a_row_of_leverage_one_withholds_only_its_own_measures():
    X, y = draw()
    lone, others = np.c_[X, np.eye(40)[5]], np.arange(40) != 5
    table = diagnostics(lone, y)
    rows = sm.OLS(y[others], sm.add_constant(X[others])).fit().get_influence()
    assert_allclose(table.iloc[5], [0, 1, np.nan, np.nan], atol=1e-12)
    assert_allclose(table.studentised[others], rows.resid_studentized_internal)
    assert_allclose(table.cook[others], rows.cooks_distance[0] * 4 / 5)
    with pytest.warns(UserWarning, match="Row 5 has leverage 1.* error of 'x3'\\."):
        errors = sandwich_errors(lone, y)
    assert_allclose(errors, [*sandwich_errors(X[others], y[others]), np.nan])


@pytest.mark.parametrize("size", [1e3, 1e7, 1e12])
@pytest.mark.parametrize("N", [12, 5000])
def test_a_target_that_is_an_exact_difference_of_larger_columns_has_no_noise(size, N):
    rng = np.random.default_rng(2)
    takings, profit = rng.integers(size, 2 * size, N), rng.integers(100, 500, N)
    X = np.c_[takings / 100, (takings - profit) / 100, rng.normal(size=N)]
    for report in (diagnostics, lambda X, y: LinearRegression().fit(X, y).summary()):
        with pytest.raises(ValueError, match="exact up to rounding"):
            report(X, profit / 100)
        assert len(report(X, profit / 100 + 1e-13 * size * rng.normal(size=N))) > 3


def test_a_weighted_fit_has_no_summary():
    X, y = draw()
    with pytest.raises(ValueError, match="weighted fit"):
        LinearRegression().fit(X, y, sample_weight=np.arange(40)).summary()


def test_the_batched_logistic_fits_match_statsmodels():
    x = np.linspace(-2, 2, 30)
    labels = np.random.default_rng(1).logistic(size=(4, 30)) < x
    for row, *ours in zip(labels, *logistic_slopes(x, labels), strict=True):
        peer = sm.Logit(row, sm.add_constant(x)).fit(disp=False)
        assert_allclose(ours, [peer.params[1], peer.bse[1]], rtol=1e-5)


def test_the_origin_of_the_target_changes_no_residual():
    X, y = draw()
    far = y + 2.0**36
    near = far - 2.0**36  # exactly
    assert_allclose(diagnostics(X, far), diagnostics(X, near), atol=1e-9)


@pytest.mark.parametrize("k", [1, 3, 4, 5, 9])
def test_each_dependent_column_is_either_spelt_out_or_counted(k):
    X, y = draw(d=k)
    with pytest.raises(ValueError, match="rank deficient") as error:
        LinearRegression().fit(np.c_[X, 2 * X], y).summary()
    message = str(error.value)
    spelt = sum(f"'x{k + i}' is determined by 'x{i}'" in message for i in range(k))
    assert spelt > 0
    assert (f"are {k - spelt} more" in message) == ("more such" in message)
    assert ("more such" in message) == (spelt < k)


def test_diagnostics_name_a_constant_column_even_past_the_last_row():
    X = np.c_[[0, 1, 3], [1, 0, 0], [0, 2, 6], [7, 7, 7]]
    with pytest.raises(ValueError, match="'x3' is constant"):
        diagnostics(X, [1, 2, 6])


def test_labels_that_are_equal_or_all_tuples_stay_as_they_were_given():
    for terms in [0, 1], [0.0, 1.0], [False, True], [("a",), ("a", "b")]:
        index = summary_table(np.ones(2), np.ones(2), terms).index
        assert repr(index.tolist()) == repr(terms)
        assert index.nlevels == 1


def test_a_coefficient_of_no_variance_has_no_joint_test():
    with pytest.raises(ValueError, match="2 coefficients is singular"):
        wald_test(np.ones(2), np.diag([1.0, 0]), None)
