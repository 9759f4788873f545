"""When the lazy rule pays for a Hessian."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.optimize import LazyNewton
from mlbook.optimize.lazy_newton import LazyRule
from mlbook.studies.gradient_descent import Quadratic


@pytest.mark.parametrize(("left", "renewed"), [(0.01, False), (0.9, True)])
def test_a_guess_of_the_hessian_serves_until_a_step_gains_little(left, renewed):
    f, start = Quadratic(np.diag([1.0, 4]), np.zeros(2)), np.ones(2)
    rule = LazyRule(LazyNewton(), 2 * f.H)
    p, formed = rule(f.at(start))
    assert formed is None
    assert_allclose(p, -start / 2)
    p, formed = rule(f.at(left * start))
    assert (formed is not None) == renewed
    assert_allclose(p, -left * start)  # either way, the curvature on this line is known
