"""The batched environment: the sides that the caller plays, in many worlds at once. Every adapter is built on it."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.copies import Copyable
from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.core.settings import checked
from robosoccer.envs.wired import Wired
from robosoccer.games.catalog import make_game, make_match
from robosoccer.games.game import MAX_SEED, TRAINING_SEEDS, Game, Spec, Turn, checked_starts
from robosoccer.games.one_side import BY_SCRIPT, OneSide
from robosoccer.games.play import Policy
from robosoccer.games.registry import changed_game, game_entry, side_entry
from robosoccer.games.settings import GameSettings, NaoGameSettings
from robosoccer.policies.team import TeamSettings

MAX_STARTS = 200  # episodes in a row that may end before anyone decides


class Step(NamedTuple):
    """One side's result of a `reset` or `step`, for W worlds of P players.

    Where a world was reset automatically, the rewards, the endings and whatever is called final belong to the episode
    that ended, and the rest to the new one. Elsewhere the final values equal the others.
    """

    turn: Turn  # what a policy's `act` takes
    state: Floats | None  # [W, size] float32, the truth about every robot and the ball, with this side's robots first
    seed: Ints  # [W] of each world's episode
    final: Turn  # with the outcome, time, counts and reward terms
    final_state: Floats | None
    final_seed: Ints
    spec: Spec

    @property
    def observation(self) -> Floats:
        """[W, P, observation_size] float32."""
        return self.turn.observation

    @property
    def mask(self) -> Bools | None:
        """[W, P, action_size] the choices that are open; None if actions are continuous."""
        if self.turn.mask is None and self.spec.discrete:
            return np.ones((*self.deciding.shape, self.spec.action_size), bool)
        return self.turn.mask

    @property
    def deciding(self) -> Bools:
        """[W, P] whose action the next step reads."""
        return self.turn.deciding

    @property
    def final_observation(self) -> Floats:
        """[W, P, observation_size] what a truncated episode bootstraps from."""
        return self.final.observation

    @property
    def reward(self) -> Floats:
        """[W, P] each player's own, whether it decided or not."""
        return self.final.reward

    @property
    def team_reward(self) -> Floats:
        """[W] for one central learner."""
        return self.final.team_reward

    @property
    def terminated(self) -> Bools:
        """[W] the episode came to its end."""
        return self.final.terminated

    @property
    def truncated(self) -> Bools:
        """[W] the episode was cut short."""
        return self.final.truncated


class Batch(Copyable):
    """What `make_batch` returns. Actions, results, `games` and `specs` are all keyed by the names in `sides`."""

    def __init__(
        self, games: Sequence[Game], team: TeamSettings, discrete: bool | None, autoreset: bool, states: bool
    ) -> None:
        if discrete not in (None, False, True):
            raise RobosoccerError(f"discrete must be True or False, got {brief(discrete)}")
        self.raw_games = {side_entry(game.settings).name: game for game in games}  # without features or macros
        self._wired = {
            side: Wired(game, team, game.spec.discrete if discrete is None else bool(discrete))
            for side, game in self.raw_games.items()
            if team.features != "raw" or team.meta_state > 1 or discrete not in (None, game.spec.discrete)
        }
        self.specs = {side: self._wired.get(side, game).spec for side, game in self.raw_games.items()}
        self.sides, self.worlds, self.team = tuple(self.raw_games), games[0].worlds, team
        self.autoreset, self._states = autoreset, states
        self.game, self.spec = games[0], self.specs[self.sides[0]]
        self._match = self.game.match if isinstance(self.game, OneSide) and len(games) > 1 else None
        self._seeds = np.zeros(self.worlds, np.int64)
        self._rng = np.random.default_rng()
        self._latest: dict[str, Step] = {}

    @property
    def games(self) -> dict[str, Game]:
        """For a policy to `join`."""
        if self._wired:
            raise RobosoccerError(
                "a policy needs a batch without features, meta_state or discrete; or give it to make_batch as against"
            )
        return self.raw_games

    @property
    def latest(self) -> dict[str, Step]:
        """What the last `reset` or `step` returned."""
        self.require_begun()
        return self._latest

    def require_begun(self) -> None:
        if not self._latest:
            raise RobosoccerError("no episode has begun; call reset first")

    def reset(
        self,
        seed: ArrayLike | None = None,
        worlds: ArrayLike | None = None,
        rng: np.random.Generator | None = None,
        scene: Any = None,
    ) -> dict[str, Step]:
        """Begin episodes in all worlds, or in `worlds` (indices or a mask).

        World i plays the episode that `evaluate` plays for `seed + i`; a list gives each its own seed. Further seeds
        are drawn from `rng`, which by default follows from `seed`. Episodes that end before any decision are skipped.
        A `scene`, as the setting takes one, lays out these episodes alone. The game keeps its teams and its settings.
        """
        chosen, seeds = np.arange(self.worlds) if worlds is None else np.atleast_1d(worlds), None
        if chosen.dtype == bool and chosen.shape == (self.worlds,):
            chosen = chosen.nonzero()[0]
        elif worlds is not None:
            chosen = checked_starts(chosen, np.zeros(chosen.shape, int), self.worlds)[0]
        if seed is not None:
            seeds = np.asarray(seed) if np.ndim(seed) else checked_starts(0, seed, 1)[1] + chosen
            chosen, seeds = checked_starts(chosen, seeds, self.worlds)
        staging: Any = nullcontext()
        if scene:
            if not isinstance(self.game, OneSide):
                raise RobosoccerError(f"{self.game.settings.name} has no scenes")
            staging = self.game.match.staging(scene)
        self._rng = rng or (self._rng if seeds is None else np.random.default_rng(seeds[:1]))
        with staging:
            self._latest = self._steps(self._begin(chosen, seeds), chosen)
        return self._latest

    def step(self, actions: Mapping[str, ArrayLike]) -> dict[str, Step]:
        """Play every running world up to its next decision or its end.

        A side's actions are [W, P] choices, or [W, P, action_size] numbers from -1 to 1. Without `autoreset`, a world
        that is over earns nothing, and stays terminated or truncated until it is reset.
        """
        if not isinstance(actions, Mapping) or actions.keys() != self.latest.keys():
            given = brief(list(actions)) if isinstance(actions, Mapping) else type(actions).__name__
            raise RobosoccerError(f"actions must be a dict with the keys {list(self.sides)}, got {given}")
        if self._wired:
            actions = {**actions, **{side: wired.played(actions[side]) for side, wired in self._wired.items()}}
        if match := self._match:
            both = [actions[side] for side in self.sides]
            match.scripts = [
                script if own is BY_SCRIPT else None for script, own in zip(match.scripts, both, strict=True)
            ]
            match.step(both)
            turns = [match.turn(0), match.turn(1)]
        else:
            turns = [self.game.step(actions[self.sides[0]])]
        steps = self._steps(turns)
        if self.autoreset and len(over := np.flatnonzero(turns[0].outcome)):
            steps = {
                side: steps[side]._replace(turn=fresh.turn, state=fresh.state, seed=fresh.seed)
                for side, fresh in self._steps(self._begin(over, None), over).items()
            }
        self._latest = steps
        return steps

    def close(self) -> None:
        self.game.close()
        self._latest = {}

    def _begin(self, worlds: Ints, seeds: Ints | None) -> list[Turn]:
        self._seeds = self._seeds.copy()  # the old ones are the caller's
        for _ in range(MAX_STARTS):
            self._seeds[worlds] = self._rng.integers(TRAINING_SEEDS, MAX_SEED, len(worlds)) if seeds is None else seeds
            turn = self.game.reset(worlds, self._seeds[worlds])
            worlds, seeds = worlds[turn.outcome[worlds] != 0], None
            if not len(worlds):
                return [turn, self._match.turn(1)] if self._match else [turn]
        raise RobosoccerError(
            f"{MAX_STARTS} episodes in a row ended before any player could decide; check the game's settings"
        )

    def _steps(self, turns: list[Turn], begun: Ints | None = None) -> dict[str, Step]:
        steps = {}
        for (side, game), turn in zip(self.raw_games.items(), turns, strict=True):
            if side in self._wired:
                turn = self._wired[side].shown(turn, begun)
            state = game.global_state() if self._states else None
            steps[side] = Step(turn, state, self._seeds, turn, state, self._seeds, self.specs[side])
        return steps


