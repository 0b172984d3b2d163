"""Where the planar engine differs from bullet, on the states that a policy really reaches.

Episodes are played on bullet. From every half second of them the planar engine takes over, in mid-step, and is given
the same commands for a second. It does so twice with different streams: the gap between those two runs is what chance
alone explains, so a much larger gap to bullet marks something that the twin does not model.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Records
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.geometry import stopping_place
from robosoccer.core.state import TICK, Command, Motion
from robosoccer.engines.fitting.comparison import Gap, summarised
from robosoccer.engines.footsteps import Step
from robosoccer.engines.planar.calibration import Calibration, stored_calibration
from robosoccer.engines.planar.engine import PlanarEngine
from robosoccer.evaluation.text import TextTable
from robosoccer.games.catalog import make_game
from robosoccer.games.one_side import OneSide
from robosoccer.games.play import Episode, Policy, play, score
from robosoccer.games.settings import GameSettings, NaoGameSettings

HORIZON = 10  # ticks
_EVERY = 5
_SKID = 2  # ticks after a touch in which the real ball skids, so that its speed says little
_CROWDED = 0.35  # m between two robots
_PLANAR_EPISODES = 1000


class Moments(NamedTuple):
    """Indexed by tick, or by [replay, tick]. `orders` are the ones that led to the moment."""

    robots: Records
    strides: Records
    balls: Records
    orders: Records


@dataclass(frozen=True)
class Disagreement:
    gaps: list[Gap]
    bullet_score: float
    planar_score: float
    episodes: int

    def __str__(self) -> str:
        table = gaps_table(f"Gaps after {HORIZON * TICK:g} s from the same state and commands", self.gaps)
        return (
            f"{table}\n"
            f"Score: {self.bullet_score:.2f} on bullet ({self.episodes} episodes), "
            f"{self.planar_score:.2f} on planar ({_PLANAR_EPISODES})"
        )


def gaps_table(title: str, gaps: Sequence[Gap]) -> TextTable:
    def row(gap: Gap) -> list[str]:
        sizes = (f"{middle:.3f} / {high:.3f} {gap.unit}" for middle, high in (gap.to_bullet, gap.by_chance))
        return [gap.situation, str(gap.cases), *sizes, "" if np.isnan(gap.ratio) else f"{gap.ratio:.1f}", gap.worst]

    header = ["situation", "cases", "planar to bullet", "planar to planar", "ratio of means", "worst"]
    return TextTable(f"{title} (median / 90th percentile)", header, [row(gap) for gap in gaps])


def _record(match: OneSide, policy: Policy, seed: int) -> tuple[Episode, Moments, Bools]:
    """The episode, its moments, and whether the referee placed anything straight after each."""
    ticks: dict[int, Moments] = {}

    def keep_each_tick() -> None:
        state, tick = match.state, round(match.state.time[0] / TICK)
        if tick not in ticks:
            parts = (state.robots, match.match.engine.strides, state.balls, match.match.command.orders)
            ticks[tick] = Moments(*(part.copy() for part in parts))

    match.on_frame = keep_each_tick
    episode = play(match, policy, [seed])[0]
    moments = Moments(*(np.concatenate(part) for part in zip(*ticks.values(), strict=True)))
    robots, balls = moments.robots, moments.balls
    jumped = abs(np.diff(robots["position"], axis=0) - TICK * robots["velocity"][1:]).max(axis=1) > 1e-6
    jumped |= (
        (balls["last_touch"][1:] < 0) & (abs(balls["velocity"][1:]) < 1e-3) & (abs(np.diff(balls["position"])) > 0.01)
    )
    return episode, moments, np.append(jumped, False)


def _replay(truth: Moments, goal_lines: tuple[float, ...], fit: Calibration, first_seed: int) -> Moments:
    replays, _, robots = truth.robots.shape
    engine, command = PlanarEngine(replays, robots, goal_lines, fit), Command(replays, robots)
    engine.take_over(truth.robots[:, 0], truth.strides[:, 0], truth.balls[:, 0], first_seed + np.arange(replays))
    result = Moments(*(part.copy() for part in truth))
    for tick in range(1, HORIZON + 1):
        command.orders[:] = truth.orders[:, tick]
        engine.step(command, np.ones(replays, bool))
        result.robots[:, tick], result.balls[:, tick] = engine.state.robots, engine.state.balls
    return result


def _position_gap(a: Moments, b: Moments) -> Floats:
    return np.abs(a.robots["position"][:, -1] - b.robots["position"][:, -1])


def _heading_gap(a: Moments, b: Moments) -> Floats:
    return np.abs(np.angle(a.robots["facing"][:, -1] / b.robots["facing"][:, -1]))


def _resting_gap(a: Moments, b: Moments) -> Floats:
    """Between the places where the two balls would stop."""
    ends = [run.balls[:, -1] for run in (a, b)]
    first, second = (stopping_place(end["position"], end["velocity"]) for end in ends)
    return np.abs(first - second)


def _situations(truth: Moments, twin: Moments) -> list[tuple[str, str, Callable[[Moments, Moments], Floats], Bools]]:
    def ever(motion: Motion) -> Bools:
        return np.asarray(((truth.robots["motion"] == motion) | (twin.robots["motion"] == motion)).any(axis=1))

    places = truth.robots["position"][:, 0]
    crowded = (abs(places[:, :, None] - places[:, None]) < _CROWDED).sum(axis=2) > 1
    fell, lining_up = ever(Motion.FALLEN), ever(Motion.LINING_UP) | ever(Motion.STRIKING)
    rising, blocking, diving = ever(Motion.GETTING_UP), ever(Motion.BLOCKING), ever(Motion.DIVING)
    whole_body = fell | rising | blocking | diving
    walking = ever(Motion.WALKING) & ~(lining_up | crowded | whole_body)
    quick = np.asarray((truth.strides["step"] == Step.QUICK_KICK).any(axis=(1, 2)))
    off_body = np.asarray(((truth.robots["touched"] | twin.robots["touched"]).any(axis=1) & whole_body).any(axis=1))
    kicked, twin_kicked = (
        np.asarray((run.robots["kicks"][:, -1] > run.robots["kicks"][:, 0]).any(axis=1)) for run in (truth, twin)
    )
    touches = np.asarray((truth.robots["touched"] | twin.robots["touched"]).any(axis=2))
    settled, touched = np.asarray(~touches[:, -_SKID:].any(axis=1)), np.asarray(touches.any(axis=1))
    bounced, rolling = touched & settled & ~kicked & ~twin_kicked, abs(truth.balls["velocity"][:, 0]) > 0.05
    return [
        ("walking: position", "m", _position_gap, walking),
        ("walking: heading", "rad", _heading_gap, walking),
        ("lining up: position", "m", _position_gap, lining_up & ~whole_body),
        ("close to a robot: position", "m", _position_gap, crowded & ~whole_body),
        ("fallen on either engine: position", "m", _position_gap, fell),
        ("getting up: position", "m", _position_gap, rising & ~fell & ~diving),
        ("block: position", "m", _position_gap, blocking & ~fell),
        ("dive: position", "m", _position_gap, diving),
        ("free roll: where it stops", "m", _resting_gap, rolling & ~touched),
        ("kick: where it stops", "m", _resting_gap, kicked & twin_kicked & settled & ~quick),
        ("quick kick: where it stops", "m", _resting_gap, kicked & twin_kicked & settled & quick),
        ("kick on one engine only", "m", _resting_gap, kicked != twin_kicked),
        ("rebound: where it stops", "m", _resting_gap, bounced & rolling & ~off_body),
        ("off a body: where it stops", "m", _resting_gap, bounced & off_body),
        ("nudge: where it stops", "m", _resting_gap, bounced & ~rolling & ~off_body),
    ]


def compare_engines(
    policy: Policy, settings: GameSettings, seeds: Sequence[int], on_episode: Callable[[], None] = lambda: None
) -> Disagreement:
    if not isinstance(settings, NaoGameSettings):
        raise RobosoccerError(f"{settings.name} has one engine, so there is nothing to compare")
    episodes, windows, labels = [], [], []
    with closing(make_game(settings, "bullet", 1)) as match:
        assert isinstance(match, OneSide)
        for seed in seeds:
            episode, moments, placed = _record(match, policy, seed)
            episodes.append(episode)
            for tick in range(0, len(moments.balls) - HORIZON, _EVERY):
                lately = moments.robots[max(tick - _SKID, 0) : tick + 1]
                calm = not lately["touched"].any() and (lately["kicks"] == lately["kicks"][0]).all()
                if calm and not placed[tick : tick + HORIZON + 1].any():
                    windows.append([part[tick : tick + HORIZON + 1] for part in moments])
                    labels.append(f"seed {seed} at {tick * TICK:.1f} s")
            on_episode()
    if not windows:
        raise RobosoccerError(f"no episode lasted the {HORIZON * TICK:g} s that a comparison takes")
    truth = Moments(*(np.stack(part) for part in zip(*windows, strict=True)))
    fit = stored_calibration(settings.calibration)
    twin, other = (_replay(truth, match.spec.arena.goal_lines, fit, first) for first in (0, len(windows)))
    gaps = []
    for situation, unit, measure, cases in _situations(truth, twin):
        if cases.any():
            gap, chance = measure(truth, twin)[cases], measure(other, twin)[cases]
            gaps.append(summarised(situation, unit, gap, chance, [labels[row] for row in np.nonzero(cases)[0]]))
    on_planar = play(make_game(settings, "planar", 256), policy, range(seeds[0], seeds[0] + _PLANAR_EPISODES))
    bullet_score, planar_score = (score(played, match.spec.metric) for played in (episodes, on_planar))
    return Disagreement(gaps, bullet_score, planar_score, len(episodes))
