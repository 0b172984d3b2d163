"""Teams that hand out roles at every decision, as RoboCup teams do: a striker, a keeper, defenders and supporters."""

from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.geometry import length
from robosoccer.core.kernel import kernel
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.soccer.layout import OTHER_SIZE, OWN_SIZE, Other, Own, Skill
from robosoccer.games.soccer.observation import OPENING_SCALE, TIME_SCALE
from robosoccer.policies.soccer.simple import SoccerTeam, mask_of


class Tactics(NamedTuple):
    """A lead is how many seconds sooner the striker can play the ball than any opponent."""

    loyalty: float = 1.0  # s by which a teammate must be quicker to take over as the striker
    keeper_reluctance: float = 1.5  # s more for the last robot, while an opponent could get there first
    give_up_lead: float = -2.0  # below this lead the striker only closes the shot down
    press_range: float = 30.0  # m from the own goal beyond which it does so at any negative lead
    hurry_lead: float = 1.5  # below this lead it kicks in stride
    shot_opening: float = 0.03  # rad of room from which it shoots,
    shot_range: float = 3.0  # within this many m of the goal
    hurried_shot_opening: float = 0.08  # rad from which it shoots although it is in a hurry, if it is behind the ball
    tap_in_range: float = 1.1  # m within which it shoots in stride
    pass_worth: float = 1.2  # m gained from which it passes
    clear_range: float = 3.5  # m from the goal beyond which it kicks long,
    dribble_range: float = 2.0  # and within which it dribbles
    keeper_out_range: float = 2.5  # m from the own goal to the ball beyond which the keeper narrows the angle
    join_range: float = 5.0  # m likewise beyond which the keeper of a pair joins the attack,
    join_lead: float = 3.0  # given this lead
    support_lead: float = -1.0  # below this lead supporters fall back


ROLES = Tactics()
# Lets the opponents come, wins the ball in its own half, and sends it long.
COUNTER = ROLES._replace(
    press_range=3.0,
    keeper_reluctance=3.0,
    pass_worth=0.6,
    clear_range=2.5,
    shot_range=3.5,
    shot_opening=0.0,
    keeper_out_range=30.0,
    join_range=30.0,
    support_lead=2.0,
)
_TACTICS = np.dtype([(name, "f8") for name in Tactics._fields])


@kernel
def _unsquash(value: float, scale: float) -> float:
    return scale * value / max(1 - abs(value), 1e-6)


@kernel
def _strike(row: Floats, is_open: Bools, lead: float, tactics: Record) -> int:
    if not is_open[Skill.MEET.value]:
        return Skill.CLOSE_DOWN.value
    depth = _unsquash(row[Own.REST_TO_OWN_GOAL.value], 2.0)
    if lead < 0 and depth > tactics.press_range:
        return Skill.GUARD.value
    if lead < tactics.give_up_lead:
        return Skill.CLOSE_DOWN.value
    if not is_open[Skill.DRIBBLE.value]:
        return Skill.MEET.value
    distance = _unsquash(length(complex(row[Own.REST_TO_GOAL_X.value], row[Own.REST_TO_GOAL_Y.value])), 2.0)
    opening, hurried = _unsquash(row[Own.SHOT_OPENING.value], OPENING_SCALE), lead < tactics.hurry_lead
    if is_open[Skill.SHOOT.value] and distance < tactics.shot_range and opening > tactics.shot_opening:
        if distance < tactics.tap_in_range:
            return Skill.QUICK_KICK.value
        if not hurried or (opening > tactics.hurried_shot_opening and row[Own.BEHIND_BALL.value] > 0.7):
            return Skill.SHOOT.value
    if hurried:
        return Skill.POKE.value
    if is_open[Skill.PASS.value] and _unsquash(row[Own.PASS_WORTH.value], 1.0) > tactics.pass_worth:
        return Skill.PASS.value
    if distance > tactics.clear_range:
        return Skill.CLEAR.value
    return Skill.DRIBBLE.value if distance < tactics.dribble_range else Skill.POKE.value


@kernel
def _support(row: Floats) -> int:
    """On the side of the ball that the robot is on already, unless the ball is far out on that wing."""
    left = row[Own.Y.value] > 1.5 * row[Own.BALL_Y.value]
    return Skill.SUPPORT_LEFT.value if left else Skill.SUPPORT_RIGHT.value


