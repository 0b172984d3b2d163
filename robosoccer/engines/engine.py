"""The interface that both engines share: physics only, no rules."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.state import Command, Placement, State


class Bodies(NamedTuple):
    """One world as it is this instant, for drawing. Engines without joints leave out the last three."""

    time: float
    poses: Floats  # [R, 3]
    ball: Floats  # [3]
    torsos: Floats | None = None  # [R, 7] position and xyzw quaternion
    joints: Floats | None = None  # [R, 12] rad
    ball_orientation: Floats | None = None  # [4] xyzw


class Engine(Protocol):
    state: State
    strides: Records  # [W, R] the footstep that each robot is taking

    def place(self, worlds: Ints, seeds: Ints, placement: Placement) -> None:
        """Begin afresh in `worlds` [n], with every robot standing. `seeds` [n] feed whatever is random."""

    def stand_up(self, world: int, robot: int, pose: Floats) -> None:
        """Put one robot on its feet at `pose` [3]. Only the referee does this."""

    def step(self, command: Command, active: Bools, on_frame: Callable[[], None] | None = None) -> None:
        """Advance the `active` [W] worlds by one tick. `on_frame` is called at each finer frame inside the tick."""

    def bodies(self, world: int) -> Bodies: ...

    def close(self) -> None: ...


def make_engine(name: str, worlds: int, robots: int, goal_line: float | None, calibration: str = "") -> Engine:
    """`goal_line` is the x of the attacked goal in m, or None for a field without goals."""
    if name == "bullet":
        from robosoccer.engines.bullet.engine import BulletEngine

        return BulletEngine(worlds, robots, goal_line)
    from robosoccer.engines.planar.calibration import stored_calibration
    from robosoccer.engines.planar.engine import PlanarEngine

    return PlanarEngine(worlds, robots, goal_line, stored_calibration(calibration))
