"""Coloured triangle meshes, which both the software renderer and the window draw."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.assets import asset

Colour: TypeAlias = tuple[int, int, int]  # red, green, blue, from 0 to 255


class Mesh(NamedTuple):
    vertices: Floats  # [V, 3] m
    normals: Floats  # [V, 3]
    colours: Ints  # [V, 3] the same at the three corners of a face
    faces: Ints  # [F, 3] anticlockwise from outside


def merged(meshes: Iterable[Mesh]) -> Mesh:
    vertices, normals, colours, faces = zip(*meshes, strict=True)
    firsts = np.cumsum([0, *map(len, vertices[:-1])])
    renumbered = [own + first for own, first in zip(faces, firsts, strict=True)]
    return Mesh(np.concatenate(vertices), np.concatenate(normals), np.concatenate(colours), np.concatenate(renumbered))


def patch(outline: ArrayLike, colour: Colour, height: float = 0.0) -> Mesh:
    """A level convex polygon, from its corners [n, 2] in anticlockwise order."""
    corners = np.asarray(outline, float)
    count = len(corners)
    fan = np.array([(0, corner, corner + 1) for corner in range(1, count - 1)])
    vertices = np.column_stack([corners, np.full(count, height)])
    return Mesh(vertices, np.tile([0.0, 0.0, 1.0], (count, 1)), np.tile(colour, (count, 1)), fan)


def circle(radius: float, sides: int = 32) -> Floats:
    """[sides, 2] points round the origin."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def read_looks(model: str, team: Colour = (0, 0, 0)) -> dict[str, Mesh]:
    """The rigid parts of one of the models that scripts/make_looks.py writes, in this team's colour."""
    materials = {}
    for entry in asset("looks", "looks.mtl").read_text().split("newmtl")[1:]:
        name, _, *shares = entry.split()
        materials[name] = team if name == "team" else tuple(round(255 * float(share)) for share in shares)
    parts, first = {}, 1
    for block in asset("looks", f"{model}.obj").read_text().split("\no ")[1:]:
        part, *shapes = block.split("\nusemtl ")
        pieces = []
        for shape in shapes:
            material, *rows = (line.split() for line in shape.splitlines())
            vertices = np.array([row[1:] for row in rows if row[0] == "v"], float)
            faces = np.array([row[1:] for row in rows if row[0] == "f"], int) - first
            first += len(vertices)
            colours = np.tile(materials[material[0]], (len(vertices), 1))
            pieces.append(Mesh(vertices, _smooth_normals(vertices, faces), colours, faces))
        parts[part] = merged(pieces)
    return parts


def _smooth_normals(vertices: Floats, faces: Ints) -> Floats:
    a, b, c = vertices[faces.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, faces, np.cross(b - a, c - a)[:, None])
    return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
