"""The planar engine's parameters, as fitted from the bullet engine and stored in the assets."""

import ast
import hashlib
from pathlib import Path
from typing import TypeGuard

import numpy as np

from robosoccer.core.arrays import Records
from robosoccer.core.assets import asset
from robosoccer.core.settings import Settings
from robosoccer.engines import gait

CALIBRATION_FILE = asset("calibration.json")
KICK_RANGES = np.linspace(gait.MIN_KICK_RANGE, gait.MAX_KICK_RANGE, 13)  # m asked for
STEP_FEATURES = 10  # see walk.describe_step

_PACKAGE = Path(__file__).resolve().parents[2]
_PHYSICS_SOURCES = (
    "core/field.py",
    "core/nao.py",
    "engines/gait.py",
    "engines/footsteps.py",
    "engines/bullet/engine.py",
    "engines/bullet/legs.py",
    "engines/bullet/tuning.py",
    "engines/bullet/walk.py",
    "engines/bullet/world.py",
)


class Calibration(Settings):
    physics: str
    """`physics_hash()` at the time of the fit."""
    slip: tuple[tuple[float, ...], ...]
    """[3, STEP_FEATURES] how much further than planned a step goes: forward (m), outward (m) and turning out (rad)."""
    slip_spread: tuple[float, float, float]
    """Standard deviations of the same three."""
    stumble_chance: float
    """Of falling, per step, with nothing in the way."""
    ball_slowing: float
    """m/s^2."""
    kick_speeds: tuple[float, ...]
    """m/s at which the ball leaves, for each of KICK_RANGES. A strike lasts one step, so no smooth curve fits."""
    kick_speed_spreads: tuple[float, ...]
    """Their standard deviations."""
    kick_bias: float
    """rad towards the kicking foot's side."""
    kick_aim_spread: float
    """Standard deviation, rad."""
    foot_rebound: float
    """Of the speed at which the ball rolls into a foot, the share that comes back once it rolls again."""
    foot_push: float
    """The speed that a moving foot gives the ball, as a multiple of its own."""
    foot_drag: float
    """The share of the ball's speed along a foot that a touch takes away."""
    post_rebound: float
    rebound_spread: float
    """Standard deviation of the direction of a touch, rad."""
    contact_distance: float
    """m between two robots' positions when they bump."""
    topple_chance: float
    """Of falling, per robot and tick of such contact."""

    def record(self) -> Records:
        """[1] the numbers above, for kernels."""
        numbers = self.model_dump(exclude={"physics"})
        layout = np.dtype([(name, "f8", np.shape(value)) for name, value in numbers.items()])
        return np.array([tuple(numbers.values())], layout)


def stored_calibration(file: str = "") -> Calibration:
    """The one in `file`, or the installed one."""
    return Calibration.model_validate_json(Path(file or CALIBRATION_FILE).read_bytes())


def _is_docstring(node: ast.AST) -> TypeGuard[ast.Expr]:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def physics_hash() -> str:
    """A hash of the robot model and of the code that sets up and drives it, less comments and docstrings."""
    digest = hashlib.sha256(asset("robot", "nao.urdf").read_text(encoding="utf-8").encode())
    for source in _PHYSICS_SOURCES:
        tree = ast.parse((_PACKAGE / source).read_text(encoding="utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if _is_docstring(node)}
        for node in ast.walk(tree):
            if _is_docstring(node) or node in docstrings:
                continue
            value = node.value if isinstance(node, ast.Constant) else ""
            name = getattr(node, "id", "") or getattr(node, "attr", "") or getattr(node, "arg", "")
            digest.update(f"{type(node).__name__} {name} {value!s};".encode())
    return digest.hexdigest()[:16]
