"""Plane geometry for kernels.

Units are SI and radians. The field frame has its origin on the centre spot, +x towards the attacked goal and +y to
the attackers' left; headings run anticlockwise from +x. A name ending in `_local` is in a robot's own frame (+x ahead,
+y left). Inside kernels a point is a complex number, so that multiplying by `unit(angle)` turns it.
"""

import math
from typing import Any

import numpy as np

from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.kernel import kernel


@kernel
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def wrap(angle: float) -> float:
    """The same angle in [-pi, pi)."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@kernel
def unit(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


@kernel
def bearing(vector: complex) -> float:
    return math.atan2(vector.imag, vector.real)


@kernel
def length(vector: complex) -> float:
    """abs(), without the guard against overflow that makes it several times slower."""
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@kernel
def direction(vector: complex) -> complex:
    """The unit vector along `vector`; +x for a zero vector."""
    size = length(vector)
    return vector * (1.0 / size) if size > 1e-12 else complex(1.0, 0.0)


@kernel
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@kernel
def cross(a: complex, b: complex) -> float:
    """Positive when `b` points to the left of `a`."""
    return a.real * b.imag - a.imag * b.real


@kernel
def ease(progress: float) -> float:
    """Rises from 0 to 1 with no jump in speed."""
    u = clip(progress, 0.0, 1.0)
    return u * u * (3.0 - 2.0 * u)


@kernel
def stopping_place(position: Any, velocity: Any) -> Any:
    """Where a rolling ball comes to rest. It takes complex numbers, or arrays of them."""
    return position + velocity * (np.sqrt(velocity.real**2 + velocity.imag**2) / (2 * BALL_SLOWING))
