"""Teams that hand out roles at every decision, as RoboCup teams do: a striker, a keeper, defenders and supporters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.field import PENALTY_AREA_DEPTH, POST_Y
from robosoccer.core.geometry import clip, length
from robosoccer.core.leaf import leaf
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.soccer.layout import OTHER_SIZE, OWN_SIZE, Other, Own, Skill
from robosoccer.games.soccer.observation import OPENING_SCALE, TIME_SCALE
from robosoccer.policies.soccer.simple import SoccerTeam, mask_of, watching


class Tactics(NamedTuple):
    """A lead is how many seconds sooner the striker can play the ball than any opponent.

    The depth is how many metres from the own goal the ball will stop.
    """

    loyalty: float = 0.85  # s by which a teammate must be quicker to take over as the striker
    keeper_reluctance: float = 3.52  # s more for the last robot,
    keeper_safe_lead: float = -3.43  # unless it has this lead
    give_up_lead: float = -0.76  # below this lead the striker only closes the shot down,
    give_up_slope: float = -0.4  # and this many s more for each metre of depth beyond 3
    press_range: float = 30.0  # the depth beyond which it drops back at any negative lead
    hurry_lead: float = 6.06  # below this lead it is in a hurry
    turning_time: float = 0.15  # s more of lead for a kick, if it is right behind the ball
    shot_opening: float = 0.03  # rad of room from which it shoots,
    shot_lead: float = -0.47  # above this lead
    shot_range: float = 3.52  # and within this many m of the goal,
    guarded_shot_range: float = 2.44  # or this many if a keeper is ready to dive
    shot_loyalty: float = 0.05  # rad less for a shot that it has begun
    tap_in_range: float = 0.87  # m within which it shoots in stride
    pass_worth: float = 0.89  # m gained from which it passes,
    hurried_pass_worth: float = 2.5  # and from which it does so in a hurry
    pass_loyalty: float = 0.04  # m less for a pass that it has begun
    clear_range: float = 3.87  # m from the goal beyond which it kicks long,
    clear_lead: float = 0.85  # above this lead
    dribble_range: float = 2.48  # m from the goal within which it dribbles
    keeper_out_range: float = 3.15  # the depth beyond which the keeper of a pair comes out to narrow the angle,
    keeper_out_lead: float = 0.12  # less this many m for each second of lead
    join_range: float = 3.14  # the same for joining the attack
    join_lead: float = 1.01
    join_loyalty: float = -1.6  # m less for each half pitch that it has come up
    forward_range: float = 0.66  # the depth beyond which the foremost robot stays up, whoever has the ball
    support_lead: float = -0.67  # below this lead supporters fall back
    defender_out_range: float = 2.07  # the depth beyond which the defender of a trio supports


ROLES = Tactics()
# Keeps one robot back and one up, whoever has the ball, and sends it long. It shares no number with `ROLES`, so
# that tuning those leaves it as it is.
COUNTER = Tactics(
    loyalty=0.47,
    keeper_reluctance=1.27,
    keeper_safe_lead=-0.54,
    give_up_lead=0.08,
    give_up_slope=-0.71,
    press_range=4.92,
    hurry_lead=1.83,
    turning_time=-0.37,
    shot_opening=-0.02,
    shot_range=3.33,
    shot_lead=-2.03,
    guarded_shot_range=2.17,
    shot_loyalty=0.04,
    pass_loyalty=0.37,
    tap_in_range=1.09,
    pass_worth=1.52,
    hurried_pass_worth=1.63,
    clear_range=3.5,
    clear_lead=-0.5,
    dribble_range=1.51,
    keeper_out_range=4.91,
    keeper_out_lead=0.33,
    join_range=30.0,
    join_lead=0.0,
    join_loyalty=0.0,
    forward_range=0.95,
    support_lead=2.24,
    defender_out_range=30.0,
)
_TACTICS = np.dtype([(name, "f8") for name in Tactics._fields])


@leaf
def _unsquash(value: float, scale: float) -> float:
    return scale * value / max(1 - abs(value), 1e-6)


@leaf
def _vector(row: Floats, index: int, scale: float) -> complex:
    squashed = complex(row[index], row[index + 1])
    return squashed * _unsquash(length(squashed), scale) / max(length(squashed), 1e-6)


@leaf
def _keeper_at_home(row: Floats, opponents: int, to_goal: complex) -> bool:
    """`opponents` is where their blocks begin, and `to_goal` is the way from where the ball will stop."""
    for start in range(opponents, len(row), OTHER_SIZE):
        place = _vector(row, start + Other.FROM_REST_X.value, 1.0) - to_goal
        if place.real > -PENALTY_AREA_DEPTH and abs(place.imag) < POST_Y and row[start + Other.DOWN.value] == 0:
            return True
    return False


@leaf
def _kick(row: Floats, is_open: Bools, opponents: int, lead: float, last: int, tactics: Record) -> int:
    """For a striker that is by the ball, and whose `last` skill was this."""
    to_goal = _vector(row, Own.REST_TO_GOAL_X.value, 2.0)
    distance = length(to_goal)
    lead += tactics.turning_time * row[Own.BEHIND_BALL.value]
    opening = _unsquash(row[Own.SHOT_OPENING.value], OPENING_SCALE) + tactics.shot_loyalty * (last == Skill.SHOOT)
    if is_open[Skill.SHOOT.value] and opening > tactics.shot_opening:
        if distance < tactics.tap_in_range:
            return Skill.QUICK_KICK.value
        farthest = tactics.guarded_shot_range if _keeper_at_home(row, opponents, to_goal) else tactics.shot_range
        if lead > tactics.shot_lead and distance < farthest:
            return Skill.SHOOT.value
    hurried = lead < tactics.hurry_lead
    worth = _unsquash(row[Own.PASS_WORTH.value], 1.0) + tactics.pass_loyalty * (last == Skill.PASS)
    if is_open[Skill.PASS.value] and worth > (tactics.hurried_pass_worth if hurried else tactics.pass_worth):
        return Skill.PASS.value
    if lead > tactics.clear_lead and distance > tactics.clear_range:
        return Skill.CLEAR.value
    return Skill.DRIBBLE.value if not hurried and distance < tactics.dribble_range else Skill.POKE.value


@leaf
def _strike(row: Floats, is_open: Bools, opponents: int, lead: float, last: int, tactics: Record) -> int:
    if not is_open[Skill.MEET.value]:
        return Skill.CLOSE_DOWN.value
    depth = _unsquash(row[Own.REST_TO_OWN_GOAL.value], 2.0)
    if lead < 0 and depth > tactics.press_range:
        return Skill.GUARD.value
    if lead < tactics.give_up_lead + tactics.give_up_slope * (min(depth, 6.0) - 3):
        return Skill.CLOSE_DOWN.value
    return _kick(row, is_open, opponents, lead, last, tactics) if is_open[Skill.POKE.value] else Skill.MEET.value


@leaf
def _support(row: Floats) -> int:
    """On the side of the ball that the robot is on already, unless the ball is far out on that wing."""
    left = row[Own.Y.value] > 1.5 * row[Own.BALL_Y.value]
    return Skill.SUPPORT_LEFT.value if left else Skill.SUPPORT_RIGHT.value


@leaf
def _off_ball(row: Floats, rank: int, others: int, lead: float, tactics: Record) -> int:
    """For the robot that is `rank` from the back, among the `others` who are not the striker."""
    depth = _unsquash(row[Own.REST_TO_OWN_GOAL.value], 2.0)
    if depth > tactics.forward_range and round(_unsquash(row[Own.MATES_BEHIND.value], 1.0)) == others:
        return _support(row)
    if rank == 0:
        lead = clip(lead, -6.0, 6.0)
        boldness = tactics.join_lead * lead + tactics.join_loyalty * (1 + row[Own.X.value])
        if others == 1 and depth + boldness > tactics.join_range:
            return _support(row)
        comes_out = others == 1 and depth + tactics.keeper_out_lead * lead > tactics.keeper_out_range
        return Skill.GUARD.value if comes_out else Skill.KEEP_GOAL.value
    attacking = lead > tactics.support_lead
    if rank == 1 and not (others == 2 and attacking and depth > tactics.defender_out_range):
        return Skill.GUARD.value
    stays_up = rank == others - 1 and others > 2
    return _support(row) if attacking or stays_up else Skill.MARK.value


@leaf
def _pick_striker(seen: Floats, theirs: float, last: int, tactics: Record) -> int:
    striker, lowest = 0, np.inf
    for player in range(len(seen)):
        cost = _unsquash(seen[player, Own.TIME_TO_BALL.value], TIME_SCALE)
        if seen[player, Own.MATES_BEHIND.value] == 0 and cost > theirs - tactics.keeper_safe_lead:
            cost += tactics.keeper_reluctance
        cost -= tactics.loyalty if player == last else 0.0
        if cost < lowest:
            striker, lowest = player, cost
    return striker


@leaf
def _play(actions: Ints, seen: Floats, mask: Bools, deciding: Bools, memory: Ints, all_tactics: Records) -> None:
    """`memory` [W, 2] holds the striker and its skill."""
    players = deciding.shape[1]
    opponents = OWN_SIZE + (players - 1) * OTHER_SIZE
    for world in range(len(deciding)):
        if not deciding[world, 0]:
            continue
        team, tactics, theirs = seen[world], all_tactics[world % len(all_tactics)], 1.0
        for start in range(opponents, seen.shape[2], OTHER_SIZE):
            theirs = min(theirs, team[0, start + Other.TIME_TO_BALL.value])
        theirs = _unsquash(theirs, TIME_SCALE)
        restart = team[0, Own.RESTART.value]
        theirs = max(theirs, 15.0 * restart + 2.0) if restart > 0 else theirs
        striker = memory[world, 0] = _pick_striker(team, theirs, memory[world, 0], tactics)
        lead = -30.0 if restart < 0 else theirs - _unsquash(team[striker, Own.TIME_TO_BALL.value], TIME_SCALE)
        wing = Skill.WATCH.value
        for player in range(players):
            row, is_open = team[player], mask[world, player]
            behind = row[Own.MATES_BEHIND.value]
            rank = round(_unsquash(behind, 1.0)) - (team[striker, Own.MATES_BEHIND.value] < behind)
            if is_open[Skill.SAVE.value] and row[Own.X.value] < row[Own.BALL_X.value]:
                skill = Skill.SAVE.value
            elif player == striker:
                skill = memory[world, 1] = _strike(row, is_open, opponents, lead, memory[world, 1], tactics)
            else:
                skill = _off_ball(row, rank, players - 1, lead, tactics)
            if skill == Skill.SUPPORT_LEFT or skill == Skill.SUPPORT_RIGHT:
                skill = wing = Skill.SUPPORT_LEFT.value + Skill.SUPPORT_RIGHT.value - skill if skill == wing else skill
            actions[world, player] = skill if is_open[skill] else Skill.WATCH.value


class Roles(SoccerTeam):
    """The quickest to the ball is the striker, the last of the others keeps goal, and the rest defend or support."""

    def __init__(self, tactics: Sequence[Tactics] = (ROLES,)) -> None:
        """Several `tactics` take the worlds in turn, so that a search can try them all in one batch."""
        self._tactics = np.array([tuple(each) for each in tactics], _TACTICS)

    def join(self, game: Game) -> None:
        super().join(game)
        self._memory = np.full((game.worlds, 2), -1)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        self._memory[worlds] = -1

    def act(self, turn: Turn) -> Actions:
        actions = watching(turn)
        _play(actions, turn.observation, mask_of(turn), turn.deciding, self._memory, self._tactics)
        return actions


class Counter(Roles):
    """Breaks by long balls to a robot that has stayed up."""

    def __init__(self) -> None:
        super().__init__([COUNTER])
