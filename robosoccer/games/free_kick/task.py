"""The free kick: two attackers against a defender and a keeper, in that order of robots."""

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Placement, State, view_of
from robosoccer.games.free_kick.defence import Defence
from robosoccer.games.free_kick.layout import ACTION_SIZE, HIGHEST, LOWEST, OBSERVATION_SIZE
from robosoccer.games.free_kick.macros import MacroSide
from robosoccer.games.free_kick.referee import ATTACKERS, NOTEBOOK, REWARD_TERMS, TICKS_PER_DECISION, referee
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.free_kick.starts import draw_starts
from robosoccer.games.game import CAUSES, Arena, Spec
from robosoccer.games.task import Verdict

DEFENDER, KEEPER = 2, -1


@kernel
def _observe(robots: Records, balls: Records, notes: Records) -> Floats:
    """In the order of `layout`."""
    seen = np.empty((len(balls), ATTACKERS, OBSERVATION_SIZE), np.float32)
    for world in range(len(balls)):
        clock = notes[world].ticks // TICKS_PER_DECISION
        for i in range(ATTACKERS):
            everybody, ball = robots[world, view_of(balls, i)], balls[world, view_of(balls, i)]
            me, mate, row = everybody[i], everybody[1 - i], seen[world, i]
            defender = everybody[DEFENDER].position if len(everybody) > ATTACKERS + 1 else 0j
            row[0], row[1], row[2] = me.position.real, me.position.imag, me.heading
            row[3], row[4], row[5] = mate.position.real, mate.position.imag, mate.heading
            row[6], row[7], row[8], row[9] = (
                ball.position.real,
                ball.position.imag,
                ball.velocity.real,
                ball.velocity.imag,
            )
            row[10], row[11], row[12] = defender.real, defender.imag, everybody[KEEPER].position.imag
            for bit in range(5):
                row[13 + bit] = (clock >> bit) & 1
    return seen


class FreeKick(MacroSide):
    def __init__(self, settings: FreeKickSettings, worlds: int) -> None:
        self.settings = settings
        spec = Spec(
            players=ATTACKERS,
            robots=ATTACKERS + 1 + settings.defender,
            observation_size=OBSERVATION_SIZE,
            action_size=ACTION_SIZE,
            discrete=False,
            turn_based=False,
            timeout_truncates=False,  # the clock is part of the state
            score="goal rate",
            reward_terms=REWARD_TERMS,
            arena=Arena("pitch", settings.pitch_length, settings.pitch_width),
            outcomes=("goal", "lost", "out", "timeout"),
            causes=CAUSES,
            bounds=(LOWEST, HIGHEST),
        )
        super().__init__(spec, worlds)
        self.away = Defence(spec, worlds)
        self.goal_line = settings.pitch_length / 2
        self._notes = np.zeros(worlds, NOTEBOOK)

    def start(self, worlds: Ints, seeds: Ints) -> Placement:
        self.macros[worlds] = self.away.macros[worlds] = 0
        self._notes["ticks"][worlds] = self._notes["kicker"][worlds] = -1
        return draw_starts(self.settings, seeds)

    @one_call
    def judge(self, state: State, active: Bools, verdict: Verdict) -> Call:
        return referee, (
            self._notes,
            state.robots,
            state.balls,
            active,
            self.goal_line,
            self.settings.pitch_width / 2,
            self.settings.time_limit,
            verdict.deciding,
            verdict.outcome,
            verdict.cause,
            verdict.reward,
            verdict.terms,
            verdict.passes,
        )

    def observe(self, state: State) -> Floats:
        return _observe(state.beliefs.robots, state.beliefs.balls, self._notes)

    def activities(self, state: State, world: int) -> list[str]:
        return super().activities(state, world) + [""] * self.away.spec.players
