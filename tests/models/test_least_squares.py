"""`LinearRegression` on a large sparse table, and its check of the kept rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlbook import LinearRegression

each_unit = pytest.mark.parametrize("unit", [1e-12, 1.0, 1e12])


def draw(N=600):
    """So many rows that the checksum leaves out rows 77 and 79."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(N, 2)), rng.normal(size=N)


def test_a_sparse_table_of_many_indicators_gives_each_groups_mean():
    y = draw(2400)[1].reshape(2, 1200)
    X = sparse.vstack([sparse.eye_array(1200)] * 2, "csr")
    model = LinearRegression(fit_intercept=False).fit(X, y.ravel())
    assert_allclose(model.coef_, y.mean(axis=0), atol=1e-9)


@each_unit
def test_an_exchange_of_two_rows_is_noticed_in_any_unit(unit):
    X, y = draw()
    model = LinearRegression().fit(X, unit * y)
    X[[77, 79]] = X[[79, 77]]
    with pytest.raises(ValueError, match="changed in place"):
        model.summary(errors="robust")


@each_unit
def test_rounding_is_not_taken_for_a_change_even_in_a_weight_of_zero(unit):
    X, y = draw(300)
    X, y = np.r_[X, X], unit * np.r_[y, -y]
    want = LinearRegression().fit(X, y).summary(errors="robust").std_error
    model = LinearRegression().fit(X, y)
    X[77] *= 1 + 1e-13
    assert_allclose(model.summary(errors="robust").std_error, want)
