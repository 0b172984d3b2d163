"""Records what the articulated robot's body does in each whole-body motion."""

from collections.abc import Callable
from typing import Any

import numpy as np

from robosoccer.core.state import TICK, Command, Motion, Placement, is_down
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.fitting.drills import OUT_OF_THE_WAY, TOP_SPEEDS
from robosoccer.engines.footsteps import Step
from robosoccer.engines.gait import FRAMES_PER_TICK
from robosoccer.engines.motions import MAX_TRIES, Clip, Lie
from robosoccer.engines.skeleton import MIRRORED

_LONGEST = 20.0  # s; two tries take less


def shove_over(
    engine: BulletEngine,
    rng: np.random.Generator,
    on_frame: Callable[[], None] = lambda: None,
    pose: tuple[float, float, float] = (0.0, 0.0, 0.0),
) -> float:
    """Shove a walking robot until it falls. Returns the seconds until it stands, or infinity if its tries fail."""
    one, command, robot = np.arange(1), Command(1, 1), engine.state.robots[0, 0]

    def tick() -> None:
        engine.step(command, np.ones(1, bool), on_frame)
        on_frame()

    engine.place(one, one, Placement(np.array([[pose]]), np.array([OUT_OF_THE_WAY])))
    command.walk[0, 0], wait = rng.uniform(-1, 1, 3) * TOP_SPEEDS, int(rng.integers(5, 10))
    while not is_down(robot):
        if (wait := wait - 1) < 0:
            engine.simulations[0].shove(0, rng.uniform(0.4, 1.0) * np.exp(2j * np.pi * rng.random()), rng.normal())
            wait = 10
        tick()
    command.walk[:], fell = 0, engine.state.time[0]
    while is_down(robot) and robot["failed_tries"] < MAX_TRIES and engine.state.time[0] < fell + _LONGEST:
        tick()
    return float(engine.state.time[0] - fell + TICK / 2) if robot["motion"] == Motion.STANDING else np.inf


class ClipRecorder:
    """Call it after every frame of an engine with one robot. It mirrors each clip to the left."""

    def __init__(self, engine: BulletEngine) -> None:
        self._engine = engine
        self._samples: list[np.ndarray] = []  # of the running clip: the pose, then the points
        self._takes: dict[int, list[tuple[np.ndarray, int]]] = {clip: [] for clip in Clip}  # samples and Lie

    def __call__(self) -> None:
        robot, stride = self._engine.state.robots[0, 0], self._engine.strides[0, 0]
        frame, side = stride["frame"], int(stride["side"])
        if stride["step"] != Step.WHOLE_BODY or frame == 0 or (frame % FRAMES_PER_TICK and frame != 1):
            return
        points = self._engine.simulations[0].skeleton(0)
        flat = (points[:, 0] + 1j * points[:, 1] - robot["position"]) / robot["facing"]
        points = np.column_stack([flat.real, side * flat.imag, points[:, 2]])[MIRRORED if side < 0 else slice(None)]
        if frame == 1:
            self._samples = []
        self._samples.append(np.append(self._engine.state.poses[0, 0] * (1, side, side), points))
        if frame == stride["frames"]:
            lie = self._engine.lie(0, 0)
            lie = Lie.LEFT + Lie.RIGHT - lie if lie >= Lie.LEFT and side < 0 else lie
            self._takes[stride["clip"]].append((np.array(self._samples), lie))

    def fit(self) -> dict[str, Any]:
        travel, scatter, points, endings = [], [], [], []
        for takes in self._takes.values():
            samples = np.array([samples for samples, _ in takes])  # [take, sample, number]
            moves = np.diff(samples[..., 0] + 1j * samples[..., 1]) * np.exp(-1j * samples[:, :-1, 2])
            steps = np.stack([moves.real, moves.imag, np.diff(np.unwrap(samples[..., 2]))], axis=-1)
            # Each sample gets its share of the spread that a whole clip ends with.
            spreads = steps.std(axis=0) * steps.sum(axis=1).std(axis=0) / (steps.std(axis=0).sum(axis=0) + 1e-12)
            travel += [*steps.mean(axis=0), np.zeros(3)]
            scatter += [*spreads, np.zeros(3)]
            points += [*np.median(samples[..., 3:], axis=0)]
            endings.append(np.bincount([lie for _, lie in takes], minlength=len(Lie)) / len(takes))
        return {
            "clip_travel": np.round(travel, 4).tolist(),
            "clip_scatter": np.round(scatter, 4).tolist(),
            "clip_points": np.round(points, 3).tolist(),
            "clip_endings": np.array(endings).tolist(),
        }
