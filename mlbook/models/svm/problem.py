"""The soft-margin problem, and what the linear and the kernel machine share."""

import numpy as np

from mlbook.core.arrays import Array, Indices, Mask
from mlbook.optimize.interior_point import BoxProgram

BALANCED = 1e-12  # classes whose total weights differ by this share differ by rounding


def svm_objective(X: Array, y: Array, w: Array, w_0: float, C: float | Array) -> float:
    """Return `‖w‖² / 2 + sum_j C_j max(0, 1 - y_j (w'x_j + w_0))`.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook.models.svm import svm_objective
    >>> X, y = np.array([[0.0], [1.0], [3.0]]), np.array([-1.0, 1.0, 1.0])
    >>> svm_objective(X, y, np.array([1.0]), -0.5, C=10)
    10.5
    """
    return float(w @ w / 2 + (C * np.maximum(0, 1 - y * (X @ w + w_0))).sum())


def box_program(B: Array, C: float | Array) -> BoxProgram:
    """State the SVM on signed rows `B`, with one cost `C` or one for each row."""
    N, n = B.shape
    ones, ridge = np.ones(N), np.ones(n)
    ridge[-1] = 0.0  # the bias is free
    return BoxProgram(B, ones, C * ones, ridge)


def shrunk_bias(w_0: float, y: Array, weights: Array, shrink: float) -> float:
    """Return the bias at the cost `shrink * C`, given that at a cost `C <= 1 / N R²`.

    Below that cost the scores close in on the heavier label in proportion to C.
    """
    tilt = y @ weights / weights.sum()
    return float(shrink * w_0 + (1 - shrink) * np.sign(tilt) * (abs(tilt) > BALANCED))


def callers_rows(rows: Indices, kept: Mask | None) -> Indices:
    """Number `rows` as they were before those of weight zero were dropped."""
    return rows if kept is None else np.flatnonzero(kept)[rows]
