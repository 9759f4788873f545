"""Keep a few huge rows from drowning the others in rounding error."""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve

from mlbook.core.arrays import Array
from mlbook.core.validation import require_finite
from mlbook.linalg.gram import row_blocks
from mlbook.risk import Risk, RiskPoint

FAR = 1e3  # a row this many typical deviations from the medians is an outlier
STIFF = 1e7  # times the usual entry: such a row is all that a rough solve attends to
HOPELESS = 2e12  # times the usual entry: beside it, the others keep under four digits


def tamed(X: Array) -> Array:
    """Return `X` with any outlying rows drawn in towards a central row.

    That keeps every affine relation among the columns, and stops a few rows from
    setting the centre and the scale for all. Without outliers, `X` is not copied.
    """
    sample = X[:: 1 + len(X) // 256]
    middle = np.sort(sample, axis=0)[len(sample) // 2]
    sizes = np.sort(np.abs(sample - middle), axis=0)
    typical = (len(sample) + (sizes == 0).sum(axis=0) - 1) // 2
    unit = np.take_along_axis(sizes, typical[None], axis=0)[0]
    unit[unit == 0] = np.inf  # the sample says nothing of such a column
    blocks = (np.abs(X[rows] - middle) / unit for rows in row_blocks(X))
    reach = np.concatenate([block.max(axis=1) for block in blocks])
    far = np.flatnonzero((reach > FAR) & (reach < np.inf))
    if not len(far):
        return X
    centre, X = X[reach.argmin()], X.copy()
    X[far] = centre + (X[far] - centre) * (FAR / reach[far, None])
    return X


def direction_by_qr(point: RiskPoint) -> tuple[Array, Array]:
    """Return Newton's step and `H = R'R`, with `R` from the weighted rows themselves.

    Forming `H` would square the size of an outlier, and drown the other rows.
    """
    risk, Q = point.risk, point.risk.penalty_hessian
    c = risk.design.weighted(point.terms.curvature) / risk.n_rows
    rows = risk.design.block(slice(None)) * np.sqrt(c)[:, None]
    scale = np.sqrt(Q.diagonal())
    unit = scale + (scale == 0)
    values, V = np.linalg.eigh(Q / unit / unit[:, None])
    root = np.sqrt(np.abs(values))[:, None] * V.T * scale  # root' root = Q
    stack = np.vstack([np.linalg.qr(rows, mode="r"), root])
    size = np.abs(stack).max(axis=0)
    floor = np.diag(1e-16 * size + (size == 0))  # so that R is never singular
    R = np.asarray(np.linalg.qr(np.vstack([stack, floor]), mode="r"))
    return cho_solve((R, False), -point.gradient, check_finite=False), R.T @ R


def overwhelmed(risk: Risk, factor: float = HOPELESS) -> bool:
    """Whether a row is `factor` times the size of the usual ones, and of the bias's 1.

    Smooth logistic or Poisson regression copes with one such entry, whatever its size.
    """
    if np.linalg.norm(risk.X if risk.design.dense else risk.X.data) < factor:
        return False
    require_finite(risk.X)  # so that one pass looks for gaps as well
    S, huge = abs(sparse.csc_array(risk.X)), np.zeros(risk.n_rows)
    S.eliminate_zeros()
    for i in np.flatnonzero(S.max(axis=0).toarray() > factor):
        at = slice(*S.indptr[i : i + 2])
        usual = max(np.quantile(S.data[at], 0.5, method="lower"), 1)
        huge[S.indices[at]] += S.data[at] > factor * usual
    copes = risk.l1 is None and risk.n_scores == 1 and risk.score_loss.may_escape
    return bool(huge.max() > copes)
