"""The parts of sequential minimal optimisation, on problems solved by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from mlbook.optimize.smo import RowCache, climb_face, pair_steps, smo

POINTS = np.random.default_rng(0).normal(size=(6, 2))
K, Y = np.exp(-(cdist(POINTS, POINTS) ** 2)), np.resize([1.0, -1], 6)


def face_maximum(c, free):
    """Maximise over the entries `free`, keeping the sum and the other entries."""
    ones = np.ones((len(free), 1))
    system = np.block([[K[np.ix_(free, free)], ones], [ones.T, 0]])
    best = c.copy()
    best[free] += np.linalg.solve(system, np.append((Y - K @ c)[free], 0))[:-1]
    return best


@pytest.mark.parametrize("pinned", [[], [0], [3], [0, 3]])
def test_newton_steps_end_at_the_maximum_of_the_face_that_they_reach(pinned):
    c, reach = 0.01 * Y, np.full(6, 1e3)
    reach[pinned] = 0.05
    found = climb_face(K.copy(), Y - K @ c, c, -reach, reach)
    c[pinned] = 0.05 * np.sign(found[pinned])
    free = np.delete(np.arange(6), pinned)
    c[free[0]] -= c.sum()
    assert_allclose(found, face_maximum(c, free), atol=1e-9)


@pytest.mark.parametrize(("C", "t"), [(10, 2), (0.5, 0.5)])
def test_one_pair_step_solves_two_rows(C, t):
    two, y = np.array([[1, 0.5], [0.5, 1]]), Y[:2]
    box = (C * y).clip(max=0), (C * y).clip(min=0)
    result = smo(RowCache(two.__getitem__, 2, whole=True), y, *box)
    assert_allclose(result.theta, [t, -t, 0])
    assert (result.n_iter, result.gap, result.value) == (1, 0, 2 * t - t**2 / 2)


def test_the_oldest_row_gives_up_its_slot(monkeypatch):
    monkeypatch.setattr("mlbook.optimize.smo.CACHE", 12)
    made = []
    cache = RowCache(lambda j: made.append(j) or K[j], 6, whole=True)
    for j in (0, 1, 0, 1, 2, 1, 0, 2, 1):
        assert_allclose(cache.row(j), K[j])
    assert made == [0, 1, 2, 0, 1]


def test_no_row_is_forgotten_while_there_is_room():
    made = []
    cache = RowCache(lambda j: made.append(j) or K[j], 6, whole=False)
    for j in 2 * [5, 1, 0, 2, 4, 3]:
        assert_allclose(cache.row(j), K[j])
    assert made == [5, 1, 0, 2, 4, 3]


@pytest.mark.parametrize("seed", range(6))
def test_a_pair_step_takes_the_best_partner_and_asks_for_no_row_that_it_has(seed):
    g = np.random.default_rng(seed).normal(size=6)
    g[[0, g.argmax()]] = g[[g.argmax(), 0]]
    directions = np.eye(6)[0] - np.eye(6)[1:]
    best = max((g @ p) ** 2 / (2 * p @ K @ p) for p in directions)
    c, left, reach = np.zeros(6), g.copy(), np.full(6, 1e6)
    stops = list(pair_steps(K, np.arange(6), c, left, -reach, reach, 1e-9, 1))
    assert [steps for steps, _ in stops] == [1]
    assert g @ c - c @ K @ c / 2 == pytest.approx(best)
    assert_allclose(left, g - K @ c, atol=1e-12)


@pytest.mark.parametrize("n", [2, 6])
@pytest.mark.parametrize("bias", [0, 2.0**40])
def test_a_bound_just_past_the_maximum_or_a_large_bias_changes_nothing(n, bias):
    best = face_maximum(np.zeros(6), np.arange(n))[:n]
    reach = 1.2 * np.abs(best)
    found = climb_face(K[:n, :n].copy(), Y[:n] + bias, np.zeros(n), -reach, reach)
    assert_allclose(found, best, rtol=1e-9)


def test_copies_of_a_row_share_its_newton_step():
    rows, reach = np.arange(120) % 6, np.full(120, 1e3)
    found = climb_face(K[np.ix_(rows, rows)], Y[rows], np.zeros(120), -reach, reach)
    best = face_maximum(np.zeros(6), np.arange(6))
    assert_allclose(np.bincount(rows, found), best, rtol=1e-6)


def draw(N, gamma, gap=0.6, seed=0):
    y = np.resize([1.0, -1, 1], N)
    X = np.random.default_rng(seed).normal(size=(N, 3)) + gap * y[:, None]
    return np.exp(-gamma * cdist(X, X, "sqeuclidean")), y


@pytest.mark.parametrize("seed", range(3))
def test_newton_steps_on_a_nearly_singular_face_keep_the_sum_and_reach_its_top(seed):
    (K, y), reach = draw(80, 1e-3, seed=seed), np.full(80, 1e6)
    c = climb_face(K.copy(), y, np.zeros(80), -reach, reach)
    assert abs(c.sum()) < 1e-13 * np.abs(c).sum()
    assert np.ptp((y - K @ c)[np.abs(c) < reach]) < 1e-4


@pytest.mark.parametrize(
    ("gamma", "below", "above"), [(0.3, 1e-7, 1e-7), (0.3, 2, 0.5), (2, 1e3, 1e3)]
)
def test_the_kkt_conditions_hold_in_any_box_relative_to_its_size(gamma, below, above):
    K, y = draw(200, gamma)
    low, high = np.full(200, -float(below)), np.full(200, float(above))
    result = smo(RowCache(K.__getitem__, 200, whole=True), y, low, high)
    c, w_0 = result.theta[:-1], result.theta[-1]
    g = (y - K @ c - w_0) / min(1, above)
    assert result.converged
    assert result.n_iter < 10_000
    assert g[c < 0.999 * high].max() < 1e-6
    assert g[c > 0.999 * low].min() > -1e-6


def test_newton_steps_take_only_the_free_entries_and_wait_for_more_if_many(monkeypatch):
    faces = []

    def watched(K, g, c, low, high):
        faces.append(len(c))
        assert ((low < c) & (c < high)).all()
        return climb_face(K, g, c, low, high)

    monkeypatch.setattr("mlbook.optimize.smo.climb_face", watched)
    K, y = draw(400, 2.0, gap=0)
    box = 100 * y.clip(max=0), 100 * y.clip(min=0)
    result = smo(RowCache(K.__getitem__, 400, whole=True), y, *box)
    assert result.converged
    assert result.n_iter > 2 * sum(faces[:-1]) > 0
