"""The linear support vector machine, with the hinge loss and a free bias."""

from dataclasses import replace

import numpy as np

from mlbook.core.arrays import Array, Indices
from mlbook.core.base import LinearClassifier
from mlbook.core.labels import Labels
from mlbook.core.settings import check_number
from mlbook.core.weights import ClassWeight
from mlbook.fitting.fewer_rows import after, centred_rows, solve_box
from mlbook.fitting.reports import warn_caller
from mlbook.models.svm.active import MAX_ROWS, active_set_solution
from mlbook.models.svm.certificate import certify, dual_bounds
from mlbook.models.svm.problem import (
    box_program,
    callers_rows,
    shrunk_bias,
    svm_objective,
)
from mlbook.optimize.interior_point import BoxProgram
from mlbook.optimize.result import Result, Status

LARGEST_COST = 1e100  # of C R², for rows of radius R: its square must not overflow
MILD = 100  # a cost this many times ‖w‖² leaves little slack that more would remove
SAME_SLACK = 1e-9  # total slacks that differ by this share differ by the solver's gap
ON_WALL = 1e-3  # no support vector's margin exceeds 1 by more, even if degenerate


def to_unit_ball(Z: Array) -> float:
    """Divide the rows of `Z` by the length of the longest, and return that length."""
    radius = float(np.sqrt(np.einsum("ji,ji->j", Z, Z).max())) or 1.0
    if not np.isfinite(radius):
        raise ValueError("X has values so large that their squares overflow.")
    Z *= 1 / radius
    return radius


def interior_solution(program: BoxProgram) -> Result:
    """Solve, and do not let a huge C hide which plane of least slack is the shortest.

    The gap is small beside `C sum(xi)` long before it is small beside `‖w‖²`. If a
    milder cost leaves no more slack, its plane is the solution for C as well.
    """
    found, C = solve_box(program), program.C.sum() / len(program.C)
    mild = max(1.0, MILD * float(program.ridge @ found.theta**2))

    def slack(theta: Array) -> float:
        return program._replace(ridge=0 * program.ridge).value(theta)

    if MILD * mild > C or MILD * mild > slack(found.theta):
        return found
    other = solve_box(program._replace(C=program.C * (mild / C)))
    if slack(other.theta) <= (1 + SAME_SLACK) * slack(found.theta):
        found = replace(found, theta=other.theta)
    return after(other.n_iter, found)


METHODS = {"interior-point": interior_solution, "active-set": active_set_solution}


def support(B: Array, theta: Array, alpha: Array) -> Indices:
    """At the optimum a row's multiplier or its surplus is zero: see which is nearer."""
    surplus = np.maximum(B @ theta - 1, 0)
    unit = min(alpha.max(), theta[:-1] @ theta[:-1])
    return np.flatnonzero((alpha > unit * surplus) & (surplus < ON_WALL))


class LinearSVM(LinearClassifier):
    """Minimise `‖w‖² / 2 + C sum_j max(0, 1 - m_j)` over `w` and a free bias.

    A row's weight multiplies its cost. The fit warns unless a duality gap, taken on
    the data as given, certifies it.

    Parameters
    ----------
    C : float, positive
        The cost of a unit of slack. A huge C gives the hard margin, if there is one.
    method : "interior-point" or "active-set"
        Both reach the same minimum. The first takes a few dozen iterations that cost
        `N d min(N, d)` at most. The second moves one row across its margin at a
        time, and accepts at most 1,000 rows.
    class_weight : None, "balanced" or dict
        A factor on the cost of each class's rows. "balanced" makes the totals equal.

    Attributes
    ----------
    coef_ : array of shape (d,)
    intercept_ : float
    classes_ : array of shape (2,)
    support_ : integer array of shape (S,)
        The rows whose multiplier `alpha_j` is positive.
    dual_coef_ : array of shape (S,)
        `alpha_j y_j` for those rows.
    n_iter_ : int
        The number of iterations.
    result_ : Result
        The plane, its objective and status, all the `multipliers`, and the `gap`.

    Raises
    ------
    ValueError
        If `X` is sparse, or `y` has other than two classes.

    Examples
    --------
    >>> from mlbook import LinearSVM
    >>> model = LinearSVM(C=10).fit([[0], [1], [3]], ["no", "yes", "yes"])
    >>> model.coef_.round(6), round(model.intercept_, 6), model.support_
    (array([2.]), -1.0, array([0, 1]))
    """

    _two_classes_only = True
    support_: Indices

    def __init__(
        self,
        C: float = 1.0,
        method: str = "interior-point",
        class_weight: ClassWeight = None,
    ) -> None:
        self.C = C
        self.method = method
        self.class_weight = class_weight

    def _check_method(self, N: int) -> None:
        if self.method not in tuple(METHODS):
            raise ValueError(
                f"method must be one of {(*METHODS,)}, not {self.method!r}."
            )
        if self.method == "active-set" and N > MAX_ROWS:
            raise ValueError(
                f"The active-set method takes at most {MAX_ROWS:,} rows, and X has "
                f"{N:,}. Use method='interior-point', which has no such limit."
            )

    def _solve(self, X: Array, labels: Labels, weights: Array | None) -> None:
        C = check_number("C", self.C, positive=True)
        self._check_method(len(X))
        y, k = labels.signs, np.ones(len(X)) if weights is None else weights
        B, centre = centred_rows(X, y)
        radius = to_unit_ball(B[:, :-1])
        cost = C * radius * radius  # the same problem, in units of the radius
        if cost > LARGEST_COST / k.max():
            raise ValueError(
                f"C times the squared radius of X exceeds {LARGEST_COST:g}. "
                "Lower C, or divide X by a constant."
            )
        total = float(k.sum())
        shrink, cost = min(1.0, cost * total), max(cost, 1 / total)
        found = METHODS[self.method](box_program(B, cost * k))
        theta, a = found.theta, np.asarray(found.multipliers) / cost
        w = theta[:-1] * (shrink / radius)
        plane = np.append(w, shrunk_bias(theta[-1], y, k, shrink) - centre @ w)
        bounds = dual_bounds(B, a, k, theta[:-1] * shrink, cost * shrink)
        plane, primal, dual, certified = certify(
            lambda p: svm_objective(X, y, p[:-1], p[-1], C * k) / C, X, plane, bounds
        )
        values = C * np.append(found.trace.value[:-1] / cost, primal)
        status = Status.STALLED if found.converged and not certified else found.status
        trace, gap = replace(found.trace, value=values), C * max(primal - dual, 0)
        self.result_ = Result(plane, status, trace, multipliers=C * a, gap=gap)
        if status is not Status.CONVERGED:
            warn_caller(
                f"LinearSVM stopped after {found.n_iter} iterations without closing "
                "the duality gap. Standardise the columns, or lower C."
            )
        rows = support(B, theta, cost * total / len(k) * a / k)
        self.coef_, self.intercept_ = plane[:-1], float(plane[-1])
        self.support_ = callers_rows(rows, self._kept)
        self.dual_coef_, self.n_iter_ = C * (a * y)[rows], found.n_iter
