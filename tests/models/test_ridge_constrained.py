"""The constrained forms of ridge, on problems that can be solved by hand."""

from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.models.ridge_constrained import (
    kkt_residuals,
    norm_ball,
    residual_ball,
    secular_root,
)


def test_a_direction_that_the_target_lacks_gets_no_weight():
    A, y = np.diag([3.0, 2, 1]), [0, 4, 0]
    assert_allclose(norm_ball(A, y, 1.0).theta, [0, 1, 0], atol=1e-12)
    assert_allclose(residual_ball(A, y, 4.0).theta, [0, 1, 0], atol=1e-12)


def test_equal_terms_make_the_equation_linear_and_the_steps_few():
    with mock.patch("numpy.sqrt", wraps=np.sqrt) as roots:  # one for each step
        t = secular_root(np.full(16, 3.0), np.full(16, 2.0), np.array([1.0]))
    assert_allclose(t, [10])  # 16 (3 / 12)² = 1
    assert roots.call_count < 10


@pytest.mark.parametrize("unit", [1e-20, 1.0, 1e20])
def test_a_bound_may_fall_short_of_the_least_error_only_by_rounding(unit):
    A, y, least = np.ones((2, 1)), unit * np.array([1.0, 3]), 2 * unit**2
    theta, nu = residual_ball(A, y, least * (1 - 1e-14))
    assert_allclose([*theta, nu], [2 * unit, np.inf])
    with pytest.raises(ValueError, match="infeasible"):
        residual_ball(A, y, least * (1 - 1e-9))


def test_a_slack_constraint_needs_no_multiplier():
    A, y = np.ones((2, 1)), np.array([1.0, 3])
    assert max(kkt_residuals(A, y, "N", 9.0, np.array([2.0]))) == 0


@pytest.mark.parametrize("form", ["P", "N", "R"])
def test_zero_solves_the_problem_of_all_zeros(form):
    assert max(kkt_residuals(np.ones((2, 1)), np.zeros(2), form, 0, np.zeros(1))) == 0
