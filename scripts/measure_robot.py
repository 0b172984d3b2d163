"""Measure the robot's motions on bullet, for docs/robot.md.

python scripts/measure_robot.py                    # everything, in about 4 CPU minutes
python scripts/measure_robot.py get-ups saves      # or quick-kicks, joints
"""

import sys
from contextlib import closing

import numpy as np

from robosoccer.behavior.saving import save, time_to_goal
from robosoccer.behavior.skills import stand
from robosoccer.core import field, nao
from robosoccer.core.geometry import stopping_place
from robosoccer.core.state import TICK, Command, Motion, Placement, Request, is_down
from robosoccer.engines import gait
from robosoccer.engines.bullet.client import pybullet
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.fitting import drills
from robosoccer.engines.fitting.clips import shove_over
from robosoccer.engines.fitting.fit import resting_places
from robosoccer.engines.fitting.slip import walk_about

SEED = 13  # the searches and the fit use others
ONE, ACTIVE = np.arange(1), np.ones(1, bool)
GOALS = (-drills.GOAL_LINE, drills.GOAL_LINE)
SHOT_SPEED = 1.2  # m/s


def run(drill: drills.Drill) -> drills.Trace:
    with closing(BulletEngine(1, drill.orders.shape[1], GOALS)) as engine:
        return drills.run_one_by_one(drill, engine)


def report_get_ups(what: str, seconds: list[float]) -> None:
    up = np.isfinite(seconds)
    print(f"{what}: {up.sum()} of {len(up)} got up unaided; median {np.median(seconds):.1f} s")


def get_ups() -> None:
    rng = np.random.default_rng(SEED)
    with closing(BulletEngine(1, 1, GOALS)) as engine:
        report_get_ups("shoved", [shove_over(engine, rng) for _ in range(200)])
        post = complex(drills.GOAL_LINE + field.POST_SETBACK, field.POST_Y)
        spots = post - rng.uniform(0.22, 0.35, 100) * np.exp(1j * rng.uniform(-1.5, 1.5, 100))
        poses = np.column_stack([spots.real, spots.imag, rng.uniform(-np.pi, np.pi, 100)])
        report_get_ups("shoved beside a post", [shove_over(engine, rng, pose=tuple(pose)) for pose in poses])
    robots = run(drills.bumps(rng, 120)._replace(seconds=16.0, walking=3.5)).robots
    down = robots["motion"] >= Motion.FALLEN
    seconds = np.where(down[:, -1], np.inf, TICK * down.sum(axis=1))
    report_get_ups("toppled by another robot", seconds[down.any(axis=1)].tolist())


def conceded(engine: BulletEngine, spot: complex, target: complex, speed: float, saving: str) -> bool:
    """One shot at a keeper 0.35 m out from the goal. It stands, steps across as fast as it can, or uses the skill."""
    goal, state, command = complex(drills.GOAL_LINE), engine.state, Command(1, 1)
    keeper, velocity = goal + 0.35 * (spot - goal) / abs(spot - goal), speed * (target - spot) / abs(target - spot)
    pose = [keeper.real, keeper.imag, np.angle(spot - keeper)]
    ball = np.array([[spot.real, spot.imag], [velocity.real, velocity.imag]])
    engine.place(ONE, ONE, Placement(np.array([[pose]]), ball[:1], ball[1:]))
    while state.time[0] < 5 and abs(state.balls["velocity"][0]) > 0.02:
        order, robot = command.orders[0, 0], state.robots[0, 0]
        stand(order)
        if saving == "saving" and state.time[0] > 0.15:  # it takes two ticks to see the shot
            if time_to_goal(state.balls[0], goal) < np.inf:
                save(order, robot, state.balls[0], True)
        elif saving == "stepping" and state.time[0] > 0.15:
            line = state.balls["velocity"][0] / abs(state.balls["velocity"][0])
            miss = ((state.balls["position"][0] - robot["position"]) / line).imag
            order["walk"] = 4j * miss * line / robot["facing"]
        engine.step(command, ACTIVE)
        if state.ball[0, 0] > drills.GOAL_LINE + field.BALL_RADIUS:
            return abs(state.ball[0, 1]) < field.POST_Y
    return False


def saves() -> None:
    offsets = np.arange(0, 0.81, 0.05)
    print("stopped (#) at 0, 0.05 ... 0.8 m to the left, then to the right, by the seconds from the request")
    for name, warnings in (("block", (0.2, 0.3, 0.5, 1.0)), ("dive", (0.5, 0.6, 0.7, 0.8, 1.0))):
        for warning in warnings:
            places = 1j * np.concatenate([offsets, -offsets])
            dives = np.repeat([Request.DIVE_LEFT, Request.DIVE_RIGHT], len(offsets))
            shots = drills.arriving(places, np.full(len(places), -SHOT_SPEED + 0j), 3 * TICK + warning)
            trace = run(drills.alone(*shots, 2.2, request=Request.BLOCK if name == "block" else dives))
            marks = "".join(np.where(resting_places(trace)[:, 0].real > -0.4, "#", "."))
            print(f"  {name:5} {warning:.1f} s  {marks[: len(offsets)]}  {marks[len(offsets) :]}")
    shots = [
        (drills.GOAL_LINE - 2 * np.exp(1j * angle), complex(drills.GOAL_LINE, y), speed)
        for angle in (-0.5, 0.0, 0.5)
        for y in np.linspace(-0.65, 0.65, 14)
        for speed in (1.4, 1.6)
    ]
    with closing(BulletEngine(1, 1, GOALS)) as engine:
        for saving in ("standing", "stepping", "saving"):
            print(
                f"a {saving} keeper concedes {sum(conceded(engine, *shot, saving) for shot in shots)} of {len(shots)}"
            )


