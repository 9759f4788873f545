"""A path of risks: near the driver's fits, for a fraction of their work."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook.fitting import path
from mlbook.fitting.driver import fit_risk
from mlbook.losses import Logistic
from mlbook.optimize import Result, Status
from mlbook.risk import Risk

LAMS = np.geomspace(0.2, 0.002, 15)


def family(d, ratio=0.0, form=np.asarray):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, d))
    y = np.sign(X[:, 0] - X[:, 1] + rng.logistic(size=60))
    return partial(Risk, Logistic(), form(X + 3), y, l1_ratio=ratio)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("ratio", [0.0, 1.0])
@pytest.mark.parametrize("d", [5, 250])
def test_every_fit_is_near_its_minimum_after_few_steps(d, ratio, form, monkeypatch):
    runs, rough, risk_at = [], path.rough_fit, family(d, ratio, form)
    monkeypatch.setattr(
        path, "rough_fit", lambda *a: runs.append(rough(*a)) or runs[-1]
    )
    monkeypatch.setattr(path, "fit_risk", None)
    for lam, theta in zip(LAMS[::2], path.risk_path(risk_at, LAMS)[::2], strict=True):
        least = fit_risk(risk_at(lam)).result.value
        assert_allclose(risk_at(lam).at(theta).value, least, rtol=1e-4)
    assert sum(run.n_iter for run in runs[2:]) <= (35 if ratio else 18)


def test_a_row_that_swamps_the_hessian_goes_to_the_driver():
    risk_at = family(5)
    X, y = risk_at.args[1:]
    X[0, 0] = 1e12 * y[0]
    theta = path.risk_path(risk_at, LAMS[-1:])[0]
    rest = fit_risk(Risk(Logistic(), X[1:], y[1:], LAMS[-1] * 60 / 59)).result.theta
    assert_allclose(theta, rest, rtol=1e-3)


@pytest.mark.parametrize(("ratio", "crossing"), [(0.0, -0.25), (1.0, 0.0)])
def test_each_fit_starts_on_the_line_through_the_last_two(ratio, crossing, monkeypatch):
    depths, starts = np.array([0, 4, 6, 7, 7.5, 12]), []  # minus the log of each lam

    def on_a_line(risk, start):
        t = depths[len(starts)]
        starts.append(start)
        return Result(np.array([1 + t, 6.75 - t, 1]), Status.CONVERGED, None)

    monkeypatch.setattr(path, "rough_fit", on_a_line)
    path.risk_path(family(2, ratio), np.exp(-depths))
    assert_allclose(starts[1], [1, 6.75, 1])
    assert_allclose(starts[2], [7, 0.75, 1])
    assert_allclose(starts[3], [8, crossing, 1])  # under l1 a weight stops at zero
    assert_allclose(starts[4], [8.5, -0.75, 1])
    assert_allclose(starts[5], [9, -1.25, 1])  # no move is longer than the last
