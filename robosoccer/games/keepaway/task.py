"""Keepaway: n keepers, then m takers, in that order of robots."""

import numpy as np

from robosoccer.behavior.pressing import NOBODY
from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.kernel import kernel
from robosoccer.core.state import TICK, Command, Placement, State, view_of
from robosoccer.core.streams import Purpose, new_streams, seed_streams
from robosoccer.games.game import Actions, Outcome, Spec
from robosoccer.games.keepaway.keepers import PLAN, Job, begin, follow_ball, keep
from robosoccer.games.keepaway.referee import call
from robosoccer.games.keepaway.settings import KeepawaySettings
from robosoccer.games.keepaway.sight import look
from robosoccer.games.keepaway.starts import draw_starts
from robosoccer.games.keepaway.variables import Points, keepaway_spec
from robosoccer.games.metrics import TURNOVER_RATE
from robosoccer.games.scenes import Scene
from robosoccer.games.task import Verdict, loss_to_a_player

_NOTEBOOK = np.dtype([("ticks", "i8"), ("ball", "c16")], align=True)  # -1 ticks before the first look; a tick ago


@kernel
def _act(plans: Records, rankings: Ints, robots: Records, actions: Ints, deciding: Bools) -> None:
    for world in range(len(plans)):
        holder = plans[world].on_ball
        if deciding[world, holder]:
            begin(plans[world], robots[world], rankings[world, actions[world, holder]], actions[world, holder] > 0)


@kernel
def _control(
    orders: Records,
    plans: Records,
    spots: Points,
    notes: Records,
    robots: Records,
    balls: Records,
    active: Bools,
    size: float,
) -> None:
    for world in range(len(active)):
        if active[world]:
            keep(orders[world], plans[world], spots[world], robots[world], balls[world], size, notes[world].ticks)


@kernel
def _judge(
    notes: Records,
    plans: Records,
    variables: Floats,
    rankings: Ints,
    streams: Ints,
    robots: Records,
    balls: Records,
    beliefs: tuple[Records, Records],
    active: Bools,
    size: float,
    noise: float,
    tick_limit: int,
    deciding: Bools,
    outcome: Ints,
    cause: Ints,
    reward: Floats,
    terms: Floats,
    passes: Ints,
) -> None:
    keepers, (views, believed_balls) = rankings.shape[1], beliefs
    for world in range(len(active)):
        if not active[world]:
            continue
        note, plan, ball = notes[world], plans[world], balls[world]
        note.ticks += 1
        if note.ticks > 0:
            terms[world, 0] += TICK
            for i in range(keepers):
                reward[world, i] += TICK
            outcome[world] = call(robots[world, keepers:], note.ball, ball.position, size)
        if outcome[world] == Outcome.TAKEN:
            cause[world] = loss_to_a_player((ball.position - note.ball) / TICK)
        note.ball = ball.position
        if outcome[world] == Outcome.PLAYING and follow_ball(plan, keepers, views[world], believed_balls[world]):
            deciding[world, plan.on_ball] = True
            passes[world] += plan.kicker != NOBODY and plan.kicker != plan.on_ball
            plan.kicker = NOBODY
        if outcome[world] == Outcome.PLAYING and note.ticks >= tick_limit:
            outcome[world] = Outcome.TIMEOUT
        if outcome[world] != Outcome.PLAYING or deciding[world, plan.on_ball]:
            seen = views[world, view_of(views, plan.on_ball)]
            look(seen, plan.on_ball, noise, streams, world, variables[world], rankings[world])


