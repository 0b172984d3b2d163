"""A compiled triangle painter, for pictures without a display.

Corners come as (column * depth, row * depth, depth). In those coordinates each edge of a triangle is a linear
function of the pixel even when a corner is behind the camera, so nothing has to be clipped (Olano and Greer, 1997).
The picture is painted in bands that fit the processor's cache. Most of it is plain grass, so a pixel holds one colour
until an edge, a shadow or a solid reaches it, and only then is it split into samples.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.kernel import kernel

Linear: TypeAlias = tuple[float, float, float]  # a function of a sample: times its column, times its row, and plus

SAMPLES = 3  # along each side of a pixel
GROUND, SHADOW, SOLID = range(3)  # the kinds of triangle, in the order in which they must come

_SIDE = np.uint64(SAMPLES)
_BAND = 24  # rows of pixels
# A colour keeps red, green and blue in 10 bits each, so that three samples add up in one addition.
_RED, _GREEN = 20, 10
_SPLIT = 1 << 30  # in place of the colour of a pixel that has samples


@kernel
def transform(vertices: Floats, owners: Ints, matrices: Floats, result: Floats) -> None:
    """Fill `result` [V, 3] with `vertices` [V, 3], each through its owner's affine map in `matrices` [parts, 3, 4]."""
    for vertex in range(len(vertices)):
        x, y, z, part = vertices[vertex, 0], vertices[vertex, 1], vertices[vertex, 2], owners[vertex]
        for k in range(3):
            turned = matrices[part, k, 0] * x + matrices[part, k, 1] * y + matrices[part, k, 2] * z
            result[vertex, k] = turned + matrices[part, k, 3]


@kernel
def light(colours: Ints, facing: Floats, result: Floats) -> None:
    """Fill `result` [V, 3] with `colours` as lit. `facing` [V, 3] is how far each faces the light, the camera, and
    midway between them, which gives a plastic gleam."""
    for vertex in range(len(colours)):
        sun, lamp = facing[vertex, 0], max(facing[vertex, 1], 0.0)
        brightness = 0.47 + 0.08 * sun + 0.34 * max(sun, 0.0) + 0.24 * lamp
        for k in range(3):
            result[vertex, k] = min(colours[vertex, k] * brightness + 45 * max(facing[vertex, 2], 0.0) ** 16, 255.0)


@kernel
def _set_up(corners: Floats, faces: Ints, width: int, height: int) -> tuple[Floats, Ints, Ints]:
    """For the faces that show: edge functions [n, 3, 3], first and end rows [n, 2], and indices into `faces` [n].

    At a sample, edge function i is corner i's weight divided by the depth.
    """
    edges = np.empty((len(faces), 3, 3))
    rows = np.empty((len(faces), 2), np.int64)
    kept = np.empty(len(faces), np.int64)
    count = 0
    for face in range(len(faces)):
        left, right, top, bottom, behind = math.inf, -math.inf, math.inf, -math.inf, 0
        for i in range(3):
            a, b, c = faces[face, i], faces[face, (i + 1) % 3], faces[face, (i + 2) % 3]
            edges[count, i, 0] = corners[b, 1] * corners[c, 2] - corners[b, 2] * corners[c, 1]
            edges[count, i, 1] = corners[b, 2] * corners[c, 0] - corners[b, 0] * corners[c, 2]
            edges[count, i, 2] = corners[b, 0] * corners[c, 1] - corners[b, 1] * corners[c, 0]
            if corners[a, 2] < 1e-6:
                behind += 1
            else:
                x, y = corners[a, 0] / corners[a, 2], corners[a, 1] / corners[a, 2]
                left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
        if behind:
            left, right, top, bottom = 0.0, float(width), 0.0, float(height)
        volume = 0.0
        for k in range(3):
            volume += edges[count, 0, k] * corners[faces[face, 0], k]
        if behind == 3 or volume >= 0 or right < 0 or left > width or bottom < 0 or top > height:
            continue
        for i in range(3):
            for k in range(3):
                edges[count, i, k] /= volume
        rows[count, 0], rows[count, 1] = math.ceil(max(top, 0.0) - 0.5), math.ceil(min(bottom, height) - 0.5)
        kept[count] = face
        count += 1
    return edges[:count], rows[:count], kept[:count]


@kernel
def _mix(a: Linear, b: Linear, c: Linear, p: float, q: float, r: float) -> Linear:
    return p * a[0] + q * b[0] + r * c[0], p * a[1] + q * b[1] + r * c[1], p * a[2] + q * b[2] + r * c[2]


@kernel
def _at(function: Linear, column: float, row: float) -> float:
    return function[0] * (column + 0.5) + function[1] * (row + 0.5) + function[2]


@kernel
def _span(edges: tuple[Linear, Linear, Linear], row: int, width: int) -> tuple[int, int]:
    """The first and the end sample that a face covers in one row of samples."""
    left, right = 0.0, float(width)
    for slope, rise, offset in edges:
        level = rise * (row + 0.5) + offset
        crossing = -level / slope
        left = max(left, crossing if slope > 0 else 0.0)
        right = min(right, crossing if slope < 0 else 0.0 if slope == 0 and level < 0 else right)
    return (int(left + 0.5), int(right + 0.5)) if left < right else (0, 0)


