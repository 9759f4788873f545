"""Rerun the chapters' cells with other seeds; every assertion must still hold.

A replicate mixes its number into each seed that NumPy is given, so it redraws every
split, shuffle and simulation, in the chapter and in the libraries that it calls. A
cell tagged `picked` shows a case chosen for its failure, and keeps the book's seeds.
"""

import argparse
import contextlib
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from bookext import layout
from bookext.evaluation import Run, run_page

_GENERATOR, _LEGACY = np.random.default_rng, np.random.RandomState


def _mixed(seed: Any, replicate: int) -> Any:
    """Replicate 0 is the book itself. A generator in place of a seed is left alone."""
    if replicate and isinstance(seed, int | np.integer | list | tuple):
        entropy = np.random.SeedSequence(seed, spawn_key=[replicate])
        return entropy.generate_state(4)
    return seed


class _SameInstances(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _LEGACY)


@contextlib.contextmanager
def other_seeds(replicate: int) -> Iterator[None]:
    """Redraw what comes from NumPy's generators, new and old (scikit-learn's)."""

    def default_rng(seed: Any = None) -> np.random.Generator:
        return _GENERATOR(_mixed(seed, replicate))

    class RandomState(metaclass=_SameInstances):
        def __new__(cls, seed: Any = None) -> Any:
            return _LEGACY(_mixed(seed, replicate))

    with patch.multiple(np.random, default_rng=default_rng, RandomState=RandomState):
        yield


def rerun(page: Path, replicate: int) -> Run:
    """Run a page as the build does, but with the seeds of this replicate."""

    def seeds(step: re.Match[str]) -> contextlib.AbstractContextManager[None]:
        return other_seeds(0 if "picked" in (step["options"] or "") else replicate)

    return run_page(page, page.read_text(encoding="utf-8"), seeds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", default=layout.chapters())
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    jobs, failed = list(product(options.chapters, options.seeds)), 0
    # A new process for each, so that no cached study outlives its seeds.
    with ProcessPoolExecutor(options.jobs, max_tasks_per_child=1) as pool:
        runs = [pool.submit(rerun, layout.page(name), k) for name, k in jobs]
        for (name, k), future in zip(jobs, runs, strict=True):
            run = future.result()
            verdict = "FAILED" if run["faults"] else "holds"
            print(
                f"{name}, replicate {k}: {verdict} ({run['seconds']:.0f} s)", flush=True
            )
            for line, fault in run["faults"]:
                print(f"At line {line}: {fault}", flush=True)
            failed += bool(run["faults"])
    print(f"{len(jobs) - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    raise SystemExit(main())
