"""A task played on an engine: the one tick loop."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.behavior.avoidance import keep_clear
from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.kernel import kernel
from robosoccer.core.plugins import load_plugin
from robosoccer.core.state import TICK, Command, Motion
from robosoccer.engines.engine import make_engine
from robosoccer.games.falls import count_falls, free_spot
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.game import Snapshot, Turn, checked_actions, checked_starts
from robosoccer.games.keepaway.settings import KeepawaySettings
from robosoccer.games.settings import GameSettings, NaoGameSettings
from robosoccer.games.task import Task, Verdict

_TASK_MEMBERS = ("spec", *(name for name in vars(Task) if not name.startswith("_")))


@kernel
def _pause(active: Bools, deciding: Bools, outcome: Ints) -> bool:
    """Take out of `active` the worlds that are over or wait for a decision. Returns whether any are left."""
    for world in range(len(active)):
        for player in range(deciding.shape[1]):
            deciding[world, player] &= outcome[world] == 0
            active[world] &= outcome[world] == 0 and not deciding[world, player]
    return bool(active.any())


def _require_shape(what: str, array: Floats, shape: tuple[int, ...]) -> None:
    """Kernels do not check bounds, so what a user's task returns is checked here."""
    if np.shape(array) != shape:
        raise RobosoccerError(f"game.task: {what} must have shape {shape}, not {np.shape(array)}")


class Match:
    """The `Game` for NAOs."""

    def __init__(self, settings: NaoGameSettings, task: Task, engine: str, worlds: int) -> None:
        self.settings: GameSettings = settings
        self.task, self.engine_name, self.worlds = task, engine, worlds
        self._opponents = load_plugin(settings.opponents, "state", "command") if settings.opponents else None
        self._reward = load_plugin(settings.reward, "state", "turn") if settings.reward else None
        self.spec = task.spec._replace(reward_terms=("custom",)) if self._reward else task.spec
        goal_line = task.spec.arena.goal_line
        self.engine = make_engine(engine, worlds, task.spec.robots, goal_line)
        self.state = self.engine.state
        self.on_frame: Callable[[], None] | None = None
        self._goal_line = goal_line or math.inf
        self.command = Command(worlds, task.spec.robots)
        self._verdict = Verdict(worlds, task.spec)
        self._patience = round(settings.get_up_time / TICK)
        self._lying = np.zeros((worlds, task.spec.robots), np.int64)
        self._falls = np.zeros(worlds, np.int64)

    def reset(self, worlds: ArrayLike, seeds: ArrayLike) -> Turn:
        worlds, seeds = checked_starts(worlds, seeds, self.worlds)
        verdict, active = self._verdict, np.zeros(self.worlds, bool)
        active[worlds] = True
        placement = self.task.start(worlds, seeds)
        _require_shape("start's poses", placement.poses, (len(worlds), self.spec.robots, 3))
        _require_shape("start's ball", placement.ball, (len(worlds), 2))
        self.engine.place(worlds, seeds, placement)
        for record in (verdict.deciding, verdict.outcome, verdict.passes, self._lying, self._falls):
            record[worlds] = 0
        self.command.orders[worlds] = 0
        if self._judge(active):
            self._play(active)
        verdict.reward[:] = verdict.terms[:] = 0
        return self._turn(self.state.time)._replace(terms=np.zeros((self.worlds, len(self.spec.reward_terms))))

    def step(self, actions: ArrayLike) -> Turn:
        verdict, began = self._verdict, self.state.time.copy()
        self.task.act(self.state, checked_actions(actions, self.spec, verdict.deciding), verdict.deciding)
        active = np.asarray(verdict.deciding.any(axis=1))
        verdict.deciding[:] = verdict.reward[:] = verdict.terms[:] = 0
        self._play(active)
        turn = self._turn(began)
        return self._rewarded_by_user(turn) if self._reward else turn

    def _play(self, active: Bools) -> None:
        """Tick until every active world is over or needs a decision."""
        state, command = self.state, self.command
        while True:
            self.task.control(state, active, command)
            if self._opponents:
                self._let_user_opponents_play()
            keep_clear(state.robots, command.orders, active, self._goal_line)
            self.engine.step(command, active, self.on_frame)
            if count_falls(state.robots, active, self._lying, self._falls, self._patience):
                for world, robot in np.argwhere(self._lying > self._patience).tolist():
                    self.engine.stand_up(world, robot, free_spot(state, world, robot, self._goal_line))
                    self._lying[world, robot] = 0
            if not self._judge(active):
                return

    def _judge(self, active: Bools) -> bool:
        self.task.judge(self.state, active, self._verdict)
        if self.on_frame:
            self.on_frame()
        return _pause(active, self._verdict.deciding, self._verdict.outcome)

    def _turn(self, began: Floats) -> Turn:
        verdict, time = self._verdict, self.state.time
        observation = self.task.observe(self.state)
        _require_shape("observe's result", observation, (*verdict.deciding.shape, self.spec.observation_size))
        return Turn(
            observation=observation,
            deciding=verdict.deciding.copy(),
            reward=verdict.reward.copy(),
            team_reward=verdict.terms.sum(axis=1),
            terms=verdict.terms.copy(),
            elapsed=time - began,
            outcome=verdict.outcome.copy(),
            time=time.copy(),
            passes=verdict.passes.copy(),
            falls=self._falls.copy(),
        )

    def _let_user_opponents_play(self) -> None:
        assert self._opponents
        command, players = self.command, self.spec.players
        own = command.orders[:, :players].copy()
        self._opponents(self.state, command)
        command.orders[:, :players] = own
        if not np.isfinite(command.orders.view(float)).all():
            raise RobosoccerError("the game.opponents function ordered NaN or infinity")

    def _rewarded_by_user(self, turn: Turn) -> Turn:
        assert self._reward
        reward = np.asarray(self._reward(self.state, turn), float)
        if reward.shape != turn.reward.shape:
            raise RobosoccerError(f"the game.reward function must return shape {turn.reward.shape}, not {reward.shape}")
        reward = np.where(turn.elapsed[:, None] > 0, reward, 0.0)
        if not np.isfinite(reward).all():
            raise RobosoccerError("the game.reward function returned NaN or infinity")
        return turn._replace(reward=reward, team_reward=reward.mean(axis=1), terms=reward.mean(axis=1, keepdims=True))

    def snapshot(self, world: int) -> Snapshot:
        state, bodies = self.state, self.engine.bodies(world)
        doing = zip(self.task.activities(state, world), state.motion[world], strict=True)
        return Snapshot(
            last_touch=int(state.last_touch[world]),
            kicks=state.kicks[world].copy(),
            activities=tuple("fallen" if motion == Motion.FALLEN else activity for activity, motion in doing),
            **bodies._asdict(),
        )

    def close(self) -> None:
        self.engine.close()


def make_match(settings: NaoGameSettings, engine: str, worlds: int) -> Match:
    task: Task
    if settings.task:
        task = load_plugin(settings.task, "settings", "worlds")(settings, worlds)
        if missing := [name for name in _TASK_MEMBERS if not hasattr(task, name)]:
            raise RobosoccerError(f"game.task {settings.task!r} is not a task: it lacks {', '.join(missing)}")
    elif isinstance(settings, FreeKickSettings):
        from robosoccer.games.free_kick.task import FreeKick

        task = FreeKick(settings, worlds)
    else:
        from robosoccer.games.keepaway.task import Keepaway

        assert isinstance(settings, KeepawaySettings)
        task = Keepaway(settings, worlds)
    return Match(settings, task, engine, worlds)
