"""An estimator's random numbers: its generator, and the order of rows in an epoch."""

from collections.abc import Iterator

import numpy as np

from mlbook.core.arrays import Array, Indices
from mlbook.core.compiled import compiled
from mlbook.core.settings import check_count

Seed = int | np.random.Generator | np.random.RandomState | None


def generator(random_state: Seed) -> np.random.Generator:
    """Return a generator for a whole number, for None, or for NumPy's own kinds."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_count("random_state", random_state, least=0))


@compiled
def swap_in_turn(order: Indices, draws: Array) -> None:
    """Fisher and Yates's shuffle: place k trades with a random one of 0, ..., k."""
    for k in range(len(order)):
        j = int(draws[k] * (k + 1))
        order[k], order[j] = order[j], order[k]


def shuffles(N: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Yield independent random orders of N rows for ever. Each overwrites the last.

    `rng.permutation` draws by rejection, which is slower.
    """
    order = np.arange(N)
    while True:
        swap_in_turn(order, rng.random(N))
        yield order
