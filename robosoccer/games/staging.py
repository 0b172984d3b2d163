"""Laying out a scene, for each seed in its own way."""

import numpy as np

from robosoccer.core.arrays import Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.field import POST_SETBACK, POST_Y
from robosoccer.core.state import Placement
from robosoccer.core.streams import Purpose, new_streams, roll, seed_streams
from robosoccer.games.game import Arena
from robosoccer.games.scenes import BALL_GAP, ROBOT_GAP, Scene
from robosoccer.games.task import Task

POST_GAP = 0.18  # m between a robot's position and the middle of a post
_TRIES = 1000


def posts(goal_lines: tuple[float, ...]) -> list[complex]:
    return [complex(x + np.copysign(POST_SETBACK, x), y) for x in goal_lines for y in (-POST_Y, POST_Y)]


def ball_lines(arena: Arena) -> tuple[float, float]:
    """The lowest and the highest x of a ball in play. With one goal, play keeps to a half."""
    return 0.0 if len(arena.goal_lines) == 1 else -arena.length / 2, arena.length / 2


def require_fit(scene: Scene, task: Task) -> Scene:
    """Refuse a scene that cannot be played in this game."""
    spec, arena = task.spec, task.spec.arena
    try:
        scene.require_fit(spec.players, spec.robots - spec.players, ball_lines(arena), arena.width / 2)
        if scene.restart != "none" and not arena.both_goals:
            raise RobosoccerError("only a match has a restart")
    except RobosoccerError as error:
        raise RobosoccerError(f"scene {scene.name}: {error}") from None
    lay_out(scene, np.zeros(1, np.int64), arena.goal_lines)
    return scene


def lay_out(scene: Scene, seeds: Ints, goal_lines: tuple[float, ...]) -> Placement:
    """A draw in which things overlap is made again."""
    robots, ball = list(scene.robots.values()), scene.ball
    spans = [span for robot in robots for span in (robot.x, robot.y, robot.heading or (0.0, 0.0))]
    low, high = np.array([*spans, ball.x, ball.y, ball.vx, ball.vy]).T
    gaps = np.tile([ROBOT_GAP] * len(robots) + [BALL_GAP] + [POST_GAP] * 2 * len(goal_lines), (len(robots), 1))
    np.fill_diagonal(gaps, 0.0)
    streams, left, drawn = new_streams(len(seeds)), np.arange(len(seeds)), np.empty((len(seeds), len(low)))
    seed_streams(streams, left, seeds, Purpose.SCENE)
    for _ in range(_TRIES):
        drawn[left] = fresh = low + (high - low) * roll(streams, left, len(low))
        places = fresh[:, :-3:3] + 1j * fresh[:, 1:-2:3]  # the robots, then the ball
        things = np.hstack([places, np.tile(posts(goal_lines), (len(left), 1))])
        clashes = abs(places[:, :-1, None] - things[:, None]) < gaps
        if not len(left := left[clashes.any(axis=(1, 2))]):
            break
    else:
        names = [*scene.robots, "the ball", *["a goal post"] * 4]
        first, second = np.unravel_index(clashes.sum(axis=0).argmax(), gaps.shape)
        raise RobosoccerError(f"scene {scene.name}: {names[first]} and {names[second]} overlap; give them more room")
    poses = drawn[:, :-4].reshape(len(seeds), len(robots), 3)
    to_ball = drawn[:, None, -4:-2] - poses[..., :2]
    headings = (np.radians(poses[..., 2]) + np.pi) % (2 * np.pi) - np.pi
    free = [robot.heading is None for robot in robots]
    poses[..., 2] = np.where(free, np.arctan2(to_ball[..., 1], to_ball[..., 0]), headings)
    return Placement(poses, drawn[:, -4:-2], drawn[:, -2:])
