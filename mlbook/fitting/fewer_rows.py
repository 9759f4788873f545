"""Two exact ways to shrink a `BoxProgram`: to fewer columns, and to fewer rows.

Its last unknown is a free bias, whose column holds ±1; the others share one `ridge`.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from mlbook.core.arrays import Array, Mask
from mlbook.fitting.rounded_kink import Rounded, rounded_guess, take_rows
from mlbook.linalg import trusted_factor, weighted_gram
from mlbook.linalg.wide import span_by_gram, span_by_qr
from mlbook.optimize.interior_point import TOLERANCE, BoxProgram, interior_point
from mlbook.optimize.result import Result

TALL = 2000  # on fewer rows, or fewer than 20 for each unknown, a guess saves nothing
MANY = 300  # below this many unknowns, dense products beat sparse ones
FEW = 0.02  # past this share of entries that are not zero, the Gram matrix fills in
MAX_ROUNDS = 6  # of setting rows apart, before a guess is given up
DRIFT = 1e-8  # the relative error in the objective that shows a start to have been bad


def centred_rows(X: Array, signs: Array) -> tuple[Array, Array]:
    """Return `B`, whose row j is `signs_j (x_j - centre, 1)`, and a central point."""
    sample = np.sort(X[:: 1 + len(X) // 16], axis=0)
    centre = sample[len(sample) // 2]  # a median: a column of mostly zeros keeps them
    by_rows = len(X) <= len(centre) and X.flags.c_contiguous  # wide: as it came
    B = np.empty((len(X), X.shape[1] + 1), order="C" if by_rows else "F")
    np.subtract(X, centre, out=B[:, :-1])
    B[:, -1] = 1
    B *= signs[:, None]
    return B, centre


def in_row_span(program: BoxProgram) -> tuple[BoxProgram, Callable[[Array], Array]]:
    """Write the rows in an orthonormal basis of their span; return the way back too.

    The best weights are a combination of the centred rows, so nothing is lost. Wide
    data keep fewer than N columns; constant and repeated columns vanish.
    """
    B, signs = program.B, np.sign(program.B[:, -1:])
    if len(B) >= B.shape[1] and trusted_factor(weighted_gram(B)):
        return program, np.asarray
    X, wide = B[:, :-1] * signs, len(B) < B.shape[1]
    L, mean, lift = (wide and span_by_gram(X, True)) or span_by_qr(X, True)
    rows = np.asfortranarray(np.hstack([L * signs, signs]))

    def back(theta: Array) -> Array:
        w = lift(theta[:-1])
        return np.append(w, theta[-1] - mean @ w)

    return program._replace(B=rows, ridge=program.ridge[-rows.shape[1] :]), back


def centred(e: Array, C: Array, mu: Array) -> Array:
    """Return rows alpha, beta, s, xi, where `alpha + beta = C` and `xi - s = e`.

    They are positive, and their products `alpha s` and `beta xi` both equal `mu`.
    """
    level = mu / C
    lesser = level + level * (level / (np.hypot(level, e / 2) + np.abs(e / 2)))
    s, xi = lesser - e.clip(max=0), lesser + e.clip(min=0)
    return np.array([mu / s, mu / xi, s, xi])


def solve_in_span(
    program: BoxProgram, near: tuple[Array, Array] | None = None
) -> Result:
    """Run the interior-point method in the rows' span; `near` is `(theta, mu)`."""
    (small, back), start = in_row_span(program), None
    if near is not None:
        theta, mu = near
        if small is not program:
            theta = np.asarray(np.linalg.lstsq(small.B, program.B @ theta)[0])
        start = theta, centred(small.t - small.B @ theta, small.C, mu)
    found = interior_point(small, start=start)
    return found if small is program else replace(found, theta=back(found.theta))


def solve_merged(
    program: BoxProgram, alone: Mask, above: Mask, start: Array, h: float
) -> Result:
    """Keep the rows `alone`, and replace the rest by four means: sign by side."""
    (B, t, C, _, _), rows, plus = program, np.flatnonzero(alone), program.B[:, -1] > 0
    groups = [~alone & a & b for a in (above, ~above) for b in (plus, ~plus)]
    shares = np.array([g for g in groups if g.any()], float).reshape(-1, len(C))
    shares *= C
    totals = shares.sum(axis=1)
    shares *= 1 / totals[:, None]
    merged = program._replace(
        B=np.hstack([take_rows(B, rows).T, (shares @ B).T]).T,
        t=np.append(t[rows], shares @ t),
        C=np.append(C[rows], totals),
    )
    mu = 0.1 * h * np.append(C[rows], shares @ C)  # a mean is centred as one row is
    found = solve_in_span(merged, (start, mu))
    own, of_means = np.split(np.asarray(found.multipliers), [len(rows)])
    u = of_means @ shares
    u[rows] = own
    return replace(found, multipliers=u)


def after(spent: int, found: Result) -> Result:
    """Count the `spent` iterations of earlier searches in those of `found`."""
    iteration = found.trace.iteration + spent
    return replace(found, trace=replace(found.trace, iteration=iteration))


def from_guess(program: BoxProgram) -> Result | None:
    """Solve with the rows far from their kink merged; None if the guess is too poor.

    A smooth fit guesses each row's side of its kink, and gives the search a start.
    Rows whose guess fails are set apart and the problem is solved again, so the guess
    affects the speed and not the answer.
    """
    B, t, C, _, _ = program
    size = max(200, int(0.15 * B.size ** (2 / 3)))
    point = Rounded(program)
    theta, h, spent = rounded_guess(point, size)
    e = t - B @ theta
    distance, above = np.abs(e) / np.maximum(point.leverage, 1), e > 0
    alone = distance <= max(1.5 * h, np.partition(distance, size)[size])
    for _ in range(MAX_ROUNDS):
        found = solve_merged(program, alone, above, theta, h)
        found = after(spent, found)
        e, spent = t - B @ found.theta, found.n_iter
        wrong = ~alone & (above != (e > 0))
        hidden = C[wrong] @ np.abs(e[wrong])  # the loss that merging cancels
        if not found.converged:
            break
        if hidden <= TOLERANCE * found.value:
            # A wild start leaves the rounding error of a very long step behind.
            u, theta = np.asarray(found.multipliers), found.theta
            miss = program.value(theta) - u @ t + program.ridge @ theta**2 / 2
            return found if abs(miss) <= DRIFT * found.value else None
        if wrong.sum() > size:  # a runaway, which the first rows crossed will hold
            speed = wrong * np.abs(e) / np.maximum(distance, h)
            alone[np.argpartition(-speed, size)[:size]] = True
        else:
            alone |= wrong | (np.abs(e) < h)
    return None


def as_sparse(program: BoxProgram) -> Result | None:
    """Solve a table of mostly zeros in sparse form; None if that does not serve."""
    B = program.B
    if not MANY <= B.shape[1] <= len(B) or np.mean(B[:: len(B) // 64] != 0) > FEW:
        return None
    i, j = np.divmod(np.flatnonzero(B.T != 0), len(B))
    found = interior_point(
        program._replace(B=sparse.csr_array((B[j, i], (j, i)), B.shape))
    )
    return found if found.converged else None


def solve_box(program: BoxProgram) -> Result:
    """Solve by the short cut that suits the table or, failing that, the plain way."""
    N, n = program.B.shape
    short_cut = from_guess if max(TALL, 20 * n) <= N else as_sparse
    return short_cut(program) or solve_in_span(program)
