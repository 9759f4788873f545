"""When a Cholesky factor is trusted, and what is used otherwise.

One number decides: the inflation, which is the sum of the variance inflation factors
of the columns. A solution from the factor loses about as many digits as it has.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from mlbook.core.arrays import Array
from mlbook.linalg.gram import row_blocks, weighted_gram

EPSILON = float(np.finfo(np.float64).eps)  # twice the unit roundoff
TINY = 1e-200  # sums of squares between this and its reciprocal are safe to work with
SAFE = 1e3  # the inflation up to which a solution keeps about twelve digits
ACCURATE = 1e6  # the inflation up to which it keeps about ten
TRUSTED = 1e8  # the inflation up to which it keeps half, and refinement can mend it
USABLE = 1e13  # the inflation up to which a step points the right way
SMALL = 64  # a larger system would set SciPy's threads against NumPy's


class Factor(NamedTuple):
    """An upper triangle with `R'R = H`, its inverse `F`, and the inflation of `H`."""

    R: Array
    F: Array
    inflation: float


def cholesky(H: Array) -> Array | None:
    """Return the upper triangle `R` with `R'R = H`; None if a pivot is not positive."""
    if len(H) <= SMALL:
        R, failed = lapack.dpotrf(H)
        return None if failed else R
    try:
        return np.linalg.cholesky(H).T.astype(float, copy=False)
    except np.linalg.LinAlgError:
        return None


def inflation(F: Array, squares: Array) -> float:
    """Return the sum of `1 / sigma_i^2` for columns divided by `sqrt(squares)`."""
    return float(squares @ np.einsum("ik,ik->i", F, F))


def blurred_squares(squares: Array, mean: Array, shape: tuple[int, ...]) -> Array:
    """Return the squared length of the error that rounding may put in each column.

    The factorisation errs in proportion to the centred length, `sqrt(squares)`.
    The entries were also rounded when they were stored, offset and all.
    """
    return (
        256 * EPSILON**2 * max(shape) * squares + 16 * EPSILON**2 * shape[0] * mean**2
    )


def trusted_factor(
    H: Array, blur: Array | None = None, limit: float = TRUSTED
) -> Factor | None:
    """Factorise the Gram matrix `H`, unless its inflation reaches `limit`.

    `blur` holds the `blurred_squares`. If they could close the gap between a column
    and the span of the others, the columns are independent only through rounding,
    and the answer is None then too.

    Examples
    --------
    >>> import numpy as np
    >>> round(trusted_factor(np.array([[1.0, 0.6], [0.6, 1.0]])).inflation, 3)
    3.125
    >>> print(trusted_factor(np.array([[1.0, 1.0], [1.0, 1 + 1e-12]])))
    None
    """
    squares = H.diagonal()
    if not all(TINY < square < 1 / TINY for square in squares.tolist()):
        return None
    if (R := cholesky(H)) is None:
        return None
    F = lapack.dtrtri(R)[0]
    inverse = np.vecdot(F, F)  # the diagonal of the inverse of H
    loss = float(squares @ inverse)
    sound = loss < limit and (blur is None or blur @ inverse < 1)
    return Factor(R, F, loss) if sound else None


def gram_root(X: Array, weights: Array, diagonal: Array) -> Array:
    """Return an upper triangle with `R'R = X' diag(weights) X + diag(diagonal)`.

    This is for the steps of an iteration, which corrects its own errors. If a pivot
    shows that the sum has lost too much even for that, `R` comes from a QR
    factorisation, which squares nothing.
    """
    H = weighted_gram(X, weights)
    H.flat[:: len(H) + 1] += diagonal
    R = cholesky(H)
    if R is not None and (H.diagonal() < USABLE * R.diagonal() ** 2).all():
        return R
    R, root = np.diag(np.sqrt(diagonal)), np.sqrt(weights)[:, None]
    for rows in row_blocks(X):
        R = np.asarray(np.linalg.qr(np.vstack([X[rows] * root[rows], R]), mode="r"))
    return R


def repaired_inverse_root(H: Array) -> Array:
    """Return `F` with `F F' = H⁻¹`, for the nearest `H` that is safely definite.

    The repair scales the diagonal to 1, reflects negative eigenvalues and lifts
    those near zero. A row of zeros is given a 1 on the diagonal.
    """
    if not np.isfinite(H).all():
        return np.full_like(H, np.nan)
    scale = np.sqrt(np.abs(H.diagonal()))
    flat = scale == 0
    scale[flat] = 1.0
    values, V = np.linalg.eigh(H / scale / scale[:, None] + np.diag(flat))
    return V / scale[:, None] / np.sqrt(np.maximum(np.abs(values), 1 / USABLE))


def solve_positive(H: Array, b: Array) -> Array:
    """Solve `H p = b` by Cholesky, first making `H` positive definite if it is not.

    Examples
    --------
    >>> import numpy as np
    >>> solve_positive(np.diag([4.0, -1.0]), np.array([2.0, 3.0]))
    array([0.5, 3. ])
    """
    if (R := cholesky(H)) is not None:
        return lapack.dpotrs(R, b)[0]
    F = repaired_inverse_root(H)
    return F @ (F.T @ b)
