"""The SVM by the active-set method: its start, and its stages of cost."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook import LinearSVM
from mlbook.models.separability import signed_rows
from mlbook.models.svm import active, box_program
from mlbook.optimize.active_set import active_set


@pytest.fixture
def stages(monkeypatch):
    """The program, the start and the result of each run of the method."""
    runs = []

    def watched(program, start, working):
        runs.append((program, start, active_set(program, start, working)))
        return runs[-1][2]

    monkeypatch.setattr(active, "active_set", watched)
    return runs


def test_the_cost_rises_until_even_a_small_slack_is_gone(stages):
    X, y = [[-1], [-9e-4], [9e-4], [1]], [0, 0, 1, 1]
    model = LinearSVM(1e40, "active-set").fit(X, y, sample_weight=[1, 0.5, 0.5, 1])
    assert model.coef_[0] == pytest.approx(1 / 9e-4)
    assert len(stages) < 4
    assert model.n_iter_ == sum(found.n_iter for _, _, found in stages)


def test_the_start_is_the_least_squares_plane_without_its_wild_directions(stages):
    rng, y = np.random.default_rng(0), np.resize([1.0, -1, 1], 30)
    X = rng.normal(size=(30, 2)) + y[:, None]
    twin = X[:, 0] + 1e-6 * rng.normal(size=30)
    active.active_set_solution(box_program(signed_rows(np.c_[X, twin], y), 1.0))
    ((program, start, _),), B = stages, signed_rows(X, y)
    margins = B @ np.linalg.lstsq(B, np.ones(30))[0]
    assert_allclose(program.G[:30, :4] @ start[:4], margins, atol=1e-4)


@pytest.mark.parametrize("size", [1e-9, 1e-14, 1e-30])
def test_a_column_too_small_to_matter_changes_nothing(size):
    y = np.resize([1.0, -1, 1], 30)
    X = np.random.default_rng(0).normal(size=(30, 3)) + y[:, None] / 2
    model = LinearSVM(1.0, "active-set").fit(X * [1, 1, size], y)
    assert_allclose(model.coef_, [*LinearSVM().fit(X[:, :2], y).coef_, 0], atol=1e-6)