class TakersSide:
    """In the standard game they have no macro actions, so only a script can play them."""

    def __init__(self, keepers: Spec, worlds: int) -> None:
        first, count = keepers.players, keepers.robots - keepers.players
        self.spec = keepers._replace(
            players=count, first_robot=first, observation_size=0, bounds=None, turn_based=False, score=TURNOVER_RATE
        )
        self._worlds = worlds

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        raise RobosoccerError("the takers have no actions to choose from; only a script can play them")

    def control(self, state: State, active: Bools, command: Command) -> None:
        command.orders[:, self.spec.first_robot :] = 0

    def observe(self, state: State) -> Floats:
        return np.zeros((self._worlds, self.spec.players, self.spec.observation_size), np.float32)

    def activities(self, state: State, world: int) -> list[str]:
        return ["stand"] * self.spec.players

    def results(self, verdict: Verdict) -> tuple[Floats, Floats, Floats]:
        return -np.repeat(verdict.terms[:, :1], self.spec.players, axis=1), -verdict.terms[:, :1], verdict.counts.copy()


class Keepaway:
    deciders = "holder"  # the `control` that it plays

    def __init__(self, settings: KeepawaySettings, worlds: int) -> None:
        if settings.control != self.deciders:
            raise RobosoccerError(f"{type(self).__name__} needs game.control {self.deciders}, not {settings.control}")
        keepers, takers = settings.keepers, settings.takers
        self.settings = settings
        self.spec = keepaway_spec(keepers, takers, settings.size)._replace(causes=("tackle", "interception"))
        self._notes = np.zeros(worlds, _NOTEBOOK)
        self._plans = np.zeros(worlds, PLAN)
        self._spots = np.zeros((worlds, keepers), np.complex128)
        self.on_ball: Ints = self._plans["on_ball"]  # [W] the keeper that has the ball or is fetching it
        self.away = TakersSide(self.spec, worlds)
        # What was seen at the last decision, or at the end. A pass goes to the teammate that looked k-th nearest.
        self._variables = np.zeros((worlds, self.spec.observation_size), np.float32)
        self._rankings = np.zeros((worlds, keepers), np.int64)
        self._streams = new_streams(worlds)
        self._noise = settings.sensor_noise if settings.senses == "exact" else 0.0

    def start(self, worlds: Ints, seeds: Ints) -> Placement:
        placement = self.lay_out(seeds)
        seed_streams(self._streams, worlds, seeds, Purpose.SENSORS)
        self._plans[worlds] = 0
        self._plans["kicker"][worlds] = NOBODY
        self._notes["ticks"][worlds] = -1
        self.stage(worlds, placement, None)
        return placement

    def stage(self, worlds: Ints, placement: Placement, scene: Scene | None) -> None:
        keepers = placement.poses[:, : self.spec.players]
        self._spots[worlds] = keepers[..., 0] + 1j * keepers[..., 1]

    def lay_out(self, seeds: Ints) -> Placement:
        """Where the episodes with these `seeds` [n] begin. Override it to start them elsewhere."""
        return draw_starts(self.settings, seeds)

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        _act(self._plans, self._rankings, state.robots, actions, deciding)

    @one_call
    def control(self, state: State, active: Bools, command: Command) -> Call:
        return _control, (
            command.orders,
            self._plans,
            self._spots,
            self._notes,
            state.beliefs.robots,
            state.beliefs.balls,
            active,
            self.settings.size,
        )

    @one_call
    def judge(self, state: State, active: Bools, verdict: Verdict) -> Call:
        return _judge, (
            self._notes,
            self._plans,
            self._variables,
            self._rankings,
            self._streams,
            state.robots,
            state.balls,
            (state.beliefs.robots, state.beliefs.balls),
            active,
            self.settings.size,
            self._noise,
            round(self.settings.time_limit / TICK),
            verdict.deciding,
            verdict.outcome,
            verdict.cause,
            verdict.reward,
            verdict.terms,
            verdict.passes,
        )

    def observe(self, state: State) -> Floats:
        """Every row is the view of the keeper on the ball: all share one future, so all bootstrap from that."""
        return np.repeat(self._variables[:, None], self.spec.players, axis=1)

    def activities(self, state: State, world: int) -> list[str]:
        plan = self._plans[world]
        doing = ["get open"] * self.spec.players
        if plan["job"] == Job.PASS:
            doing[plan["receiver"]] = "receive"
        doing[plan["on_ball"]] = ("receive", "hold", "pass")[plan["job"]]
        return doing + [""] * self.away.spec.players
