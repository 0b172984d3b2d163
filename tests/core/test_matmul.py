import importlib.util

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robosoccer.core import matmul
from robosoccer.core.matmul import LANES, Finish, multiply
from robosoccer.learning.learners.mlp.ddpg_step import tanh


def framed(rng, rows, columns):
    """A random matrix as a view into a larger one."""
    frame = rng.normal(size=(rows + 9, columns + 2 * LANES)).astype(np.float32)
    return frame, frame[1 : 1 + rows, 1 : 1 + columns]


@given(st.integers(2, 20), st.integers(2, 20), st.integers(1, 5), st.sampled_from(Finish), st.booleans())
def test_the_product_is_right_and_nothing_around_it_is_written(rows, depth, vectors, finish, transposed):
    rng = np.random.default_rng(0)
    a = framed(rng, depth, rows)[1].T if transposed else framed(rng, rows, depth)[1]
    b = framed(rng, depth, vectors * LANES)[1]
    frame, out = framed(rng, rows, vectors * LANES)
    product, expected = a @ b, frame.copy()
    results = [product, np.maximum(product, 0), out + product, np.where(out > 0, product, 0)]
    results.append(np.maximum(out + product, 0))
    expected[1 : 1 + rows, 1 : 1 + vectors * LANES] = results[finish]
    multiply(a, b, out, out, finish)
    np.testing.assert_allclose(frame, expected, atol=1e-5)


def test_the_tile_for_other_cpus_gives_the_same_bits(monkeypatch):
    monkeypatch.setattr(numba.config, "CPU_FEATURES", "+avx2" if matmul._AVX512 else "+avx512f")
    monkeypatch.setattr("robosoccer.core.kernel.kernel", numba.njit)  # not cached, as it is not for this CPU
    other = importlib.util.module_from_spec(matmul.__spec__)
    matmul.__spec__.loader.exec_module(other)
    monkeypatch.undo()
    assert other._TILE_ROWS != matmul._TILE_ROWS

    rng = np.random.default_rng(0)
    a, b, ours, theirs = (framed(rng, *shape)[1] for shape in [(13, 29), (29, 48), (13, 48), (13, 48)])
    multiply(a, b, ours, ours, Finish.RELU)
    other.multiply(a, b, theirs, theirs, other.Finish.RELU)
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("shapes", [[(4, 5), (6, 16), (4, 16)], [(4, 5), (5, 9), (4, 9)], [(4, 5), (5, 16), (3, 16)]])
def test_matrices_that_do_not_fit_are_refused(shapes):
    a, b, out = (framed(np.random.default_rng(0), *shape)[1] for shape in shapes)
    with pytest.raises(ValueError, match="do not fit"):
        multiply(a, b, out, out, Finish.PLAIN)


def test_our_tanh_is_accurate_and_never_beyond_one():
    numbers = np.concatenate([np.linspace(-12, 12, 20_001), [-np.inf, -1e30, 1e-20, 1e30, np.inf]]).astype(np.float32)
    expected = np.tanh(numbers.astype(np.float64))
    tanh(numbers)
    np.testing.assert_allclose(numbers, expected, rtol=1e-6)
    assert np.abs(numbers).max() <= 1.0