def quick_kicks(trials: int = 200) -> None:
    """The robot walks at top speed, and is ordered to kick once the ball is 0.3 m ahead."""
    rng, command = np.random.default_rng(SEED), Command(1, 1)
    with closing(BulletEngine(1, 1, ())) as engine:
        state = engine.state
        for name, arc, rolling in (("forward", 0.0, 0.0), ("angled", gait.QUICK_KICK_ARC, 0.0), ("rolling", 0.0, 0.3)):
            results = []
            for _ in range(trials):
                roll, aim = rng.uniform(0.4, 1.5), rng.uniform(-arc, arc)
                engine.place(ONE, ONE, Placement(np.zeros((1, 1, 3)), np.array([drills.OUT_OF_THE_WAY])))
                command.orders[:], command.walk[0, 0, 0] = 0, gait.MAX_FORWARD
                for _ in range(rng.integers(7, 12)):
                    engine.step(command, ACTIVE)
                robot, began = state.robots[0, 0], state.time[0]
                spot = robot["position"] + complex(0.3, rng.uniform(-0.08, 0.08)) * robot["facing"]
                velocity = rolling * rng.random() * np.exp(2j * np.pi * rng.random())
                engine.simulations[0].place_ball(*(np.array([z.real, z.imag]) for z in (spot, velocity)))
                state.balls[0] = spot, velocity, -1
                aim += robot["heading"]
                command.kick[0, 0], command.aim[0, 0], command.request[0, 0] = roll, aim, Request.QUICK_KICK
                command.walk[0, 0] = 0.0
                while not robot["kicks"] and state.time[0] < began + 5:
                    spot = state.balls["position"][0]
                    engine.step(command, ACTIVE)
                seconds, command.orders[:] = state.time[0] - began, 0
                for _ in range(5):
                    engine.step(command, ACTIVE)
                way = stopping_place(*state.balls[0].item()[:2]) - spot
                error = abs(np.angle(way * np.exp(-1j * aim), deg=True))
                results.append((seconds, error, abs(way) / roll, is_down(robot)))
            seconds, error, reach, fell = np.transpose(results)
            soon = seconds < 1.5 + TICK / 2
            print(
                f"{name}: median {np.median(seconds):.1f} s; of {trials}, {soon.sum()} within 1.5 s, "
                f"{(error < 15).sum()} within 15 degrees, {(soon & (error < 15)).sum()} both; "
                f"rolls {reach.mean():.2f} +- {reach.std():.2f} of what was asked; {fell.sum():.0f} falls"
            )


def joints() -> None:
    """Sampled after every frame of random walks, kicks, saves, falls and get-ups."""
    rng, motors = np.random.default_rng(SEED), nao.LEG_MOTORS * 2
    samples, motions = [], []
    with closing(BulletEngine(1, 1, ())) as engine:

        def sample() -> None:
            physics = engine.simulations[0]
            states = pybullet.getJointStates(physics.robots[0], range(len(motors)), physics.client)
            samples.append([(angle, speed, torque) for angle, speed, _, torque in states])
            motions.append(engine.state.motion[0, 0])

        for stage in (drills.kicks, drills.quick_kicks, drills.blocks, drills.dives):
            drills.run_one_by_one(stage(rng, 30), engine, on_frame=sample)
        for _ in range(30):
            shove_over(engine, rng, sample)
        falls = sum(walk_about(engine, rng)[1] for _ in range(50))
    angles, speeds, torques = np.transpose(samples, (2, 0, 1))
    over, hips = (abs(speeds) / [motor.speed for motor in motors]).max(axis=1), abs(angles[:, 0] - angles[:, 6])
    for name, part in (
        ("on its feet", np.less(motions, Motion.FALLEN)),
        ("else", np.greater(motions, Motion.STRIKING)),
    ):
        print(
            f"{name}: a joint is over 1.1 times its speed limit in {(over[part] > 1.1).mean():.2%} of frames, "
            f"at most {over[part].max():.2f} times; the HipYawPitch joints are at most {hips[part].max():.3f} rad apart"
        )
    print(f"their torque is at most {abs(torques[:, 0] + torques[:, 6]).max() / motors[0].torque:.3f} of one motor's")
    print(f"{falls} falls in 50 random walks of 10 s")


if __name__ == "__main__":
    SECTIONS = {each.__name__.replace("_", "-"): each for each in (get_ups, saves, quick_kicks, joints)}
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"no section {', '.join(sorted(unknown))}; choose from {', '.join(SECTIONS)}")
    for section in sys.argv[1:] or SECTIONS:
        print(f"== {section}", flush=True)
        SECTIONS[section]()
