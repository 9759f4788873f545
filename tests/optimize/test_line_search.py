"""The line search on a parabola, where each condition has an exact threshold."""

from types import SimpleNamespace

import numpy as np
import pytest

from mlbook.optimize import Meter, Newton, backtrack


class Parabola:
    """`theta² / 2`. From 1 along `-s`, Armijo's test passes up to `eta s = 2 - 2 c`."""

    meter = Meter()

    def at(self, theta):
        value = np.sum(theta**2, axis=-1) / 2
        return SimpleNamespace(theta=theta, value=value, gradient=theta)


def search(s, f=None, **settings):
    f, p = f or Parabola(), -np.array(s, dtype=float)[..., None]
    eta, point = backtrack(f, f.at(np.ones_like(p)), p, **settings)
    assert point.theta == pytest.approx(1 + eta[..., None] * p)
    return eta.tolist()


def test_a_decrease_is_not_enough_without_armijos_share():
    assert search([1.49, 1.51, 3.1], c=0.25) == [1, 0.5, 0.25]
    assert search([1.9997, 1.9999]) == [1, 0.5]


def test_wolfes_condition_lengthens_a_short_step_and_then_bisects():
    assert search([0.01, 0.11, 3.0], wolfe=0.9) == [16, 1, 0.5]
    assert search(0.7, c=0.45, wolfe=0.2) == 1.5  # only 0.8 <= eta s <= 1.1 will do


def test_an_uphill_direction_gets_no_step():
    assert search([-1e6, 1.0], slack=0) == [0, 1]


def test_the_promise_includes_the_change_in_an_l1_part():
    class Kinked(Parabola):
        l1 = np.ones(1)

        def at(self, theta):
            point = super().at(theta)
            point.value += np.abs(theta) @ self.l1
            return point

    assert search(1.0, Kinked(), c=0.74) == 1  # 1.5 is gained, and 2 was promised
    assert search(1.0, Kinked(), c=0.76) == 0.5


def test_a_target_must_be_a_number():
    with pytest.raises(TypeError, match="target"):
        Newton(target=None)
    with pytest.raises(ValueError, match="target"):
        Newton(target=np.nan)


def test_a_run_that_has_arrived_does_not_spoil_its_stack():
    assert search([0.0, 3.0]) == [1, 0.5]


def test_a_slope_that_never_flattens_is_followed_as_far_as_it_falls():
    class Ramp:
        def at(self, theta):
            value = np.where(theta > -9, theta, 100).sum(axis=-1)
            return SimpleNamespace(theta=theta, value=value, gradient=theta**0)

    assert search(4.0, Ramp(), wolfe=0.9) == pytest.approx(2.5)


@np.errstate(invalid="ignore")
def test_an_infinite_direction_gets_no_step():
    eta, point = backtrack(Parabola(), Parabola().at(np.ones(1)), np.array([-np.inf]))
    assert (eta, point.theta) == (0, 1)
