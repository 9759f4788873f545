"""What estimators share: checked input, remembered columns and linear prediction.

A model implements `_solve(X, target, weights)`, which sets the fitted attributes. It
receives clean float64 arrays, and positive weights or None. A fit that fails leaves
the earlier fit whole.
"""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from mlbook import metrics
from mlbook.core.arrays import AnyArray, Array, Data, Mask
from mlbook.core.frames import (
    as_pandas,
    column_labels,
    require_same_order,
    row_labels,
    wrapped,
)
from mlbook.core.labels import Labels, encode_labels, label_array, require_classes
from mlbook.core.messages import listed
from mlbook.core.validation import (
    all_finite,
    as_rows,
    as_targets,
    refuse_sparse,
    require_finite,
)
from mlbook.core.weights import as_weights, rows_that_count, with_class_weights

ROWS_PER_CLASS = 500  # from here, a pass for each class is quicker than NumPy's argmax


class Estimator(BaseEstimator):
    """An estimator that matches later input to the columns it was fitted on."""

    _takes_sparse: ClassVar[bool] = False

    def _checked_rows(self, X: Data, *, finite: bool = True) -> Any:
        """Return `X` as a float64 array, which is sparse only if `_takes_sparse`."""
        if not self._takes_sparse:
            refuse_sparse(X, taker=type(self).__name__)
        return as_rows(X, finite=finite)

    def _remember_columns(self, X: Data, n_columns: int) -> None:
        self.n_features_in_ = n_columns
        labels = column_labels(X)
        self._columns = (
            pd.Index(labels, dtype=object) if type(labels) is list else labels
        )
        self.__dict__.pop("feature_names_in_", None)
        if self._columns is not None and self._columns.inferred_type == "string":
            self.feature_names_in_ = np.asarray(self._columns, dtype=object)

    def _column_names(self) -> list[str]:
        """Return the labels of the fit's columns, or x0, x1, ... if they had none."""
        if self._columns is None:
            return [f"x{j}" for j in range(self.n_features_in_)]
        return [str(label) for label in self._columns]

    def _require_fitted(self) -> None:
        if "n_features_in_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet.")

    def _in_fitted_order(self, X: Data) -> Data:
        """Put a DataFrame's columns in the order of the fit, or refuse them."""
        self._require_fitted()
        fitted = self._columns
        if fitted is None or (labels := column_labels(X)) is None:
            return X
        if labels == fitted.tolist() if type(labels) is list else labels.equals(fitted):
            return X
        X = as_pandas(X)
        missing = [c for c in fitted if c not in X.columns]
        unseen = [c for c in X.columns if c not in fitted]
        if missing or unseen:
            raise ValueError(
                "The columns of X are not those of the fit. "
                f"Missing: {listed(missing) or 'none'}. "
                f"Unseen: {listed(unseen) or 'none'}."
            )
        if not (fitted.is_unique and X.columns.is_unique):
            raise ValueError(
                "The columns of X differ from those of the fit, and cannot be matched "
                "because a label repeats. Give each column its own label."
            )
        return X.iloc[:, X.columns.get_indexer(fitted)]

    def _require_width(self, n_columns: int) -> None:
        if n_columns != self.n_features_in_:
            raise ValueError(
                f"X has {n_columns} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )

    def _new_rows(self, X: Data, *, finite: bool = True) -> Any:
        """Return rows to predict or transform, checked against the fit."""
        rows = self._checked_rows(self._in_fitted_order(wrapped(X)), finite=finite)
        self._require_width(rows.shape[1])
        return rows

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._takes_sparse
        return tags


class Supervised(Estimator):
    """An estimator that is fitted to a target, with a weight for each row."""

    # True saves a pass over X, for a `_solve` that itself refuses NaN and infinity.
    _finds_gaps: ClassVar[bool] = False
    _kept: Mask | None  # the caller's rows of positive weight, or None for all

    def _solve(self, X: Any, target: Any, weights: Array | None, /) -> None:
        raise NotImplementedError

    def _target(
        self, y: Data, weights: Array | None, N: int
    ) -> tuple[Any, Array | None]:
        """Return the checked target of the rows that count, and all rows' weights."""
        raise NotImplementedError

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the model to rows `X`, (N, d), and their targets or labels `y`.

        `sample_weight`, (N,), is non-negative. A whole weight acts as that many
        copies of the row.
        """
        return self._check_and_solve(X, y, sample_weight)

    def _check_and_solve(
        self, X: Data, y: Data, sample_weight: Data = None, **more: Data
    ) -> Self:
        """Check the input and call `_solve`; `more` are further numbers, one a row."""
        require_same_order(X=X, y=y, sample_weight=sample_weight, **more)
        # A row that is dropped shows no gap, and a sparse fit may not reveal one.
        X, hidden = wrapped(X), sample_weight is not None or issparse(X)
        rows = self._checked_rows(X, finite=hidden or not self._finds_gaps)
        N, d = rows.shape
        earlier = vars(self).copy()
        try:
            target, weights = self._target(y, as_weights(sample_weight, N), N)
            more = {k: as_targets(v, N, k) for k, v in more.items() if v is not None}
            self._remember_columns(X, d)
            self._n_given, self._kept = N, rows_that_count(weights)
            # Only `summary` is given more about these rows later.
            self._index = row_labels(X, y) if hasattr(self, "summary") else None
            more = {name: self._counted(values) for name, values in more.items()}
            self._solve(self._counted(rows), target, self._counted(weights), **more)
        except BaseException as error:
            self.__dict__ = earlier
            if isinstance(error, ValueError):
                require_finite(rows, X)  # only here are the columns' labels known
            raise
        return self

    def _counted(self, values: Any) -> Any:
        """Drop the rows of weight zero."""
        return values if self._kept is None else values[self._kept]

    def _rows_of_fit(self, values: Data, name: str) -> AnyArray:
        """Return a label for each row that was fitted, from one for each row given."""
        if self._index is not None:
            require_same_order(X=pd.DataFrame(index=self._index), **{name: values})
        kept: AnyArray = self._counted(label_array(values, self._n_given, name))
        return kept


class LinearModel(Estimator):
    """An estimator whose output is `X w + w_0`."""

    coef_: Array
    intercept_: float | Array

    def _linear(self, X: Data) -> Array:
        rows = self._new_rows(X, finite=False)
        with np.errstate(invalid="ignore", over="ignore"):
            # In the dense product, each column of scores is contiguous.
            values: Array = (
                rows @ self.coef_.T if issparse(rows) else (self.coef_ @ rows.T).T
            )
            values += self.intercept_
        # A NaN in X shows in the product, unless BLAS skips it for a zero weight.
        finite = all_finite(values)
        if not (finite and (issparse(rows) or self.coef_.all() or all_finite(rows))):
            require_finite(rows, self._in_fitted_order(X))
        if not finite:
            raise ValueError("X has values so large that the prediction overflows.")
        return values


class Regressor(RegressorMixin, Supervised):
    """A model of one numeric target, or of several if `_many_targets`."""

    _many_targets: ClassVar[bool] = False

    def _target(
        self, y: Data, weights: Array | None, N: int
    ) -> tuple[Array, Array | None]:
        targets = as_targets(y, N, many=self._many_targets)
        kept = rows_that_count(weights)
        return targets if kept is None else targets[kept], weights

    def predict(self, X: Data) -> Array:
        raise NotImplementedError

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Return R², the share of the variance of `y` that the predictions explain."""
        require_same_order(X=X, y=y, sample_weight=sample_weight)
        return metrics.r2(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self._many_targets
        return tags


class LinearRegressor(LinearModel, Regressor):
    """A regressor whose prediction is `X w + w_0`."""

    def predict(self, X: Data) -> Array:
        """Return `X w + w_0`, with one column for each target if there are several."""
        return self._linear(X)


def _first_largest(scores: Array) -> AnyArray:
    """`scores.argmax(axis=1)`, which is slow when the rows are many and short."""
    N, K = scores.shape
    if N < ROWS_PER_CLASS * K:
        return scores.argmax(axis=1)
    top = scores.max(axis=1)
    best, unseen = np.zeros(N, np.min_scalar_type(K)), np.ones(N, bool)
    for column in scores.T[:-1]:
        unseen &= column < top
        best += unseen
    return best


class Classifier(ClassifierMixin, Supervised):
    """A classifier that takes any labels and gives the same labels back."""

    _two_classes_only: ClassVar[bool] = False

    def _target(
        self, y: Data, weights: Array | None, N: int
    ) -> tuple[Labels, Array | None]:
        labels = encode_labels(label_array(y, N))
        class_weight = getattr(self, "class_weight", None)
        weights = with_class_weights(weights, class_weight, labels)
        if (kept := rows_that_count(weights)) is not None:
            labels = labels.take(kept)
        require_classes(labels, two_only=self._two_classes_only)
        self.classes_ = labels.classes
        return labels, weights

    def decision_function(self, X: Data) -> Array:
        raise NotImplementedError

    def predict(self, X: Data) -> AnyArray:
        """Return the label of each row; a tie goes to the class that sorts first."""
        scores = self.decision_function(X)
        best = _first_largest(scores) if scores.ndim == 2 else scores > 0
        return self.classes_.take(best)

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Return the accuracy: the share of rows whose label is predicted."""
        require_same_order(X=X, y=y, sample_weight=sample_weight)
        return metrics.accuracy(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not self._two_classes_only
        return tags


class LinearClassifier(LinearModel, Classifier):
    """A classifier whose scores are `X w + w_0`."""

    def decision_function(self, X: Data) -> Array:
        """Return scores: (N,), positive for `classes_[1]`; (N, K) past two classes."""
        return self._linear(X)
