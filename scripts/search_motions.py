"""Search a whole-body motion's keyframes, starting from the stored ones. Needs `pip install cma`.

    python scripts/search_motions.py get_up_front [GENERATIONS [BOOST]]      # or get_up_back, or rise

It takes a few CPU minutes, and writes the result to assets/motions.json. Run `robosoccer calibrate` afterwards.
Every try has another floor grip and motor strength, so what is found does not hang on one of them.
If the stored motion fails, a BOOST of 1 doubles the HipYawPitch motor's torque, and fades as the search succeeds.
"""

import json
import sys
from functools import partial

import cma
import numpy as np

from robosoccer.core import nao
from robosoccer.core.state import TICK
from robosoccer.engines.bullet import simulation
from robosoccer.engines.bullet.client import pybullet
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.bullet.keyframes import MOTIONS_FILE, stored_motions, tracks_of
from robosoccer.engines.bullet.legs import reach
from robosoccer.engines.bullet.tuning import TUNING
from robosoccer.engines.fitting import drills
from robosoccer.engines.motions import CLIP_FRAMES, Clip

POPULATION, STEP, SUCCESS = 20, 0.08, 0.7  # the last is the cost below which a robot has stood up
STARTS = 8  # a generation is judged on the one of these that the search finds hardest
STANDING = np.zeros(12)
for leg, side in ((STANDING[:6], 1.0), (STANDING[6:], -1.0)):
    reach(leg, side, complex(-TUNING.torso_lead), nao.ANKLE_HEIGHT - TUNING.hip_height, 0.0)
LOWEST, HIGHEST = np.transpose([(0.08, 1.2), *(motor.limits for motor in nao.LEG_MOTORS)])
SCALES = np.array([0.4, 1, 1, 1, 1, 1, 1])  # of a keyframe's seconds and angles
SETTLING = 0.16  # s at the end of a clip in which the robot only stands
TORQUES = np.array(simulation.TORQUES)


def keyframes_at(point: np.ndarray, start: list, clip: Clip) -> list:
    """The last keyframe is the standing posture, and takes whatever time is left."""
    keyframes = np.clip(start[:-1] + SCALES * point.reshape(-1, 7), LOWEST, HIGHEST)
    seconds = CLIP_FRAMES[clip] * simulation.FRAME - SETTLING
    keyframes[:, 0] *= min((seconds - 0.4) / keyframes[:, 0].sum(), 1.0)
    return [*keyframes.round(2).tolist(), [round(seconds - keyframes[:, 0].sum(), 2)]]


def play(world: simulation.Simulation, targets: np.ndarray, track: np.void, frames: int) -> np.ndarray:
    """[frames, 10] what the chest senses."""
    sensed = np.zeros((frames, 1, 10))
    for frame in range(frames):
        targets += (track["targets"][0, frame] - targets) / max(track["lead_in"] - frame, 1)
        world.actuate(targets[None])
        world.advance(False)
        world.sense(sensed[frame])
    return sensed[:, 0]


def cost(tracks: np.ndarray, clip: Clip, seed: int, boost: float = 0.0) -> float:
    """About 0 for a robot that ends upright and calm. One that falls gets credit for how near it came."""
    rng, engine = np.random.default_rng(seed), BulletEngine(1, 1, ())
    simulation.TORQUES[:] = TORQUES * rng.uniform(0.92, 1.0)
    simulation.TORQUES[0] = simulation.TORQUES[6] = simulation.TORQUES[0] * (1 + boost)
    drill = drills.blocks(rng, 1)  # it ends as the block does, or at once
    drills.run_drill(drill._replace(seconds=(drill.cues[0] + 8) * TICK if clip == Clip.RISE else TICK), engine)
    world, targets = (
        engine.simulations[0],
        tracks[Clip.HOLD]["targets"][0, 0].copy() if clip == Clip.RISE else STANDING.copy(),
    )
    world.let_sleep(0, False)
    pybullet.changeDynamics(0, -1, lateralFriction=rng.uniform(0.85, 1.15), physicsClientId=world.client)
    if clip != Clip.RISE:
        world.place_ball(np.array(drills.OUT_OF_THE_WAY), np.zeros(2))
        lying = pybullet.getQuaternionFromEuler((0, np.pi / 2 if clip == Clip.GET_UP_FRONT else -np.pi / 2, 0))
        pybullet.resetBasePositionAndOrientation(world.robots[0], (0, 0, 0.08), lying, world.client)
        play(world, targets, tracks[Clip.FALL_FORWARD], 12)
    sensed = play(world, targets, tracks[clip], CLIP_FRAMES[clip])
    world.close()
    tilt, spin = np.arccos(1 - 2 * (sensed[:, 3] ** 2 + sensed[:, 4] ** 2)), np.linalg.norm(sensed[:, 7:], axis=1)
    return tilt[-60:].mean() + tilt[-10:].mean() + 3 * (0.37 - sensed[-60:, 2].mean()) + 0.2 * min(spin[-20:].mean(), 1)


def main(name: str, generations: int = 60, boost: float = 0.0) -> None:
    clip, stored = Clip[name.upper()], stored_motions()
    start = stored[name]
    options = {"popsize": POPULATION, "seed": 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(7 * (len(start) - 1)), STEP, options)

    def cost_at(point: np.ndarray, seed: int) -> float:
        return cost(tracks_of({**stored, name: keyframes_at(point, start, clip)}, STANDING), clip, seed, boost)

    for generation in range(generations):
        seeds = range(STARTS * generation, STARTS * (generation + 1))
        hardest, points = max(seeds, key=partial(cost_at, search.mean)), search.ask()
        costs = [cost_at(point, hardest) for point in points]
        search.tell(points, costs)
        if np.quantile(costs, 0.25) < SUCCESS:
            boost = max(boost - 0.1, 0.0)
        print(
            f"{generation:3} boost {boost:.1f}, cost: least {min(costs):.2f}, median {np.median(costs):.2f}", flush=True
        )
    motions = {**stored_motions(), name: keyframes_at(search.mean, start, clip)}
    blocks = [f' "{key}": [\n  ' + ",\n  ".join(map(json.dumps, rows)) + "\n ]" for key, rows in motions.items()]
    MOTIONS_FILE.write_text("{\n" + ",\n".join(blocks) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], *map(json.loads, sys.argv[2:]))
