"""The softmax loss on stacks of scores, and its Hessian against the definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import log_softmax, softmax

from mlbook.linalg.design import Design
from mlbook.losses import Softmax
from mlbook.losses.softmax import class_hessian


def test_each_table_of_scores_in_a_stack_has_its_own_losses():
    Z, y = np.random.default_rng(0).normal(size=(2, 3, 7)), np.arange(7) % 3
    assert_allclose(Softmax(3).value(Z, y), -log_softmax(Z, axis=1)[:, y, np.arange(7)])


@pytest.mark.parametrize(("form", "grams"), [(np.array, 0), (sparse.csr_array, 3)])
def test_the_hessian_takes_at_most_one_product_for_a_pair_of_classes(
    monkeypatch, form, grams
):
    rng, N, calls, gram = np.random.default_rng(0), 12_000, [], Design.gram
    monkeypatch.setattr(Design, "gram", lambda *a: calls.append(a) or gram(*a))
    X, c = rng.normal(size=(N, 2)), rng.uniform(1, 3, N)
    A, P = np.c_[X, np.ones(N)], softmax(rng.normal(size=(3, N)), axis=0)
    curvature = c * P[:, None] * (np.eye(3)[..., None] - P)
    want = np.einsum("abj,ji,jk->aibk", curvature, A, A)
    assert_allclose(class_hessian(Design(form(X), c), P), want, atol=1e-8)
    assert len(calls) <= grams
