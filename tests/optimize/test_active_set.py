"""The active-set method on awkward and on invalid programs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlbook.optimize.active_set import QP, WorkingSet, active_set, descent, ratio_test


def test_projection_on_a_simplex_with_a_repeated_equality():
    G, h = np.vstack([np.ones((2, 3)), np.eye(3)]), np.array([1, 1, 0, 0, 0])
    qp = QP(np.eye(3), -np.array([1.0, 0.6, -1]), G, h, equalities=2)
    start = np.array([0.0, 0, 1])
    result = active_set(qp, start)
    assert_allclose(result.x, [0.7, 0.3, 0], atol=1e-12)
    assert_allclose(result.multipliers, [-0.3, 0, 0, 0, 1.3], atol=1e-12)
    assert_array_equal(start, [0, 0, 1])


def test_program_without_constraints():
    qp = QP(np.diag([2.0, 4]), np.array([-2.0, 8]), np.empty((0, 2)), np.empty(0))
    assert_allclose(active_set(qp, np.zeros(2)).x, [1, -2])


@pytest.mark.parametrize(
    ("change", "start", "working", "message"),
    [
        ({}, [-1, 1], [], "fails constraint 0"),
        ({}, [-1, -1], [], "fails constraint 0"),
        ({}, [0, 0], [-1], "indices from 0 to 1"),
        ({}, [0, 1], [1], "fails constraint 1"),
        ({}, [0, 1], [2], "indices from 0 to 1"),
        ({}, [0, 1, 2], [], "shapes"),
        ({}, [0, np.nan], [], "finite"),
        ({}, np.zeros(2501), [], "at most 2,500"),
        ({"P": np.array([[1, 2], [2, 1]])}, [0, 1], [], "semidefinite"),
    ],
)
def test_bad_programs_are_refused(change, start, working, message):
    qp = QP(np.eye(2), np.ones(2), np.eye(2), np.zeros(2))._replace(**change)
    with pytest.raises(ValueError, match=message):
        active_set(qp, start, working)


@pytest.mark.parametrize("seed", range(8))
def test_curvature_that_is_only_rounding_counts_as_none(seed):
    Z = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    p, step = descent(np.diag([1e3, 2, 0]), np.array([1.0, 1, 3]), Z, noise=1e-12)
    assert step == np.inf
    assert_allclose(p, [0, 0, -3], atol=1e-9)


@pytest.mark.parametrize(
    ("wanted", "held", "updates"),
    [([2, 0], [2, 0], 0), ([3, 1, 0], [3, 1, 0], 0), ([0, 1, 2], [0, 1], 2)],
)
def test_independent_constraints_are_factorised_at_once(
    monkeypatch, wanted, held, updates
):
    G, added, add = (
        np.array([[1.0, 2, 0], [3, 1, 0], [4, 3, 0], [1, 1, 1]]),
        [],
        WorkingSet.add,
    )
    monkeypatch.setattr(WorkingSet, "add", lambda W, i: added.append(add(W, i)))
    W = WorkingSet(G, wanted)
    assert (W.rows, len(added)) == (held, updates)
    assert_allclose(W.Q @ W.R, G[held].T, atol=1e-14)


@pytest.mark.parametrize("size", [1e-20, 1.0, 1e20])
@pytest.mark.parametrize(
    ("wanted", "held"), [([0, 1, 2], [0, 1]), ([0, 1, 2, 3], [0, 1, 3])]
)
def test_dependent_constraints_are_left_out_in_any_units(wanted, held, size):
    a, b, c = np.random.default_rng(0).normal(size=(3, 3))
    assert WorkingSet(size * np.array([a, b, a / 3 + b / 7, c]), wanted).rows == held


@pytest.mark.parametrize("size", [1e-20, 1.0, 1e20])
def test_the_steepest_constraint_is_dropped_first_in_any_units(size):
    """From a corner of the unit square to the point that is nearest to (0.5, 2)."""
    G, h = np.vstack([np.eye(2), -np.eye(2)]), np.array([0, 0, -1, -1])
    qp = QP(np.eye(2), -np.array([0.5, 2]), size * G, size * h)
    result = active_set(qp, start=np.zeros(2), working=[0, 1])
    values, actions, constraints, steps = zip(*result.trace, strict=True)
    assert actions == ("drop", "add", "drop", "move")
    assert constraints == (1, 3, 0, None)
    assert_allclose([values, steps], [[0, 0, -1.5, -1.5], [0, 0.5, 0, 1]], atol=1e-12)
    assert_allclose(result.x, [0.5, 1])
    assert_allclose(size * result.multipliers, [0, 0, 0, 1], atol=1e-12)


@pytest.mark.parametrize("ulps", [-2, 2])
def test_room_that_is_only_rounding_is_a_tie_and_goes_to_the_least_index(ulps):
    x, h = np.ones(2), np.array([1 - ulps * np.finfo(float).eps, 1])
    qp = QP(np.eye(2), np.zeros(2), np.eye(2), h)
    assert ratio_test(qp, x, -x, lengths=np.ones(2)) == (0, 0)


def test_a_start_that_is_infeasible_only_by_rounding_is_accepted():
    qp = QP(np.eye(1), np.zeros(1), np.eye(1), np.array([0.1 + 0.2]))
    assert_allclose(active_set(qp, np.array([0.3])).multipliers, [0.3])
