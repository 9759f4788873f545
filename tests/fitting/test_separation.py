"""The searches for a separating direction: in any units, and by small programs."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.fitting import separation
from mlbook.fitting.separation import (
    RESOLUTION,
    best_in_cone,
    separates,
    separating_columns,
    separating_direction,
)
from mlbook.losses import Logistic, Softmax
from mlbook.risk import Risk


def test_the_best_direction_in_a_cone_lies_in_the_unit_box():
    answer = best_in_cone(np.array([-1.0, 2, -1]), np.array([[0.0, -1, 2]]))
    assert_allclose(answer.x, [-1, 1, 0.5])


@pytest.mark.parametrize("failures", [0, 2, 99])
def test_the_solver_gets_more_slack_only_while_it_fails(failures, monkeypatch):
    slacks = []

    def linprog(*problem, bounds, options):
        slacks.append(options["primal_feasibility_tolerance"])
        return SimpleNamespace(success=len(slacks) > failures)

    monkeypatch.setattr(separation, "linprog", linprog)
    success = best_in_cone(np.ones(1), np.ones((1, 1))).success
    assert success == (len(slacks) == failures + 1) == (failures < 99)
    assert slacks[0] < RESOLUTION  # or it could break a margin visibly
    assert (np.diff(slacks) > 0).all()


@pytest.mark.parametrize("unit", [1e-6, 1.0, 1e6])
def test_a_column_sets_one_class_apart_from_two_others_in_any_unit(unit):
    X, y = unit * np.array([[0.0], [1], [0], [1], [3], [4]]), np.arange(6) // 2
    risk = Risk(Softmax(3), X, y)
    V = separating_columns(risk)
    assert_allclose(V * [unit, 1], [[0, 0], [0, 0], [1 / 4, -1 / 2]])
    assert separates(risk, V)


@pytest.mark.parametrize("separated", [False, True])
def test_the_linear_program_holds_few_of_the_margins(separated, monkeypatch):
    rng, sizes = np.random.default_rng(0), []
    X, y = rng.normal(size=(600, 3)), rng.choice([-1.0, 1], 600)
    if separated:  # all the other rows tie
        X[:, 2] = X[:, 0] + (y > 0) * (X[:, 1] > 1)

    def spy(gain, rows):
        sizes.append(rows.shape[0])
        return best_in_cone(gain, rows)

    monkeypatch.setattr(separation, "best_in_cone", spy)
    v = separating_direction(Risk(Logistic(), X, y), np.zeros(4))
    assert (v is not None) == separated
    assert max(sizes) < 200
