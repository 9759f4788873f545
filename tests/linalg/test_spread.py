"""Means and spreads take one pass, in pieces that follow the table's memory."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlbook.linalg import spread


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(5, 3), (700, 600), (3, 140_000), (140_000, 3)])
def test_a_few_small_unbroken_pieces_tile_the_table(shape, order):
    visits = np.zeros(shape, dtype=np.int8, order=order)
    pieces = [visits[at] for at in spread.blocks(visits)]
    assert len(pieces) <= 1 + visits.size / 2000
    for piece in pieces:
        assert piece.flags.forc
        assert piece.size <= 2**17  # a megabyte of floats
        piece += 1
    assert (visits == 1).all()


@pytest.mark.parametrize("order", "CF")
def test_only_columns_whose_squares_leave_floating_point_are_done_again(
    monkeypatch, order
):
    widths, once = [], spread.shifted_moments
    monkeypatch.setattr(
        spread, "shifted_moments", lambda X: widths.append(X.shape[1]) or once(X)
    )
    Z = np.random.default_rng(0).normal(3, size=(100, 5))
    units = np.array([1e-200, 1e-50, 1, 1e50, 1e200])
    mean, std = spread.mean_and_std(np.asarray(Z * units, order=order))
    assert_allclose([mean / units, std / units], [Z.mean(0), Z.std(0)], rtol=1e-13)
    assert widths == [5, 2]
