"""Huber's loss with its fitted scale, and the growth of the losses of a number."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.linalg.design import Design
from mlbook.losses import Huber, Poisson


@pytest.mark.parametrize("loss", [Huber(), Poisson()], ids=repr)
def test_the_slope_is_the_derivative_at_any_target(loss):
    z, y = np.linspace(-3, 3, 12), np.arange(12.0) % 4
    change = (loss.value(z + 1e-6, y) - loss.value(z - 1e-6, y)) / 2e-6
    assert_allclose(loss.slope(z, y), change, atol=1e-6)


@pytest.mark.parametrize("loss", [Huber(), Poisson()], ids=repr)
def test_a_loss_is_steep_if_it_outgrows_a_square(loss):
    near, far = loss.value(np.array([20.0, 40.0]), np.ones(2))
    assert loss.steep == (far > 10 * near)


@pytest.mark.parametrize("unit", [1e-6, 1.0, 1e6])
def test_the_scale_solves_its_equation_whatever_the_unit_of_the_weights(unit):
    rng = np.random.default_rng(0)
    r, c = rng.standard_cauchy(40), rng.uniform(1, 3, 40)
    sigma = Huber(1.5).scale(r, Design(np.ones((40, 1)), unit * c))
    assert np.average(np.minimum((r / sigma) ** 2, 1.5**2), weights=c) == pytest.approx(
        1
    )


def test_a_scale_held_at_its_floor_takes_nothing_from_the_curvature():
    rng = np.random.default_rng(0)
    X, z, dz = rng.normal(size=(20, 2)), rng.uniform(-1, 1, 20), rng.normal(size=20)
    z[0] = 0
    terms = Huber(least_scale=4.0).at(z, np.zeros(20), Design(X))
    A = np.c_[X, np.ones(20)]  # every row costs 4 + z² / 4
    assert_allclose(terms.hessian(), A.T @ A / 2)
    assert_allclose(terms.slope_change(dz), dz / 2)


def test_the_hessian_stays_definite_where_the_scale_absorbs_a_move():
    z = np.tile([1.0, -1.0], 5)  # stretching these residuals raises the loss linearly
    H = Huber().at(z, np.zeros(10), Design(z[:, None])).hessian()
    least, most = np.linalg.eigvalsh(H)
    assert 1e-6 * most < least < 0.1 * most
