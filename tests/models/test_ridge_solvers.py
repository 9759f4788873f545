"""The ridge solvers on hard inputs, against arithmetic with hundreds of digits."""

import tracemalloc

import numpy as np
import pytest
from mpmath import mp
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold

from mlbook import Ridge, RidgeCV
from mlbook.models.ridge import leave_one_out, ridge, ridge_path
from mlbook.models.ridge.spectrum import spectrum
from mlbook.models.ridge_constrained import kkt_residuals, norm_ball, residual_ball
from mlbook.studies.ridge_cvxpy import ridge_in_cvxpy


@mp.workdps(250)
def exact(X, y, lam, penalize_bias=False, c=None):
    """The solution, and the leave-one-out error; zero stands for a minute penalty."""
    A, y = mp.matrix(np.c_[X, np.ones(len(X))].tolist()), mp.matrix(y.tolist())
    lam = mp.mpf(lam or "1e-90")
    c = [1.0] * len(X) if c is None else c.tolist()
    B = A.T * mp.diag(c)
    B = (B * A + mp.diag([lam] * X.shape[1] + [lam * penalize_bias])) ** -1 * B
    theta = B * y
    e = [
        (y[j] - (A[j, :] * theta)[0]) / (1 - (A[j, :] * B[:, j])[0])
        for j in range(len(y))
    ]
    return np.array(theta.tolist(), float)[:, 0], float(
        mp.fdot(c, [v**2 for v in e]) / sum(c)
    )


