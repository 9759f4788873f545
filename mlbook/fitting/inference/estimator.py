"""`summary` and `test`, for every estimator that maximises a likelihood."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from mlbook.core.arrays import AnyArray, Array, Data, Matrix
from mlbook.core.base import Supervised
from mlbook.core.messages import listed
from mlbook.fitting.inference.rows import Rows, checksum, dependence
from mlbook.fitting.inference.sandwich import Linearised, Sandwich, clustered, robust
from mlbook.fitting.inference.tables import (
    JointTest,
    row_lengths,
    summary_table,
    wald_test,
)
from mlbook.fitting.reports import warn_caller
from mlbook.linalg import least_squares

PENALISED = (
    "a penalty biases the estimates, so the usual errors and tests do not hold. To "
    "test, fit columns chosen in advance with LinearRegression, or with "
    "LogisticRegression or PoissonRegression at lam=0. For intervals around "
    "predictions, use Conformal"
)
CHANGED = (
    "X has been changed in place since the fit, and these errors need the rows as they "
    "were. Fit again."
)
NO_FREEDOM = (
    "There are no residual degrees of freedom: the fit passes through every row, so "
    "the noise cannot be estimated. Use fewer columns."
)
EXACT = (
    "The fit is exact up to rounding: the residuals hold no noise from which to "
    "estimate standard errors."
)
MEANINGS = (
    'weights="counts" if a row stands for that many independent rows, "precisions" if '
    'its variance is inversely proportional to its weight, or "sampling" if its chance '
    "of being in the table was"
)


class Estimate(NamedTuple):
    """Coefficients with the bias last, and what their classical covariance needs.

    `F F'` is the inverse Hessian of the summed loss. `misfit` is the length of the
    Pearson residuals, or None if the model leaves no variance to estimate. They are
    mere rounding if the fit is `exact`.
    """

    theta: Array
    F: Array
    misfit: float | None
    exact: bool = False


class Covariance(NamedTuple):
    """The covariance `root root'`, the degrees of freedom of its t, and its name."""

    root: Array
    dof: float | None
    name: str
    doubt: str = ""  # why some rows of `root` are NaN


class Summarised(Supervised):
    """An estimator with a `summary`. Its pickle holds nothing about single rows."""

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state | dict.fromkeys(state.keys() & {"_rows", "_index", "_kept"})


class Penalised(Summarised):
    """A penalised estimator, whose `summary` says what to use instead."""

    def summary(self, *_: Any, **__: Any) -> NoReturn:
        """Raise `ValueError`: a penalised fit has no standard errors."""
        raise ValueError(f"This fit has no summary: {PENALISED}.")

    test = summary


class Inference(Summarised):
    """Standard errors and tests. A model calls `_keep` from its `_solve`.

    Classical errors need only what the fit computed. Robust ones need the rows, so
    the fit holds on to `X`, without copying it, and checks it before use.
    """

    _errors: ClassVar[tuple[str, ...]] = ("classical", "robust")  # the default first
    _gaussian: ClassVar[bool] = False  # least squares: Student's t, and HC3
    _bias = True

    def _estimate(self) -> Estimate:
        """Return the estimate, or raise `ValueError` if it has no standard errors."""
        raise NotImplementedError

    def _residuals(self, rows: Rows) -> tuple[Array, Array]:
        """Return each target less its fitted mean, and the model's variance for it."""
        raise NotImplementedError

    def _keep(
        self, X: Matrix, y: Array, c: Array | None, exposure: Array | None = None
    ) -> None:
        """Hold on to the rows of a fit that may be asked for its errors."""
        copies = [None if v is None else v.copy() for v in (c, exposure)]
        self._rows: Rows | None = Rows(X, y.copy(), *copies)
        self._checksum = checksum(X, sample=self._gaussian)
        self._n_rows, self._total = len(y), None if c is None else float(c.sum())
        self._whole = c is None or np.array_equal(c, np.rint(c))
        self._robust: dict[bool, Sandwich] = {}

    def _factor(self, rows: Rows, u: Array) -> Array | None:
        """Return `F` for the Hessian `A' diag(u) A`."""
        return least_squares(rows.X, rows.y, self._bias, u).F

    def _rank_deficient(self) -> ValueError:
        rows, names = self._rows, self._column_names()
        which = "" if rows is None else dependence(rows.X, self._bias, names)
        return ValueError(
            f"X is rank deficient{which or ', or nearly so, or too wide to factorise'}."
            " So the data do not determine each weight. Drop constant or dependent "
            "columns, such as one column of each one-hot group."
        )

    def _sandwich(self, counts: bool, group: AnyArray | None = None) -> Sandwich:
        if group is None and counts in self._robust:
            return self._robust[counts]
        if (rows := self._rows) is None:
            raise ValueError(
                "These errors need the rows of the fit, which a pickle or a copy of a "
                "model leaves out. Fit again."
            )
        if not np.array_equal(checksum(rows.X, self._gaussian), self._checksum):
            raise ValueError(CHANGED)
        ones = np.ones(self._n_rows)
        c = ones if rows.weights is None else rows.weights
        with np.errstate(all="ignore"):  # if X has changed, `_factor` says so
            r, variance = self._residuals(rows)
            F = self._factor(rows, c * variance)
        if F is None:
            raise self._rank_deficient()
        unit = np.abs(np.sqrt(c) * r).max() or 1.0  # so that no square overflows
        fit = Linearised(rows.X, F, c * r / unit, c * variance)
        if group is None:
            found = robust(fit, self._gaussian, c if counts else ones)
        else:
            found = clustered(fit, group, c.sum() if counts else len(c))
        found = found._replace(root=found.root * unit)
        return found if group is not None else self._robust.setdefault(counts, found)

    def _size(self, weights: str | None) -> float:
        """Return the number of observations, given what the weights mean."""
        if self._total is None:
            if weights is None:
                return self._n_rows
            raise ValueError(
                "weights says what the sample_weight of the fit means, and this fit "
                "had none. Pass the weights themselves to fit."
            )
        meanings = "counts", "precisions", "sampling"
        if not (isinstance(weights, str) and weights in meanings):
            raise ValueError(
                "The standard errors of a weighted fit depend on what the weights "
                f"mean. Pass {MEANINGS}."
            )
        if getattr(self, "class_weight", None) is not None and weights != "sampling":
            raise ValueError(
                'class_weight adds no observations: pass weights="sampling", or fit '
                "without it."
            )
        if weights == "counts" and not self._whole:
            raise ValueError(f"These weights are not whole numbers. Pass {MEANINGS}.")
        return self._total if weights == "counts" else self._n_rows

    def _kind(self, errors: str | None, groups: Data, weights: str | None) -> str:
        """Return the kind of errors that is meant, or refuse a contradiction."""
        sandwich = groups is not None or weights == "sampling"
        if errors is None:
            return "robust" if sandwich else self._errors[0]
        if not (isinstance(errors, str) and errors in self._errors):
            raise ValueError(
                f"errors must be one of {listed(self._errors)}, not {errors!r}. For "
                "clustered errors, pass groups."
            )
        if sandwich and errors != "robust":
            raise ValueError(
                f'{errors!r} errors do not allow for groups or for weights="sampling". '
                "Leave errors out."
            )
        return errors

    def _covariance(
        self, fit: Estimate, errors: str | None, groups: Data, weights: str | None
    ) -> Covariance:
        dof, counts = self._size(weights) - len(fit.theta), weights == "counts"
        kind = self._kind(errors, groups, weights)
        if kind == "classical" and not self._gaussian:
            return Covariance(fit.F, None, "classical errors")
        if dof <= 0:
            raise ValueError(NO_FREEDOM)
        if fit.exact:
            raise ValueError(EXACT)
        if kind != "robust" and fit.misfit is not None:
            return Covariance(fit.misfit / dof**0.5 * fit.F, dof, f"{kind} errors")
        if groups is None:
            found = self._sandwich(counts)
            labels = np.arange(self._n_given) if self._index is None else self._index
            lone = f"Row {listed(self._counted(labels)[found.lone])}"
            t, name = (dof, "HC3") if self._gaussian else (None, "HC0")
            return self._withholding(found, t, f"robust errors ({name})", lone)
        if isinstance(groups, str):
            raise TypeError(f"groups is a label for each row, as in table[{groups!r}].")
        codes, labels = pd.factorize(self._rows_of_fit(groups, "groups"))
        if (m := len(labels)) < 2:
            raise ValueError("Clustered errors need two groups or more, and many help.")
        found = self._sandwich(counts, codes)
        lone = f"Group {listed(labels[found.lone])}"
        return self._withholding(found, m - 1, f"clustered errors ({m} groups)", lone)

    def _withholding(
        self, found: Sandwich, dof: float | None, name: str, lone: str
    ) -> Covariance:
        """Put NaN for the errors that rest on the `lone` rows or groups."""
        if not found.withheld.any():
            return Covariance(found.root, dof, name)
        terms = np.array([*self._column_names(), "intercept"][: len(found.root)])
        doubt = (
            f"{lone} has leverage 1: the fit follows it wherever it lies, so its "
            f"residuals say nothing about the error of {listed(terms[found.withheld])}."
        )
        root = np.where(found.withheld[:, None], np.nan, found.root)
        return Covariance(root, dof, name, doubt)

    def _terms(self) -> list[Hashable]:
        """Return "intercept", then a DataFrame's column labels or else x0, x1, ..."""
        labels = self._column_names() if self._columns is None else self._columns
        return ["intercept"] * self._bias + list(labels)

    def summary(
        self,
        level: float = 0.95,
        errors: str | None = None,
        groups: Data = None,
        weights: str | None = None,
    ) -> pd.DataFrame:
        """Return each term's estimate, standard error, test against 0 and interval.

        Parameters
        ----------
        level : float
            The probability that an interval covers the true value.
        errors : "classical", "robust", "dispersion" or None
            Classical errors trust the model's variance. Robust ones let each row have
            its own: HC3 for least squares, and otherwise HC0. Dispersion errors, for
            counts, take it to be a multiple of the mean (quasi-Poisson). None means
            classical, but dispersion for Poisson regression.
        groups : array of shape (N,), or None
            A label for each row. The errors are then clustered: they allow for any
            correlation within a group. They need some dozens of groups.
        weights : "counts", "precisions", "sampling" or None
            What the `sample_weight` of the fit means: that many independent rows, the
            inverse of a row's relative variance, or the inverse of its chance of being
            sampled. The last gives robust errors.

        Returns
        -------
        DataFrame
            The intercept comes first, and `columns.name` says which errors these are.
            One that rests on a row or group of leverage 1 is NaN, with a warning.

        Raises
        ------
        ValueError
            If the fit is penalised, exact, separated or unfinished, or has several
            targets or dependent columns, which are named. Robust and clustered errors
            are refused if `X` has since been changed in place, or left out of a pickle.
        """
        self._require_fitted()
        fit = self._estimate()
        root, dof, name, doubt = self._covariance(fit, errors, groups, weights)
        order = np.arange(-self._bias, self.n_features_in_)  # the bias moves to first
        std_error = row_lengths(root)[order]
        table = summary_table(fit.theta[order], std_error, self._terms(), dof, level)
        table.columns.name = name if weights is None else f"{name}, weights: {weights}"
        if doubt:
            warn_caller(f"{doubt} Those errors are withheld.", UserWarning)
        return table

    def test(
        self,
        terms: Hashable | Sequence[Hashable],
        errors: str | None = None,
        groups: Data = None,
        weights: str | None = None,
    ) -> JointTest:
        """Test that the coefficients of a list of `terms` are all zero (Wald's test).

        The terms are named as in `summary`, whose other parameters these are. For
        least squares with classical errors this is the F test of the smaller model.
        The result has a `statistic` and a `p_value`.
        """
        self._require_fitted()
        fit, names = self._estimate(), self._terms()
        many = isinstance(terms, list | np.ndarray | pd.Index)
        wanted = list(terms) if many else [terms]  # type: ignore[arg-type]
        if (unknown := [t for t in wanted if t not in names]) or not wanted:
            raise ValueError(
                f"There is no term {listed(unknown) or 'to test'}. The terms are "
                f"{listed(names)}."
            )
        chosen = [i - self._bias for i, name in enumerate(names) if name in wanted]
        root, dof, _, doubt = self._covariance(fit, errors, groups, weights)
        if np.isnan(root[chosen]).any():
            raise ValueError(f"{doubt} So there is no test.")
        return wald_test(fit.theta[chosen], root[chosen], dof)
