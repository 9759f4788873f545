"""The interior-point method: its answers, its speed and its ways of stopping."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from mlbook.optimize import Status
from mlbook.optimize import interior_point as module
from mlbook.optimize.interior_point import BoxProgram, interior_point


def draw(q, ridge=0.0, N=120, seed=0):
    rng = np.random.default_rng(seed)
    B = rng.normal(size=(N, 4))
    t = B @ [1, -2, 0, 0.5] + rng.normal(size=N)
    return BoxProgram(B, t, rng.uniform(0.5, 3, N), np.full(4, ridge), q)


@pytest.mark.parametrize("q", [0.1, 0.5, 0.8])
def test_a_linear_program_agrees_with_highs(q):
    B, t, C, _, _ = program = draw(q)
    dual = linprog(-t, A_eq=B.T, b_eq=np.zeros(4), bounds=np.c_[(q - 1) * C, q * C])
    result = interior_point(program)
    assert_allclose([result.value, program.value(result.theta)], -dual.fun, rtol=1e-9)
    assert_allclose(result.multipliers, dual.x, atol=1e-5)


@pytest.mark.parametrize("tol", [1e-2, 1e-6, 1e-10])
@pytest.mark.parametrize("q", [0.0, 0.3, 1.0])
def test_the_gap_is_that_between_the_primal_and_the_dual(q, tol):
    B, t, C, _, _ = program = draw(q, ridge=2.0)
    result = interior_point(program, tol)
    u = result.multipliers
    assert ((q - 1) * C <= u).all()
    assert (u <= q * C).all()
    dual = t @ u - (u @ B) @ (u @ B) / 4
    assert result.gap == pytest.approx(result.value - dual, rel=0.05, abs=1e-11)
    assert 1e-5 * tol < result.gap / result.value <= tol
    assert dual - 1e-11 <= program.value(result.theta) <= result.value + 1e-11


def test_mehrotras_rule_takes_few_iterations():
    """Without the second-order term, or with a fixed cut in mu, it takes far more."""
    programs = [draw(q, q == 1, 400, seed) for q in (0.5, 1) for seed in range(5)]
    assert sum(interior_point(program).n_iter for program in programs) <= 140


def test_a_doubled_cost_gives_the_iterates_of_a_repeated_row():
    B, t, C, ridge, q = program = draw(0.4, 1.0, N=30)
    k = np.resize([1, 2, 3], 30)
    copies = BoxProgram(B.repeat(k, axis=0), t.repeat(k), C.repeat(k), ridge, q)
    first, second = (
        interior_point(p, keep_path=True) for p in (program._replace(C=C * k), copies)
    )
    assert_allclose(first.trace.theta, second.trace.theta, atol=1e-9)


def test_a_small_gap_is_not_enough_without_stationarity():
    _, t, C, _, _ = program = draw(0.5)
    side = np.where(t > 0, 1 - 1e-13, 1e-13)
    z = [C * side, C * (1 - side), 1e-13 - t.clip(max=0), 1e-13 + t.clip(min=0)]
    start = np.zeros(4), np.array(z)
    assert interior_point(program, start=start).n_iter > 0
    assert not start[0].any()
    assert np.array_equal(start[1], z)


def test_an_exact_fit_converges():
    program = draw(0.5)
    result = interior_point(program._replace(t=program.B.sum(axis=1)))
    assert result.converged
    assert result.n_iter < 10
    assert_allclose(result.theta, 1, rtol=1e-12)


def test_a_spent_budget_and_a_stall_are_reported(monkeypatch):
    monkeypatch.setattr(module, "RESIDUAL", 0)
    assert interior_point(draw(0.5), tol=1e-20).status is Status.STALLED
    monkeypatch.setattr(module, "MAX_ITER", 2)
    result = interior_point(draw(0.5), keep_path=True)
    assert (result.status, result.n_iter) == (Status.BUDGET, 2)
    assert_allclose(result.theta, result.trace.theta[-1])


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_stationarity_is_judged_in_the_units_of_the_columns(size):
    B, t, C, _, _ = program = draw(0.5)
    scaled, plain = program._replace(B=size * B), interior_point(program)
    result = interior_point(scaled)
    assert result.converged
    assert_allclose(size * result.theta, plain.theta, rtol=1e-6)
    side = np.where(t > 0, 1 - 1e-13, 1e-13)  # no gap at theta = 0, which is wrong
    z = [C * side, C * (1 - side), 1e-13 - t.clip(max=0), 1e-13 + t.clip(min=0)]
    assert interior_point(scaled, start=(np.zeros(4), np.array(z))).n_iter > 0


def test_the_path_is_kept_only_on_request():
    assert interior_point(draw(0.5)).trace.theta.size == 0


@pytest.mark.parametrize("seed", range(3))
def test_steps_aim_at_the_central_path_and_never_overshoot(monkeypatch, seed):
    step, fractions = module.mehrotra_step, []

    def watched(program, z, r, shares):
        assert 2 * shares.sum() == pytest.approx(1)  # the products add up to the gap
        d_theta, dz = step(program, z, r, shares)
        if r @ r > 1e-12:
            fractions.append(
                (dz[0] @ program.B - program.ridge * d_theta) @ r / (r @ r)
            )
        return d_theta, dz

    monkeypatch.setattr(module, "mehrotra_step", watched)
    assert interior_point(draw(0.3, ridge=1.0, N=3, seed=seed)).converged
    assert 0 < min(fractions) <= max(fractions) < 1 + 1e-6
