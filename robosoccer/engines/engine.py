"""The interface that both engines share: physics only, no rules."""

from collections.abc import Callable
from typing import Protocol

from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.state import Bodies, Command, Placement, State


class Engine(Protocol):
    state: State
    strides: Records  # [W, R] the footstep that each robot is taking

    def place(self, worlds: Ints, seeds: Ints, placement: Placement) -> None:
        """Begin afresh in `worlds` [n], with every robot standing. `seeds` [n] feed whatever is random."""

    def move_robots(self, moved: Bools, poses: Floats) -> None:
        """Stand the `moved` [W, R] robots at their `poses` [W, R, 3]. Only the referee does this."""

    def move_balls(self, moved: Bools, spots: Floats) -> None:
        """Lay the `moved` [W] balls on their `spots` [W, 2], still and untouched. Only the referee does this."""

    def step(self, command: Command, active: Bools, on_frame: Callable[[], None] | None = None) -> None:
        """Advance the `active` [W] worlds by one tick. `on_frame` is called at each finer frame inside the tick."""

    def bodies(self, world: int) -> Bodies: ...

    def close(self) -> None: ...


def make_engine(name: str, worlds: int, robots: int, goal_lines: tuple[float, ...], calibration: str = "") -> Engine:
    """`goal_lines` has the x of each goal in m: none, one or two."""
    if name == "bullet":
        from robosoccer.engines.bullet.engine import BulletEngine

        return BulletEngine(worlds, robots, goal_lines)
    from robosoccer.engines.planar.calibration import stored_calibration
    from robosoccer.engines.planar.engine import PlanarEngine

    return PlanarEngine(worlds, robots, goal_lines, stored_calibration(calibration))
