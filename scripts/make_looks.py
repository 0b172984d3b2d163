"""Generate assets/looks/: how the NAO, the goals and the ball are drawn. None of it takes part in the physics.

    python scripts/make_looks.py [FOLDER]

Each model is a Wavefront OBJ file with one object for each rigid part, in that part's own frame. The lines and the
grass depend on the game's settings, so `robosoccer.viewer.render.ground` lays them out when a game is drawn.
"""

import argparse
import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from robosoccer.core import field, nao
from robosoccer.core.assets import asset
from robosoccer.viewer.render.arms import SHOULDER, UPPER_ARM

MATERIALS = {
    "shell": (0.95, 0.95, 0.96),
    "joint": (0.50, 0.53, 0.57),
    "dark": (0.08, 0.09, 0.11),
    "light": (0.25, 0.80, 1.00),
    "net": (0.80, 0.83, 0.85),
    "team": (0.15, 0.42, 0.92),  # the viewer puts each robot's own colour in its place
}
X, Y, Z = np.eye(3)


class Shape(NamedTuple):
    material: str
    vertices: np.ndarray  # [n, 3] m
    faces: np.ndarray  # [m, 3] anticlockwise from outside; faces that share a vertex are shaded as one smooth surface


def loft(material, rings, sides=12, squareness=2.0, at=(0, 0, 0), axis=Z):
    """A skin over cross-sections (height, forward shift, half depth, half width), listed upwards along `axis`.

    Sections are ellipses at squareness 2 and rounded rectangles above it. A section given twice makes a sharp edge.
    """
    angles = np.arange(sides) * 2 * np.pi / sides
    outline = np.column_stack([np.cos(angles), np.sin(angles)])
    outline /= np.linalg.norm(outline, squareness, axis=1, keepdims=True)
    vertices, loops = [], []
    for height, shift, depth, width in rings:
        points = outline * (depth, width) if depth else [(0, 0)]
        loops.append(len(vertices) + np.arange(sides) % len(points))
        vertices += [(x + shift, y, height) for x, y in points]
    faces = []
    for (below, low), (above, high) in itertools.pairwise(zip(rings, loops, strict=True)):
        for a, b in zip(range(sides), np.roll(range(sides), -1), strict=True) if below != above else ():
            faces += [face for face in ((low[a], low[b], high[b]), (low[a], high[b], high[a])) if len(set(face)) == 3]
    up = np.array(axis) / np.linalg.norm(axis)
    side = np.cross(up, X if abs(up[0]) < 0.6 else -Z)
    side /= np.linalg.norm(side)
    return Shape(material, np.array(vertices) @ [np.cross(side, up), side, up] + at, np.array(faces))


def blob(material, at, radii, sides=10, layers=6, squareness=2.0):
    """An ellipsoid."""
    heights = -np.cos(np.linspace(0, np.pi, layers + 1))
    girths = np.sqrt(1 - heights**2)
    rings = [(radii[2] * z, 0, radii[0] * r, radii[1] * r) for z, r in zip(heights, girths, strict=True)]
    return loft(material, rings, sides, squareness, at)


def button(material, at, axis, radius, height, sides=10):
    """A low dome that stands on `at`."""
    rings = [(0, 0, radius, radius), (0.75 * height, 0, 0.9 * radius, 0.9 * radius), (height, 0, 0, 0)]
    return loft(material, rings, sides, at=at, axis=axis)


def rod(material, start, end, radius, sides=12, capped=False):
    span = np.subtract(end, start)
    rings = [(0, 0, radius, radius), (np.linalg.norm(span), 0, radius, radius)]
    if capped:
        rings = [(0, 0, 0, 0), rings[0], *rings, rings[1], (rings[1][0], 0, 0, 0)]
    return loft(material, rings, sides, at=start, axis=span)


def mirrored(shapes):
    return [Shape(shape.material, shape.vertices * (1, -1, 1), shape.faces[:, ::-1]) for shape in shapes]


def head():
    middle = np.array([0.004, 0, 0.183])
    skull = [
        (-0.052, 0.012, 0, 0),
        (-0.047, 0.010, 0.030, 0.032),
        (-0.034, 0.005, 0.048, 0.052),
        (-0.014, 0.001, 0.057, 0.062),
        (0.008, 0, 0.058, 0.063),
        (0.028, -0.001, 0.051, 0.056),
        (0.044, -0.002, 0.037, 0.041),
        (0.053, -0.003, 0.019, 0.021),
        (0.056, -0.003, 0, 0),
    ]
    eye, gaze = middle + np.array([0.051, 0.027, -0.003]), np.array([0.95, 0.31, 0])
    ear = middle + np.array([-0.004, 0.052, 0])
    side = [
        button("light", eye, gaze, 0.0135, 0.006),
        button("dark", eye + 0.004 * gaze, gaze, 0.007, 0.004, sides=8),
        button("shell", ear, Y, 0.039, 0.017, sides=14),
        button("light", ear + 0.012 * Y, Y, 0.030, 0.006, sides=14),
        button("joint", ear + 0.015 * Y, Y, 0.024, 0.006, sides=14),
    ]
    return [
        loft("shell", skull, sides=18, squareness=2.3, at=middle),
        blob("team", middle + np.array([-0.006, 0, 0.027]), (0.054, 0.030, 0.034), sides=12, squareness=2.6),
        button("dark", middle + np.array([0.052, 0, 0.021]), (1, 0, 0.3), 0.004, 0.004, sides=6),  # the cameras
        blob("dark", middle + np.array([0.052, 0, -0.033]), (0.004, 0.008, 0.003), sides=6, layers=3),
        rod("joint", (0, 0, 0.11), (0, 0, 0.145), 0.021, sides=8),
        *side,
        *mirrored(side),
    ]


