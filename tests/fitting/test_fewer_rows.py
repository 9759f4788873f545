"""The guess and the merged rows save work, and leave the answer alone."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.fitting import fewer_rows
from mlbook.fitting.rounded_kink import Rounded, rounded_guess
from mlbook.optimize import Status
from mlbook.optimize.interior_point import BoxProgram, interior_point


def draw(q, N=5000, rare=0):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(N, 5)), np.eye(N, rare).repeat(4, axis=0)[:N]]
    y, C = X.sum(axis=1) / 2 + rng.normal(size=N), rng.uniform(0.5, 2, N)
    signs, t = (np.sign(y), np.ones(N)) if q == 1 else (np.ones(N), y)
    ridge = np.append(np.full(5 + rare, float(q == 1)), 0)
    return BoxProgram(fewer_rows.centred_rows(X, signs)[0], t, C, ridge, q)


def test_centred_start_meets_its_equations():
    e, C = np.array([1e9, 3, 0, -0.5, -1e9]), np.array([1, 3, 2, 1e6, 1])
    alpha, beta, s, xi = fewer_rows.centred(e, C, np.full(5, 0.2))
    assert_allclose([alpha * s, beta * xi], 0.2)
    assert_allclose([alpha + beta, xi - s], [C, e])


def test_the_rounded_loss_is_the_loss_outside_the_band_and_has_its_slope():
    e, h = np.array([-2, -0.2, 0.1, 3]), 0.5
    program = BoxProgram(np.ones((4, 1)), e, np.arange(1.0, 5), np.array([3.0]), 0.7)
    point = Rounded(program._replace(t=e + 2), h)
    point.p[:], point.rate[:] = 4, 4
    _, value, slope = point.at(np.array([0.5]))
    u = point.u
    assert_allclose(slope, 4 * (6 - u.sum()))
    lift = program.C @ ((h - np.abs(e)).clip(min=0) ** 2 / (4 * h) - h / 4)
    assert value == pytest.approx(6 + program.value(np.zeros(1)) + lift)
    assert_allclose(u, program.C * [-0.3, 0, 0.3, 0.7], atol=1e-15)


@pytest.mark.parametrize("q", [0.2, 1])
def test_the_guess_is_quick_and_puts_the_rows_on_their_sides(q):
    B, t, *_ = program = draw(q)
    theta, h, steps = rounded_guess(Rounded(program), 200)
    assert steps <= 12
    assert 40 < np.sum(np.abs(t - B @ theta) < h) < 230
    assert np.abs(B @ (theta - interior_point(program).theta)).max() < 1.5 * h


@pytest.mark.parametrize("rare", [0, 6])
@pytest.mark.parametrize("q", [0.2, 0.9, 1])
def test_merging_saves_most_of_the_work(monkeypatch, q, rare):
    program, work = draw(q, rare=rare), []
    whole = interior_point(program)

    def counted(small, start):
        result = interior_point(small, start=start)
        work.append((len(small.t), result.n_iter))
        return result

    monkeypatch.setattr(fewer_rows, "interior_point", counted)
    found = fewer_rows.solve_box(program)
    assert sum(N * k for N, k in work) < 5000 * whole.n_iter / 5
    assert found.n_iter > sum(k for _, k in work)
    assert program.value(found.theta) == pytest.approx(whole.value, rel=1e-9)
    assert_allclose(
        found.multipliers @ program.B, program.ridge * found.theta, atol=1e-6
    )


@pytest.mark.parametrize(("N", "d"), [(6, 20), (30, 5)])
def test_the_row_span_keeps_scores_and_lengths(N, d):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(N, d)) + 4
    X[:, -1] = X[:, 0]
    B = np.c_[X, np.ones(N)] * np.resize([1, -1, 1], N)[:, None]
    program = BoxProgram(B, np.ones(N), np.ones(N), np.append(np.ones(d), 0))
    small, back = fewer_rows.in_row_span(program)
    assert small.B.shape == (N, min(N, d))
    theta = rng.normal(size=min(N, d))
    assert program.value(back(theta)) == pytest.approx(small.value(theta))


@pytest.mark.parametrize("q", [0.5, 1])
def test_a_table_of_indicators_is_solved_in_sparse_form(monkeypatch, q):
    rng = np.random.default_rng(2)
    X = np.hstack([np.eye(K)[rng.permutation(700) % K][:, 1:] for K in (290, 20)])
    X, y = np.c_[X, 2000 + rng.normal(size=700)], rng.normal(size=700)
    signs, t = (np.sign(y), np.ones(700)) if q == 1 else (np.ones(700), y)
    ridge = np.append(np.ones(309), 0)
    program = BoxProgram(
        fewer_rows.centred_rows(X, signs)[0], t, np.ones(700), ridge, q
    )
    dense = interior_point(program)
    monkeypatch.delattr(fewer_rows, "solve_in_span")
    found = fewer_rows.solve_box(program)
    assert found.n_iter == dense.n_iter
    assert_allclose(found.theta, dense.theta, atol=1e-6)


def test_rows_are_signed_and_measured_from_the_median():
    X, signs = np.array([[0.0, 5], [0, 9], [1, 2]]), np.array([1.0, -1, 1])
    B, centre = fewer_rows.centred_rows(X, signs)
    assert centre.tolist() == [0, 5]
    assert B.tolist() == [[0, 0, 1], [0, -4, -1], [1, -3, 1]]
    assert B.flags.f_contiguous


@pytest.mark.parametrize(
    ("N", "n", "guessed"),
    [(1999, 3, False), (2000, 3, True), (2399, 120, False), (2400, 120, True)],
)
def test_only_a_tall_table_is_guessed_at(monkeypatch, N, n, guessed):
    monkeypatch.setattr(fewer_rows, "from_guess", lambda _: "guessed")
    monkeypatch.setattr(fewer_rows, "solve_in_span", lambda _: "plain")
    found = fewer_rows.solve_box(BoxProgram(np.ones((N, n)), None, None, None))
    assert found == ("guessed" if guessed else "plain")


@pytest.mark.parametrize("B", [np.eye(400, 299), np.eye(300, 400), np.ones((400, 300))])
def test_a_narrow_wide_or_full_table_stays_dense(B):
    assert fewer_rows.as_sparse(BoxProgram(B, None, None, None)) is None


def test_independent_columns_are_left_as_they_are():
    program = draw(1, N=50)
    assert fewer_rows.in_row_span(program)[0] is program


def test_leverages_average_one_and_single_out_a_rare_category():
    leverage = Rounded(draw(1, N=500, rare=1)).leverage
    assert leverage.mean() == pytest.approx(1)
    assert leverage[:4].min() > 500 / 4 / 7 > 3 * leverage[4:].max()


@pytest.mark.parametrize(("N", "miss"), [(250, 0.01), (5000, 0.35)])
def test_one_newton_step_all_but_solves_a_band_that_holds_every_row(N, miss):
    B, t, C, ridge, _ = program = draw(0.5, N)._replace(ridge=np.full(6, N / 200))
    point = Rounded(program, h=50.0)
    best, before = (
        np.linalg.solve(B.T * C @ B + np.diag(100 * ridge), C * t @ B),
        point.value,
    )
    hoped = point.newton_step(np.arange(N))
    assert np.linalg.norm(point.theta - best) < miss * np.linalg.norm(best)
    assert_allclose(point.e, t - B @ point.theta, atol=1e-12)
    assert hoped == pytest.approx(2 * (before - point.value), rel=miss)


def test_a_wide_table_is_reduced_by_the_gram_matrix_of_its_rows_alone(monkeypatch):
    monkeypatch.delattr(fewer_rows, "weighted_gram")
    monkeypatch.delattr(fewer_rows, "span_by_qr")
    assert fewer_rows.in_row_span(draw(1, N=4))[0].B.shape == (4, 4)


def test_a_constant_column_vanishes_from_the_row_span(monkeypatch):
    monkeypatch.delattr(fewer_rows, "span_by_gram")  # N by N, for a tall table
    program = draw(1, N=50)
    program.B[:, 0] = 7 * program.B[:, -1]
    assert fewer_rows.in_row_span(program)[0].B.shape == (50, 5)


def test_a_start_keeps_its_residuals_in_the_row_span(monkeypatch):
    program, theta, starts = draw(1, N=50), np.arange(6.0), []
    program.B[:, 0] = program.B[:, 1]
    monkeypatch.setattr(
        fewer_rows,
        "interior_point",
        lambda small, start: starts.append(start) or interior_point(small),
    )
    fewer_rows.solve_in_span(program, (theta, np.ones(50)))
    ((_, (_, _, s, xi)),) = starts
    assert_allclose(xi - s, program.t - program.B @ theta, atol=1e-10)


def test_the_other_rows_become_one_weighted_mean_for_each_sign_and_side(monkeypatch):
    B, _, C, _, _ = program = draw(1, N=60)
    alone, above, seen = np.arange(60) < 10, np.arange(60) % 2 == 0, []
    monkeypatch.setattr(
        fewer_rows, "solve_in_span", lambda p, _: seen.append(p) or interior_point(p)
    )
    fewer_rows.solve_merged(program, alone, above, np.zeros(6), 0.1)
    (merged,) = seen
    assert len(merged.B) == 14
    for side, sign in product([True, False], [1, -1]):
        rows = ~alone & (above == side) & (B[:, -1] == sign)
        j = np.abs(merged.C - C[rows].sum()).argmin()
        assert_allclose(merged.B[j], np.average(B[rows], axis=0, weights=C[rows]))


def test_a_table_eight_times_as_large_keeps_four_times_the_rows(monkeypatch):
    def sized(point, size):
        sizes.append(size)
        return rounded_guess(point, size)

    sizes = []
    monkeypatch.setattr(fewer_rows, "rounded_guess", sized)
    for N in (10_000, 80_000):
        fewer_rows.from_guess(draw(0.5, N))
    assert sizes[1] / sizes[0] == pytest.approx(4, rel=0.2)


def watch_rounds(monkeypatch, spoil=lambda found: found):
    """Note how many rows each round keeps alone, and pass its result to `spoil`."""
    kept, solve = [], fewer_rows.solve_merged

    def watched(program, alone, *rest):
        kept.append(alone.sum())
        return spoil(solve(program, alone, *rest))

    monkeypatch.setattr(fewer_rows, "solve_merged", watched)
    return kept


@pytest.mark.parametrize("cost", [1e-9, 1.0])
@pytest.mark.parametrize("error", [0.05, 0.15])
@pytest.mark.parametrize("q", [0.2, 1])
def test_a_poor_guess_is_mended_by_setting_few_rows_apart(monkeypatch, q, error, cost):
    program = draw(q)
    program = program._replace(C=cost * program.C, ridge=cost * program.ridge)
    whole = interior_point(program)
    guess = whole.theta + error * np.resize([1, -1], 6), 0.02, 0
    monkeypatch.setattr(fewer_rows, "rounded_guess", lambda *_: guess)
    monkeypatch.setattr(fewer_rows, "MAX_ROUNDS", 10)
    kept = watch_rounds(monkeypatch)
    found = fewer_rows.from_guess(program)
    assert program.value(found.theta) / whole.value == pytest.approx(1, rel=1e-9)
    assert len(kept) > 1
    assert max(kept) < 1300


@pytest.mark.parametrize(
    "spoil",
    [
        lambda found: replace(found, status=Status.STALLED),
        lambda found: replace(found, theta=found.theta + 1e-3),
    ],
    ids=["stalled", "drifted"],
)
def test_a_merged_solve_that_went_wrong_is_given_up_at_once(monkeypatch, spoil):
    kept = watch_rounds(monkeypatch, spoil)
    assert fewer_rows.from_guess(draw(0.5)) is None
    assert len(kept) == 1


def test_a_full_table_is_not_judged_by_its_first_row():
    B = np.r_[np.zeros((1, 300)), np.ones((400, 300))]
    assert fewer_rows.as_sparse(BoxProgram(B, None, None, None)) is None
