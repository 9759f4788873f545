"""The SVM's lower bounds are valid, and mending makes them tight."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.models.separability import signed_rows
from mlbook.models.svm import box_program
from mlbook.models.svm.certificate import balanced, certify, dual_bounds, mended
from mlbook.optimize.interior_point import interior_point


def solved(C):
    """Signed rows, weights, `alpha / C`, `w` and the minimum over `C`."""
    y, k = np.resize([1.0, -1, 1], 40), np.resize([1, 2.5], 40)
    B = signed_rows(np.random.default_rng(0).normal(size=(40, 3)) + y[:, None] / 2, y)
    found = interior_point(box_program(B, C * k), tol=1e-13)
    return B, k, found.multipliers / C, found.theta[:-1], found.value / C


def spoil(a, k, y, size=1e-2):
    """Move the free multipliers a little, and keep the classes balanced."""
    freedom, wave = a * (1 - a / k), np.cos(np.arange(len(a)))
    a += size * freedom * (wave - y * np.average(wave * y, weights=freedom))


def test_balancing_clips_to_the_box_and_shrinks_the_heavier_class():
    a, y = np.array([3.0, 1, 1, -1]), np.array([1.0, 1, -1, -1])
    assert_allclose(balanced(a, y, np.full(4, 2.0)), [2 / 3, 1 / 3, 1, 0])


def test_mending_moves_only_the_multipliers_inside_their_box():
    B, k, a, _, _ = solved(1.0)
    a = np.where(a < 1e-6, 0, np.where(a > k - 1e-6, k, a))
    miss = np.array([1e-4, -2e-4, 3e-4, -a @ B[:, -1]])
    new = mended(B, a, k, miss, unit=np.array([1, 10, 0.1, 3]))
    assert_allclose((new - a) @ B, miss, atol=1e-12)
    assert_allclose(new[(a == 0) | (a == k)], a[(a == 0) | (a == k)], rtol=1e-12)


@pytest.mark.parametrize("C", [1e2, 1e4])
def test_spoilt_multipliers_give_valid_bounds_that_become_tight(C):
    B, k, a, w, least = solved(C)
    spoil(a, k, B[:, -1])
    shortfalls = 1 - np.array([*dual_bounds(B, a, k, w, C)]) / least
    assert -1e-11 < shortfalls.min() < 1e-8
    assert shortfalls[0] > 1e-6


def test_mending_keeps_the_classes_balanced(monkeypatch):
    misses = []
    monkeypatch.setattr(
        "mlbook.models.svm.certificate.mended",
        lambda B, a, k, miss, unit: misses.append((miss[-1], unit[-1])) or a,
    )
    B, k, a, w, _ = solved(1.0)
    list(dual_bounds(B, a, k, w, 1.0))
    assert_allclose(misses, np.zeros((4, 2)), atol=1e-11)


def test_a_close_bound_spares_the_later_ones():
    bounds = iter([4.0, 5 - 1e-6, 5 - 1e-8, 7.0])
    assert certify(lambda _: 5.0, None, np.ones(2), bounds)[1:] == (5, 5 - 1e-8, True)
    assert next(bounds) == 7


@pytest.mark.parametrize(
    ("size", "gap", "passes"),
    [(1e9, 1e-5, False), (1e10, 1e-5, True), (1e20, 5e-4, True), (1e20, 2e-3, False)],
)
def test_large_entries_excuse_the_gap_that_they_blur_up_to_a_limit(size, gap, passes):
    X, theta = np.array([[1.0], [-size]]), np.array([-1.0, 0])
    assert certify(lambda _: 5.0, X, theta, iter([5 - 5 * gap]))[3] is passes


@pytest.mark.parametrize(("N", "d"), [(3000, 3), (400, 245)])
def test_mending_finds_the_free_rows_of_a_tall_or_a_broad_table(N, d):
    rng, y = np.random.default_rng(0), np.resize([1.0, -1], N)
    B, a = signed_rows(rng.normal(size=(N, d)), y), np.zeros(N)
    a[100:400] = 0.5
    miss = np.append(1e-4 * rng.normal(size=d), 0)
    new = mended(B, a, np.ones(N), miss, unit=np.ones(d + 1))
    assert_allclose((new - a) @ B, miss, atol=1e-10)


@pytest.mark.parametrize(("C", "unit"), [(0.02, 1.0), (1e2, 1e-10), (1e2, 1e10)])
def test_mending_tightens_the_bound_at_a_small_cost_and_in_any_units(C, unit):
    B, k, a, w, least = solved(C)
    spoil(a, k, B[:, -1], size=0.2)
    first, *_, last = dual_bounds(B, unit * a, unit * k, w, C / unit)
    assert abs(1 - last / unit / least) < 1e-8 < 1 - first / unit / least


def test_a_harmless_error_is_not_mended(monkeypatch):
    def watched(B, a, weights, miss, unit):
        assert not miss[:-1].any()
        assert (unit > 0).all()
        return a

    monkeypatch.setattr("mlbook.models.svm.certificate.mended", watched)
    B, k, a, w, least = solved(1.0)
    assert_allclose([*dual_bounds(B, a, k, w + 1e-8, 1.0)], least)


@pytest.mark.parametrize(("C", "share"), [(0.0, 1), (1.0, 0)])
def test_there_is_nothing_to_mend_without_a_cost_or_without_multipliers(C, share):
    B, k, a, w, _ = solved(1.0)
    assert [*dual_bounds(B, share * a, k, w, C)] == pytest.approx([share * a.sum()])


@pytest.mark.parametrize(
    ("margin", "least", "most"),
    [(1, 1, 1), (1 - 1e-12, 1, 1 + 1e-11), (1 - 1e-4, 1, 1.001), (0.5, 0.5, 0.505)],
)
def test_a_plane_is_stretched_only_to_clear_a_wall_that_is_near(margin, least, most):
    def value(theta):
        return theta[0] ** 2 / 2 + 1e9 * max(0, 1 - theta[0])

    plane = certify(value, np.ones((1, 1)), np.array([margin, 0]), iter([0.4]))[0]
    assert least <= plane[0] <= most