def shoulder():
    centre = np.subtract(SHOULDER, 0.005 * Y)
    cap = [(0.038 * np.sin(angle), 0, *[round(0.038 * np.cos(angle), 6)] * 2) for angle in np.linspace(0, np.pi / 2, 5)]
    return [
        rod("joint", (0, 0.05, 0.092), (0, 0.09, 0.096), 0.022, sides=8),
        blob("shell", centre, (0.034, 0.034, 0.034)),
        loft("team", cap, at=centre, axis=(0, 0.55, 0.83)),
    ]


def left_arm():
    """The upper arm and the forearm, hanging from the shoulder and from the elbow."""
    upper = [(0.002, 0, 0.018, 0.018), (0.025, 0, 0.025, 0.023), (0.085, 0, 0.028, 0.025)]
    fore = [
        (-0.092, 0.012, 0, 0),
        (-0.086, 0.012, 0.019, 0.016),
        (-0.045, 0.007, 0.029, 0.025),
        (-0.018, 0.002, 0.027, 0.024),
        (-0.006, 0, 0.016, 0.016),
    ]
    fingers = [
        blob("joint", (x, y, -0.104), (0.007, 0.007, 0.021), sides=5, layers=3)
        for x, y in ((0.004, 0.005), (0.019, 0.005), (0.020, -0.008))
    ]
    elbow = blob("joint", (0, 0, 0), (0.021, 0.021, 0.019), sides=8, layers=4)
    return {
        "UpperArm": [loft("shell", upper, sides=10, at=(0, 0, -UPPER_ARM))],
        "Forearm": [elbow, loft("shell", fore, sides=10), *fingers],
    }


def torso():
    jersey = [
        (-0.022, 0, 0, 0),
        (-0.020, 0, 0.044, 0.050),
        (0.015, 0.002, 0.052, 0.058),
        (0.055, 0.003, 0.060, 0.070),
        (0.090, 0, 0.056, 0.073),
        (0.113, -0.003, 0.042, 0.060),
        (0.123, -0.003, 0, 0),
    ]
    pelvis = [(-0.098, 0, 0, 0), (-0.090, 0, 0.026, 0.014), (-0.058, 0, 0.042, 0.046), (-0.036, 0, 0.040, 0.048)]
    return [
        loft("team", jersey, sides=16, squareness=2.6),
        button("shell", (0.060, 0, 0.062), X, 0.017, 0.007),
        button("light", (0.064, 0, 0.062), X, 0.010, 0.006),
        loft("joint", [(-0.045, 0, 0.036, 0.042), (-0.015, 0, 0.038, 0.044)], squareness=2.6),
        loft("shell", [*pelvis, (-0.034, 0, 0, 0)], squareness=2.6),
        *head(),
        *shoulder(),
        *mirrored(shoulder()),
    ]


def left_leg():
    """The shapes that each joint of the left leg moves, by the joint's name."""
    thigh = [
        (-0.094, 0.004, 0, 0),
        (-0.086, 0.004, 0.030, 0.032),
        (-0.050, 0.006, 0.040, 0.039),
        (-0.012, 0.004, 0.041, 0.039),
        (0.012, 0.002, 0.028, 0.030),
        (0.018, 0, 0, 0),
    ]
    shin = [
        (-0.098, 0, 0, 0),
        (-0.096, 0, 0.040, 0.040),
        (-0.070, 0, 0.042, 0.041),
        (-0.036, 0.002, 0.037, 0.037),
        (-0.010, 0.005, 0.029, 0.031),
        (-0.006, 0.005, 0, 0),
    ]
    floor, middle = -nao.ANKLE_HEIGHT, nao.TOE - nao.FOOT_LENGTH / 2
    outline = (middle, nao.FOOT_LENGTH / 2, nao.FOOT_WIDTH / 2)
    sole = [(floor, middle, 0, 0), (floor, *outline), (floor, *outline), (floor + 0.008, *outline)]
    shoe = [
        (floor + 0.008, *outline),
        (floor + 0.020, middle - 0.001, 0.072, 0.036),
        (floor + nao.FOOT_HEIGHT, middle - 0.008, 0.056, 0.031),
        (floor + 0.042, 0, 0.032, 0.025),
        (floor + 0.044, 0, 0, 0),
    ]
    outset = (0, nao.FOOT_OUTSET, 0)
    return {
        "HipRoll": [blob("joint", (0, -0.002, 0.020), (0.025, 0.025, 0.025), sides=8, layers=5)],
        "HipPitch": [loft("shell", thigh, squareness=2.6)],
        "KneePitch": [
            rod("joint", (0, -0.037, 0), (0, 0.037, 0), 0.024, sides=10, capped=True),
            blob("shell", (0.024, 0, -0.004), (0.017, 0.026, 0.028), sides=8, layers=4),
            loft("shell", shin, squareness=2.6),
        ],
        "AnklePitch": [rod("joint", (0, -0.042, 0), (0, 0.042, 0), 0.019, sides=10, capped=True)],
        "AnkleRoll": [
            loft("joint", sole, sides=16, squareness=3.5, at=outset),
            loft("shell", shoe, sides=16, squareness=3.5, at=outset),
            blob("team", (0.046, nao.FOOT_OUTSET, floor + 0.029), (0.030, 0.021, 0.009), sides=10, layers=4),
        ],
    }


