"""The order of the rows in each epoch."""

from collections import Counter
from itertools import islice, pairwise, permutations

import numpy as np
from scipy.stats import chisquare

from mlbook.core.seeding import shuffles, swap_in_turn


def test_each_order_comes_from_exactly_one_choice_of_swaps():
    found = []
    for choice in np.ndindex(1, 2, 3, 4, 5):
        order = np.array([3, 0, 4, 1, 2])
        swap_in_turn(order, (np.array(choice) + 0.5) / np.arange(1, 6))
        found.append(tuple(order))
    assert sorted(found) == list(permutations(range(5)))


def test_the_largest_draw_stays_inside_the_array():
    order = np.arange(100_000)
    swap_in_turn(order, np.full(len(order), np.nextafter(1, 0)))
    assert (order == np.arange(len(order))).all()


def test_an_order_does_not_depend_on_the_one_before():
    orders = map(tuple, islice(shuffles(3, np.random.default_rng(0)), 7200))
    counts = Counter(pairwise(orders))
    assert len(counts) == 36
    assert chisquare(list(counts.values())).pvalue > 1e-3
