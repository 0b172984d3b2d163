"""Which skill each keeper and taker uses in a cycle. A player goes by its own beliefs alone."""

from robosoccer.core.arrays import Ints, Record, Records
from robosoccer.core.geometry import length
from robosoccer.core.leaf import leaf
from robosoccer.games.classic.dynamics import DEGREE, REACH, as_sent, rolled, turn
from robosoccer.games.classic.interception import NO_PLAN, intercept, quickest
from robosoccer.games.classic.movement import face, move_to
from robosoccer.games.classic.positioning import get_open, mark, most_open_keeper
from robosoccer.games.classic.skills import hold_ball, pass_ball
from robosoccer.games.classic.state import BALL, NOBODY, Activity, Command, body, nearest, sides
from robosoccer.games.keepaway.choices import SCRIPTED, STAY
from robosoccer.games.keepaway.variables import fill_order

SEARCH_TURN = 60 * DEGREE
PRESSING_RANGE = 3.0  # m
MOVE_TOLERANCE = 25 * DEGREE  # over half of the angle between two moves, so that a keeper always has one to run along
ARRIVED = 0.5  # m
CHASERS = 2  # takers that go for the ball


@leaf
def send(player: Record, activity: Activity, command: Command) -> None:
    player.activity = activity.value
    player.dash, player.turn, player.kick, player.kick_angle = as_sent(command)


@leaf
def has_ball(beliefs: Records, index: int) -> bool:
    return beliefs[BALL].known and length(beliefs[BALL].position - beliefs[index].position) <= REACH


@leaf
def knows_everyone(beliefs: Records) -> bool:
    known = True
    for belief in beliefs:
        known &= belief.known
    return known


@leaf
def holder(beliefs: Records, keepers: int) -> int:
    """K1, the keeper believed nearest to the ball. It is nearly always the one deciding."""
    return nearest(beliefs[:keepers], beliefs[BALL].position)[0]


@leaf
def play_ball(beliefs: Records, keepers: int, index: int, player: Record, order: Ints) -> bool:
    """Hold or pass, as `player.action` says. True if the command strikes a pass. `order` [n] is scratch."""
    me, ball, takers = body(beliefs[index]), body(beliefs[BALL]), beliefs[keepers:BALL]
    if player.action == 0:
        send(player, Activity.HOLD, hold_ball(me, ball, takers, 1.0))
        return False
    fill_order(beliefs["position"][:keepers], holder(beliefs, keepers), order)
    command, struck = pass_ball(me, ball, takers, beliefs[order[player.action]].position, player.kind)
    send(player, Activity.PASS, command)
    return struck


@leaf
def _go_to_ball(beliefs: Records, keepers: int, index: int, player: Record) -> None:
    me = body(beliefs[index])
    pressed = nearest(sides(beliefs, keepers, index)[1], me.position)[1] < PRESSING_RANGE
    planned = player.meeting_point if player.activity == Activity.INTERCEPT.value else NO_PLAN
    forward = 1 + 0j if index < keepers else -1 + 0j
    command, player.meeting_point = intercept(me, body(beliefs[BALL]), forward, pressed, planned)
    send(player, Activity.INTERCEPT, command)


@leaf
def _defend(beliefs: Records, keepers: int, index: int, player: Record) -> bool:
    """Hold the ball, mark, or watch a teammate hold it. False if this taker should chase the ball instead."""
    takers, opponents = sides(beliefs, keepers, index)
    me, ball = body(beliefs[index]), body(beliefs[BALL])
    distance, nearer = length(ball.position - me.position), 0
    for taker in takers:
        nearer += taker.known and length(ball.position - taker.position) < distance
    if nearer == 0 and distance <= REACH:
        send(player, Activity.HOLD, hold_ball(me, ball, opponents, -1.0))
        return True
    if nearer >= CHASERS:
        passer, _ = quickest(opponents, takers, ball)
        if passer != NOBODY:
            marked = opponents[most_open_keeper(opponents, takers, passer)]
            send(player, Activity.MARK, mark(me, marked.position, ball.position))
            return True
    closest, gap = nearest(beliefs[:BALL], ball.position)
    if closest >= keepers and closest != index and gap <= REACH:
        send(player, Activity.WATCH, face(me, ball.position))
        return True
    return False


@leaf
def find_fetcher(beliefs: Records, keepers: int, index: int, player: Record) -> None:
    """Note which keeper will play the ball next, and where, as keeper `index` judges it."""
    ball = body(beliefs[BALL])
    player.fetcher, player.next_touch = index, ball.position
    if beliefs[BALL].known and not has_ball(beliefs, index):
        player.fetcher, cycles = quickest(beliefs[:keepers], beliefs[keepers:BALL], ball)
        player.next_touch = rolled(ball, cycles)


@leaf
def play_off_ball(match: Record, beliefs: Records, index: int, player: Record) -> None:
    """Choose the command of a taker, or of a keeper without the ball."""
    keepers, me = match.keepers, body(beliefs[index])
    if not beliefs[BALL].known:
        send(player, Activity.LOOK, turn(SEARCH_TURN))
    elif index < keepers:
        if player.fetcher == index:
            _go_to_ball(beliefs, keepers, index, player)
        elif player.move == SCRIPTED:
            send(player, Activity.GET_OPEN, get_open(match, beliefs, index, player.next_touch))
        elif player.move == STAY or length(player.spot - me.position) < ARRIVED:
            send(player, Activity.STAY, face(me, beliefs[BALL].position))
        else:
            send(player, Activity.MOVE, move_to(me, player.spot, MOVE_TOLERANCE))
    elif not _defend(beliefs, keepers, index, player):
        _go_to_ball(beliefs, keepers, index, player)