def robot():
    limbs = left_leg() | left_arm()
    left = {f"L{name}": shapes for name, shapes in limbs.items()}
    return {"Torso": torso(), **left, **{f"R{name}": mirrored(shapes) for name, shapes in limbs.items()}}


def goal():
    """The goal at +x, with its origin at the middle of the goal line."""
    front, back, side = field.POST_SETBACK, field.GOAL_DEPTH, field.POST_Y
    top = field.GOAL_HEIGHT + field.POST_RADIUS
    post = [
        rod("shell", (front, side, 0), (front, side, top), field.POST_RADIUS),
        blob("shell", (front, side, top), [field.POST_RADIUS] * 3, sides=12),
        rod("shell", (back, side, 0), (back, side, top), 0.012, sides=6),
        *(rod("shell", (front, side, z), (back, side, z), 0.012, sides=6) for z in (0.012, top)),
    ]
    bars = [rod("shell", (back, -side, z), (back, side, z), 0.012, sides=6) for z in (0.012, top)]
    xs, ys, zs = (np.linspace(*span)[1:-1] for span in ((front, back, 7), (-side, side, 21), (0, top, 12)))
    paths = [[(front, y, top), (back, y, top), (back, y, 0)] for y in ys]
    paths += [[(x, -side, 0), (x, -side, top), (x, side, top), (x, side, 0)] for x in xs]
    paths += [[(front, -side, z), (back, -side, z), (back, side, z), (front, side, z)] for z in zs]
    net = [rod("net", start, end, 0.0025, sides=3) for path in paths for start, end in itertools.pairwise(path)]
    crossbar = rod("shell", (front, -side, top), (front, side, top), field.POST_RADIUS)
    return {"Goal": [*post, *mirrored(post), crossbar, *bars, *net]}


def ball():
    """Twelve black pentagons among twenty white hexagons: an icosahedron with its corners cut off."""
    golden = (1 + 5**0.5) / 2
    corners = np.array([np.roll((0, a, b * golden), turn) for a in (-1, 1) for b in (-1, 1) for turn in range(3)])
    edges = [(a, b) for a, b in itertools.permutations(corners, 2) if np.linalg.norm(a - b) < 2.1]
    hexagons = corners[ConvexHull(corners).simplices].mean(axis=1)
    points = np.array([*corners, *sorted(map(tuple, hexagons.round(9))), *((2 * a + b) / 3 for a, b in edges)])
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    patches = {"dark": [], "shell": []}
    for centre in range(32):
        rim = 32 + np.argsort(-points[32:] @ points[centre])[: 5 if centre < 12 else 6]
        for a, b in itertools.permutations(sorted(rim), 2):
            if points[a] @ points[b] > 0.9 and np.linalg.det(points[[centre, a, b]]) > 0:
                patches["dark" if centre < 12 else "shell"].append((centre, a, b))
    return {"Ball": [Shape(name, points * field.BALL_RADIUS, np.array(faces)) for name, faces in patches.items()]}


def obj_text(parts):
    lines, count = ["# Generated by scripts/make_looks.py. Metres; z is up.", "mtllib looks.mtl"], 1
    for name, shapes in parts.items():
        lines.append(f"o {name}")
        for shape in shapes:
            lines.append(f"usemtl {shape.material}")
            lines += ["v {:g} {:g} {:g}".format(*vertex) for vertex in shape.vertices.round(7).round(4) + 0.0]
            lines += ["f {} {} {}".format(*face) for face in shape.faces + count]
            count += len(shape.vertices)
    return "\n".join(lines) + "\n"


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    colours = ("newmtl {}\nKd {} {} {}\n".format(name, *colour) for name, colour in MATERIALS.items())
    (folder / "looks.mtl").write_text("".join(colours))
    for name, parts in {"nao": robot(), "goal": goal(), "ball": ball()}.items():
        (folder / f"{name}.obj").write_text(obj_text(parts))
        print(f"{name}.obj: {sum(len(shape.faces) for shapes in parts.values() for shape in shapes)} triangles")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=asset("looks"))
    main(parser.parse_args().folder)