def table(kind):
    rng = np.random.default_rng(5)
    N, d = (6, 9) if "wide" in kind else (14, 4)
    X, y = rng.integers(-50, 50, (N, d)).astype(float), rng.normal(size=N)
    if "repeated" in kind:
        X[:, 1] = X[:, 0]
    if "near" in kind:
        X[:, 1] = X[:, 0] + 1e-5 * rng.normal(size=N)
    if "scales" in kind:
        X *= 2.0 ** np.resize([40, 40, -5 if "repeated" in kind else -30, 0, 17], d)
    if "offset" in kind:
        X += 2.0**36
    if "constant" in kind:
        X[:, 2] = 7.3
    if "singleton" in kind:
        X[:, 3] = np.arange(N) == 4
    if "huge" in kind:
        X[:, 3] *= 1e12
    if "outlier" in kind:
        X[3, 0] = 1e9 if "wide" in kind else 1e8
    if "twins" in kind:
        X[1] = X[0]
    if "dummies" in kind:
        X = np.eye(d)[np.minimum(np.arange(N) // 4, d - 1)]
    return X, y


KINDS = [
    *("plain", "scales", "offset", "repeated", "repeated scales", "near", "constant"),
    *("singleton", "huge singleton", "outlier", "dummies"),
    *("wide", "wide scales", "wide offset", "wide twins", "wide outlier"),
]
LAMS = [0.0, 1e-14, 1.0, 1e30]


def assert_weights(got, want, X, tolerance):
    """Each weight counts by the spread of its column, so that no unit hides one."""
    spread = np.ptp(X, axis=0) + (np.ptp(X, axis=0) == 0)
    assert (
        np.abs((got - want) * spread).max() <= tolerance * np.abs(want * spread).max()
    )


@pytest.mark.parametrize("kind", KINDS)
def test_ridge_its_path_and_leave_one_out_are_accurate(kind):
    X, y = table(kind)
    path, errors = ridge_path(X, y, LAMS)[0], RidgeCV(LAMS).fit(X, y).loo_mse_
    for lam, on_path, error in zip(LAMS, path, errors, strict=True):
        theta, want = exact(X, y, lam)
        for model in (Ridge(lam), RidgeCV([lam])):
            assert_weights(model.fit(X, y).coef_, theta[:-1], X, 1e-8)
            assert model.intercept_ == pytest.approx(theta[-1], rel=1e-7)
        assert_weights(on_path, theta[:-1], X, 1e-8)
        assert error == pytest.approx(want, rel=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_weighted_fits_leave_a_row_out_with_all_its_weight(kind):
    X, y = table(kind)
    c, lams = np.resize([7.5, 1, 40, 0.25, 3], len(y)), [0.0, 300.0]
    for lam in lams:
        theta, error = exact(X, y, lam, c=c)
        for form in (np.asarray, sparse.csc_array):
            chosen = RidgeCV([lam]).fit(form(X), y, c)
            assert chosen.loo_mse_[0] == pytest.approx(error, rel=1e-7)
            for model in (chosen, Ridge(lam).fit(form(X), y, c)):
                assert_weights(model.coef_, theta[:-1], X, 1e-8)
                assert model.intercept_ == pytest.approx(theta[-1], rel=1e-7)


def test_the_default_penalties_follow_the_scale_of_the_weights():
    X, y = table("plain")
    plain, heavy = RidgeCV().fit(X, y), RidgeCV().fit(X, y, np.full(len(y), 1e6))
    squares = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2
    assert_allclose(plain.lams_[[0, 1, 99]], [0, squares[-1] / 1e4, squares[0] * 1e4])
    assert_allclose(heavy.lams_, 1e6 * plain.lams_)
    assert_allclose(heavy.loo_mse_, plain.loo_mse_)


def test_folds_of_the_callers_choice_replace_leaving_one_out():
    X, y = table("plain")
    Y, c, lams = np.c_[y + X[:, 0] / 20, y], np.arange(14.0), [0.0, 300.0, 1e6]
    folds = list(KFold(3).split(X))
    model = RidgeCV(lams, cv=folds).fit(X, Y, c)

    def error(lam, train, held):
        fit = Ridge(lam).fit(X[train], Y[train], c[train])
        return mean_squared_error(Y[held], fit.predict(X[held]), sample_weight=c[held])

    want = [np.mean([error(lam, *fold) for fold in folds]) for lam in lams]
    assert_allclose(model.cv_error_, want)
    assert model.lam_ == lams[np.argmin(want)]
    assert_allclose(model.coef_, Ridge(model.lam_).fit(X, Y, c).coef_)


def test_leave_one_out_on_indicators_needs_no_qr(monkeypatch):
    monkeypatch.delattr("mlbook.linalg.svd._by_qr")
    monkeypatch.delattr("mlbook.linalg.svd._graded_svd")
    group = np.r_[0:6, 0:4, 0:4]  # the last two groups have one member
    X, y = np.eye(6)[group], np.sin(np.arange(14.0))
    assert RidgeCV([0.5]).fit(X, y).loo_mse_[0] == pytest.approx(exact(X, y, 0.5)[1])


def test_leave_one_out_refuses_a_factor_too_large_to_hold():
    with pytest.raises(ValueError, match=r"dense factor.*GridSearchCV"):
        RidgeCV().fit(sparse.eye_array(20_000, format="csr"), np.arange(20_000))


@pytest.mark.parametrize("kind", [k for k in KINDS if "offset" not in k])
def test_a_penalised_bias_is_accurate(kind):
    X, y = table(kind)
    for lam in (0.0, 1.0, 1e30):
        theta, (w, w_0) = exact(X, y, lam, True)[0], ridge(X, y, lam, True)
        assert_weights(np.r_[w, w_0], theta, np.c_[X, np.ones(len(X))], 1e-8)


@pytest.mark.parametrize("ratio", [1e14, 1e18, 1e30])
def test_two_columns_of_far_different_sizes_both_get_their_weights(ratio):
    X, y = table("plain")
    X = X[:, :2] * [1, ratio]
    for lam in (0.0, 1.0):
        want = exact(X, y, lam)[0][:-1]
        assert_allclose(ridge_path(X, y, [lam])[0][0], want, rtol=1e-10)
        assert_allclose(RidgeCV([lam]).fit(X, y).coef_, want, rtol=1e-10)


def test_nearly_dependent_powers_are_not_truncated():
    x = np.linspace(0, 1, 24)
    X, y = x[:, None] ** np.arange(1, 23), np.sin(9 * x)
    assert_weights(Ridge(1e-9).fit(X, y).coef_, exact(X, y, 1e-9)[0][:-1], X, 1e-7)


@pytest.mark.parametrize("kind", ["plain", "wide"])
@pytest.mark.parametrize("unit", [1e-140, 1e140])
def test_extreme_units(kind, unit):
    X, y = table(kind)
    assert_allclose(
        Ridge(unit**2).fit(X * unit, y).coef_ * unit, Ridge().fit(X, y).coef_
    )
    plain, scaled = RidgeCV().fit(X, y), RidgeCV().fit(X * unit, y * unit)
    assert_allclose(scaled.loo_mse_, plain.loo_mse_ * unit**2)
    assert_allclose(scaled.lams_, plain.lams_ * unit**2)


@pytest.mark.parametrize("kind", ["plain", "wide", "repeated scales"])
@pytest.mark.parametrize("penalize_bias", [False, True])
def test_many_targets_are_fitted_one_by_one(kind, penalize_bias):
    X, y = table(kind)
    Y = np.c_[y, y**2]
    both = Ridge(2.0, penalize_bias).fit(X, Y).predict(X)
    assert_allclose(
        both.T, [Ridge(2.0, penalize_bias).fit(X, t).predict(X) for t in Y.T]
    )
    each = [RidgeCV(LAMS).fit(X, t).loo_mse_ for t in Y.T]
    assert_allclose(RidgeCV(LAMS).fit(X, Y).loo_mse_, np.mean(each, axis=0))


def test_constant_features_and_a_single_row_predict_the_mean():
    y = np.array([1.0, 2.0, 6.0])
    for model in (Ridge(), Ridge(0.0), RidgeCV()):
        for d in (2, 5):
            assert_allclose(model.fit(np.full((3, d), 0.1), y).predict([[9] * d]), 3)
    assert_allclose(Ridge().fit([[1, 2]], [5]).predict([[0, 0]]), 5)
    with pytest.raises(ValueError, match="two rows"):
        RidgeCV().fit([[1, 2]], [5])


@pytest.mark.parametrize("bad", [-1.0, np.nan, np.inf])
def test_a_bad_setting_is_named(bad):
    X, y = table("plain")
    for name, call in {
        "lam": lambda: Ridge(bad).fit(X, y),
        "lams": lambda: RidgeCV([1, bad]).fit(X, y),
        "alpha": lambda: norm_ball(X, y, bad),
        "epsilon": lambda: residual_ball(X, y, [bad]),
    }.items():
        with pytest.raises(ValueError, match=f"{name} must be finite and non-negative"):
            call()


def test_settings_of_the_wrong_kind_are_refused():
    X, y = table("plain")
    with pytest.raises(TypeError, match="lams"):
        RidgeCV(["1"]).fit(X, y)
    with pytest.raises(ValueError, match="at least one"):
        RidgeCV([]).fit(X, y)
    with pytest.raises(ValueError, match="form"):
        kkt_residuals(X, y, "Q", 1.0, X[0])
    with pytest.raises(ValueError, match="infeasible"):
        ridge_in_cvxpy(X, y, "R", 0.1)


@pytest.mark.parametrize("kind", ["plain", "scales", "repeated", "wide", "wide scales"])
def test_the_constrained_forms_meet_their_bounds(kind):
    A, y = table(kind)
    s, shares = spectrum(A, y), np.array([1e-9, 0.01, 0.5, 0.999])
    alphas = shares * s.squared_norm(0.0)
    for alpha, theta, mu in zip(alphas, *norm_ball(A, y, alphas), strict=True):
        assert max(kkt_residuals(A, y, "N", alpha, theta, mu)) < 1e-9
    epsilons = s.floor + shares * (y @ y - s.floor)
    for epsilon, theta, nu in zip(
        epsilons, *residual_ball(A, y, epsilons), strict=True
    ):
        assert max(kkt_residuals(A, y, "R", epsilon, theta, nu)) < 1e-9


@pytest.mark.parametrize(
    ("shape", "lam"), [((40_000, 30), 1.0), ((40_000, 30), 1e-9), ((60, 20_000), 1.0)]
)
def test_ridge_does_not_copy_its_input(shape, lam):
    X = np.random.default_rng(0).normal(50, 1, shape)
    X[:, 1] = X[:, 0]
    tracemalloc.start()
    Ridge(lam).fit(X, X[:, 2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_the_rounding_of_a_huge_repeated_column_does_not_pass_for_a_small_one():
    rng = np.random.default_rng(0)
    for _ in range(6):
        X, y = rng.integers(-50, 50, (12, 3)), rng.normal(size=12)
        X = X[:, [0, 0, 1, 1, 2]] * 2.0 ** np.array([-10, -10, 60, 60, 0])
        want = exact(X, y, 1e-9)[0][:-1]
        assert_weights(ridge_path(X, y, [1e-9])[0][0], want, X, 1e-8)


@pytest.mark.parametrize("kind", ["plain", "scales", "offset", "wide", "wide offset"])
def test_an_ordinary_fit_needs_no_svd_and_no_row_is_refitted(monkeypatch, kind):
    monkeypatch.delattr("mlbook.models.ridge.projected_svd")
    X, y = table(kind)
    theta, error = exact(X, y, 1.0)
    assert_weights(Ridge().fit(X, y).coef_, theta[:-1], X, 1e-8)
    assert RidgeCV([0, 1]).fit(X, y).loo_mse_[1] == pytest.approx(error)


def test_a_row_is_in_doubt_only_if_its_gap_and_its_error_are_both_drowned():
    U = np.array([[0, 1.0], [1, 0], [1, 0], [1, 0], [1, 0]])
    gap_0, E_0 = np.array([0, 0, 0.5, 1e-10, 0]), np.array([[-1, 0, 0, 0, 1.0]]).T
    beta, lost = np.array([[3.0], [2]]), np.array([1e-12, 0.5])
    assert leave_one_out.doubtful_rows(U, beta, lost, gap_0, E_0).tolist() == [1, 3]


@pytest.mark.parametrize(
    ("x_unit", "y_unit", "words"),
    [(1e160, 1, "X is so large"), (1e-160, 1, "or small"), (1, 1e160, "y is so large")],
)
def test_squares_outside_floating_point_are_refused(x_unit, y_unit, words):
    X, y = table("plain")
    with pytest.raises(ValueError, match=words):
        RidgeCV().fit(X * x_unit, y * y_unit)
    with pytest.raises(ValueError, match=r"singular values|y is so large"):
        norm_ball(X * x_unit, y * y_unit, 1.0)


@pytest.mark.parametrize(
    ("form", "setting", "multiplier", "want"),
    [
        ("P", 3.0, 0, [11 / (20**0.5 + 9), 0, 0, 0]),
        ("N", 4.0, 2, [8 / (20**0.5 + 6), 5 / 9, 0, 5 / 9]),
        ("N", 12.0, 0, [2 / 20**0.5, 0, 0, 0]),
        ("R", 5.0, -2, [1 / (80**0.5 + 3), 0, 1, 1 / 5]),
    ],
)
def test_a_wrong_solution_shows_in_each_kkt_residual(form, setting, multiplier, want):
    A, y, theta = np.ones((2, 1)), np.array([1.0, 3]), np.array([3.0])
    assert_allclose(kkt_residuals(A, y, form, setting, theta, multiplier), want)


@pytest.mark.parametrize("penalize_bias", [False, True])
def test_the_path_of_many_targets_solves_the_normal_equations(penalize_bias):
    X, y = table("plain")
    A, Y, lams = np.c_[X, np.ones(len(X))], np.c_[y, y**2], [0.0, 2.0, 300.0]
    for lam, w, w_0 in zip(lams, *ridge_path(X, Y, lams, penalize_bias), strict=True):
        penalty = lam * np.diag([1, 1, 1, 1, penalize_bias])
        want = np.linalg.solve(A.T @ A + penalty, A.T @ Y)
        assert_allclose(np.vstack([w, w_0]), want)


@pytest.mark.parametrize(("lam", "spread"), [(1e-3, 0.02), (0.0, 0.0)])
def test_correlated_columns_or_unpenalised_copies_need_no_svd(monkeypatch, lam, spread):
    monkeypatch.delattr("mlbook.models.ridge.projected_svd")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1)) + spread * rng.normal(size=(200, 50))
    y, Z = rng.normal(size=200), X - X.mean(axis=0)
    want = np.linalg.pinv(Z.T @ Z + lam * np.eye(50), 1e-12) @ Z.T @ y
    assert_allclose(Ridge(lam).fit(X, y).coef_, want, atol=1e-8)


def test_the_spectrum_takes_one_penalty_or_a_list():
    A, y = table("plain")
    errors = np.sum((A @ np.linalg.solve(A.T @ A + 300 * np.eye(4), A.T @ y) - y) ** 2)
    for lam in 300.0, np.full(2, 300.0):
        assert_allclose(spectrum(A, y).squared_residual(lam), errors)


def test_a_table_of_penalties_is_refused():
    with pytest.raises(ValueError, match="flat list"):
        ridge_path(*table("plain"), [[1, 2], [3, 4]])
