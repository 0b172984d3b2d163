"""A compiled triangle painter, for pictures without a display.

Corners come as (column * depth, row * depth, depth). In those coordinates each edge of a triangle is a linear
function of the pixel even when a corner is behind the camera, so nothing has to be clipped (Olano and Greer, 1997).
The picture is painted in bands that fit the processor's cache, with several samples to a pixel.
"""

import math

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.kernel import kernel

SAMPLES = 3  # along each side of a pixel
GROUND, SHADOW, SOLID = range(3)  # the kinds of triangle, in the order in which they must come

_BAND = 6  # rows of pixels
# A sample keeps red, green and blue in 10 bits each, so that three samples add up in one addition.
_RED, _GREEN = 20, 10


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
def _resolve(samples: Ints, sums: Ints, pixels: NDArray[np.uint8]) -> None:
    """Average three rows of `samples` into one row of `pixels` [width, 3]."""
    first, second, third = samples[0], samples[1], samples[2]
    for x in range(len(sums)):
        sums[x] = first[x] + second[x] + third[x]
    for x in range(len(pixels)):
        a, b, c = sums[3 * x], sums[3 * x + 1], sums[3 * x + 2]
        # 7282 / 65536 is a ninth.
        pixels[x, 0] = ((a >> _RED) + (b >> _RED) + (c >> _RED)) * 7282 >> 16
        pixels[x, 1] = ((a >> _GREEN & 1023) + (b >> _GREEN & 1023) + (c >> _GREEN & 1023)) * 7282 >> 16
        pixels[x, 2] = ((a & 1023) + (b & 1023) + (c & 1023)) * 7282 >> 16


@kernel
def paint(
    corners: Floats, colours: Floats, faces: Ints, kinds: Ints, background: Ints, picture: NDArray[np.uint8]
) -> None:
    """Fill `picture` [height, width, 3] with `faces` [F, 3] of `corners` [V, 3], in samples, and `colours` [V, 3].

    GROUND faces cover what came before, SHADOW faces darken it once, and SOLID faces hide each other by depth.
    """
    width, height = SAMPLES * picture.shape[1], SAMPLES * picture.shape[0]
    edges, rows, kept = _set_up(corners, faces, width, height)
    samples = np.empty((SAMPLES * _BAND, width), np.uint32)
    nearness = np.empty((SAMPLES * _BAND, width), np.float32)  # 1 / depth; 0 on the ground, -1 in shadow
    sums = np.empty(width, np.uint32)
    for top in range(0, height, SAMPLES * _BAND):
        bottom = min(top + SAMPLES * _BAND, height)
        samples.fill(background[0] << _RED | background[1] << _GREEN | background[2])
        nearness.fill(0)
        for index in range(len(kept)):
            if rows[index, 0] >= bottom or rows[index, 1] <= top:
                continue
            kind = kinds[kept[index]]
            a, b, c = faces[kept[index], 0], faces[kept[index], 1], faces[kept[index], 2]
            flat = np.uint32(int(colours[a, 0]) << _RED | int(colours[a, 1]) << _GREEN | int(colours[a, 2]))
            for row in range(max(rows[index, 0], top), min(rows[index, 1], bottom)):
                left, right = 0.0, float(width)
                for i in range(3):
                    slope, level = edges[index, i, 0], edges[index, i, 1] * (row + 0.5) + edges[index, i, 2]
                    if slope > 0:
                        left = max(left, -level / slope)
                    elif slope < 0:
                        right = min(right, -level / slope)
                    elif level < 0:
                        right = 0.0
                if left >= right:
                    continue
                # Unsigned indices spare numba the test for negative ones, which lets it vectorise.
                y, start, stop = np.uint64(row - top), np.uint64(left + 0.5), np.uint64(right + 0.5)
                if kind == GROUND:
                    for x in range(start, stop):
                        samples[y, x] = flat
                elif kind == SHADOW:
                    for x in range(start, stop):
                        if nearness[y, x] == 0:
                            nearness[y, x] = -1
                            samples[y, x] = (samples[y, x] >> 1 & 0x7F1FC7F) + (samples[y, x] >> 3 & 0x1F07C1F)
                else:
                    for x in range(start, stop):
                        u = edges[index, 0, 0] * (x + 0.5) + edges[index, 0, 1] * (row + 0.5) + edges[index, 0, 2]
                        v = edges[index, 1, 0] * (x + 0.5) + edges[index, 1, 1] * (row + 0.5) + edges[index, 1, 2]
                        w = edges[index, 2, 0] * (x + 0.5) + edges[index, 2, 1] * (row + 0.5) + edges[index, 2, 2]
                        if u + v + w > nearness[y, x]:
                            nearness[y, x] = u + v + w
                            depth, sample = 1 / (u + v + w), 0
                            for k in range(3):
                                blend = (u * colours[a, k] + v * colours[b, k] + w * colours[c, k]) * depth
                                sample = sample << _GREEN | int(blend + 0.5) & 255
                            samples[y, x] = sample
        for row in range(top, bottom, SAMPLES):
            _resolve(samples[row - top : row - top + SAMPLES], sums, picture[row // SAMPLES])
