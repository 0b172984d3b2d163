"""The classic benchmark behind the `Game` interface."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.copies import Copyable
from robosoccer.core.streams import Purpose, new_streams, seed_streams
from robosoccer.games.classic.cycle import advance, begin
from robosoccer.games.classic.dynamics import BALL_RADIUS
from robosoccer.games.classic.settings import ClassicKeepawaySettings
from robosoccer.games.classic.skills import PASS_END_SPEEDS
from robosoccer.games.classic.state import BALL, BELIEF, CYCLE, DISC, MATCH, NOBODY, PLAYER, Activity, Worlds
from robosoccer.games.game import Snapshot, Turn, checked_actions, checked_starts
from robosoccer.games.keepaway.choices import choice_count, open_choices
from robosoccer.games.keepaway.variables import keepaway_spec, variable_count
from robosoccer.games.keepaway.views import moving_spec
from robosoccer.games.settings import GameSettings


class ClassicKeepaway(Copyable):
    """A batch of keepaway worlds with the RoboCup 2D server's physics and the benchmark's players."""

    engine_name = "classic"

    def __init__(self, settings: ClassicKeepawaySettings, worlds: int = 1) -> None:
        keepers, robots = settings.keepers, settings.keepers + settings.takers
        self.settings: GameSettings = settings
        self.worlds = worlds
        self.on_frame: Callable[[], None] | None = None
        sizes = keepers, settings.takers, settings.size
        choices = choice_count(keepers, len(PASS_END_SPEEDS)) if settings.control == "all" else 0
        self.spec = moving_spec(*sizes, choices) if choices else keepaway_spec(*sizes)
        self.state = Worlds(
            matches=np.zeros(worlds, MATCH),
            scenes=np.zeros((worlds, robots + 1), DISC),
            beliefs=np.zeros((worlds, robots, robots + 1), BELIEF),
            players=np.zeros((worlds, robots), PLAYER),
            start_streams=new_streams(worlds),
            physics_streams=new_streams(worlds),
            sensor_streams=new_streams(worlds),
            observations=np.zeros((worlds, keepers, self.spec.observation_size), np.float32),
            deciding=np.zeros((worlds, keepers), bool),
            variables=np.zeros(variable_count(keepers, settings.takers)),
            order=np.zeros(robots, np.int64),
            bodies=np.zeros((3, robots), complex),
        )
        matches = self.state.matches
        matches["keepers"], matches["size"], matches["last_touch"] = keepers, settings.size, NOBODY
        matches["last_cycle"] = round(settings.time_limit / CYCLE)
        matches["exact"], matches["choices"] = settings.senses == "exact", choices

    def reset(self, worlds: ArrayLike, seeds: ArrayLike) -> Turn:
        worlds, seeds = checked_starts(worlds, seeds, self.worlds)
        state = self.state
        seed_streams(state.start_streams, worlds, seeds, Purpose.START)
        seed_streams(state.physics_streams, worlds, seeds, Purpose.PHYSICS)
        seed_streams(state.sensor_streams, worlds, seeds, Purpose.SENSORS)
        for memory in (state.scenes, state.beliefs, state.players, state.observations, state.deciding):
            memory.view(np.uint8)[worlds] = 0  # far quicker than clearing records field by field
        running = np.zeros(self.worlds, bool)
        running[worlds] = True
        begin(state, np.flatnonzero(running))
        if self.on_frame and running.any():
            self.on_frame()
        reward, elapsed = self._play(running, np.zeros(state.deciding.shape, np.int64))
        return self._turn(reward, np.zeros_like(elapsed))

    def step(self, actions: ArrayLike) -> Turn:
        chosen = checked_actions(actions, self.spec, self.state.deciding)
        return self._turn(*self._play(np.asarray(self.state.deciding.any(axis=1)), chosen))

    def global_state(self) -> Floats:
        """[W, 6 R + 6] the place, velocity and heading (cos, sin) of each player, and then of the ball."""
        scenes = self.state.scenes
        pairs = np.stack([scenes["position"], scenes["velocity"], scenes["heading"]], axis=-1).astype(np.complex64)
        return pairs.reshape(self.worlds, -1).view(np.float32)

    def snapshot(self, world: int) -> Snapshot:
        match, scene, players = self.state.matches[world], self.state.scenes[world], self.state.players[world]
        positions = scene["position"]
        return Snapshot(
            time=float(match["cycle"] * CYCLE),
            poses=np.column_stack([positions.real, positions.imag, np.angle(scene["heading"])])[:BALL],
            ball=np.array([positions[BALL].real, positions[BALL].imag, BALL_RADIUS]),
            last_touch=int(match["last_touch"]),
            kicks=players["kicks"].copy(),
            activities=tuple(Activity(code).name.lower().replace("_", " ") for code in players["activity"]),
        )

    def close(self) -> None:
        pass

    def _play(self, running: Bools, actions: Ints) -> tuple[Floats, Floats]:
        """Play the `running` [W] worlds to their next decision or their end; the rewards and the time that took."""
        reward, elapsed = np.zeros(actions.shape), np.zeros(self.worlds)
        if self.on_frame is None:
            advance(self.state, running, actions, np.iinfo(np.int64).max, reward, elapsed)
            return reward, elapsed
        while running.any():
            before = elapsed.copy()
            advance(self.state, running, actions, 1, reward, elapsed)
            if (elapsed > before).any():
                self.on_frame()
        return reward, elapsed

    def _turn(self, reward: Floats, elapsed: Floats) -> Turn:
        matches = self.state.matches
        return Turn(
            observation=self.state.observations.copy(),
            deciding=self.state.deciding.copy(),
            reward=reward,
            team_reward=elapsed.copy(),
            terms=elapsed[:, None].copy(),
            elapsed=elapsed,
            outcome=matches["outcome"].copy(),
            time=matches["cycle"] * CYCLE,
            passes=matches["passes"].copy(),
            falls=np.zeros(self.worlds, np.int64),
            mask=None if self.spec.turn_based else open_choices(self.state.observations, self.spec.action_size),
            timeout_truncates=True,
        )
