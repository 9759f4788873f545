"""The certificate of a minimiser, and each way of finding a separating direction."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mlbook import LogisticRegression
from mlbook.fitting import existence
from mlbook.fitting.estimator import columns_used
from mlbook.fitting.existence import certify, is_complete, searchable
from mlbook.fitting.reports import SeparationWarning
from mlbook.fitting.separation import separates, separating_columns, typical_rows
from mlbook.losses import Logistic, Poisson, Softmax, TruncatedQuadratic
from mlbook.optimize import Newton
from mlbook.risk import Risk


def draw():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 3))
    return X, np.sign(X[:, 0] + rng.logistic(size=80))


def solved(risk, **settings):
    return risk, Newton(**settings).minimize(risk, np.zeros(risk.size))


def test_a_settled_step_proves_a_minimiser_and_gives_the_inverse_hessian():
    risk, result = solved(Risk(Logistic(), *draw()))
    for given in (result, replace(result, hessian=None)):
        settled, exists, F = certify(risk, given, changed=True)
        assert settled
        assert exists
        assert_allclose(F @ F.T @ result.hessian, np.eye(4), atol=1e-12)
    assert certify(risk, replace(result, step=np.ones(4)), False) == (
        False,
        False,
        None,
    )


def test_an_unfinished_fit_has_a_minimiser_only_by_its_penalty_or_its_loss():
    for loss, lam, exists in [
        (Logistic(), 0.0, False),
        (Logistic(), 0.1, True),
        (TruncatedQuadratic(), 0.0, True),
    ]:
        run = solved(Risk(loss, *draw(), lam), max_iter=0)
        assert certify(*run, changed=False) == (False, exists, None)


@pytest.mark.parametrize(("unit", "sharp"), [(1e-2, True), (1e-4, False)])
def test_a_very_flat_minimum_is_not_believed_in_changed_coordinates(unit, sharp):
    X, y = draw()
    run = solved(Risk(Logistic(), X * [1, 1, unit], y))
    assert certify(*run, changed=False).exists
    assert certify(*run, changed=True).exists == sharp


def test_with_a_singular_hessian_every_row_must_keep_some_curvature():
    X, y = draw()
    X[:, 2] = 0
    assert certify(*solved(Risk(Logistic(), X, y)), False) == (True, True, None)
    X[0, 0] = 25 * y[0]
    assert certify(*solved(Risk(Logistic(), X, y)), False) == (True, False, None)


def test_k_classes_get_a_hessian_only_if_some_row_is_nearly_flat():
    X, y = draw()
    for far, formed in ((1, False), (60, True)):
        X[0, 0], y[0] = far, 1
        codes = np.where(y > 0, 2, np.arange(80) % 2)
        risk, result = solved(Risk(Softmax(3), X, codes))
        proof = certify(risk, replace(result, hessian=None), False)
        assert proof.exists
        assert (proof.root is not None) == formed


@pytest.mark.parametrize(("K", "d"), [(2, 4999), (3, 749)])
def test_the_linear_program_has_a_limit(K, d):
    for more in (0, 1):
        risk = Risk(Softmax(K), np.zeros((1, d + more)), np.zeros(1, int))
        assert searchable(risk) == (not more)


def test_past_that_limit_the_last_step_shows_the_way_or_the_doubt_is_named(monkeypatch):
    monkeypatch.setattr(existence, "MOST", 1)
    X, y = draw()
    X[:, 2] = X[:, 0] + (y > 0) * (X[:, 1] > 0.5)  # no single column separates
    with pytest.warns(SeparationWarning, match="^Quasi.*'x[02]', 'x[02]'. So"):
        v = LogisticRegression().fit(X, y).separating_direction_
    assert_allclose(v / v[2], [-1, 0, 1, 0], atol=1e-7)
    monkeypatch.setattr(existence, "separates", lambda risk, v: False)
    with pytest.warns(ConvergenceWarning, match="4 unknowns.*cannot be ruled out"):
        assert LogisticRegression().fit(X, y).result_.status == "stalled"


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_column_separates_at_the_middle_of_its_gap_whichever_way_it_runs(form):
    X = np.array([[1.0, 9, 5, 0], [2, 8, 5, 3], [4, 2, 5, 1], [5, 1, 5, 2]])
    risk = Risk(Logistic(), form(X), np.array([-1.0, -1, 1, 1]))
    assert_allclose(separating_columns(risk), [1 / 4, -1 / 8, 0, 0, 5 / 8 - 3 / 4])
    assert separating_columns(replace(risk, X=form(X[:, 2:]))) is None
    counts = Risk(Poisson(), form(np.array([[3.0], [1], [1]])), np.array([0.0, 0, 2]))
    assert_allclose(separating_columns(counts), [-1 / 2, 1 / 2])


def test_rows_are_measured_in_median_units_and_then_by_their_largest_entry():
    A, unit = typical_rows(np.array([[2.0, 0], [-4, 0], [0, 0], [4e9, 0]]))
    assert unit.tolist() == [4, 1, 1]
    assert_allclose(A.toarray(), [[0.5, 0, 1], [-1, 0, 1], [0, 0, 1], [1, 0, 1e-9]])


def test_one_huge_margin_does_not_excuse_the_fall_of_another():
    risk = Risk(Logistic(), np.array([[1.0], [1], [1e15]]), np.array([-1.0, 1, 1]))
    assert not separates(risk, np.array([1.0, 0]))
    assert separates(risk, np.array([1.0, -1 + 1e-12]))
    assert not separates(risk, np.array([1.0, -1 + 1e-6]))
    assert not separates(risk, np.zeros(2))


def test_separation_is_complete_only_if_no_row_ties():
    risk = Risk(Softmax(3), np.array([[-1.0], [0], [1]]), np.arange(3))
    for bias, complete in ((0.5, True), (1, False), (0, False), (2, False)):
        assert is_complete(risk, np.array([[-1, 0], [0, bias], [1, 0]])) == complete


def test_columns_are_named_by_how_far_they_move_the_scores():
    X, names = np.array([[7.0, 0, 0, 5], [8, 100, 1, 5]]), list("abcd")
    risk, v = Risk(Softmax(2), X, np.arange(2)), np.array([-2, 0.1, 1e-6, 9, 50])
    assert columns_used(risk, v, names) == ["b", "a"]
    assert columns_used(risk, np.array([v + 40, 0 * v + 40]), names) == ["b", "a"]


@pytest.mark.parametrize(("faint", "exists"), [(1e-3, True), (1e-14, False)])
def test_a_curvature_below_the_rounding_of_another_class_proves_nothing(faint, exists):
    risk, result = solved(Risk(Softmax(3), draw()[0], np.arange(80) % 3))
    hessian = np.diag(np.r_[faint, np.ones(7)])
    assert certify(risk, replace(result, hessian=hessian), False).exists == exists


def test_a_separated_row_is_too_flat_at_convergence_to_prove_a_minimiser():
    X, y = draw()
    X[:, 1], X[:, 2] = np.arange(80) == 0, 0
    risk, result = solved(Risk(Logistic(), X, y), tol=1e-11)
    assert result.converged
    assert not certify(risk, replace(result, step=None), False).exists
