"""A task played on an engine: the one tick loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.behavior.avoidance import keep_clear
from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.calls import Call, call_of, repeat
from robosoccer.core.copies import Copyable
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.field import ends
from robosoccer.core.leaf import leaf
from robosoccer.core.plugins import load_plugin
from robosoccer.core.state import TICK, Command, Motion, Request
from robosoccer.engines.engine import make_engine
from robosoccer.games.falls import count_falls, free_spot
from robosoccer.games.game import Snapshot, Spec, Turn, checked_actions, checked_starts
from robosoccer.games.registry import side_index
from robosoccer.games.scenes import Scene, load_scene
from robosoccer.games.settings import NaoGameSettings
from robosoccer.games.staging import lay_out, require_fit
from robosoccer.games.task import AwaySide, Script, Side, Task, Verdict
from robosoccer.games.task_checks import check_placement, check_task, finite_spots, require_shape
from robosoccer.senses.perception import Perception


@leaf
def _pause(active: Bools, deciding: Bools, outcome: Ints) -> bool:
    """Take out of `active` the worlds that are over or wait for a decision. Returns whether none is left."""
    left = False
    for world in range(len(active)):
        for player in range(deciding.shape[1]):
            deciding[world, player] &= outcome[world] == 0
            active[world] &= outcome[world] == 0 and not deciding[world, player]
        left |= active[world]
    return not left


@leaf
def _anything_to_place(move_ball: Bools, move_robot: Bools) -> bool:
    found = False
    for world in range(len(move_ball)):
        found |= move_ball[world]
        for i in range(move_robot.shape[1]):
            found |= move_robot[world, i]
    return found


@leaf
def _anyone(flags: Bools, out: Bools) -> None:
    """Fill each row of `out` [W, n] with whether any of that row of `flags` is set. NumPy is slow along short rows."""
    for world in range(len(flags)):
        found = False
        for i in range(flags.shape[1]):
            found |= flags[world, i]
        for i in range(out.shape[1]):
            out[world, i] = found


@leaf
def _row_sums(rows: Floats, out: Floats) -> None:
    for world in range(len(rows)):
        out[world] = 0.0
        for value in rows[world]:
            out[world] += value


class Match(Copyable):
    """Both sides of a batch of worlds. Side 0 is the task's own, and side 1 its `away`, if it has one."""

    def __init__(self, settings: NaoGameSettings, task: Task, engine: str, worlds: int) -> None:
        check_task(task, settings.task)
        self.settings, self.task, self.engine_name, self.worlds = settings, task, engine, worlds
        self._away: AwaySide | None = getattr(task, "away", None)
        self._sides: list[Side] = [task, self._away] if self._away else [task]
        self.scripts: list[Script | None] = [None for _ in self._sides]  # who gives a side's orders in its place
        self._own = side_index(settings)
        if settings.opponents and self._own:
            raise RobosoccerError(f"game.opponents gives the orders of the {settings.side}, so no policy can play them")
        self._opponents = load_plugin(settings.opponents, "state", "command") if settings.opponents else None
        self._reward = load_plugin(settings.reward, "state", "turn") if settings.reward else None
        self.specs = [self._spec(index) for index in range(len(self._sides))]
        goal_lines = task.spec.arena.goal_lines
        self.engine = make_engine(engine, worlds, task.spec.robots, goal_lines, settings.calibration)
        self.state = self.engine.state
        self.on_frame: Callable[[], None] | None = None
        self._goals = ends(goal_lines)
        self.command = Command(worlds, task.spec.robots)
        exact = settings.senses == "exact"
        self._senses = None if exact else Perception(settings, self.state, self.command, task.spec.players)
        self._scene: Scene | None = settings.scene and require_fit(settings.scene, task)
        self._verdict = Verdict(worlds, task.spec)
        self._began: Floats | None = None  # [W] when the last step did; None after a reset
        self._patience = round(settings.get_up_time / TICK)
        self._down = np.zeros((worlds, task.spec.robots), bool)
        self._waited = np.zeros((worlds, task.spec.robots), np.int64)
        self._falls = np.zeros(worlds, np.int64)

    def _spec(self, side: int) -> Spec:
        spec = self._sides[side].spec
        if self.settings.task:  # a subclass may see other things than its parent's spec allows for
            spec = spec._replace(bounds=None)
        return spec._replace(reward_terms=("custom",)) if self._reward and side == self._own else spec

    def reset(self, worlds: ArrayLike, seeds: ArrayLike) -> None:
        """As `Game.reset`. Read the result with `turn`."""
        worlds, seeds = checked_starts(worlds, seeds, self.worlds)
        verdict, active = self._verdict, np.zeros(self.worlds, bool)
        active[worlds] = True
        scene = self._scene
        staged = scene and lay_out(scene, seeds, self.task.spec.arena.goal_lines)  # it may fail, so it goes first
        placement = self.task.start(worlds, seeds)
        if staged:
            placement = staged
            if hasattr(self.task, "stage"):
                self.task.stage(worlds, placement, scene)
        check_placement(placement, len(worlds), self.task.spec.robots)
        self.engine.place(worlds, seeds, placement)
        for record in (verdict.deciding, verdict.outcome, verdict.cause, verdict.passes, verdict.counts):
            record[worlds] = 0
        self.command.orders.view(np.uint8)[worlds] = 0  # far quicker than field by field
        self._waited[worlds] = self._down[worlds] = self._falls[worlds] = 0
        if scene:
            self.state.last_touch[worlds] = scene.last_touch
        if self._senses:
            self._senses.reset(worlds, seeds)
        self._play(active, judge_first=True)
        verdict.reward[:] = verdict.terms[:] = 0
        self._began = None

    @contextmanager
    def staging(self, scene: Any) -> Iterator[None]:
        """Inside the block, episodes begin from this scene."""
        usual, self._scene = self._scene, require_fit(load_scene(scene), self.task)
        try:
            yield
        finally:
            self._scene = usual

    def step(self, actions: Sequence[ArrayLike | None]) -> None:
        """As `Game.step`, with the actions of each side; None for one that has a script."""
        verdict = self._verdict
        active = np.empty(self.worlds, bool)
        _anyone(verdict.deciding, active.reshape(-1, 1))
        if not np.count_nonzero(active):
            raise RobosoccerError("no episode is running; call reset first")
        # Both sides' are checked before either acts, so that a mistake changes nothing.
        chosen = []
        for index, (side, given) in enumerate(zip(self._sides, actions, strict=True)):
            if not self.scripts[index]:
                deciding = self._deciding(index)
                checked = checked_actions(np.nan if given is None else given, side.spec, deciding)
                chosen.append((side, checked, deciding))
        for side, checked, deciding in chosen:
            side.act(self.state, checked, deciding)
        self._began = self.state.time.copy()
        for record in (verdict.deciding, verdict.reward, verdict.terms):
            record.fill(0)
        self._play(active)

    def _play(self, active: Bools, judge_first: bool = False) -> None:
        """Tick until every active world is over or needs a decision."""
        state, command, verdict = self.state, self.command, self._verdict
        # The task comes last, so that a subclass can change any order.
        teams = [script or side for script, side in zip(self.scripts, self._sides, strict=True)][::-1]
        tick: list[Call] = [call_of(team.control, state, active, command) for team in teams]
        if self._opponents:
            tick.append((self._let_user_opponents_play, ()))
        tick += [
            (keep_clear, (state.beliefs.robots, command.orders, active, self._goals)),
            call_of(self.engine.step, command, active, self.on_frame),
            (count_falls, (state.robots, active, self._down, self._waited, self._falls, self._patience)),
        ]
        if self._senses:
            tick.append(self._senses.tick(active))
        start = len(tick) if judge_first else 0
        tick.append(call_of(self.task.judge, state, active, verdict))
        if self.on_frame:  # before the referee takes the ball out of the net
            tick.append((self.on_frame, ()))
        tick += [
            (_anything_to_place, (verdict.move_ball, verdict.move_robot)),
            (_pause, (active, verdict.deciding, verdict.outcome)),
        ]
        while (start := repeat(tick, start) + 1) < len(tick):
            if tick[start - 1][0] is count_falls:
                self._stand_up()
            elif tick[start - 1][0] is _anything_to_place:
                self._place()

    def _stand_up(self) -> None:
        for world, robot in np.argwhere(self._waited > self._patience).tolist():
            self._verdict.move_robot[world, robot] = True
            self._verdict.robot_spot[world, robot] = free_spot(self.state, world, robot, self._goals)
            self._place()

    def _place(self) -> None:
        verdict = self._verdict
        if not finite_spots(verdict.move_ball, verdict.ball_spot, verdict.move_robot, verdict.robot_spot):
            raise RobosoccerError("game.task: judge placed a robot or the ball at NaN or infinity")
        self.engine.move_robots(verdict.move_robot, verdict.robot_spot)
        self.engine.move_balls(verdict.move_ball, verdict.ball_spot)
        if self._senses:
            self._senses.after_placing(verdict.move_robot, verdict.move_ball)
        self._waited[verdict.move_robot] = 0
        verdict.move_ball[:] = verdict.move_robot[:] = False

    def _deciding(self, side: int) -> Bools:
        if side == 0:
            return self._verdict.deciding.copy()
        deciding = np.empty((self.worlds, self.specs[side].players), bool)
        _anyone(self._verdict.deciding, deciding)
        return deciding

    def turn(self, index: int) -> Turn:
        """What one side sees, and what it earned in the last step."""
        verdict, time, side, spec = self._verdict, self.state.time, self._sides[index], self.specs[index]
        observation = side.observe(self.state)
        require_shape("observe's result", observation, (self.worlds, spec.players, spec.observation_size))
        if index and self._away:
            reward, terms, counts = self._away.results(verdict)
        else:
            reward, terms, counts = verdict.reward.copy(), verdict.terms.copy(), verdict.counts.copy()
        _row_sums(terms, team_reward := np.empty(len(terms)))
        turn = Turn(
            observation=observation,
            deciding=self._deciding(index),
            reward=reward,
            team_reward=team_reward,
            terms=terms,
            elapsed=np.zeros(self.worlds) if self._began is None else time - self._began,
            outcome=verdict.outcome.copy(),
            time=time.copy(),
            passes=verdict.passes.copy(),
            falls=self._falls.copy(),
            counts=counts if spec.counts else None,
            mask=side.mask(self.state) if hasattr(side, "mask") else None,
            timeout_truncates=spec.timeout_truncates,
            cause=verdict.cause.copy() if spec.causes else None,
        )
        return self._rewarded_by_user(turn) if self._reward and index == self._own else turn

    def _let_user_opponents_play(self) -> None:
        assert self._opponents
        command, players = self.command, self.task.spec.players
        before = command.orders.copy()
        command.request[:] = Request.WALK  # a function that knows only walks and kicks must get just those
        self._opponents(self.state, command)
        command.orders[:, :players] = before[:, :players]
        if not all(np.isfinite(part).all() for part in (command.walk, command.kick, command.aim)):
            raise RobosoccerError("the game.opponents function ordered NaN or infinity")

    def _rewarded_by_user(self, turn: Turn) -> Turn:
        assert self._reward
        reward = turn.reward if self._began is None else np.asarray(self._reward(self.state, turn), float)
        if reward.shape != turn.reward.shape:
            raise RobosoccerError(f"the game.reward function must return shape {turn.reward.shape}, not {reward.shape}")
        reward = np.where(turn.elapsed[:, None] > 0, reward, 0.0)
        if not np.isfinite(reward).all():
            raise RobosoccerError("the game.reward function returned NaN or infinity")
        return turn._replace(reward=reward, team_reward=reward.mean(axis=1), terms=reward.mean(axis=1, keepdims=True))

    def snapshot(self, world: int) -> Snapshot:
        state = self.state
        home, *away = (
            (script or side).activities(state, world) for script, side in zip(self.scripts, self._sides, strict=True)
        )
        theirs = [""] * self.task.spec.players + (away[0] if away else [])
        doing = [own or other for own, other in zip_longest(home, theirs, fillvalue="")]  # the task's words go first
        for robot, motion in enumerate(state.motion[world, : len(doing)].tolist()):
            if motion == Motion.DIVING:
                doing[robot] = "diving left" if self.engine.strides[world, robot]["side"] > 0 else "diving right"
            elif motion >= Motion.FALLEN:
                doing[robot] = Motion(motion).name.lower().replace("_", " ")
        return Snapshot(
            last_touch=int(state.last_touch[world]),
            kicks=state.kicks[world].copy(),
            activities=tuple(doing[: self.task.spec.robots]),
            counts=self._verdict.counts[world].copy() if self.task.spec.counts else None,
            **self.engine.bodies(world)._asdict(),
            **(self._senses.shown(world) if self._senses else {}),
        )

    def close(self) -> None:
        self.engine.close()
