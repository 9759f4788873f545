"""The guess at a tall program: its guarded Newton steps, and when it stops."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.fitting import rounded_kink
from mlbook.fitting.rounded_kink import Rounded, rounded_guess
from mlbook.optimize.interior_point import BoxProgram


def draw(N=200, ridge=0.0):
    rng = np.random.default_rng(0)
    B = np.c_[rng.normal(size=(N, 3)), np.ones(N)]
    t = B @ [1, -2, 0.5, 1] + rng.normal(size=N)
    return BoxProgram(B, t, np.ones(N), np.full(4, ridge), 0.3)


@pytest.mark.parametrize("budget", [3, 100])
def test_the_steps_are_counted_and_keep_to_their_budget(monkeypatch, budget):
    steps, step = [], Rounded.newton_step
    monkeypatch.setattr(rounded_kink, "MAX_ITER", budget)
    monkeypatch.setattr(
        Rounded, "newton_step", lambda *args: steps.append(1) or step(*args)
    )
    assert rounded_guess(Rounded(draw()), 20)[2] == len(steps) <= budget
    assert len(steps) >= 3


def test_the_band_stops_narrowing_on_rows_that_are_ties():
    program = draw()
    theta, h, steps = rounded_guess(Rounded(program._replace(t=program.B[:, 0])), 20)
    assert 1e-6 < h < 0.01
    assert steps < rounded_kink.MAX_ITER
    assert_allclose(theta, [1, 0, 0, 0], atol=h)


@pytest.mark.parametrize("h", [0.01, 1.0, 100.0])
def test_the_guess_goes_on_until_little_is_left_to_gain(h):
    program = draw()
    point = Rounded(program._replace(t=20 * h * program.t), h)
    rounded_guess(point, size=200)  # no band is too full, so h stays
    reached = point.value
    for _ in range(20):
        point.newton_step(np.flatnonzero(np.abs(point.e) < h))
    assert reached - point.value < 0.05 * h * np.sum(np.abs(point.e) < h)


def test_a_step_does_not_depend_on_the_units_of_the_columns():
    program, units = draw(), np.array([1e-3, 1, 50, 1])
    points = Rounded(program), Rounded(program._replace(B=program.B * units))
    for point in points:
        point.newton_step(np.flatnonzero(np.abs(point.e) < point.h))
    assert_allclose(points[1].theta * units, points[0].theta, rtol=1e-8)


def test_with_no_row_in_the_band_the_step_is_shorter_than_the_ridge_alone_allows():
    point = Rounded(draw(ridge=5.0))
    undamped = point.u @ point.program.B / 5
    point.newton_step(np.arange(0))
    assert (np.abs(point.p) < np.abs(undamped)).all()


def test_a_step_that_is_far_too_short_is_lengthened():
    t = np.r_[np.full(40, -1.9), np.full(160, 1e3)]  # the band's rows soon leave it
    program = BoxProgram(np.ones((200, 1)), t, np.ones(200), np.zeros(1), 0.5)
    point = Rounded(program, h=2.0)
    point.newton_step(np.arange(40))
    assert point.theta[0] > 1.5 * point.p[0] > 0
