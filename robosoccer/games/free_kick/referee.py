"""The free kick's endings and rewards."""

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.field import GOAL_WIDTH, OVER_THE_LINE
from robosoccer.core.geometry import length, stopping_place
from robosoccer.core.kernel import kernel
from robosoccer.core.state import TICK, Motion
from robosoccer.games.free_kick.layout import DECISION_TIME
from robosoccer.games.game import Cause, Outcome
from robosoccer.games.task import loss_to_a_player

ATTACKERS = 2
GOAL_REWARD = 20.0
REWARD_TERMS = ("approach", "pass", "advance", "goal")
TICKS_PER_DECISION = round(DECISION_TIME / TICK)

NOTEBOOK = np.dtype(
    [
        ("ticks", "i8"),  # -1 before the first look
        ("ball", "c16"),  # a tick ago
        ("velocity", "c16"),
        ("ball_at_decision", "c16"),
        ("attackers_at_decision", "c16", (ATTACKERS,)),
        ("kicker", "i8"),  # whose kick the ball is running from, or -1
    ],
    align=True,
)


@kernel
def _call(robots: Records, before: complex, after: complex, goal_line: float, touch_line: float) -> int:
    for opponent in range(ATTACKERS, len(robots)):
        if robots[opponent].touched:
            return Outcome.LOST.value
    if after.real > goal_line + OVER_THE_LINE:
        # A shot covers up to 0.2 m in a tick, so what counts is where it crossed.
        share = (goal_line + OVER_THE_LINE - before.real) / (after.real - before.real)
        between_posts = abs(before.imag + share * (after.imag - before.imag)) < GOAL_WIDTH / 2
        return Outcome.GOAL.value if between_posts else Outcome.OUT.value
    if after.real < -OVER_THE_LINE or abs(after.imag) > touch_line + OVER_THE_LINE:
        return Outcome.OUT.value
    return Outcome.PLAYING.value


@kernel
def _on_target(ball: complex, velocity: complex, goal_line: float) -> bool:
    rest = stopping_place(ball, velocity)
    if rest.real <= max(goal_line, ball.real):
        return False
    return bool(abs(ball.imag + (goal_line - ball.real) * velocity.imag / velocity.real) < GOAL_WIDTH / 2)


@kernel
def _reward(
    note: Record, robots: Records, ball: Record, goal_line: float, scored: bool, reward: Floats, terms: Floats
) -> None:
    """The paper's equations (1), for each attacker, and (2), for the team, over the time since the last decision."""
    before, after = note.ball_at_decision, ball.position
    advance = max(goal_line - before.real, 0.0) - max(goal_line - after.real, 0.0)
    bonus, best_pass = GOAL_REWARD if scored else 0.0, -np.inf
    for i in range(ATTACKERS):
        approach = length(after - note.attackers_at_decision[i]) - length(after - robots[i].position)
        mate = robots[1 - i].position
        to_mate = length(mate - before) - length(mate - after)
        reward[i] += approach + (max(to_mate, advance) if ball.last_touch == i else 0.0) + bonus
        terms[0] += approach
        best_pass = max(best_pass, to_mate)
    terms[1 if best_pass > advance else 2] += max(best_pass, advance)
    terms[3] += bonus


@kernel
def referee(
    notes: Records,
    robots: Records,
    balls: Records,
    active: Bools,
    goal_line: float,
    touch_line: float,
    time_limit: int,
    deciding: Bools,
    outcome: Ints,
    cause: Ints,
    reward: Floats,
    terms: Floats,
    passes: Ints,
) -> None:
    for world in range(len(active)):
        if not active[world]:
            continue
        note, ball = notes[world], balls[world]
        note.ticks += 1
        for i in range(ATTACKERS):
            if robots[world, i].touched:
                passes[world] += note.kicker == 1 - i
                note.kicker = i if robots[world, i].motion == Motion.STRIKING else -1
        if note.ticks > 0:
            outcome[world] = _call(robots[world], note.ball, ball.position, goal_line, touch_line)
        if outcome[world] == Outcome.PLAYING and note.ticks >= time_limit * TICKS_PER_DECISION:
            outcome[world] = Outcome.TIMEOUT
        if outcome[world] == Outcome.LOST:
            saved = robots[world, -1].touched and _on_target(note.ball, note.velocity, goal_line)
            cause[world] = Cause.SAVE.value if saved else loss_to_a_player(note.velocity)
        note.ball, note.velocity = ball.position, ball.velocity
        if outcome[world] != Outcome.PLAYING or note.ticks % TICKS_PER_DECISION == 0:
            if note.ticks > 0:
                scored = outcome[world] == Outcome.GOAL
                _reward(note, robots[world], ball, goal_line, scored, reward[world], terms[world])
            note.ball_at_decision = ball.position
            for i in range(ATTACKERS):
                note.attackers_at_decision[i], deciding[world, i] = robots[world, i].position, True
