"""One epoch of SVRG or SAGA: row by row under Numba, or by batches in NumPy.

`table` holds a stored slope for each row, and `mean` the gradient of the mean loss that
those slopes give. A step corrects `mean` by the change in the slope of the rows drawn.
With `store` (SAGA), the new slope then replaces the old. All three change in place.
"""

from collections.abc import Callable
from functools import cache, partial
from inspect import isfunction
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from mlbook.core.arrays import AnyArray, Array, Indices
from mlbook.core.compiled import compiled
from mlbook.losses import ScoreLoss
from mlbook.optimize.first_order import ROUNDING
from mlbook.optimize.proximal_gradient import proximal_map

if TYPE_CHECKING:
    from mlbook.risk import Risk

# Of (rows, theta, table, mean, eta, store).
Epoch = Callable[[Indices, Array, Array, Array, float, bool], None]


@compiled
def by_rows(
    slope: Any,
    entries: Array,
    columns: AnyArray | None,
    starts: AnyArray,
    y: Array,
    weights: Array,
    rarity: Array,
    l1: Array | None,
    l2: Array,
    rows: Indices,
    theta: Array,
    table: Array,
    mean: Array,
    eta: float,
    store: bool,
) -> None:
    """Step on each of `rows` of `[X, 1]`, given as CSR; dense rows have no `columns`.

    A step moves only the unknowns that its row holds. To stay right on average, it
    multiplies the mean and the penalty by `rarity`, one over a column's density.
    """
    pace, shrink = eta * rarity, 1 / (1 + eta * rarity * l2)
    for j in rows:
        row, z = range(starts[j], starts[j + 1]), 0.0
        for p in row:
            z += entries[p] * theta[p - row.start if columns is None else columns[p]]
        new = y[j] * slope(y[j] * z)
        change = weights[j] * (new - table[j])
        kept = store * change / len(y)
        for p in row:
            x, i = entries[p], p - row.start if columns is None else columns[p]
            v = theta[i] - eta * change * x - pace[i] * mean[i]
            if l1 is not None:
                v -= min(max(v, -pace[i] * l1[i]), pace[i] * l1[i])
            theta[i], mean[i] = v * shrink[i], mean[i] + kept * x
        if store:
            table[j] = new


def by_batches(
    f: "Risk",
    size: int,
    rows: Indices,
    theta: Array,
    table: Array,
    mean: Array,
    eta: float,
    store: bool,
) -> None:
    """Step on `size` of `rows` at a time, for any loss and any penalty."""
    for first in range(0, len(rows), size):
        drawn = np.unique(rows[first : first + size])
        batch = f.batch(drawn)
        new = batch.at(theta).terms.slope
        change = batch.pull_back(new - table[..., drawn])
        g = change + mean + f.penalty_product(theta)
        theta[:] = proximal_map(f, theta - eta * g, eta)
        if store:
            mean += change * len(drawn) / f.n_rows
            table[..., drawn] = new


def cautious(f: "Risk", epoch: Epoch, value: Array) -> Epoch:
    """Make `epoch` undo itself, and halve its step for good, if it raises the `value`.

    This is for a loss whose curvature at the start is no guide to what is to come.
    """
    share = 1.0

    def attempt(
        rows: Indices, theta: Array, table: Array, mean: Array, eta: float, store: bool
    ) -> None:
        nonlocal share, value
        before = theta.copy(), table.copy(), mean.copy()
        epoch(rows, theta, table, mean, share * eta, store)
        new = f.at(theta).value
        if new <= value + ROUNDING * abs(value):
            value = new
        else:
            theta[:], table[:], mean[:] = before
            share /= 2

    return attempt


@cache
def _pointer(slope: Callable[..., Any]) -> Any:
    """Compile a loss's own `slope`, so that one cached loop can call any loss."""
    from numba import cfunc

    return cfunc("float64(float64)", error_model="numpy")(slope)


def compiled_epoch(f: "Risk") -> Epoch | None:
    """Return `by_rows` for `f`, or None if its loss or penalty needs `by_batches`.

    It takes a loss of the margin whose `slope` is a static method that Numba can
    compile, and a penalty that treats each unknown separately.
    """
    slope = None if isinstance(f.loss, ScoreLoss) else f.loss.slope
    if not isfunction(slope) or f.penalty.quadratic.ndim > 1:
        return None
    # Indices are unsigned, which spares the loop a test for negative ones.
    (N, d), ones = f.design.shape, np.ones((f.n_rows, 1))
    if f.design.dense:
        entries = np.concatenate([f.X, ones], axis=1, out=np.empty((N, d + 1))).ravel()
        A, rarity = (
            (entries, None, np.arange(N + 1, dtype=np.uint64) * (d + 1)),
            np.ones(d + 1),
        )
    else:
        S = sparse.hstack([sparse.csr_array(f.X), sparse.csr_array(ones)], format="csr")
        S.sum_duplicates()
        A = S.data, S.indices.astype(np.uint32), S.indptr.astype(np.uint64)
        rarity = N / np.maximum(np.bincount(S.indices), 1)
    weights = ones[:, 0] if f.design.weights is None else f.design.weights
    penalty = f.l1, f.penalty.quadratic
    loop = partial(by_rows, _pointer(slope), *A, f.y, weights, rarity, *penalty)

    def epoch(*state: Any) -> None:
        loop(*state)
        f.meter.passes += f.share

    return epoch
