"""Newton's step from products alone, whatever the size of the gradient."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.optimize.accurate import accurate_direction


@pytest.mark.parametrize("size", [1e-20, 1.0, 1e20])
@pytest.mark.parametrize("shape", [(30,), (1, 30), (2, 30)])
def test_the_direction_is_newtons_for_one_point_or_a_stack(shape, size):
    curvatures = np.geomspace(1e-4, 1, 30)
    g = size * np.random.default_rng(0).normal(size=shape)
    point = SimpleNamespace(gradient=g, hessian_product=lambda v: curvatures * v)
    assert_allclose(accurate_direction(point), -g / curvatures, rtol=1e-6)
