"""How accurately inexact Newton solves each system."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import cg

from mlbook.optimize import NewtonCG
from mlbook.studies.gradient_descent import Quadratic

H = np.diag(np.linspace(1, 100, 60))


@pytest.mark.parametrize(
    ("length", "residual"), [(100, 0.5), (1e-2, 0.1), (1e-4, 0.01)]
)
def test_the_solve_tightens_as_the_gradient_shrinks(length, residual):
    g = np.full(60, length / 60**0.5)
    point = Quadratic(H, np.zeros(60)).at(np.linalg.solve(H, g))
    assert_allclose(NewtonCG().direction(point)[0], cg(H, -g, rtol=residual)[0])


def test_convergence_is_judged_by_newtons_own_step():
    f, start = Quadratic(H, np.zeros(60)), 1 / np.diag(H)
    # Newton's step promises the whole value, and the rough one under nine tenths.
    assert NewtonCG(tol=0.99).minimize(f, start).n_iter > 0
    result = NewtonCG(tol=1.01).minimize(f, start)
    assert (result.converged, result.n_iter) == (True, 0)
    assert_allclose(result.step, -start, atol=1e-8)
