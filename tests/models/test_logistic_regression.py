"""`LogisticRegression` on hard input."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from mlbook import LogisticRegression
from mlbook.fitting import driver
from mlbook.fitting.reports import SeparationWarning
from mlbook.optimize import GradientDescent, Newton, NewtonCG, Status


def draw(N=120, d=3, bias=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, d))
    return X, np.sign(X[:, 0] - X[:, 1] + bias + rng.logistic(size=N))


def assert_stationary(model, X, y, tol=1e-6):
    """Each entry of the gradient is tiny beside the terms that cancel in it."""
    A, theta = np.column_stack([X, np.ones(len(X))]), model.result_.theta
    pull = y * expit(-y * model.decision_function(X)) / len(y)
    push = model.lam * theta * np.r_[np.ones(X.shape[1]), model.penalize_bias]
    assert (np.abs(pull @ A - push) <= tol * np.abs(pull) @ np.abs(A)).all()


def test_two_groups_give_their_log_odds_and_woolfs_standard_errors():
    X, y = (
        np.repeat([0, 0, 1, 1], [9, 4, 5, 12]),
        np.repeat([0, 1, 0, 1], [9, 4, 5, 12]),
    )
    table = LogisticRegression().fit(pd.DataFrame({"dose": X}), y).summary()
    assert table.index.tolist() == ["intercept", "dose"]
    assert_allclose(table["estimate"], np.log([4 / 9, 12 * 9 / (5 * 4)]))
    variances = [1 / 9 + 1 / 4, 1 / 9 + 1 / 4 + 1 / 5 + 1 / 12]
    assert_allclose(table["std_error"] ** 2, variances, rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1e9, 1e200])
@pytest.mark.parametrize("N", [120, 20_000])
def test_weights_and_standard_errors_follow_the_units(scale, N):
    X, y = draw(N, 8)
    units = np.r_[scale, np.ones(7)]
    want = LogisticRegression().fit(X, y).summary().iloc[1:, :2]
    got = LogisticRegression().fit((X + 1e5) * units, y).summary().iloc[1:, :2]
    assert_allclose(got.mul(units, axis=0), want, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("shape", [(120, 3), (15, 40), (20, 20), (9000, 12)])
@pytest.mark.parametrize("lam", [1e-10, 0.01, 1e10])
@pytest.mark.parametrize("penalize_bias", [False, True])
def test_penalised_fits_are_stationary(shape, lam, penalize_bias):
    X, y = draw(*shape)
    awkward = np.column_stack([X, 1e6 * X[:, 0], np.full(len(X), 7.3), X[:, 1] + 50])
    twice = np.r_[: len(X), 0]
    for rows, signs in ((X, y), (awkward, y), (X[twice], y[twice])):
        model = LogisticRegression(lam, penalize_bias).fit(rows, signs)
        assert_stationary(model, rows, signs)


def test_dependent_columns_get_the_shortest_weights():
    X, y = draw()
    w = LogisticRegression().fit(X, y).coef_
    padded = np.column_stack([X, 2 * X[:, 0] + 273.15, np.full(120, 0.1)])
    want = [w[0] / 5, w[1], w[2], 2 * w[0] / 5, 0]
    assert_allclose(LogisticRegression().fit(padded, y).coef_, want, atol=1e-7)
    constant = LogisticRegression().fit(np.full((120, 2), 3.0), y)
    assert expit(constant.intercept_) == pytest.approx(np.mean(y > 0))


def test_rare_classes_and_rare_features_need_no_linear_program(monkeypatch):
    monkeypatch.delattr(driver, "find_separation")
    X, y = draw(30_000, 8, bias=-8)
    X[:, 7] = 0
    X[[y.argmax(), *np.flatnonzero(y < 0)[:3]], 7] = 1
    assert_stationary(LogisticRegression().fit(X, y), X, y)


@pytest.mark.parametrize("lam", [0.0, 0.01])
@pytest.mark.parametrize("huge", [1e9, 1e15, -1e12])
def test_one_huge_entry_does_not_end_the_fit_early(huge, lam):
    X, y = draw()
    X[y.argmax(), 0] = huge
    model = LogisticRegression(lam).fit(X, y)
    # Either that row is won at no cost, or its column cannot be used at all.
    others = np.arange(120) != y.argmax()
    rest = LogisticRegression(lam * 120 / 119).fit(
        X[others, int(huge < 0) :], y[others]
    )
    assert model.result_.value == pytest.approx(rest.result_.value * 119 / 120)


@pytest.mark.parametrize("huge", [1e9, 1e12])
@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("seed", range(3))
def test_a_row_of_huge_codes_is_a_constraint_and_hides_no_separation(
    huge, offset, seed
):
    X, y = draw(200, 4, seed=seed)
    X[0], y[0] = huge * np.array([1, -1, 0, 0]), -1  # forces w[0] <= w[1]
    value = LogisticRegression().fit(X + offset, y).result_.value
    tied = np.column_stack([X[1:, 0] + X[1:, 1], X[1:, 2:]])
    want = LogisticRegression().fit(tied, y[1:]).result_.value * 199 / 200
    assert value == pytest.approx(want, rel=1e-6)
    signs = np.sign(X[:, 0])
    with pytest.warns(SeparationWarning, match="^Complete"):
        assert LogisticRegression().fit(X + offset, signs).score(X + offset, signs) == 1


@pytest.mark.parametrize("N", [120, 20_000])
@pytest.mark.parametrize("offset", [0, 1, 1e7])
def test_separation_is_named_with_its_direction(N, offset):
    X, y = draw(N, 7)
    flag = np.arange(N) == y.argmax()
    ties = np.where(X[:, 0].round() == 0, y, np.sign(X[:, 0]))
    for kind, rows, signs in (
        ("Complete", X, np.sign(X[:, 0])),
        ("Quasi-complete", np.column_stack([X, flag]), y),
        ("Quasi-complete", X.round(), ties),
    ):
        with pytest.warns(SeparationWarning, match=f"^{kind}.*lam > 0") as caught:
            model = LogisticRegression().fit(rows + offset, signs)
        v = model.separating_direction_
        margins = signs * ((rows + offset) @ v[:-1] + v[-1])
        assert margins.min() > -1e-6 * margins.max() < 0
        assert caught[0].filename == __file__


@pytest.mark.parametrize("seed", range(12))
def test_nearly_dependent_columns_do_not_hide_a_rare_pure_category(seed):
    X, y = draw(300, 4, seed=seed)
    X[:, 1] += 1e7 * X[:, 0]
    with pytest.warns(SeparationWarning, match="^Quasi"):
        LogisticRegression().fit(np.column_stack([X, np.arange(300) == seed]), y)


def test_a_chosen_solver_is_checked_too():
    X, y = draw()
    flagged = np.column_stack([X, np.arange(120) == 0])
    with pytest.warns(SeparationWarning):
        LogisticRegression(solver=Newton()).fit(flagged, y)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        model = LogisticRegression(solver=GradientDescent(tol=0.01)).fit(X, y)
    assert model.result_.status is Status.STALLED
    want = LogisticRegression().fit(X, y).summary()
    got = LogisticRegression(solver=NewtonCG()).fit(X, y).summary()
    assert_allclose(got, want, atol=1e-6)
    with pytest.raises(TypeError, match="solver must be"):
        LogisticRegression(solver="lbfgs").fit(X, y)


@pytest.mark.filterwarnings("ignore:.*separation")
def test_summary_refuses_and_says_why():
    X, y = draw()
    for lam, rows, labels, why in (
        (0.1, X, y, "penalty"),
        (0.0, X[:, [0, 1, 1]], y, "rank deficient"),
        (0.0, X, X[:, 0] > 0, "separated"),
        (0.0, *draw(10, 30), "separated"),
        (0.0, X, np.arange(120) % 3, "two classes"),
    ):
        with pytest.raises(ValueError, match=why):
            LogisticRegression(lam).fit(rows, labels).summary()


def test_probabilities_keep_both_tails():
    model = LogisticRegression().fit(*draw())
    far = np.array([[200.0, 0, 0], [-200.0, 0, 0]])
    z = np.abs(model.decision_function(far))
    assert_allclose(model.predict_proba(far).min(axis=1), np.exp(-z), rtol=1e-12)
    assert np.isfinite(model.predict_log_proba(1e3 * far)).all()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_fit_adds_less_than_twice_the_data(offset):
    X, y = draw(30_000, 30)
    X += offset
    tracemalloc.start()
    LogisticRegression().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes


@pytest.mark.parametrize(("K", "lam"), [(2, 0.1), (3, 0.0)])
def test_a_fit_that_has_no_summary_keeps_no_rows(K, lam):
    model = LogisticRegression(lam).fit(draw()[0], np.arange(120) % K)
    assert model._rows is None
