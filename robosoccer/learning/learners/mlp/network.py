"""ReLU networks inside kernels: their layout in memory, and the passes forward and back over a block of a batch."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from robosoccer.core.arrays import Floats, Ints, Record, Records
from robosoccer.core.kernel import compiler, kernel
from robosoccer.core.matmul import LANES, Finish, multiply
from robosoccer.policies.program import padded

BLOCK = 64  # transitions that pass through a network together, so that their activations stay in the cache
INPUTS = LANES  # the column of `units` where a network's inputs start

inlined = compiler(inline="always")

LAYER = np.dtype(
    [
        ("inputs", np.int64),
        ("outputs", np.int64),
        ("start", np.int64),  # of its matrix, in each array of parameters
        ("transposed_start", np.int64),
        ("input_column", np.int64),  # in `units` and `gradients`
        ("output_column", np.int64),
    ]
)


class Mlp(NamedTuple):
    """A network, its target copy and all that training it needs, in float32.

    The five arrays of parameters hold one `matrix` a layer, end to end. Padding is 0, has no gradient and stays 0.
    """

    layers: Records  # [layers] of LAYER
    weights: Floats  # [parameters]
    target: Floats  # [parameters]
    gradient: Floats  # [parameters]
    mean: Floats  # [parameters], the optimiser's moving average of the gradient
    square: Floats  # [parameters], and of its square
    transposed: Floats  # the weights as [outputs, padded inputs] matrices, for the way back
    units: Floats  # [BLOCK, columns], every layer's activations side by side, each after a 1 that the biases multiply
    gradients: Floats  # [BLOCK, columns], the loss's derivative by each unit's value before its ReLU


def _aligned(size: int) -> Floats:
    """Zeros that start on a cache line, since a vector that straddles two takes twice as long to load."""
    room = np.zeros(size + LANES, np.float32)
    return room[-room.ctypes.data // 4 % LANES :][:size]


def new_network(sizes: Sequence[int]) -> Mlp:
    """A network of zeros whose layers have these `sizes`, inputs first."""
    layers = np.zeros(len(sizes) - 1, LAYER)
    start, transposed_start, column = 0, 0, INPUTS
    for index, (inputs, outputs) in enumerate(pairwise(sizes)):
        output_column = column + padded(inputs) + LANES
        layers[index] = inputs, outputs, start, transposed_start, column, output_column
        start += (1 + inputs) * padded(outputs)
        transposed_start += outputs * padded(inputs)
        column = output_column
    columns = (column + padded(sizes[-1])) | LANES  # an odd number of cache lines spreads the rows over the cache
    units, gradients = (_aligned(BLOCK * columns).reshape(BLOCK, columns) for _ in range(2))
    units[:, layers["input_column"] - 1] = 1.0
    weights, target, gradient, mean, square = (_aligned(start) for _ in range(5))
    return Mlp(layers, weights, target, gradient, mean, square, _aligned(transposed_start), units, gradients)


@kernel
def matrix(parameters: Floats, layer: Record) -> Floats:
    """A layer's part of `parameters`, as a view [1 + inputs, padded outputs] whose first row is the bias."""
    width = padded(layer.outputs)
    return as_strided(parameters[layer.start :], (1 + layer.inputs, width), (4 * width, 4))


@kernel
def _transposed(transposed: Floats, layer: Record) -> Floats:
    width = padded(layer.inputs)
    return as_strided(transposed[layer.transposed_start :], (layer.outputs, width), (4 * width, 4))


@kernel
def load_inputs(units: Floats, table: Floats, picks: Ints, first: int, count: int) -> None:
    """Make `count` columns from `first` on, of the `picks` [rows] of `table`, a network's first inputs."""
    for row in range(len(picks)):
        source, inputs = table[picks[row], first:], units[row, INPUTS:]
        for i in range(count):
            inputs[i] = source[i]


@kernel
def forward(layers: Records, weights: Floats, units: Floats) -> Floats:
    """Fill in `units` [rows, columns] from their inputs, and return a view [rows, outputs] of the linear outputs."""
    for index in range(len(layers)):
        layer = layers[index]
        inputs = units[:, layer.input_column - 1 : layer.input_column + layer.inputs]
        outputs = units[:, layer.output_column : layer.output_column + padded(layer.outputs)]
        finish = Finish.RELU if index < len(layers) - 1 else Finish.PLAIN
        multiply(inputs, matrix(weights, layer), outputs, outputs, finish)
    return units[:, layers[-1].output_column : layers[-1].output_column + layers[-1].outputs]


@inlined
def output_gradients(network: Mlp) -> Floats:
    """The view [BLOCK, outputs] to fill in before `backward`."""
    last = network.layers[-1]
    return network.gradients[:, last.output_column : last.output_column + last.outputs]


@kernel
def _transpose(weights: Floats, transposed: Floats) -> None:
    for j in range(len(transposed)):
        for i in range(len(weights)):
            transposed[j, i] = weights[i, j]


@kernel
def start_gradient(network: Mlp) -> None:
    """Prepare for passes `backward` with the present weights."""
    network.gradient[:] = 0.0
    for layer in network.layers[1:]:
        _transpose(matrix(network.weights, layer)[1:], _transposed(network.transposed, layer))


@kernel
def backward(network: Mlp, rows: int, learning: bool) -> None:
    """Carry the output gradients back to the first hidden layer; if `learning`, add to the gradient on the way."""
    units, gradients = network.units[:rows], network.gradients[:rows]
    for index in range(len(network.layers) - 1, -1, -1):
        layer = network.layers[index]
        first, after = layer.input_column, layer.output_column
        if learning:
            inputs, gradient = units[:, first - 1 : first + layer.inputs], matrix(network.gradient, layer)
            multiply(inputs.T, gradients[:, after : after + padded(layer.outputs)], gradient, gradient, Finish.ADD)
        if index > 0:
            end, weights = first + padded(layer.inputs), _transposed(network.transposed, layer)
            outputs = gradients[:, after : after + layer.outputs]
            multiply(outputs, weights, gradients[:, first:end], units[:, first:end], Finish.GATE)


@kernel
def input_gradients(network: Mlp, rows: int, count: int) -> Floats:
    """After `backward`: a view whose first `count` columns are the gradients of the network's last `count` inputs."""
    layer = network.layers[0]
    weights = _transposed(network.transposed, layer)[:, : padded(count)]
    _transpose(matrix(network.weights, layer)[-count:], weights)
    gradients = network.gradients[:rows, INPUTS : INPUTS + padded(count)]
    outputs = network.gradients[:rows, layer.output_column : layer.output_column + layer.outputs]
    multiply(outputs, weights, gradients, gradients, Finish.PLAIN)
    return gradients


@kernel
def predict(layers: Records, weights: Floats, units: Floats, inputs: Floats) -> Floats:
    """The linear outputs [n, outputs] for `inputs` [n, inputs], for any n."""
    outputs = np.empty((len(inputs), layers[-1].outputs), np.float32)
    for start in range(0, len(inputs), BLOCK):
        rows = min(BLOCK, len(inputs) - start)
        for row in range(rows):
            for i in range(layers[0].inputs):
                units[row, INPUTS + i] = inputs[start + row, i]
        block = forward(layers, weights, units[:rows])
        for row in range(rows):
            for i in range(outputs.shape[1]):
                outputs[start + row, i] = block[row, i]
    return outputs
