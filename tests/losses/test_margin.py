"""What counts as a mistake, and what the losses of the margin refuse."""

import numpy as np
import pytest

from mlbook.losses import Hinge, OfMargin, Sigmoid, zero_one


def test_a_tie_is_a_mistake_and_any_positive_margin_is_not():
    assert zero_one(np.array([-1e-300, 0, 1e-300, 0.5, 1])).tolist() == [1, 1, 0, 0, 0]


@pytest.mark.parametrize("kappa", [0.0, -1.0])
def test_a_sigmoid_must_fall(kappa):
    with pytest.raises(ValueError, match=r"kappa must be .*positive"):
        Sigmoid(kappa)


def test_the_first_label_that_is_not_a_sign_is_named():
    with pytest.raises(ValueError, match=r"y holds 3\. "):
        OfMargin(Hinge()).check(np.array([1, -1, 3, 0, 1]))
