"""The softmax loss, or cross-entropy. Arrays over classes and rows are (..., K, N)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import helmert

from mlbook.core.arrays import AnyArray, Array, Indices, Mask
from mlbook.linalg.design import Design
from mlbook.linalg.gram import BLOCK, row_blocks
from mlbook.losses.score import ScoreLoss, Terms


def cross_entropy(M: Array, own: Mask) -> tuple[Array, Array]:
    """Return each row's loss, (N,), and its derivative in the scores, `p - e_y`.

    `M[c, j]` is the margin of row j over class c, and `own` marks each row's class,
    where `M` is zero. Nothing overflows, and a tiny loss keeps all its digits.
    """
    worst = M.min(axis=-2, keepdims=True)  # never above zero
    E = np.exp(worst - M)
    E *= ~own
    rivals = E.sum(axis=-2, keepdims=True)
    excess = rivals + np.expm1(worst)  # the sum of all K terms, less one
    E -= own * rivals
    E /= 1 + excess
    return (np.log1p(excess) - worst)[..., 0, :], E


def class_hessian(design: Design, P: Array) -> Array:
    """Return the summed loss's Hessian in `Theta`, of shape (K, d + 1, K, d + 1).

    Off the diagonal, block (c, a) is `-A' diag(p_c p_a) A`: one product gives them
    all. Each row of blocks sums to zero, which gives the rest without cancellation.
    """
    X, K, n = design.X, len(P), design.shape[1] + 1
    G = np.zeros((K * n, K * n))
    H, c = G.reshape(K, n, K, n), np.arange(K)
    if design.dense:
        P = P if design.weights is None else P * np.sqrt(design.weights)
        for rows in row_blocks(X, max(BLOCK // K, 4 * K * n * n)):
            Z = (P[:, None, rows] * design.block(rows).T).reshape(K * n, -1)
            G -= Z @ Z.T
    else:
        for a, b in zip(*np.triu_indices(K, 1), strict=True):
            H[a, :, b] = H[b, :, a] = -design.gram(P[a] * P[b])
    H[c, :, c] = 0
    H[c, :, c] = -H.sum(axis=2)
    return H


@dataclass(frozen=True)
class Softmax(ScoreLoss):
    """`log(sum_c exp(z_c)) - z_y`, for a class `y` among 0, ..., `n_classes` - 1.

    Adding one vector to every class's coefficients changes no probability. So the
    coefficients `Theta`, (K, d + 1), are kept summing to zero over the classes, as
    `Theta = Q Phi`, and a solver sees `Phi`, (K - 1, d + 1), flattened. An l1 penalty
    has its own choice of that vector, and needs `sum_to_zero=False`: then `Q = I`.

    Parameters
    ----------
    n_classes : int
    sum_to_zero : bool
        Whether the coefficients are kept summing to zero over the classes.

    Examples
    --------
    >>> import numpy as np
    >>> from mlbook.losses import Softmax
    >>> np.exp(Softmax(3).value(np.zeros((3, 1)), np.array([2]))).round(12)
    array([3.])
    """

    n_classes: int
    sum_to_zero: bool = True
    may_escape, least_mistake = True, float(np.log(2))

    @cached_property
    def basis(self) -> Array:
        """The matrix `Q`, whose columns are orthonormal."""
        return helmert(self.n_classes).T if self.sum_to_zero else np.eye(self.n_classes)

    @cached_property
    def n_scores(self) -> int:  # type: ignore[override]
        return self.n_classes - self.sum_to_zero

    def own(self, y: Indices) -> Mask:
        """Return whether class c is that of row j."""
        return y[..., None, :] == np.arange(self.n_classes)[:, None]

    def margins(self, z: Array, y: Indices) -> Array:
        """Return each row's own score less its score for each class."""
        return (z * self.own(y)).sum(axis=-2, keepdims=True) - z

    def value(self, z: Array, y: Indices) -> Array:
        return cross_entropy(self.margins(z, y), self.own(y))[0]

    def slope(self, z: Array, y: Indices) -> Array:
        return cross_entropy(self.margins(z, y), self.own(y))[1]

    def check(self, y: AnyArray) -> None:
        if y.dtype.kind not in "iu" or y.min() < 0 or y.max() >= self.n_classes:
            last = self.n_classes - 1
            raise ValueError(f"Softmax needs y to hold integers from 0 to {last}.")

    def expand(self, theta: Array) -> Array:
        return self.basis @ theta.reshape(*theta.shape[:-1], self.n_scores, -1)

    def contract(self, G: Array) -> Array:
        return (self.basis.T @ G).reshape(*G.shape[:-2], -1)

    def at(self, z: Array, y: Indices, design: Design) -> "SoftmaxTerms":
        return SoftmaxTerms(self, z, y, design)


class SoftmaxTerms(Terms):
    """Each row's softmax loss. Its curvature is the matrix `diag(p) - p p'`."""

    def __init__(self, loss: Softmax, z: Array, y: Indices, design: Design) -> None:
        super().__init__(loss, z, y, design)
        self.own = loss.own(y)
        self.value, self.slope = cross_entropy(self.margins(z), self.own)

    def margins(self, z: Array) -> Array:
        return (z * self.own).sum(axis=-2, keepdims=True) - z

    @cached_property
    def probabilities(self) -> Array:
        return self.slope + self.own

    @cached_property
    def curvature(self) -> Array:
        """The diagonal of each row's matrix, `p (1 - p)`."""
        size = np.abs(self.slope)  # p, or 1 - p for the row's own class
        return size * (1 - size)

    def log_changes(self, dz: Array) -> Array:
        """Return the rate at which each `log p` changes as the scores move by `dz`."""
        M = self.margins(dz)
        return np.subtract((self.probabilities * M).sum(-2, keepdims=True), M, out=M)

    def slope_change(self, dz: Array) -> Array:
        return self.probabilities * self.log_changes(dz)

    def hessian(self) -> Array:
        H, Q = class_hessian(self.design, self.probabilities), self.loss.basis
        K, n = H.shape[:2]
        H = Q.T @ (Q.T @ H.reshape(K, -1)).reshape(-1, K, n)
        return H.reshape(len(H), -1)

    def moves(self, dz: Array) -> Array:
        return np.abs(self.log_changes(dz)) * (self.slope > 0)  # the rivals
