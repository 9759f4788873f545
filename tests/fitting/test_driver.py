"""The driver on sparse and broad tables, warm starts, chosen solvers and separation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression as Peer

from mlbook import LogisticRegression, PoissonRegression, SquaredHingeSVM, optimize
from mlbook.fitting import driver, existence
from mlbook.fitting.coordinates import Coordinates, compact, standardise, well_scaled
from mlbook.fitting.driver import finished, fit_risk, shortest
from mlbook.fitting.reports import SeparationWarning
from mlbook.fitting.separation import separating_direction
from mlbook.linalg.gram import dense
from mlbook.losses import Logistic, Poisson, Softmax, TruncatedQuadratic
from mlbook.optimize import Status
from mlbook.risk import Risk


def draw(K=2, N=200, d=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d))
    return X, (X[:, :K] + rng.gumbel(size=(N, K))).argmax(axis=1)


def words(N=600, d=900, K=2):
    """Counts of a few common words and many rare ones."""
    rng = np.random.default_rng(0)
    where = np.arange(N).repeat(12), (d ** rng.random(12 * N)).astype(int) - 1
    X = sparse.csr_array((np.ones(12 * N), where), shape=(N, d))
    return X, (X @ rng.normal(size=(d, K))).argmax(axis=1)


@pytest.mark.parametrize("K", [2, 3])
def test_a_sparse_fit_agrees_with_scikit_learn_in_few_passes(K):
    X, y = words(K=K)
    ours = LogisticRegression(1 / 600).fit(X, y)
    peer = Peer(solver="newton-cg", tol=1e-12).fit(X, y)
    assert_allclose(ours.coef_.ravel(), peer.coef_.ravel(), atol=1e-5)
    assert ours.result_.trace.passes[-1] < 100


def test_a_table_of_zeros_is_stored_sparse_only_if_it_is_broad():
    X, y = words()
    for rows, stored in ((X.toarray(), True), (X[:, :400].toarray(), False)):
        risk = compact(Risk(Logistic(), rows, 2.0 * y - 1))
        assert sparse.issparse(risk.X) == stored
        assert abs(risk.X - rows).max() == 0
    assert compact(Risk(Logistic(), X.toarray() + 1, 2.0 * y - 1)).design.dense


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csc_array])
def test_standardising_keeps_zeros_and_the_callers_table(form):
    X, y = draw(N=30, d=5)
    X[::2], X[:, 1], X[:, 2], X[:, 3] = 0, 1e9 + np.arange(30), 7.3, 0
    given = form(X)
    new = standardise(Risk(Poisson(), given, 1.0 * y, 0.25))
    assert (dense(given) == X).all()
    Z, theta = dense(new.risk.X), new.restore(np.arange(6.0))
    assert_allclose(Z @ np.arange(5) + 5, X @ theta[:5] + theta[5], atol=1e-6)
    assert_allclose(new.enter(theta), np.arange(6), atol=1e-6)
    assert not Z[:, 2:4].any()
    assert 0.9 < np.abs(Z[:, 1]).max() < 2
    assert form is np.array or new.risk.X.nnz <= given.nnz
    size = X[:, 4].std() if form is np.array else np.abs(X[:, 4]).max()
    assert 4 / theta[4] == pytest.approx(np.hypot(size, 0.5))


@pytest.mark.parametrize("penalize_bias", [False, True])
def test_a_light_squared_hinge_on_words_takes_few_newton_steps(penalize_bias):
    (X, y), k = words(), 1.0 + np.arange(600) % 3
    model = SquaredHingeSVM(1e-5, penalize_bias).fit(X, y, k)
    y = 2 * y - 1
    pull = k * y * np.maximum(1 - y * model.decision_function(X), 0) / k.sum()
    assert_allclose(pull @ X, 1e-5 * model.coef_, atol=1e-8)
    assert_allclose(pull.sum(), 1e-5 * penalize_bias * model.intercept_, atol=1e-8)
    assert model.result_.n_iter < 6


@pytest.mark.parametrize("K", [2, 3])
def test_dependent_sparse_columns_get_the_shortest_weights(K):
    X, y = draw(K)
    X = np.c_[X * [1, 1e8, 1e-8, 1], 3 * X[:, 0], np.eye(3)[np.arange(200) % 3]]
    want = LogisticRegression().fit(X, y)
    got = LogisticRegression().fit(sparse.csr_array(X), y)
    assert_allclose(got.coef_, want.coef_, rtol=1e-5)


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("kind", ["plain", "sparse", "l1"])
def test_a_fit_that_starts_at_the_answer_has_little_to_do(kind, K):
    X, y = draw(K)
    X = X + 3
    X = sparse.csr_array(X) if kind == "sparse" else X
    loss, y = (Logistic(), 2.0 * y - 1) if K == 2 else (Softmax(K, kind != "l1"), y)
    risk = Risk(loss, X, y, 0.01, l1_ratio=0.5 * (kind == "l1"))
    cold = fit_risk(risk).result
    warm = fit_risk(risk, start=cold.theta).result
    assert warm.value == pytest.approx(cold.value, rel=1e-12)
    assert warm.n_iter == 0


@pytest.mark.parametrize("lam", [0.0, 0.01])
@pytest.mark.parametrize("K", [2, 3])
def test_a_chosen_solver_that_stops_short_is_reported(K, lam):
    X, y = draw(K)
    with pytest.warns(ConvergenceWarning, match="stalled.*lower tol"):
        LogisticRegression(lam, solver=optimize.GradientDescent(tol=0.01)).fit(X, y)


@pytest.mark.parametrize("K", [2, 3])
def test_a_chosen_solver_sees_even_columns_and_reports_in_the_callers_units(K):
    X, y = draw(K)
    X = X * [1e3, 1, 1e-2, 1] + 500
    solver = optimize.GradientDescent(keep_path=True, max_iter=1000)
    for rows in (X, sparse.csr_array(X)):
        result = LogisticRegression(0.01, solver=solver).fit(rows, y).result_
        want = LogisticRegression(0.01).fit(X, y).result_.theta
        assert_allclose(result.theta[..., :-1], want[..., :-1], atol=1e-4)
        assert_allclose(result.trace.theta[-1], result.theta)
    assert well_scaled(Risk(Softmax(K), X, y, 0.01)).risk.penalty.quadratic.ndim == 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("K", [2, 3])
def test_separation_between_two_timestamps_is_found_and_named(K, seed):
    rng = np.random.default_rng(seed)
    created, y = 1.7e9 + rng.integers(0, 30_000_000, 500), rng.integers(0, K, 500)
    delay = np.zeros(500)
    delay[np.flatnonzero(y == 1)[:20]] = rng.integers(1, 10, 20)
    X = pd.DataFrame({"age": rng.random(500), "made": created, "read": created + delay})
    with pytest.warns(SeparationWarning, match="^Quasi.*'(made|read)', '(made|read)'"):
        LogisticRegression().fit(X, y)
    X.loc[np.argmin(y), "read"] += 5  # one delayed row of another class ends it
    X.loc[np.argmax(y), "read"] += 5
    assert LogisticRegression().fit(X, y).result_.converged


@pytest.mark.parametrize("form", [pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("K", [2, 3])
def test_the_warning_names_every_column_that_separates_alone(K, form, monkeypatch):
    monkeypatch.delattr(existence, "separating_direction")
    X, y = draw(K)
    few = np.cumsum(y == 1) * (y == 1)
    X = form(np.c_[X, np.isin(few, [1, 2]), -5.0 * (few == 3)])
    with pytest.warns(SeparationWarning, match=r"column 'x?[45]', 'x?[45]'\. So"):
        LogisticRegression().fit(X, y)


def test_a_leaked_label_is_named_alone():
    X, y = draw()
    with pytest.warns(SeparationWarning, match=r"^Complete.*column 'x4'\. So"):
        LogisticRegression().fit(np.c_[X, y], y)


def test_one_linear_program_serves_every_loss():
    X, y = draw(3, N=400)
    flag = 1.0 * (y == 0) * (X[:, 3] > 1)
    hidden = np.c_[X[:, :3], X[:, 0] + flag]  # only a difference of columns separates
    for loss, target in [
        (Logistic(), np.where(y == 0, 1.0, -1.0)),
        (Softmax(3), y),
        (Poisson(), 1.0 * y),
    ]:
        risk = Risk(loss, hidden, target)
        zero = risk.score_loss.expand(np.zeros(risk.size))
        assert separating_direction(Risk(loss, X, target), zero) is None
        v = separating_direction(risk, zero)
        margins = risk.score_loss.margins(risk.design.scores(v), target)
        assert margins.min() > -1e-8 * margins.max() < 0
        assert fit_risk(risk).result.status is Status.NO_MINIMISER


def test_rare_classes_end_in_few_steps_with_no_linear_program(monkeypatch):
    monkeypatch.delattr(existence, "separating_direction")
    X, y = draw(5, N=500, d=8)
    y[:2], y[2] = 5, 6
    X[:, 7] = np.arange(500) % 4 == 3
    with pytest.warns(SeparationWarning, match="^Quasi.*'x7'"):
        assert LogisticRegression().fit(X, y).result_.n_iter < 40


def test_a_group_of_zero_counts_has_no_estimate():
    X = pd.DataFrame({"closed": np.arange(30) < 6, "day": np.arange(30) % 5})
    y = np.r_[np.zeros(6), 1 + np.arange(24) % 4]
    with pytest.warns(SeparationWarning, match=r"all zero.*column 'closed'\."):
        model = PoissonRegression().fit(X, y)
    rest = PoissonRegression().fit(X[6:], y[6:])
    assert_allclose(model.predict(X[6:]), rest.predict(X[6:]), rtol=1e-6)
    assert PoissonRegression(lam=1e-3).fit(X, y).result_.converged


def stopped_at(risk, theta, status, step=None):
    """The result of a run that ended at `theta`."""
    result = optimize.LBFGS(max_iter=0).minimize(risk, theta)
    return replace(result, status=status, step=step)


def test_a_column_in_small_units_starts_no_search_for_separation(monkeypatch):
    monkeypatch.delattr(driver, "find_separation")
    X, y = draw()
    assert LogisticRegression().fit(X * [1, 1, 1, 1e-5], y).result_.converged


def test_an_exact_fit_is_not_started_again(monkeypatch):
    monkeypatch.delattr(driver, "descend_patiently")
    X, _ = draw()
    model = PoissonRegression().fit(X, np.exp(X[:, 1]))
    assert_allclose(model.coef_, [0, 1, 0, 0], atol=1e-9)


@pytest.mark.parametrize(
    ("d", "status"),
    [(30, Status.NO_MINIMISER), (300, Status.CONVERGED), (1100, Status.CONVERGED)],
)
def test_sparse_weights_are_the_shortest_that_give_their_scores(d, status):
    X, y = words(20, d)
    risk, theta = Risk(Logistic(), X, 2.0 * y - 1), np.cos(np.arange(d + 1))
    got = shortest(risk, stopped_at(risk, theta, status)).theta
    centred = X.toarray() - X.mean(axis=0)
    want = np.linalg.lstsq(centred, centred @ theta[:-1], rcond=1e-10)[0]
    assert_allclose(got[:-1], want, atol=1e-7)
    assert_allclose(risk.scores(got), risk.scores(theta), atol=1e-7)


@pytest.mark.parametrize(("step", "end"), [(-0.1, 0.0), (0.1, 0.1), (50, 0.1)])
def test_under_a_loss_with_a_kink_the_last_step_is_not_taken_uphill(step, end):
    risk = Risk(TruncatedQuadratic(), np.zeros((2, 1)), np.array([-1.0, 1]))
    result = stopped_at(risk, np.r_[0, 0.1], Status.CONVERGED, np.r_[0, step])
    assert finished(risk, Coordinates(risk), result, None).result.theta[-1] == end


@pytest.mark.parametrize(("miss", "converged"), [(1e-9, True), (1e-5, False)])
def test_a_stalled_run_has_converged_only_if_its_risk_is_all_but_zero(miss, converged):
    risk = Risk(Poisson(), np.eye(3), np.ones(3))
    result = stopped_at(risk, np.full(4, miss), Status.STALLED)
    risk.meter.passes = 0
    assert finished(risk, Coordinates(risk), result, None).result.converged == converged
    assert risk.meter.passes == 0  # more unknowns than rows have no standard errors


def test_the_check_of_a_penalised_fit_starts_from_the_solvers_answer():
    X, y = draw()
    risk = Risk(Logistic(), X, 2.0 * y - 1, 0.01)
    own = fit_risk(risk, optimize.Newton()).result.trace.passes[-1]
    assert risk.meter.passes < 1.75 * own


@pytest.mark.parametrize("K", [2, 3])
def test_the_biases_of_an_l1_fit_with_no_weights_are_centred_log_shares(K):
    X, y = draw(K)
    model = LogisticRegression(10.0, l1_ratio=1).fit(X, y)
    logs = np.log(np.bincount(y))
    want = logs[1] - logs[0] if K == 2 else logs - logs.mean()
    assert_allclose(model.intercept_, want, atol=1e-4)
    if K == 3:
        assert abs(model.set_params(lam=0.01).fit(X + 5, y).intercept_.sum()) < 1e-9
