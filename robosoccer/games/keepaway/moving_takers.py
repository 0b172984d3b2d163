"""The takers' side of NAO keepaway with `control = "all"`, for policies that learn."""

import numpy as np

from robosoccer.behavior.detours import travel
from robosoccer.behavior.pressing import go_to_ball, mark, press
from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.geometry import bearing
from robosoccer.core.kernel import kernel
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Command, State, view_of
from robosoccer.games.game import Actions, Spec
from robosoccer.games.keepaway.choices import MOVES, SCRIPTED, STAY, move_in, spot_of
from robosoccer.games.keepaway.settings import KeepawaySettings
from robosoccer.games.keepaway.sight import look_all_round
from robosoccer.games.keepaway.task import TakersSide
from robosoccer.games.keepaway.variables import fill_order
from robosoccer.games.keepaway.views import moving_spec

PRESS, CHASE, MARK = range(3)  # actions. MARK is for the nearest keeper; those for the others, and the moves, follow

_CHOICE = np.dtype([("action", "i8"), ("move", "i8"), ("spot", "c16"), ("marked", "i8")], align=True)


@kernel
def _observe(views: Floats, plans: Records, robots: Records, balls: Records, size: float) -> None:
    takers = views.shape[1]
    first, ranking, unused = robots.shape[2] - takers, np.empty(takers, np.int64), np.zeros(1, np.int64)
    for world in range(len(plans)):
        for me in range(first, first + takers):
            seen = robots[world, view_of(balls, me)], balls[world, view_of(balls, me)], plans[world], False
            look_all_round(views[world, me - first], ranking, first, me, seen, size, 0.0, unused, 0)


@kernel
def _choose(chosen: Records, robots: Records, actions: Ints, deciding: Bools, size: float) -> None:
    keepers, order = robots.shape[2] - actions.shape[1], np.empty(robots.shape[2], np.int64)
    for world in range(len(chosen)):
        for taker in range(actions.shape[1] if deciding[world, 0] else 0):
            choice, me = chosen[world, taker], keepers + taker
            places = robots[world, view_of(robots, me)]["position"]
            choice.action, choice.move = actions[world, taker], move_in(actions[world, taker], MARK + keepers + MOVES)
            choice.spot = spot_of(choice.move, places[me], size)
            if MARK <= choice.action < MARK + keepers:
                fill_order(places, me, order)
                choice.marked = order[order < keepers][choice.action - MARK]


@leaf
def _control(
    orders: Records,
    chosen: Records,
    plans: Records,
    marks: Ints,
    robots: Records,
    balls: Records,
    active: Bools,
    speed: float,
) -> None:
    first = orders.shape[1] - chosen.shape[1]
    for world in range(len(active)):
        if not active[world]:
            continue
        press(orders[world], robots[world], balls[world], plans[world].on_ball, marks[world], speed)
        for me in range(first, orders.shape[1]):
            order, choice = orders[world, me], chosen[world, me - first]
            everybody, ball = robots[world, view_of(balls, me)], balls[world, view_of(balls, me)]
            if choice.move != SCRIPTED:
                travel(order, everybody, me, choice.spot, bearing(ball.position - choice.spot), speed)
            elif choice.action == CHASE:
                go_to_ball(order, everybody, me, ball, speed)
            elif choice.action != PRESS:
                mark(order, everybody, me, everybody[choice.marked].position, ball.position, speed)


class MovingTakers(TakersSide):
    def __init__(self, settings: KeepawaySettings, keepers: Spec, plans: Records) -> None:
        super().__init__(keepers, len(plans))
        own = moving_spec(settings.takers, settings.keepers, settings.size, MARK + settings.keepers + MOVES)
        self.spec = self.spec._replace(
            observation_size=own.observation_size, action_size=own.action_size, bounds=own.bounds
        )
        self._settings, self._plans = settings, plans
        self._chosen = np.zeros((len(plans), settings.takers), _CHOICE)
        self._marks = np.zeros(self._chosen.shape, np.int64)

    def start(self, worlds: Ints) -> None:
        self._chosen["action"][worlds], self._chosen["move"][worlds] = PRESS, SCRIPTED

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        _choose(self._chosen, state.beliefs.robots, actions, deciding, self._settings.size)

    @one_call
    def control(self, state: State, active: Bools, command: Command) -> Call:
        robots, balls, speed = state.beliefs.robots, state.beliefs.balls, self._settings.opponent_speed
        return _control, (command.orders, self._chosen, self._plans, self._marks, robots, balls, active, speed)

    def observe(self, state: State) -> Floats:
        views = super().observe(state)
        _observe(views, self._plans, state.beliefs.robots, state.beliefs.balls, self._settings.size)
        return views

    def activities(self, state: State, world: int) -> list[str]:
        return [
            ("press", "chase", "mark")[min(action, MARK)] if move == SCRIPTED else "stay" if move == STAY else "move"
            for action, move in self._chosen[["action", "move"]][world].tolist()
        ]