@kernel
def _off_ball(row: Floats, rank: int, others: int, lead: float, tactics: Record) -> int:
    """For the robot that is `rank` from the back, among the `others` who are not the striker."""
    depth = _unsquash(row[Own.REST_TO_OWN_GOAL.value], 2.0)
    if rank == 0:
        if others == 1 and depth > tactics.join_range and lead > tactics.join_lead:
            return _support(row)
        return Skill.GUARD.value if others == 1 and depth > tactics.keeper_out_range else Skill.KEEP_GOAL.value
    attacking = lead > tactics.support_lead
    if rank == 1 and not (others == 2 and attacking and depth > tactics.keeper_out_range):
        return Skill.GUARD.value
    stays_up = rank == others - 1 and others > 2
    return _support(row) if attacking or stays_up else Skill.MARK.value


@kernel
def _pick_striker(seen: Floats, theirs: float, last: int, tactics: Record) -> int:
    striker, lowest = 0, np.inf
    for player in range(len(seen)):
        cost = _unsquash(seen[player, Own.TIME_TO_BALL.value], TIME_SCALE)
        if seen[player, Own.MATES_BEHIND.value] == 0 and cost > theirs - tactics.hurry_lead:
            cost += tactics.keeper_reluctance
        cost -= tactics.loyalty if player == last else 0.0
        if cost < lowest:
            striker, lowest = player, cost
    return striker


@kernel
def _play(seen: Floats, mask: Bools, deciding: Bools, strikers: Ints, all_tactics: Records) -> Ints:
    actions, tactics, players = np.zeros(deciding.shape, np.int64), all_tactics[0], deciding.shape[1]
    for world in range(len(deciding)):
        if not deciding[world, 0]:
            continue
        team, theirs = seen[world], 1.0
        for start in range(OWN_SIZE + (players - 1) * OTHER_SIZE, seen.shape[2], OTHER_SIZE):
            theirs = min(theirs, team[0, start + Other.TIME_TO_BALL.value])
        theirs = _unsquash(theirs, TIME_SCALE)
        restart = team[0, Own.RESTART.value]
        theirs = max(theirs, 15.0 * restart + 2.0) if restart > 0 else theirs
        striker = strikers[world] = _pick_striker(team, theirs, strikers[world], tactics)
        lead = -30.0 if restart < 0 else theirs - _unsquash(team[striker, Own.TIME_TO_BALL.value], TIME_SCALE)
        wing = Skill.WATCH.value
        for player in range(players):
            row, is_open = team[player], mask[world, player]
            behind = row[Own.MATES_BEHIND.value]
            rank = round(_unsquash(behind, 1.0)) - (team[striker, Own.MATES_BEHIND.value] < behind)
            if is_open[Skill.SAVE.value] and row[Own.X.value] < row[Own.BALL_X.value]:
                skill = Skill.SAVE.value
            elif player == striker:
                skill = _strike(row, is_open, lead, tactics)
            else:
                skill = _off_ball(row, rank, players - 1, lead, tactics)
            if skill == Skill.SUPPORT_LEFT or skill == Skill.SUPPORT_RIGHT:
                skill = wing = Skill.SUPPORT_LEFT.value + Skill.SUPPORT_RIGHT.value - skill if skill == wing else skill
            actions[world, player] = skill if is_open[skill] else Skill.WATCH.value
    return actions


class Roles(SoccerTeam):
    """The quickest to the ball is the striker, the last of the others keeps goal, and the rest defend or support."""

    def __init__(self, tactics: Tactics = ROLES) -> None:
        self._tactics = np.array([tuple(tactics)], _TACTICS)

    def join(self, game: Game) -> None:
        super().join(game)
        self._strikers = np.full(game.worlds, -1)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        self._strikers[worlds] = -1

    def act(self, turn: Turn) -> Actions:
        return _play(turn.observation, mask_of(turn), turn.deciding, self._strikers, self._tactics)


class Counter(Roles):
    """Sits deep, and breaks."""

    def __init__(self) -> None:
        super().__init__(COUNTER)
