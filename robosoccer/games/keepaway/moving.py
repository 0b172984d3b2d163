"""NAO keepaway with `control = "all"`: every robot decides, and what it chooses replaces the script's order."""

import numpy as np

from robosoccer.behavior.aiming import DRIBBLE_ROLL
from robosoccer.behavior.ball_play import play_ball
from robosoccer.behavior.possession import ARRIVAL_SPEED, roll_for
from robosoccer.behavior.steering import go_to
from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.geometry import direction, length
from robosoccer.core.kernel import kernel
from robosoccer.core.leaf import leaf
from robosoccer.core.state import TICK, Command, Placement, State, view_of
from robosoccer.games.game import Actions
from robosoccer.games.keepaway.choices import (
    MAY_MOVE,
    MAY_PASS,
    SCRIPTED,
    STAY,
    Pass,
    choice_count,
    move_in,
    open_choices,
    pass_in,
    spot_of,
)
from robosoccer.games.keepaway.keepers import HOLD_TIME, Job, begin, next_touch
from robosoccer.games.keepaway.moving_takers import MovingTakers
from robosoccer.games.keepaway.settings import KeepawaySettings
from robosoccer.games.keepaway.sight import look_all_round
from robosoccer.games.keepaway.task import Keepaway
from robosoccer.games.keepaway.views import moving_spec
from robosoccer.games.task import Verdict

_STEP_TICKS = round(HOLD_TIME / TICK)
_ARRIVALS = (ARRIVAL_SPEED, 1.0, 0.2, ARRIVAL_SPEED)  # m/s at the receiver, by Pass

_CHOICE = np.dtype([("move", "i8"), ("spot", "c16"), ("kind", "i8")], align=True)


@leaf
def _choose(
    chosen: Records,
    plans: Records,
    views: Floats,
    rankings: Ints,
    robots: Records,
    believed: Records,
    actions: Ints,
    deciding: Bools,
    choices: int,
    size: float,
) -> None:
    """A closed action counts as 0."""
    keepers = actions.shape[1]
    for world in range(len(plans)):
        plan = plans[world]
        for me in range(keepers if deciding[world, 0] else 0):
            choice, view, action = chosen[world, me], views[world, me], actions[world, me]
            if me == plan.on_ball and not view[MAY_PASS]:
                continue  # it goes on fetching the ball, or lining up its kick
            here = believed[world, view_of(believed, me), me].position
            choice.move = move_in(action, choices) if view[MAY_MOVE] else SCRIPTED
            choice.spot = spot_of(choice.move, here, size)
            if view[MAY_PASS]:
                choice.kind, rank = pass_in(action, keepers, choices)
                begin(plan, robots[world], rankings[world, me, rank], rank > 0 or choice.move > STAY)


@leaf
def _steer(orders: Records, chosen: Records, plans: Records, robots: Records, balls: Records, active: Bools) -> None:
    for world in range(len(active)):
        plan = plans[world]
        for me in range(chosen.shape[1] if active[world] else 0):
            order, choice = orders[world, me], chosen[world, me]
            everybody, ball = robots[world, view_of(balls, me)], balls[world, view_of(balls, me)]
            if me != plan.on_ball:
                if choice.move != SCRIPTED:
                    go_to(order, everybody, me, choice.spot, next_touch(plan, everybody, ball))
            elif plan.job == Job.PASS and plan.receiver == me:
                way = direction(choice.spot - ball.position)
                play_ball(order, everybody, me, ball, choice.spot + way, DRIBBLE_ROLL, True)
            elif plan.job == Job.PASS:
                target = everybody[plan.receiver].position
                order.kick = roll_for(length(target - ball.position), _ARRIVALS[choice.kind])
                if choice.kind == Pass.QUICK:
                    play_ball(order, everybody, me, ball, target, order.kick, True)


@kernel
def _ask(
    views: Floats,
    rankings: Ints,
    waited: Ints,
    plans: Records,
    streams: Ints,
    robots: Records,
    balls: Records,
    active: Bools,
    deciding: Bools,
    outcome: Ints,
    size: float,
    noise: float,
) -> None:
    """All decide whenever the keeper on the ball must, and otherwise when a step's time is up."""
    for world in range(len(active)):
        if not active[world]:
            continue
        plan = plans[world]
        holder = plan.on_ball if deciding[world, plan.on_ball] else -1
        waited[world] += 1
        if holder >= 0 or waited[world] >= _STEP_TICKS or outcome[world]:
            waited[world] = 0
            for me in range(views.shape[1]):
                deciding[world, me], row = True, view_of(balls, me)
                seen = robots[world, row], balls[world, row], plan, me == holder
                look_all_round(views[world, me], rankings[world, me], 0, me, seen, size, noise, streams, world)


class MovingKeepaway(Keepaway):
    deciders = "all"

    def __init__(self, settings: KeepawaySettings, worlds: int) -> None:
        super().__init__(settings, worlds)
        keepers = settings.keepers
        spec = moving_spec(keepers, settings.takers, settings.size, choice_count(keepers, len(Pass)))
        self.spec = spec._replace(causes=self.spec.causes)
        self.away = self._takers = MovingTakers(settings, self.spec, self._plans)
        self._chosen = np.zeros((worlds, keepers), _CHOICE)
        self._views = np.zeros((worlds, keepers, spec.observation_size), np.float32)
        self._teammates = np.zeros((worlds, keepers, keepers), np.int64)  # each keeper's, as it last ranked them
        self._waited = np.zeros(worlds, np.int64)  # ticks since the last decision

    def start(self, worlds: Ints, seeds: Ints) -> Placement:
        self._chosen["move"][worlds], self._waited[worlds] = SCRIPTED, _STEP_TICKS
        self._takers.start(worlds)
        return super().start(worlds, seeds)

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        seen = self._views, self._teammates, state.robots, state.beliefs.robots
        _choose(self._chosen, self._plans, *seen, actions, deciding, self.spec.action_size, self.settings.size)

    def control(self, state: State, active: Bools, command: Command) -> None:
        super().control(state, active, command)
        _steer(command.orders, self._chosen, self._plans, state.beliefs.robots, state.beliefs.balls, active)

    def judge(self, state: State, active: Bools, verdict: Verdict) -> None:
        super().judge(state, active, verdict)
        own = self._views, self._teammates, self._waited, self._plans, self._streams
        beliefs, size = state.beliefs, self.settings.size
        _ask(*own, beliefs.robots, beliefs.balls, active, verdict.deciding, verdict.outcome, size, self._noise)

    def observe(self, state: State) -> Floats:
        return self._views.copy()

    def mask(self, state: State) -> Bools:
        return open_choices(self._views, self.spec.action_size)

    def activities(self, state: State, world: int) -> list[str]:
        plan, doing = self._plans[world], super().activities(state, world)
        for keeper, move in enumerate(self._chosen["move"][world].tolist()):
            if keeper != plan["on_ball"] and move != SCRIPTED:
                doing[keeper] = "stay" if move == STAY else "move"
            elif plan["job"] == Job.PASS and keeper == plan["on_ball"] == plan["receiver"]:
                doing[keeper] = "dribble"
        return doing
