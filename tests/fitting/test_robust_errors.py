"""Robust, clustered and weighted errors, joint tests and intervals."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse, stats

from mlbook import Lasso, LinearRegression, LogisticRegression, PoissonRegression, Ridge
from mlbook.fitting.inference.rows import checksum

FAMILIES = {
    LinearRegression: sm.families.Gaussian(),
    LogisticRegression: sm.families.Binomial(),
    PoissonRegression: sm.families.Poisson(),
}
each_model = pytest.mark.parametrize("model", FAMILIES)


def draw(model, N=120, d=3):
    """Rows, targets that share noise within a group, the groups and whole weights."""
    rng = np.random.default_rng(0)
    X, groups = rng.normal(2, 1, (N, d)), rng.integers(0, 15, N)
    z = X[:, 0] - X[:, 1] + rng.normal(size=15)[groups]
    y = {
        LinearRegression: z + X[:, 0] * rng.normal(size=N),
        LogisticRegression: 1.0 * (z > rng.logistic(size=N)),
        PoissonRegression: rng.poisson(np.exp(z / 2 + 1)),
    }
    return X, y[model], groups, rng.integers(0, 4, N)


def peer(model, X, y, c=None, **how):
    A = sm.add_constant(X)
    if model is LinearRegression:
        how = {"cov_type": "HC3"} if how.get("cov_type") == "HC0" else how
        return sm.WLS(y, A, 1.0 if c is None else c).fit(use_t=True, **how)
    return sm.GLM(y, A, FAMILIES[model], var_weights=c).fit(tol=1e-13, **how)


@each_model
@pytest.mark.parametrize("shape", [(120, 3), (3000, 30)])  # one block of rows, or two
def test_each_kind_of_error_and_its_joint_test_match_statsmodels(model, shape):
    X, y, groups, _ = draw(model, *shape)
    fit = model().fit(X, y)
    by_group = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    for ours, theirs, name in (
        ({"errors": "classical"}, {}, "classical errors"),
        ({"errors": "robust"}, {"cov_type": "HC0"}, "robust errors (HC"),
        ({"groups": groups}, by_group, "clustered errors (15 groups)"),
    ):
        table, want = fit.summary(**ours), peer(model, X, y, **theirs)
        assert table.columns.name.startswith(name)
        assert_allclose(table.std_error, want.bse, rtol=1e-6)
        as_f = model is LinearRegression or "groups" in ours
        joint = want.wald_test(np.eye(shape[1] + 1)[[0, 3]], use_f=as_f, scalar=True)
        test = fit.test(["x2", "intercept"], **ours)
        assert test.statistic == pytest.approx(joint.statistic, rel=1e-5)
        if "groups" in ours:
            assert test[2:] == (2, 14)
            assert test.p_value == pytest.approx(stats.f.sf(test.statistic, 2, 14))
            assert_allclose(table.p_value, 2 * stats.t.sf(table.statistic.abs(), 14))
        else:
            assert test.p_value == pytest.approx(joint.pvalue, rel=1e-3)
            assert_allclose(table[["lower", "upper"]], want.conf_int(), atol=1e-5)


@each_model
def test_counts_are_copies_whatever_the_errors(model):
    X, y, groups, k = draw(model)
    counted, copied = model().fit(X, y, k), model().fit(X.repeat(k, 0), y.repeat(k))
    for errors in None, "classical", "robust":
        table = counted.summary(errors=errors, weights="counts")
        assert_allclose(table, copied.summary(errors=errors), rtol=1e-4)
    assert table.columns.name.endswith("weights: counts")
    table = counted.summary(groups=groups, weights="counts")
    assert_allclose(table, copied.summary(groups=groups.repeat(k)), rtol=1e-4)


@each_model
def test_precisions_and_sampling_weights(model):
    X, y, _, k = draw(model)
    c = k + 0.5
    fit = model().fit(X, y, c)
    table = fit.summary(errors="classical", weights="precisions")
    assert_allclose(table.std_error, peer(model, X, y, c).bse, rtol=1e-6)
    table = fit.summary(weights="sampling")
    want = peer(model, X, y, c, cov_type="HC0")
    assert_allclose(table.std_error, want.bse, rtol=1e-6)
    scaled = model().fit(X, y, 1e6 * c).summary(weights="sampling")
    assert_allclose(scaled, table, rtol=1e-6)


def test_poisson_errors_allow_for_dispersion_and_exposure():
    X, y, _, k = draw(PoissonRegression)
    fit = PoissonRegression().fit(X, y, exposure=k + 1.0)
    want = sm.GLM(y, sm.add_constant(X), sm.families.Poisson(), exposure=k + 1.0)
    assert fit.summary().columns.name == "dispersion errors"
    assert_allclose(fit.summary().std_error, want.fit(scale="X2").bse, rtol=1e-5)
    robust = fit.summary(errors="robust")
    assert_allclose(robust.std_error, want.fit(cov_type="HC0").bse, rtol=1e-5)


@each_model
def test_sparse_rows_give_the_same_errors(model):
    X, y, groups, _ = draw(model)
    X[X < 2] = 0
    for how in {}, {"errors": "robust"}, {"groups": groups}:
        table = model().fit(sparse.csc_array(X), y).summary(**how)
        assert_allclose(table, model().fit(X, y).summary(**how), rtol=1e-4)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("unit", [1.0, 1e170])
def test_intervals_for_a_target_and_for_its_mean(bias, unit):
    X, y, *_ = draw(LinearRegression)
    A = sm.add_constant(X) if bias else X
    fit, want = LinearRegression(bias).fit(X, y * unit), sm.OLS(y, A).fit()
    new = want.get_prediction(A[:5])
    assert_allclose(fit.predict_interval(X[:5], 0.8) / unit, new.conf_int(True, 0.2))
    assert_allclose(fit.predict_interval(X[:5], kind="mean") / unit, new.conf_int())
    assert_allclose(fit.summary(errors="robust").std_error / unit, want.HC3_se)
    with pytest.raises(ValueError, match="kind"):
        fit.predict_interval(X, kind="confidence")


def test_intervals_after_a_weighted_fit():
    X, y, _, k = draw(LinearRegression)
    fit = LinearRegression().fit(X, y, k)
    want = LinearRegression().fit(X.repeat(k, 0), y.repeat(k)).predict_interval(X)
    assert_allclose(fit.predict_interval(X, weights="counts"), want)
    for weights in None, "sampling":
        with pytest.raises(ValueError, match="weight"):
            fit.predict_interval(X, weights=weights)


@each_model
@pytest.mark.parametrize("change", ["cell", "gap", "shift", "shuffle"])
def test_a_change_to_the_callers_arrays_never_changes_an_error(model, change):
    X, y, groups, k = draw(model, 600)  # so that a sample leaves out row 77
    y, c = y.astype(float), k + 1.0
    fit = model().fit(X, y, c)
    want = model().fit(X, y, c).summary(groups=groups, weights="counts")
    before = fit.summary(weights="counts")
    y[:], c[:] = y[::-1], 1
    assert_allclose(fit.summary(groups=groups, weights="counts"), want)
    if change == "shuffle":
        X[:] = X[::-1]
    elif change == "shift":
        X += 1
    else:
        X[77, 1] += 1e-3 if change == "cell" else np.nan
    assert_allclose(fit.summary(weights="counts"), before)
    with pytest.raises(ValueError, match="changed in place"):
        fit.summary(errors="robust", weights="counts")


@each_model
def test_a_pickle_holds_no_rows(model):
    X, y, groups, _ = draw(model, 5000)
    fit = model().fit(pd.DataFrame(X, index=groups), y)
    saved = pickle.dumps(fit)
    assert len(saved) < 5000
    assert_allclose(pickle.loads(saved).summary(), fit.summary())
    with pytest.raises(ValueError, match="pickle"):
        pickle.loads(saved).summary(errors="robust")
    robust = fit.summary(errors="robust")
    assert_allclose(pickle.loads(pickle.dumps(fit)).summary(errors="robust"), robust)


def test_the_effect_of_one_group_has_no_clustered_error():
    X, y, groups, _ = draw(LinearRegression)
    X = np.c_[X, groups[:, None] == np.arange(1, 15)]
    fit = LinearRegression().fit(X, y)
    with pytest.warns(UserWarning, match=r"Group .* leverage 1.*'x3'"):
        errors = fit.summary(groups=groups).std_error
    want = peer(LinearRegression, X, y, cov_type="cluster", cov_kwds={"groups": groups})
    assert_allclose(errors, np.r_[np.nan, want.bse[1:4], [np.nan] * 14])
    with pytest.raises(ValueError, match="no test"):
        fit.test("x3", groups=groups)


@each_model
def test_dependent_columns_are_named(model):
    X, y, *_ = draw(model)
    table = pd.DataFrame(X, columns=["a", "b", "c"]).assign(k=0.1)
    with pytest.raises(ValueError, match=r"'d' is determined by 'a', 'c'[;.]") as error:
        model().fit(table.assign(d=table.a - 1e3 * table.c + 7), y).summary()
    assert "'k' is constant" in str(error.value)


@each_model
def test_requests_that_make_no_sense_are_refused(model):
    X, y, groups, k = draw(model)
    plain, weighted = model().fit(X, y), model().fit(X, y, k + 0.5)
    for fit, how, cause in (
        (plain, {"errors": "HC3"}, "one of"),
        (plain, {"errors": "classical", "groups": groups}, "do not allow for groups"),
        (plain, {"groups": 0 * groups}, "two groups"),
        (plain, {"groups": groups[1:]}, "length"),
        (plain, {"groups": np.where(groups > 0, groups, np.nan)}, "missing"),
        (plain, {"weights": k}, "had none"),
        (weighted, {"weights": k}, "what the weights mean"),
        (weighted, {"weights": "counts"}, "not whole"),
        (weighted, {"weights": "sampling", "errors": "classical"}, "sampling"),
    ):
        with pytest.raises(ValueError, match=cause):
            fit.summary(**how)
    with pytest.raises(ValueError, match="no term 'x9'"):
        plain.test(["x0", "x9"])
    with pytest.raises(ValueError, match="singular"):
        plain.test(["x0", "x1", "x2"], groups=groups % 3)


def test_penalties_and_class_weights_say_what_to_do():
    X, y, *_ = draw(LogisticRegression)
    for model in LogisticRegression(0.1), PoissonRegression(0.1), Ridge(), Lasso():
        with pytest.raises(ValueError, match=r"penalty.*lam=0.*Conformal"):
            model.fit(X, y).summary()
    with pytest.raises(ValueError, match="class_weight"):
        LogisticRegression(class_weight={1: 3}).fit(X, y).summary(weights="counts")


def test_two_groups_are_enough_for_clustered_errors():
    X, y, groups, _ = draw(LinearRegression)
    halves = {"groups": groups % 2}
    want = peer(LinearRegression, X, y, cov_type="cluster", cov_kwds=halves)
    assert_allclose(LinearRegression().fit(X, y).summary(**halves).std_error, want.bse)


def test_as_many_counts_as_coefficients_leave_only_classical_errors():
    fit = PoissonRegression().fit([[0], [1]], [4, 9])
    errors = fit.summary(errors="classical").std_error
    assert_allclose(errors**2, [1 / 4, 1 / 4 + 1 / 9], rtol=1e-4)
    for kind in "dispersion", "robust":
        with pytest.raises(ValueError, match="no residual degrees of freedom"):
            fit.summary(errors=kind)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("blur", [0, 1e-5])  # of a column that only the last row has
@pytest.mark.parametrize(("unit", "weight"), [(1, 1), (1e-9, 1e-12), (1e9, 1e12)])
def test_a_lone_row_is_named_and_costs_one_error(clustered, blur, unit, weight):
    X, y, *_ = draw(LinearRegression, 61, 4)
    X[:, 3] = np.r_[blur * (X[:60, 3] - 2), 1]
    # The leverages of each large group add up to over 1, yet none decides anything.
    groups = np.repeat(list("abcd"), [20, 20, 20, 1]) if clustered else None
    fit = LinearRegression().fit(X * unit, y, np.full(61, weight))
    lone = "Group 'd'" if clustered else "Row 60"
    with pytest.warns(UserWarning, match=rf"^{lone} has leverage 1.* error of 'x3'\."):
        table = fit.summary(groups=groups, weights="sampling")
    assert table.std_error.isna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize(("N", "moved"), [(120, [1, 3]), (2000, range(500, 1000))])
def test_moving_rows_of_equal_targets_between_groups_is_noticed(N, moved):
    X, y, groups, _ = draw(LinearRegression, N)
    y[moved] = 1.0  # so that fitting again shows nothing
    fit = LinearRegression().fit(X, y)
    X[moved] = X[moved[::-1]]
    with pytest.raises(ValueError, match="changed in place"):
        fit.summary(groups=groups)


def test_the_checksum_of_a_sample_reads_few_rows_of_a_long_table():
    X = sparse.eye_array(50_000, 1000, format="csr")  # a column for each early row
    assert np.count_nonzero(checksum(X, sample=False)) == 1000
    assert 0 < np.count_nonzero(checksum(X, sample=True)) < 50


def test_groups_of_little_leverage_are_not_factorised(monkeypatch):
    monkeypatch.delattr("mlbook.fitting.inference.sandwich._followed")
    X, y, groups, _ = draw(LinearRegression)
    assert LinearRegression().fit(X, y).summary(groups=groups).notna().all(axis=None)
