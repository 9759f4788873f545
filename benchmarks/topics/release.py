"""Each estimator beside its own first release, which is taken from git's history."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import mlbook
from benchmarks.estimators import fitting
from benchmarks.race import EARLIER, Race
from benchmarks.tables import Table
from benchmarks.topics.svm import KERNEL_ROWS, sample
from mlbook.core.arrays import Data

COMMIT = "c72f2f7"


def _unload() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "mlbook"]
    return {name: sys.modules.pop(name) for name in names}


def package_at(commit: str) -> ModuleType:
    """Import the package as it was, and leave today's in its place afterwards."""
    with TemporaryDirectory() as folder:
        archive = str(Path(folder, "package.zip"))
        command = ["git", "archive", "--output", archive, commit, "mlbook"]
        subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
        present = _unload()
        sys.path.insert(0, archive)
        try:
            return import_module("mlbook")
        finally:
            sys.path.remove(archive)
            _unload()
            sys.modules.update(present)


def _fits(table: Table) -> Iterator[tuple[str, str, dict[str, Any], Table, Data]]:
    """Yield the work, the estimator's name and settings, and what it is fitted to."""
    y, signs, few = table.target, table.labels(), sample(table, KERNEL_ROWS)
    lam = 0.01 if table.X.shape[1] > len(y) else 0.0  # wide classes are separated
    epochs = {"max_epochs": 10, "random_state": 0}
    yield "least squares", "LinearRegression", {}, table, y
    yield "ridge", "Ridge", {}, table, y
    yield "leave-one-out", "RidgeCV", {}, table, y
    yield "lasso", "Lasso", {"lam": 0.01}, table, y
    yield "LMS", "LMSRegressor", epochs, table, y
    yield "least-squares classifier", "LeastSquaresClassifier", {}, table, signs
    yield "perceptron", "Perceptron", epochs, table, signs
    yield "LDA", "LDA", {}, table, signs
    yield "logistic", "LogisticRegression", {"lam": lam}, table, signs
    yield "softmax", "LogisticRegression", {"lam": 0.01}, table, table.labels(3)
    yield "squared hinge", "SquaredHingeSVM", {}, table, signs
    yield "linear SVM", "LinearSVM", {}, table, signs
    yield "kernel SVM", "KernelSVM", {}, few, few.labels()


def races(tables: Iterable[Table]) -> Iterator[Race]:
    """Race each fit with the same settings, through the interfaces that both offer."""
    packages = mlbook, package_at(COMMIT)
    for whole in tables:
        for work, name, settings, table, y in _fits(whole):
            ours, earlier = (fitting(getattr(p, name)(**settings)) for p in packages)
            inputs = {k: v for k, v in table.inputs(y).items() if k != "Polars"}
            where = table.name, table.X.shape
            yield Race(work, "fit", *where, inputs, ours, {EARLIER: earlier})
