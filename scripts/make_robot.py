"""Write assets/robot/nao.urdf, the robot that PyBullet simulates, from the figures in robosoccer.core.nao.

It has collision shapes only; scripts/make_looks.py makes what is drawn. Refit the twin after a change.
"""

from collections.abc import Iterable, Iterator
from xml.etree import ElementTree as xml

import numpy as np

from robosoccer.core import nao
from robosoccer.core.assets import asset

# Not the NAO's (100 to 400): with it the solver converges in 15 iterations instead of 50. It adds no outside force.
EXTRA_FOOT_INERTIA = 5000  # kg mm^2

Shape = tuple[str, dict[str, object], nao.Vector]  # kind, size, centre

UPPER_BODY_SHAPES: list[Shape] = [
    ("box", {"size": (0.1, 0.14, 0.2)}, (0, 0, 0.02)),
    ("sphere", {"radius": 0.062}, (0, 0, 0.18)),
    ("box", {"size": (0.05, 0.05, 0.24)}, (0, 0.108, 0)),
    ("box", {"size": (0.05, 0.05, 0.24)}, (0, -0.108, 0)),
]
UPPER_BODY_MOTOR = nao.Motor((0, 1, 0), (-2, 2), 1.5, 8)


def add(parent: xml.Element, tag: str, **values: object) -> xml.Element:
    def text(value: object) -> str:
        return value if isinstance(value, str) else " ".join(f"{number + 0:.6g}" for number in np.atleast_1d(value))

    return xml.SubElement(parent, tag, {key: text(value) for key, value in values.items()})


def add_link(robot: xml.Element, link: nao.Link, shapes: Iterable[Shape] = ()) -> None:
    element = add(robot, "link", name=link.name)
    inertial = add(element, "inertial")
    add(inertial, "origin", xyz=link.centre)
    add(inertial, "mass", value=link.mass)
    xx, yy, zz = np.multiply(link.inertia, 1e-6)
    add(inertial, "inertia", ixx=xx, iyy=yy, izz=zz, ixy=0, ixz=0, iyz=0)
    for kind, size, centre in shapes:
        collision = add(element, "collision")
        add(collision, "origin", xyz=centre)
        add(add(collision, "geometry"), kind, **size)


def add_joint(robot: xml.Element, parent: str, link: nao.Link, motor: nao.Motor) -> None:
    joint = add(robot, "joint", name=f"{link.name}Joint", type="revolute")
    add(joint, "parent", link=parent)
    add(joint, "child", link=link.name)
    add(joint, "origin", xyz=link.origin)
    add(joint, "axis", xyz=motor.axis)
    add(joint, "limit", lower=motor.limits[0], upper=motor.limits[1], effort=motor.torque, velocity=motor.speed)


def on_side(link: nao.Link, side: str) -> nao.Link:
    mirror = (1, -1 if side == "R" else 1, 1)
    origin, centre = tuple(np.multiply(link.origin, mirror)), tuple(np.multiply(link.centre, mirror))
    return link._replace(name=side + link.name, origin=origin, centre=centre)


def upper_body_chains() -> Iterator[list[nao.Link]]:
    for side, chain in (("", nao.HEAD), ("L", nao.ARM), ("R", nao.ARM)):
        yield [on_side(link, side) for link in chain]


def rigid_upper_body() -> nao.Link:
    """Torso, head and arms as one link. Twelve joints that only hold still would more than double the cost."""
    links, centres = [nao.TORSO], [np.array(nao.TORSO.centre)]
    for chain in upper_body_chains():
        links += chain
        centres += list(np.cumsum([link.origin for link in chain], axis=0) + [link.centre for link in chain])
    masses = np.array([link.mass for link in links])
    centre = masses @ centres / masses.sum()
    squares = (np.array(centres) - centre) ** 2
    parallel_axes = 1e6 * masses @ (squares.sum(axis=1, keepdims=True) - squares)
    inertia = np.sum([link.inertia for link in links], axis=0) + parallel_axes
    return nao.TORSO._replace(mass=masses.sum(), centre=tuple(centre), inertia=tuple(inertia))


def add_leg(robot: xml.Element, side: str, extra_foot_inertia: float) -> None:
    sign, parent = (1 if side == "L" else -1), nao.TORSO.name
    limb: Shape = ("box", {"size": (0.07, 0.07, 0.09)}, (0, 0, -0.05))
    sole = (nao.TOE - nao.FOOT_LENGTH / 2, sign * nao.FOOT_OUTSET, nao.FOOT_HEIGHT / 2 - nao.ANKLE_HEIGHT)
    foot: Shape = ("box", {"size": (nao.FOOT_LENGTH, nao.FOOT_WIDTH, nao.FOOT_HEIGHT)}, sole)
    shapes = {"HipPitch": [limb], "KneePitch": [limb], "AnkleRoll": [foot]}
    for left, motor in zip(nao.LEG, nao.LEG_MOTORS, strict=True):
        link = on_side(left, side)
        if left.name == "AnkleRoll":
            link = link._replace(inertia=tuple(np.add(link.inertia, extra_foot_inertia)))
        if side == "R":
            low, high = motor.limits
            limits = (-high, -low) if "Roll" in left.name else (low, high)
            motor = motor._replace(axis=tuple(np.multiply(motor.axis, (1, 1, -1))), limits=limits)
        add_link(robot, link, shapes.get(left.name, ()))
        add_joint(robot, parent, link, motor)
        parent = link.name


def urdf(moving_upper_body: bool = False) -> str:
    """The model. With `moving_upper_body`, the plain 24-joint one that the benchmark compares ours with."""
    robot = xml.Element("robot", name="nao")
    add_link(robot, nao.TORSO if moving_upper_body else rigid_upper_body(), UPPER_BODY_SHAPES)
    for side in "LR":
        add_leg(robot, side, 0 if moving_upper_body else EXTRA_FOOT_INERTIA)
    for chain in upper_body_chains() if moving_upper_body else ():
        for parent, link in zip([nao.TORSO, *chain], chain, strict=False):
            add_link(robot, link)
            add_joint(robot, parent.name, link, UPPER_BODY_MOTOR)
    xml.indent(robot)  # PyBullet cannot read lines longer than 8191 characters
    return xml.tostring(robot, encoding="unicode") + "\n"


if __name__ == "__main__":
    path = asset("robot", "nao.urdf")
    path.parent.mkdir(exist_ok=True)
    path.write_text(urdf(), encoding="utf-8")
    print(f"wrote {path}")
