"""`LMSRegressor` against the plain loop, on hard columns, and when it fails."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from mlbook import LMSRegressor
from mlbook.core.seeding import shuffles
from mlbook.datasets import load_abalone
from mlbook.models.lms import better_error, lms, lms_epoch, stable_schedule
from mlbook.studies.lms import power_plant


def draw(N=150, d=3, noise=0.5):
    rng = np.random.default_rng(N)
    X = rng.normal(size=(N, d))
    return X, 2 + X @ rng.normal(size=d) + noise * rng.normal(size=N)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("N", "d"), [(150, 3), (101, 45), (29, 310)])
def test_it_is_the_plain_loop(N, d):
    X, y = draw(N, d)
    A, rng = np.column_stack([X, np.ones(N)]), np.random.default_rng(7)
    theta, k, orders = rng.uniform(-0.1, 0.1, d + 1), 0, shuffles(N, rng)
    history = [np.sqrt(np.mean((A @ theta - y) ** 2))]
    for _ in range(3):
        for j in next(orders):
            k += 1
            theta -= 1 / (2 * d + k) * (theta @ A[j] - y[j]) * A[j]
        history.append(np.sqrt(np.mean((A @ theta - y) ** 2)))
    model = LMSRegressor(1, 2 * d, max_epochs=3, random_state=7).fit(X, y)
    assert_allclose(np.append(model.coef_, model.intercept_), theta, atol=1e-12)
    assert_allclose(model.rms_history_, history)
    assert model.stop_reason_ == "max_epochs"
    assert_allclose(model.result_.theta, theta, atol=1e-12)
    assert_allclose(model.result_.trace.value, history)


def test_each_ending_has_its_status():
    X, y = draw(noise=0)
    start = np.zeros(4)
    runs = [
        lms(X, y, a, b, start, 9, np.random.default_rng(0))
        for a, b in [(20, 200), (1e4, 1), (0.01, 1)]
    ]
    assert [run.status for run in runs] == [
        "target reached",
        "diverged",
        "budget used up",
    ]
    assert runs[0].value <= 0.001 * runs[0].trace.value[0] < runs[0].trace.value[-2]
    assert [run.n_iter for run in runs[1:]] == [1, 9]
    assert not start.any()


def test_the_interpreted_epoch_is_the_compiled_one():
    X, y = draw()
    thetas, order = np.ones((2, 4)), np.array([3, 0, 3, 7])
    errors = [
        run(theta, X, y, order, 2.0, 9.0)
        for run, theta in zip((lms_epoch, lms_epoch.__wrapped__), thetas, strict=True)
    ]
    assert_allclose(thetas[0], thetas[1])
    assert_allclose(
        errors, np.sqrt(np.mean((X @ thetas[0, :3] + thetas[0, 3] - y) ** 2))
    )


def test_a_shortfall_is_found_by_a_gradient_step_or_else_by_least_squares():
    x = np.array([-1.0, 1, -1, 1])
    flat, noise = np.array([-1.0, -1, 1, 1]), np.array([1.0, -1, -1, 1])
    X = np.column_stack([x, flat / 1000])
    y = 7 + 2 * x + flat + noise  # its variance is 6
    assert better_error(np.zeros(3), X, y, 6**0.5) == pytest.approx(2**0.5, rel=1e-5)
    assert better_error(np.array([2.001, 0, 7]), X, y, 2**0.5) == pytest.approx(1)
    assert better_error(np.array([2, 1000.0, 7]), X, y, 1.061**0.5) == pytest.approx(1)
    assert better_error(np.array([2, 1000.0, 7]), X, y, 1.059**0.5) is None


def test_the_default_nears_least_squares_on_raw_tables():
    abalone = load_abalone().drop(columns="sex").to_numpy()[:2100]  # has a wild row
    for X, y in (
        power_plant("raw")[:2],
        (abalone[:, :-1], abalone[:, -1]),
        draw(30, 90),
    ):
        A = np.column_stack([X, np.ones(len(y))])
        best = np.mean((A @ np.linalg.lstsq(A, y)[0] - y) ** 2)
        model = LMSRegressor(random_state=0).fit(X, y)
        error = np.mean((model.predict(X) - y) ** 2)
        assert error < best + 0.005 * y.var()
        assert model.rms_history_[-1] ** 2 == pytest.approx(error)


@pytest.mark.parametrize("N", [30, 60, 150, 500])
def test_the_default_quietens_on_a_noisy_target_with_one_binary_feature(N):
    rng = np.random.default_rng(N)
    for seed in range(4):
        group, y = rng.integers(2, size=N), rng.normal(size=N)
        means = np.bincount(group, y) / np.bincount(group)
        model = LMSRegressor(random_state=seed).fit(group[:, None], y)
        assert_allclose(model.predict([[0], [1]]), means, atol=0.1)


def test_the_default_ignores_units_origins_and_constant_columns():
    X, y = draw()
    want = LMSRegressor(random_state=0).fit(X, y).predict(X)
    moved = np.column_stack([X * [1e200, 1e-200, 1] + [0, 0, 1e8], np.full(150, 7.3)])
    model = LMSRegressor(random_state=0).fit(moved, 1e9 + 1e3 * y)
    assert_allclose((model.predict(moved) - 1e9) / 1e3, want, atol=1e-6)
    assert model.coef_[-1] == 0


def test_a_constant_target_needs_no_epoch():
    X, _ = draw()
    model = LMSRegressor().fit(X, np.full(150, 7.3))
    assert_array_equal(model.predict(X), 7.3)
    assert (model.stop_reason_, len(model.rms_history_)) == ("tolerance", 1)


@pytest.mark.parametrize("half", [{"a": 5.0}, {"b": 100.0}])
def test_half_a_schedule_is_completed_stably(half):
    X, y = draw()
    model = LMSRegressor(**half, random_state=0).fit(3 * X, y)
    assert model.a_ / (model.b_ + 1) * (1 + np.sum(9 * X**2, axis=1).max()) < 1 + 1e-12
    assert half.items() <= {"a": model.a_, "b": model.b_}.items()


def test_a_finite_blow_up_is_reported_with_its_step():
    with pytest.warns(ConvergenceWarning, match=r"diverged.* is 50,"):
        model = LMSRegressor(100, 1, random_state=0).fit(*power_plant()[:2])
    assert np.isfinite(model.coef_).all()
    assert model.stop_reason_ == "diverged"


def test_a_blow_up_is_reported_even_if_the_run_recovers():
    with pytest.warns(ConvergenceWarning, match="diverged"):
        model = LMSRegressor(100, 100, 200, 0).fit(*power_plant("standard")[:2])
    assert model.rms_history_[-1] < 4.4


def test_overflow_is_refused_and_a_stall_is_reported():
    with pytest.raises(ValueError, match=r"overflowed.* first step"):
        LMSRegressor(1, 1).fit(*power_plant("raw")[:2])
    X, y = power_plant("standard")[:2]
    with pytest.warns(ConvergenceWarning, match="least squares reaches 4.32"):
        LMSRegressor(10, 500, random_state=0).fit(X * [0.001, 1, 1, 1], y)
    with pytest.warns(ConvergenceWarning, match="did not converge") as caught:
        LMSRegressor(0.1, 1).fit(*power_plant()[:2])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("a", 0, ValueError),
        ("a", "1", TypeError),
        ("b", -1, ValueError),
        ("max_epochs", 0, ValueError),
        ("random_state", 0.5, TypeError),
    ],
)
def test_bad_settings_are_named(name, value, error):
    with pytest.raises(error, match=f"^{name} must"):
        LMSRegressor(**{name: value}).fit(*draw())


@pytest.mark.parametrize("kind", [np.random.RandomState, np.random.default_rng])
def test_numpy_generators_serve_as_seeds(kind):
    fits = [LMSRegressor(random_state=kind(s)).fit(*draw()).coef_ for s in (1, 1, 2)]
    assert_array_equal(fits[0], fits[1])
    assert (fits[0] != fits[2]).all()


@pytest.mark.parametrize(
    ("squares", "b"),
    [
        ([2.0] * 999 + [30], 3000),  # N max / (2 * 5), as the mean is below 5
        ([10.0] * 4000, 2000),  # N max / (2 mean)
        ([3.0] * 10, 30),  # a small table decays no faster than N max,
        ([30.0] * 60, 1000),  # with N taken up to 50 and max up to 20
    ],
)
def test_the_default_schedule_starts_at_the_stable_step(squares, b):
    a = (b + 1) / max(squares)
    assert stable_schedule(np.array(squares)) == pytest.approx((a, b))
    assert stable_schedule(np.array(squares), b=b) == pytest.approx((a, b))


def test_a_run_that_diverges_is_told_the_stable_step():
    X, y = np.array([[1.0], [-3], [2]]), np.array([1.0, 2, 3])
    with pytest.warns(ConvergenceWarning, match=r"is 5, .* = 0\.2\. Lower"):
        model = LMSRegressor(10, 1, max_epochs=1, random_state=0).fit(X, y)
    assert model.rms_history_[1] > 10 * model.rms_history_[0]
    with pytest.raises(ValueError, match="too large for any step"):
        LMSRegressor(a=1.0).fit(1e200 * X, y)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_the_gradient_step_starts_from_the_weights_given_in_any_units(unit):
    x, flat, noise = np.array([[-1.0, 1, -1, 1], [-1, -1, 1, 1], [1, -1, -1, 1]])
    X, y = np.column_stack([x, flat / 1000]), unit * (2 * x + flat + noise)
    best = better_error(unit * np.array([0, 500, 0]), X, y, unit * 5.25**0.5)
    assert best == pytest.approx(unit * 1.25**0.5, rel=1e-5)  # flat / 2 + noise is left


def test_an_exact_fit_is_reported_as_a_real_error_of_about_zero():
    for x in np.random.default_rng(0).normal(size=(30, 9)):
        assert 0 <= better_error(np.zeros(2), x[:, None], 3 * x, 3 * x.std()) < 1e-6


def test_a_close_fit_or_a_constant_target_is_not_checked_by_least_squares(monkeypatch):
    monkeypatch.setattr("mlbook.models.lms.least_squares", None)
    X, y = draw(noise=0)
    theta = np.linalg.lstsq(np.c_[X, np.ones(150)], y / 100)[0]
    assert better_error(theta, X, y / 100, 0.0) is None
    assert better_error(np.ones(4), X, np.ones(150), X.sum(axis=1).std()) is None


def test_a_warning_quotes_the_errors_of_the_history():
    X, y = draw()
    with pytest.warns(ConvergenceWarning, match="diverged") as caught:
        errors = LMSRegressor(100, 10, 4, 0).fit(X, y).rms_history_
    rise = f"from {errors[0]:.3g} to {errors.max():.3g}, and ended at {errors[-1]:.3g}."
    assert rise in str(caught[0].message)
    with pytest.warns(ConvergenceWarning, match="did not converge") as caught:
        model = LMSRegressor(1, 1000, 4, 0).fit(X, y)
    error = np.sqrt(np.mean((model.predict(X) - y) ** 2))
    assert f"is {error:.3g} at epoch 4," in str(caught[0].message)
    assert model.result_.trace.iteration.tolist() == [0, 1, 2, 3, 4]


def test_an_overflow_is_refused_however_late_it_comes():
    with pytest.raises(ValueError, match="overflowed"):  # a row multiplies it by 2e6
        LMSRegressor(1e9, 1e3, random_state=0).fit([[1.0], [1.0]], [1.0, 2.0])
