"""The sweeps against the textbook's loop, and the work that each accelerator saves."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import ElasticNet, LassoLars

from mlbook.optimize import coordinate_descent as module
from mlbook.optimize import squares
from mlbook.optimize.coordinate_descent import coordinate_descent, sweeps, working_set
from mlbook.optimize.squares import reduce


def table(N, d, common=0.0, share=0.3):
    rng = np.random.default_rng(0)
    X = rng.normal(1, size=(N, d)) * (rng.random((N, d)) < share)
    X += common * rng.normal(size=(N, 1))
    return X, X[:, :10].sum(axis=1) + rng.normal(size=N), np.full(N, 1 / N)


@pytest.fixture
def calls(monkeypatch):
    """The width of the problem in each call of the sweeps and of the exact method."""
    seen = {"swept": [], "finished": []}
    for name, widths in seen.items():
        real = getattr(module, name)

        def spy(problem, *rest, real=real, widths=widths):
            widths.append(len(problem.m))
            return real(problem, *rest)

        monkeypatch.setattr(module, name, spy)
    return seen


@pytest.mark.parametrize("run", [sweeps, sweeps.__wrapped__])
def test_sweeps_minimise_over_each_weight_of_the_centred_table_in_turn(run):
    X, y, _ = table(9, 12)
    X[:, 3], h = 0, np.arange(1.0, 10)
    C = (X - np.average(X, 0, h)) * np.sqrt(h)[:, None]
    want = np.linspace(-1, 1, 12)
    for _ in range(4):
        for i, f in enumerate(C.T):
            want[i] = 0
            pull = f @ (np.sqrt(h) * y - C @ want)
            want[i] = np.sign(pull) * max(abs(pull) - 2, 0) / (f @ f + 0.5)
    for p in reduce(X, y, h), reduce(sparse.csr_array(X), y, h):
        columns = (
            (p.F.data, p.F.indices, p.F.indptr)
            if p.u.any()
            else (p.F.ravel("F"), None, 9 * np.arange(13))
        )
        w = np.linspace(-1, 1, 12)
        run(
            *columns,
            p.m,
            p.squares,
            w,
            p.residual(w),
            np.tile(np.arange(12), 4),
            2.0,
            0.5,
        )
        assert_allclose(w, want, atol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_step_on_a_face_lands_on_the_minimiser_if_the_signs_are_right(
    form, monkeypatch
):
    monkeypatch.setattr(module, "PROGRESS", 1e-12)
    X, y, h = table(40, 6)
    best = ElasticNet(0.2, l1_ratio=0.5, tol=1e-14).fit(X, y).coef_
    problem = reduce(form(X), y, h, narrow=0)
    now = module.at(problem, 2 * best, 0.1, 0.1)
    c = problem.F.T @ now.r
    assert_allclose(module.on_the_face(problem, now, c, 0.1, 0.1).w, best, atol=1e-9)
    assert module.on_the_face(problem, now, c + 100 * best, 0.1, 0.1) is now


def test_a_sparse_table_gains_no_entry_and_is_not_changed():
    X, y, h = table(20, 40)
    X[:, 0] = 1e9 + np.arange(20)
    S = sparse.csc_array(X)
    problem = reduce(S, y, h)
    assert problem.F.nnz == S.nnz
    assert_array_equal(S.toarray(), X)
    assert_allclose(problem.squares, X.var(axis=0))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_tall_table_becomes_a_triangle_with_the_same_objective(form):
    X, y, _ = table(50, 4)
    h, w = np.linspace(0, 3, 50), np.arange(4.0)
    problem = reduce(form(X), y, h)
    assert problem.F.shape == (5, 4)
    r = problem.residual(w)
    assert r @ r == pytest.approx(h @ (X @ w + problem.bias(w) - y) ** 2)


def test_the_working_set_holds_the_support_and_the_strongest_pulls():
    X, y, h = table(30, 400, share=1)
    problem, w = reduce(X / X.std(axis=0), y, h), np.zeros(400)
    w[:3] = 1
    assert_array_equal(working_set(problem, w, np.arange(400.0), 1), np.r_[:3, 297:400])


def test_working_sets_and_random_orders_keep_the_work_small(calls):
    X, y, h = table(300, 2000, common=1)
    problem = reduce(X, y, h)
    result = coordinate_descent(problem, 0.1, 0.1, np.zeros(2000))
    assert 0 < result.gap <= 1e-10 * result.value
    assert (np.diff(result.trace.value) < 0).all()
    assert max(calls["swept"]) < 300
    assert len(calls["swept"]) <= 10
    assert not calls["finished"]
    assert coordinate_descent(problem, 0.1, 0.1, result.theta).n_iter == 0
    loose = coordinate_descent(problem, 0.1, 0.1, np.zeros(2000), tolerance=1e-3)
    assert 1e-9 < loose.gap / loose.value <= 1e-3


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_crawl_is_finished_exactly(form, calls):
    X, y, h = table(40, 60, common=300)
    X[::2] = 0
    result = coordinate_descent(reduce(form(X), y, h), 0.01, 0, np.zeros(60))
    assert result.converged
    assert calls["finished"] == [60]
    assert_allclose(result.theta, LassoLars(0.01).fit(X, y).coef_, atol=1e-6)


def test_a_large_dense_table_of_mostly_zeros_is_solved_as_sparse(monkeypatch):
    monkeypatch.setattr(squares, "NARROW", 50)
    X, y, h = table(120, 60, share=0.03)
    assert_array_equal(squares.thinned(X, 50).toarray(), X)
    assert sparse.issparse(reduce(X, y, h, narrow=120).F)
    for same in (X + 1, X[:, :50]):
        assert squares.thinned(same, 50) is same


def test_a_column_that_varies_only_by_the_rounding_of_its_offset_is_constant():
    wobble = np.resize([1.0, -1], (20, 1))
    X = 2.0**30 + wobble * [0, 2.0**-22, 2.0**-18]  # 0, 1 and 16 in the last place
    problem = reduce(X, wobble[:, 0], np.full(20, 0.45))
    assert_allclose(problem.squares, [0, 0, 9 * 2.0**-36])
    assert_allclose(problem.blur, [0, 3 * 2.0**-20, 3 * 2.0**-20])


def test_a_pull_may_miss_its_condition_by_its_own_rounding_error():
    X, y, h = table(30, 2, share=1)
    problem = reduce(X, y, h)._replace(
        z=np.array([3.0, 4]), squares=np.array([9.0, 1]), blur=np.array([0.01, 0.1])
    )
    w, exact = np.array([-2.0, 0]), np.array([-2 * 0.5 - 1, 1])  # the size is 5 + 6
    for miss, optimal in [
        ([0.109, 1.09], True),
        ([-0.109, -3.09], True),
        ([0.111, 0], False),
        ([0, 1.11], False),
    ]:
        assert module.optimal_to_rounding(problem, w, exact + miss, 1, 0.5) == optimal


def test_the_working_set_measures_a_pull_in_its_columns_length():
    X, y, h = table(30, 150, share=1)
    problem = reduce(X, y, h)._replace(squares=np.r_[np.ones(100), np.full(50, 9.0)])
    for pull, taken in ((0.65, 50), (-0.68, 0)):  # the long columns' distance is 1 / 3
        c = np.r_[np.full(100, pull), np.zeros(50)]
        assert np.sum(working_set(problem, np.zeros(150), c, 1.0) >= 100) == taken


def test_one_sweep_solves_orthogonal_columns_and_clears_one_that_is_only_noise():
    F, z, w = np.diag([1, 1, 1, 1e-9]), np.array([2.0, -2, 0.5, 1e12]), np.zeros(4)
    lengths, r = np.array([1.0, 1, 1, 0]), z.copy()
    columns = F.ravel("F"), None, 4 * np.arange(5)
    sweeps.__wrapped__(*columns, np.zeros(4), lengths, w, r, np.arange(4), 1.0, 0.0)
    assert w.tolist() == [1, -1, 0, 0]
    assert_array_equal(r, z - F @ w)


def test_the_step_on_a_face_ignores_units_and_a_constant_column():
    X, y, h = table(40, 6)
    X[:, 0], ends = 7, []
    start = 2 * np.linalg.lstsq(X - X.mean(axis=0), y)[0] * (np.arange(6) > 0)
    for units in np.ones(6), np.geomspace(1e-9, 1e3, 6):
        problem = reduce(X * units, y, h)
        now = module.at(problem, start / units, 0, 0)
        ends.append(module.on_the_face(problem, now, now.r @ problem.F, 0, 0).w * units)
    assert_allclose(ends[0], start / 2, rtol=0.05)
    assert_allclose(ends[1], ends[0])


def test_the_exact_method_starts_from_the_independent_columns_that_add_most(
    monkeypatch,
):
    monkeypatch.setattr(module, "active_set_lasso", lambda *_: None)
    F = np.eye(3)[:, [0, 0, 0, 1, 2]] * [1, 4, 1 / 8, 1, 1]
    problem = reduce(*table(3, 5))._replace(F=F, squares=np.sum(F**2, axis=0))
    w = np.array([-9.0, 2, 40, 0, 0.5])  # the copies add -9, 8 and 5 times the first
    assert module.finished(problem, w, 0.1, 0).tolist() == [-9, 0, 0, 0, 0.5]


def test_a_crawl_is_cut_short_unless_its_set_is_too_wide_to_solve(calls, monkeypatch):
    X, y, h = table(40, 60, common=300)
    problem = reduce(X, y, h)
    now = module.at(problem, np.zeros(60), 0.01, 0)
    module.refined(problem, now, 0.01, 0, goal=0)
    assert len(calls["swept"]) < 60
    assert calls["finished"] == [60]
    calls["swept"].clear()
    for name, value in ("EXACT", 50), ("ROUNDS", 2), ("SETS", 3):
        monkeypatch.setattr(module, name, value)
    result = coordinate_descent(problem, 0.01, 0, np.zeros(60))
    assert (result.status, result.n_iter) == ("budget used up", 3)
    assert (len(calls["swept"]), calls["finished"]) == (2 * 3, [60])


def test_a_constant_column_takes_no_place_in_the_working_set():
    X, y, h = table(30, 400, share=1)
    X[:, :200] = 7
    problem = reduce(X, y, h)
    assert working_set(problem, np.zeros(400), problem.z @ problem.F, 0.1).min() >= 200


@pytest.mark.parametrize(
    ("shape", "form", "narrow", "gram"),
    [
        ((50, 4), sparse.csr_array, 4, True),
        ((50, 4), np.asarray, 3, False),
        ((50, 20), np.asarray, 50, True),
        ((50, 20), sparse.csr_array, 50, False),
        ((6, 6), np.asarray, 50, False),
    ],
)
def test_a_gram_matrix_is_formed_only_for_a_tall_and_narrow_table(
    shape, form, narrow, gram, monkeypatch
):
    formed = []
    monkeypatch.setattr(squares, "NARROW", 10)
    monkeypatch.setattr(squares, "shrunk", lambda *rows: formed.append(rows))
    X, y, h = table(*shape, share=1)
    reduce(form(X), y, h, narrow)
    assert bool(formed) == gram


def test_rounding_never_makes_the_gap_of_a_minimiser_negative():
    W = np.random.default_rng(0).normal(size=(100, 7))
    gaps = squares.duality_gap(np.ones((100, 3)), 0.1 * np.sign(W), W, 0.1)
    assert 0 <= gaps.min() <= gaps.max() < 1e-14