def make_batch(
    game: str | GameSettings,
    engine: str | None = None,
    worlds: int = 1,
    *,
    against: str | Path | Policy | None = None,
    side: str | None = None,
    features: str = "raw",
    meta_state: int = 1,
    discrete: bool | None = None,
    autoreset: bool = False,
    states: bool = True,
    **settings: Any,
) -> Batch:
    """`worlds` of a game, stepped together. Further keywords are the game's settings.

    The caller plays both sides where both can learn, and otherwise the first. `against`, a policy or its name or path,
    takes over one side. `side` names the caller's: "both", a side, or "" for whichever `against` leaves.
    `autoreset` begins a world's next episode in the step that ends the last. `states=False` saves the global states.
    `features` and `meta_state` are as in a config's `[team]` table, and `discrete=True` gives the free kick's macros.
    """
    team = checked(TeamSettings, {"features": features, "meta_state": meta_state}, "team")
    return Batch(open_sides(game, engine, worlds, against, side, **settings), team, discrete, autoreset, states)


def open_sides(
    game: str | GameSettings,
    engine: str | None,
    worlds: int,
    /,
    against: str | Path | Policy | None = None,
    side: str | None = None,
    **settings: Any,
) -> Sequence[Game]:
    """The sides that the caller of `make_batch` plays."""
    both = str(side).lower() == "both"
    if side is not None and not both:
        settings["side"] = side
    chosen = changed_game(game, settings)
    if "side" not in settings:
        if against is None and (games := _both_sides(chosen, engine, worlds)):
            return games
        if both:
            raise RobosoccerError(f"side='both' cannot be: one side of this {chosen.name} has its players already")
    one = make_game(chosen, engine, worlds, against=against)
    if not (entry := side_entry(one.settings)).learns:
        raise RobosoccerError(f"the {entry.name} have no actions to choose from unless game.control is all")
    return [one]


def _both_sides(settings: GameSettings, engine: str | None, worlds: int) -> list[OneSide]:
    """Each side's view of one match, or nothing if a side is not free for the caller to play."""
    sides = [side.name for side in game_entry(settings).sides if side.learns]
    if not isinstance(settings, NaoGameSettings) or len(sides) < 2:
        return []
    if settings.against or settings.side or settings.opponents:
        return []
    match = make_match(settings, engine, worlds)
    if len(match.specs) < 2:  # a user's task that moves the other robots itself
        return []
    first, second = OneSide(match, 0), OneSide(match, 1)
    second.settings = settings.model_copy(update={"side": sides[1]})
    return [first, second]
