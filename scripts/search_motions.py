"""Search a whole-body motion's keyframes, starting from the stored ones. Needs `pip install cma`.

It takes a few CPU minutes, or ten for a save, and writes the result to assets/motions.json. Refit the twin afterwards.
Every generation has another start, and for getting up another floor grip and motor strength.
If the stored motion fails, a boost of 1 doubles the HipYawPitch motor's torque, and fades as the search succeeds.
"""

import argparse
import json
from contextlib import closing
from functools import partial

import cma
import numpy as np

from robosoccer.core import nao
from robosoccer.core.state import TICK, Motion
from robosoccer.engines.bullet import simulation
from robosoccer.engines.bullet.client import pybullet
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.bullet.keyframes import MOTIONS_FILE, stored_motions, tracks_of
from robosoccer.engines.bullet.legs import reach
from robosoccer.engines.bullet.tuning import TUNING
from robosoccer.engines.fitting import drills
from robosoccer.engines.fitting.fit import resting_places
from robosoccer.engines.gait import FRAME
from robosoccer.engines.motions import CLIP_FRAMES, Clip

POPULATION, STEP, SUCCESS = 20, 0.08, 0.7  # the last is the cost below which a robot has stood up
STARTS = 8  # a generation is judged on the one of these that the search finds hardest
STANDING = np.zeros(12)
for leg, side in ((STANDING[:6], 1.0), (STANDING[6:], -1.0)):
    reach(leg, side, complex(-TUNING.torso_lead), nao.ANKLE_HEIGHT - TUNING.hip_height, 0.0)
LOWEST, HIGHEST = np.transpose([(0.08, 1.2), *(motor.limits for motor in nao.LEG_MOTORS * 2)])
SETTLING = 0.16  # s at the end of a clip in which the robot only stands
TORQUES = np.array(simulation.TORQUES)
SAVES, SHOTS = {Clip.BLOCK: drills.blocks, Clip.DIVE: drills.dives}, 6


def keyframes_at(point: np.ndarray, start: list, clip: Clip) -> list:
    """Except in a save, the last keyframe is the standing posture, and takes whatever time is left."""
    posed = np.array(start if clip in SAVES else start[:-1])
    width = posed.shape[1]
    keyframes = np.clip(posed + point.reshape(posed.shape) * [0.4, *[1] * (width - 1)], LOWEST[:width], HIGHEST[:width])
    keyframes[:, 7:8] = keyframes[:, 1:2] if width > 7 else 0  # the legs share their HipYawPitch
    if clip in SAVES:
        return keyframes.round(2).tolist()
    seconds = CLIP_FRAMES[clip] * FRAME - SETTLING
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


def cost_of_rising(motions: dict, clip: Clip, seed: int, boost: float) -> float:
    """About 0 for a robot that ends upright and calm. One that falls gets credit for how near it came."""
    rng, engine, tracks = np.random.default_rng(seed), BulletEngine(1, 1, ()), tracks_of(motions, STANDING)
    simulation.TORQUES[:] = TORQUES * rng.uniform(0.92, 1.0)
    simulation.TORQUES[0] = simulation.TORQUES[6] = simulation.TORQUES[0] * (1 + boost)
    drill = drills.blocks(rng, 1)  # it ends as the block does, or at once
    drills.run_drill(drill._replace(seconds=(drill.cues[0] + 8) * TICK if clip == Clip.RISE else TICK), engine)
    world = engine.simulations[0]
    targets = (tracks[Clip.HOLD]["targets"][0, 0] if clip == Clip.RISE else STANDING).copy()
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


def cost_of_saving(motions: dict, clip: Clip, seed: int) -> float:
    """The share of shots that get past, and twice the share of saves that end in a fall."""
    with closing(BulletEngine(1, 1, (), motions=motions)) as engine:
        trace = drills.run_one_by_one(SAVES[clip](np.random.default_rng(seed), SHOTS), engine)
    return (resting_places(trace).real < -0.4).mean() + 2 * (trace.robots["motion"] == Motion.FALLEN).any(axis=1).mean()


def main(name: str, generations: int, boost: float) -> None:
    clip, stored = Clip[name.upper()], stored_motions()
    start = stored[name]
    options = {"popsize": POPULATION, "seed": 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(
        np.zeros(sum(len(keyframe) for keyframe in start if len(keyframe) > 1)), STEP, options
    )

    def cost_at(point: np.ndarray, seed: int) -> float:
        motions = {**stored, name: keyframes_at(point, start, clip)}
        return cost_of_saving(motions, clip, seed) if clip in SAVES else cost_of_rising(motions, clip, seed, boost)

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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["get_up_front", "get_up_back", "rise", "block", "dive"])
    parser.add_argument("generations", nargs="?", type=int, default=60)
    parser.add_argument("boost", nargs="?", type=float, default=0.0)
    main(**vars(parser.parse_args()))