@kernel
def _resolve(pixels: Ints, samples: Ints, picture: NDArray[np.uint8]) -> None:
    """Fill one band of `picture`, averaging the samples of the pixels that have them."""
    for y in range(len(picture)):
        for x in range(picture.shape[1]):
            colour = pixels[y, x]
            red, green, blue = colour >> _RED, colour >> _GREEN & 1023, colour & 1023
            if colour == _SPLIT:
                red = green = blue = 0
                for row in range(SAMPLES * y, SAMPLES * y + SAMPLES):
                    three = samples[row, 3 * x] + samples[row, 3 * x + 1] + samples[row, 3 * x + 2]
                    red, green, blue = red + (three >> _RED), green + (three >> _GREEN & 1023), blue + (three & 1023)
                red, green, blue = red // SAMPLES**2, green // SAMPLES**2, blue // SAMPLES**2
            picture[y, x, 0], picture[y, x, 1], picture[y, x, 2] = red, green, blue


@kernel
def paint(
    corners: Floats, colours: Floats, faces: Ints, kinds: Ints, background: Ints, picture: NDArray[np.uint8]
) -> None:
    """Fill `picture` [height, width, 3] with `faces` [F, 3] of `corners` [V, 3], in samples, and `colours` [V, 3].

    GROUND faces cover what came before, SHADOW faces darken it once, and SOLID faces hide each other by depth.
    """
    width, height = SAMPLES * picture.shape[1], SAMPLES * picture.shape[0]
    edges, rows, kept = _set_up(corners, faces, width, height)
    pixels = np.empty((_BAND, picture.shape[1]), np.int32)
    samples = np.empty((SAMPLES * _BAND, width), np.int32)
    nearness = np.empty(samples.shape, np.float32)  # 1 / depth; 0 on the ground, -1 in shadow
    for top in range(0, height, SAMPLES * _BAND):
        bottom = min(top + SAMPLES * _BAND, height)
        pixels.fill(background[0] << _RED | background[1] << _GREEN | background[2])
        for index in range(len(kept)):
            if rows[index, 0] >= bottom or rows[index, 1] <= top:
                continue
            kind = kinds[kept[index]]
            a, b, c = faces[kept[index], 0], faces[kept[index], 1], faces[kept[index], 2]
            flat = int(colours[a, 0]) << _RED | int(colours[a, 1]) << _GREEN | int(colours[a, 2])
            # Tuples stay in registers, where arrays would be read again for every sample.
            u = edges[index, 0, 0], edges[index, 0, 1], edges[index, 0, 2]
            v = edges[index, 1, 0], edges[index, 1, 1], edges[index, 1, 2]
            w = edges[index, 2, 0], edges[index, 2, 1], edges[index, 2, 2]
            near = _mix(u, v, w, 1.0, 1.0, 1.0)
            red = _mix(u, v, w, colours[a, 0], colours[b, 0], colours[c, 0])
            green = _mix(u, v, w, colours[a, 1], colours[b, 1], colours[c, 1])
            blue = _mix(u, v, w, colours[a, 2], colours[b, 2], colours[c, 2])
            first = end = 0  # the pixels of this row that a GROUND face covers whole
            for row in range(max(rows[index, 0], top), min(rows[index, 1], bottom)):
                start, stop = _span((u, v, w), row, width)
                # Unsigned indices spare numba the test for negative ones.
                line = np.uint64(row - top)
                y, left, right = line // _SIDE, np.uint64(start), np.uint64(stop)
                if kind == GROUND and row % SAMPLES == 0:
                    low_start, low_stop = _span((u, v, w), row + SAMPLES - 1, width)
                    first, end = (max(start, low_start) + SAMPLES - 1) // SAMPLES, min(stop, low_stop) // SAMPLES
                    pixels[y, first:end] = flat
                x = left // _SIDE
                while _SIDE * x < right:
                    if first <= np.int64(x) < end:
                        x = np.uint64(end)
                        continue
                    if pixels[y, x] != _SPLIT:
                        for i in range(_SIDE * y, _SIDE * y + _SIDE):
                            for j in range(_SIDE * x, _SIDE * x + _SIDE):
                                samples[i, j], nearness[i, j] = pixels[y, x], 0
                        pixels[y, x] = _SPLIT
                    if kind == GROUND:
                        for j in range(max(_SIDE * x, left), min(_SIDE * x + _SIDE, right)):
                            samples[line, j] = flat
                    x += np.uint64(1)
                if kind == SHADOW:
                    for column in range(left, right):
                        if nearness[line, column] == 0:
                            nearness[line, column] = -1
                            lit = samples[line, column]
                            samples[line, column] = (lit >> 1 & 0x7F1FC7F) + (lit >> 3 & 0x1F07C1F)  # 5/8 of each
                elif kind == SOLID:
                    for column in range(left, right):
                        here = _at(near, column, row)
                        if here > nearness[line, column]:
                            nearness[line, column], depth = here, 1 / here
                            samples[line, column] = (
                                (int(_at(red, column, row) * depth + 0.5) & 255) << _RED
                                | (int(_at(green, column, row) * depth + 0.5) & 255) << _GREEN
                                | int(_at(blue, column, row) * depth + 0.5) & 255
                            )
        _resolve(pixels, samples, picture[top // SAMPLES : bottom // SAMPLES])
