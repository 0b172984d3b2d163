"""The replay memory as kernels see it: storing, drawing and priorities (Schaul et al. 2016)."""

from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.kernel import kernel
from robosoccer.core.streams import uniform

REWARD, TERMINAL = -2, -1  # columns of the table
LEAST_ERROR = 1e-3  # added to each error, so that every transition keeps a chance


class Replay(NamedTuple):
    table: Floats  # float32 [capacity, columns]: inputs, action, next inputs, reward, terminal
    tree: Floats
    """float64 sum tree, empty for uniform replay. Node i is the sum of nodes 2i and 2i + 1, and the second half
    holds the priorities. Node 0 is the highest priority so far, which new transitions get."""
    streams: Ints  # [1], the learner's random stream


def new_tree(capacity: int) -> Floats:
    tree = np.zeros(2 << (capacity - 1).bit_length())
    tree[0] = 1.0
    return tree


@kernel
def _set_priority(tree: Floats, row: int, priority: float) -> None:
    node = len(tree) // 2 + row
    tree[node] = priority
    while node > 1:
        node //= 2
        tree[node] = tree[2 * node] + tree[2 * node + 1]  # summed afresh, so rounding never builds up


@kernel
def give_max_priority(tree: Floats, first: int, count: int) -> None:
    """Give `count` new transitions from row `first` on the highest priority."""
    for row in range(first, first + count):
        _set_priority(tree, row, tree[0])


@kernel
def prioritize(tree: Floats, picks: Ints, errors: Floats, exponent: float) -> None:
    """Set the priorities of `picks` [batch] from their temporal-difference `errors` [batch]."""
    for i in range(len(picks)):
        priority = (abs(errors[i]) + LEAST_ERROR) ** exponent
        tree[0] = max(tree[0], priority)
        _set_priority(tree, picks[i], priority)


@kernel
def draw(streams: Ints, stored: int, picks: Ints) -> None:
    """Fill `picks` [batch] with rows drawn uniformly, with replacement."""
    for i in range(len(picks)):
        picks[i] = int(uniform(streams, 0, 0.0, 1.0) * stored)


@kernel
def draw_by_priority(streams: Ints, tree: Floats, exponent: float, picks: Ints, importance: Floats) -> None:
    """Fill `picks` [batch], one from each equal slice of the total priority, and their `importance` (at most 1)."""
    leaves, lowest = len(tree) // 2, np.inf
    for i in range(len(picks)):
        mass, node = (i + uniform(streams, 0, 0.0, 1.0)) / len(picks) * tree[1], 1
        while node < leaves:
            node *= 2
            if mass >= tree[node] and tree[node + 1] > 0.0:  # rounding must not lead to an empty row
                mass -= tree[node]
                node += 1
        picks[i] = node - leaves
        lowest = min(lowest, tree[node])
    for i in range(len(picks)):
        importance[i] = (lowest / tree[leaves + picks[i]]) ** exponent
