"""Random numbers inside kernels, one stream per world, so that an episode depends on its seed alone.

A stream is one uint64 in an array (SplitMix64; Steele, Lea and Flood 2014).
"""

import math
from enum import IntEnum

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.kernel import kernel


class Purpose(IntEnum):
    """Keeps apart the streams that one episode seed feeds."""

    START = 1
    PHYSICS = 2
    SENSORS = 3
    POLICY = 4
    SCENE = 5
    SENSES = 6


def new_streams(worlds: int) -> Ints:
    """[worlds] streams, to be seeded with `seed_streams`."""
    return np.zeros(worlds, np.uint64)


@kernel
def _scramble(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def _seed(streams: Ints, worlds: Ints, seeds: Ints, purpose: int) -> None:
    for i in range(len(worlds)):
        streams[worlds[i]] = _scramble(_scramble(np.uint64(seeds[i])) + np.uint64(purpose))


def seed_streams(streams: Ints, worlds: Ints, seeds: Ints, purpose: Purpose) -> None:
    """Restart the streams of `worlds` [n] from their episode `seeds` [n]."""
    _seed(streams, np.asarray(worlds, np.int64), np.asarray(seeds, np.int64), int(purpose))


@kernel
def uniform(streams: Ints, world: int, low: float, high: float) -> float:
    streams[world] += np.uint64(0x9E3779B97F4A7C15)
    return low + (high - low) * float(_scramble(streams[world]) >> np.uint64(11)) * 2.0**-53


@kernel
def normal(streams: Ints, world: int) -> float:
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(streams, world, 0.0, 1.0)))
    return radius * math.cos(uniform(streams, world, 0.0, math.tau))


@kernel
def bell(streams: Ints, world: int) -> float:
    """A cheaper `normal`: mean 0 and variance 1 from the sum of four uniform draws, so never beyond 3.47."""
    streams[world] += np.uint64(0x9E3779B97F4A7C15)
    bits, total = _scramble(streams[world]), 0.0
    for shift in (0, 16, 32, 48):
        total += float((bits >> np.uint64(shift)) & np.uint64(0xFFFF))
    return (total - 2 * 0xFFFF) * math.sqrt(3.0) / 0x10000


@kernel
def roll(streams: Ints, worlds: Ints, count: int) -> Floats:
    """[len(worlds), count] uniform draws from [0, 1), each row from its own world's stream."""
    draws = np.empty((len(worlds), count))
    for i in range(len(worlds)):
        for j in range(count):
            draws[i, j] = uniform(streams, worlds[i], 0.0, 1.0)
    return draws
