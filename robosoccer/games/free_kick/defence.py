"""The defence as a side that can learn: the defender, unless it is removed, and then the keeper."""

import numpy as np

from robosoccer.behavior.avoidance import keep_away
from robosoccer.core.arrays import Bools, Floats, Records
from robosoccer.core.geometry import wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Command, State, view_of
from robosoccer.games.free_kick.layout import HIGHEST
from robosoccer.games.free_kick.macros import MacroSide
from robosoccer.games.free_kick.referee import ATTACKERS, REWARD_TERMS
from robosoccer.games.game import Spec
from robosoccer.games.metrics import STOP_RATE
from robosoccer.games.task import Verdict

# A defender's state, in m, m/s and rad. The pitch is turned half round, so that the goal it defends lies along -x.
# It begins with its own x, y and heading, and its teammate's, which are zeros if the defender was removed.
TAKER_POSE = slice(6, 9)
RECEIVER_POSE = slice(9, 12)
BALL = slice(12, 14)
BALL_VELOCITY = slice(14, 16)
IN_PLAY = 16  # 1 once the ball has been touched
IS_KEEPER = 17
TIME = 18  # s
OBSERVATION_SIZE = 19

_HIGHEST = HIGHEST[:3] * 4 + HIGHEST[6:10] + (1.0, 1.0, 32.0)
_LOWEST = (*(-high for high in _HIGHEST[:IN_PLAY]), 0.0, 0.0, 0.0)
_CONCEDED = [REWARD_TERMS.index(term) for term in ("advance", "goal")]  # what the attack earns, the defence loses


@kernel
def _keep_distance(orders: Records, robots: Records, balls: Records, active: Bools) -> None:
    for world in range(len(active)):
        for me in range(ATTACKERS, orders.shape[1] if active[world] else 0):
            view = view_of(balls, me)
            if balls[world, view].last_touch < 0:
                keep_away(orders[world, me], robots[world, view, me], balls[world, view].position)


@kernel
def _observe(robots: Records, balls: Records, time: Floats) -> Floats:
    last = robots.shape[2] - 1
    seen = np.zeros((len(balls), last + 1 - ATTACKERS, OBSERVATION_SIZE), np.float32)
    for world in range(len(balls)):
        for me in range(ATTACKERS, last + 1):
            row, mate, view = seen[world, me - ATTACKERS], ATTACKERS + last - me, view_of(balls, me)
            ball = balls[world, view]
            for slot, index in enumerate((me, mate, 0, 1)):
                if slot == 0 or index != me:
                    robot = robots[world, view, index]
                    row[3 * slot], row[3 * slot + 1] = -robot.position.real, -robot.position.imag
                    row[3 * slot + 2] = wrap(robot.heading + np.pi)
            row[12], row[13] = -ball.position.real, -ball.position.imag
            row[14], row[15] = -ball.velocity.real, -ball.velocity.imag
            row[IN_PLAY], row[IS_KEEPER], row[TIME] = ball.last_touch >= 0, me == last, time[world]
    return seen


class Defence(MacroSide):
    def __init__(self, attack: Spec, worlds: int) -> None:
        spec = attack._replace(
            players=attack.robots - ATTACKERS,
            first_robot=ATTACKERS,
            observation_size=OBSERVATION_SIZE,
            score=STOP_RATE,
            reward_terms=tuple(REWARD_TERMS[term] for term in _CONCEDED),
            bounds=(_LOWEST, _HIGHEST),
        )
        super().__init__(spec, worlds)

    def control(self, state: State, active: Bools, command: Command) -> None:
        super().control(state, active, command)
        _keep_distance(command.orders, state.beliefs.robots, state.beliefs.balls, active)

    def observe(self, state: State) -> Floats:
        return _observe(state.beliefs.robots, state.beliefs.balls, state.time)

    def results(self, verdict: Verdict) -> tuple[Floats, Floats, Floats]:
        terms = -verdict.terms[:, _CONCEDED]
        return np.repeat(terms.sum(axis=1, keepdims=True), self.spec.players, axis=1), terms, verdict.counts.copy()
