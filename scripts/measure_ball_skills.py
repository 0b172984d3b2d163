"""Measure dribbles and duels, as docs/soccer.md reports them. On bullet it takes about two CPU minutes."""

import argparse
from collections.abc import Callable, Iterator

import numpy as np

from robosoccer.core.state import Placement, State
from robosoccer.games.catalog import make_match
from robosoccer.games.soccer.layout import Skill
from robosoccer.games.soccer.settings import SoccerSettings

DRIBBLE_LENGTH = 4.0  # m
SETTLED = 0.5  # m that the ball must have gone for a duel to be over
DUEL_TIME = 10.0  # s

Start = Callable[[np.random.Generator], tuple[complex, list[tuple[complex, float]]]]


def dribble_start(rng: np.random.Generator) -> tuple[complex, list[tuple[complex, float]]]:
    """A robot stands half way, within 0.2 m of the straight line."""
    ball = complex(-2.0, rng.uniform(-0.2, 0.2))
    return ball, [(ball - 0.3, rng.uniform(-0.2, 0.2)), (complex(0.0, 0.7 * ball.imag + rng.uniform(-0.2, 0.2)), np.pi)]


def duel_start(rng: np.random.Generator) -> tuple[complex, list[tuple[complex, float]]]:
    """Both face the ball from equally far, each from somewhere on its own goal's side of it."""
    ball, distance = complex(rng.uniform(0.1, 0.3) * rng.choice([-1, 1]), rng.uniform(-1, 1)), rng.uniform(0.6, 0.9)
    headings = rng.uniform(-1.2, 1.2, 2) + np.array([0.0, np.pi])
    return ball, [(ball - distance * np.exp(1j * heading), heading) for heading in headings]


def staged(
    engine: str, start: Start, seed: int, skills: tuple[Skill, Skill], seconds: float
) -> Iterator[tuple[State, int]]:
    """The state and the falls so far, at each decision of a 1 v 1 in which each keeps to one skill."""
    match = make_match(SoccerSettings(home=1, away=1, pitch_length=9, pitch_width=6, time_limit=seconds), engine, 1)
    ball, robots = start(np.random.default_rng(seed))
    begin = match.task.start

    def place(worlds: np.ndarray, seeds: np.ndarray) -> Placement:
        begin(worlds, seeds)
        poses = [[spot.real, spot.imag, heading] for spot, heading in robots]
        return Placement(np.array([poses]), np.array([[ball.real, ball.imag]]))

    match.task.start = place
    try:
        match.reset([0], [seed])
        while (turn := match.turn(0)).deciding.any():
            yield match.state, int(turn.falls[0])
            match.step([[[skill.value]] for skill in skills])
        yield match.state, int(turn.falls[0])
    finally:
        match.close()


def dribble(engine: str, seed: int) -> tuple[float, int]:
    """m/s until the robot itself has come `DRIBBLE_LENGTH` with the ball ahead of it, or 0; and the falls."""
    for state, falls in staged(engine, dribble_start, seed, (Skill.DRIBBLE, Skill.WATCH), 60.0):
        if state.ball[0, 0] > state.poses[0, 0, 0] > DRIBBLE_LENGTH - 2.3:
            return DRIBBLE_LENGTH / state.time[0], falls
    return 0.0, falls


def duel(engine: str, seed: int, skill: Skill) -> tuple[int, float, int]:
    """The robot that sent the ball `SETTLED` metres away, or -1; when; and the falls."""
    ball = duel_start(np.random.default_rng(seed))[0]
    for state, falls in staged(engine, duel_start, seed, (skill, skill), DUEL_TIME):
        if abs(state.balls["position"][0] - ball) > SETTLED:
            return int(state.last_touch[0]), state.time[0], falls
    return -1, DUEL_TIME, falls


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=SoccerSettings.engines, default="bullet")
    parser.add_argument("--dribbles", type=int, default=60)
    parser.add_argument("--duels", type=int, default=200)
    parser.add_argument(
        "--skills", nargs="+", choices=["poke", "dribble", "shoot"], default=["poke"], help="to duel by"
    )
    parser.add_argument("--seed", type=int, default=0, help="the first")
    given = parser.parse_args()
    if given.dribbles > 0:
        speeds, falls = np.array([dribble(given.engine, given.seed + run) for run in range(given.dribbles)]).T
        print(f"{len(speeds)} dribbles: {speeds.mean():.3f} m/s, at least {speeds.min():.3f}; {falls.sum():.0f} falls")
    for name in given.skills if given.duels > 0 else ():
        runs = [duel(given.engine, given.seed + run, Skill[name.upper()]) for run in range(given.duels)]
        winners, times, falls = np.array(runs).T
        print(
            f"{given.duels} duels by {name}: home won {np.sum(winners == 0)}, away {np.sum(winners == 1)}, and "
            f"{np.sum(winners < 0)} were open; median {np.median(times):g} s; {falls.sum():.0f} falls"
        )
