"""What the Gymnasium and PettingZoo environments share: one world, its seeds, its endings and its pictures."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Space
from numpy.typing import ArrayLike, NDArray

from robosoccer.core.arrays import Bools
from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.games.catalog import make_game
from robosoccer.games.game import MAX_SEED, Outcome, Spec, Turn
from robosoccer.games.registry import game_settings

if TYPE_CHECKING:
    from robosoccer.viewer.picture import Renderer
    from robosoccer.viewer.window import LiveWindow

RENDER_MODES = ["human", "rgb_array"]
# An RGB frame is one decision. Those of keepaway come irregularly, so its rates are only typical.
RENDER_FPS = {"free-kick": 1, "keepaway": 2, "classic-keepaway": 5}

FIRST_DRAWN_SEED = 2**35  # far from the seeds that policies are scored and validated on
MAX_STARTS = 200  # episodes in a row that may end before anyone decides
NOBODY_DECIDES = f"{MAX_STARTS} episodes in a row ended before any player could decide; check the game's settings"


def endings(turn: Turn, spec: Spec) -> tuple[Bools, Bools]:
    """[W] terminated and [W] truncated."""
    truncated = (turn.outcome == Outcome.TIMEOUT) & spec.timeout_truncates
    return (turn.outcome != Outcome.PLAYING) & ~truncated, truncated


def episode_info(turn: Turn, spec: Spec, world: int, seed: int) -> dict[str, Any]:
    outcome = Outcome(turn.outcome[world])
    info = {
        "seed": seed,
        "outcome": outcome.name.lower(),
        "time": float(turn.time[world]),
        "passes": int(turn.passes[world]),
        "falls": int(turn.falls[world]),
        "reward_terms": dict(zip(spec.reward_terms, turn.terms[world].tolist(), strict=True)),
    }
    if outcome != Outcome.PLAYING and spec.score == "goal rate":
        info["is_success"] = outcome == Outcome.GOAL  # SB3 logs its mean
    return info


def shaped(action: ArrayLike, space: Space[Any], whose: str = "the action") -> NDArray[Any]:
    """`action` as an array of the shape of `space`. The game checks its values."""
    try:
        array = np.asarray(action)
    except ValueError:
        raise RobosoccerError(f"{whose} must have shape {space.shape}, got rows of different lengths") from None
    if array.shape != space.shape:
        wanted = f"have shape {space.shape}" if space.shape else "be a single number"
        raise RobosoccerError(f"{whose} must {wanted}, got {'None' if action is None else f'shape {array.shape}'}")
    return array


class World:
    def __init__(self, name: str, engine: str | None, render_mode: str | None, settings: Mapping[str, Any]) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise unknown_name("render_mode", str(render_mode), RENDER_MODES)
        self.game = make_game(game_settings({"name": name, **settings}), engine)
        if self.game.settings.name != name:
            raise RobosoccerError(f"this is an environment for {name}, not for {self.game.settings.name}")
        self.render_mode = render_mode
        self.player = 0  # who decides, or did last; the first, if all do
        self._seed = 0
        self._turn: Turn | None = None
        self._renderer: Renderer | None = None
        self._window: LiveWindow | None = None

    @property
    def turn(self) -> Turn:
        if self._turn is None:
            raise RobosoccerError("no episode has begun; call reset first")
        return self._turn

    def reset(self, seed: int | None, rng: np.random.Generator) -> None:
        """Begin the episode with this `seed` or one from `rng`, and skip those that end before anyone decides."""
        if self.render_mode == "human" and self._window is None:
            self._open_window()
        for _ in range(MAX_STARTS):
            self._seed = int(rng.integers(FIRST_DRAWN_SEED, MAX_SEED)) if seed is None else seed
            if (turn := self.game.reset(0, self._seed)).deciding.any():
                return self._arrive(turn)
            seed = None
        raise RobosoccerError(NOBODY_DECIDES)

    def require_running(self) -> None:
        if not self.turn.deciding.any():
            raise RobosoccerError(f"the episode is over ({self._outcome()}); call reset before stepping again")

    def step(self, actions: NDArray[Any]) -> None:
        """`actions` holds every player's, or a single one for whoever decides."""
        spec = self.game.spec
        own = () if spec.discrete else (spec.action_size,)
        self._arrive(self.game.step(np.broadcast_to(actions.reshape(-1, *own), (1, spec.players, *own))))

    def observation(self, player: int) -> NDArray[np.float32]:
        return self.turn.observation[0, player].astype(np.float32)

    def ending(self) -> tuple[bool, bool]:
        """Terminated and truncated."""
        terminated, truncated = endings(self.turn, self.game.spec)
        return bool(terminated[0]), bool(truncated[0])

    def info(self) -> dict[str, Any]:
        return episode_info(self.turn, self.game.spec, 0, self._seed)

    def render(self) -> NDArray[np.uint8] | None:
        """[360, 640, 3] for `rgb_array`. The `human` window is drawn while the game is played."""
        if self.render_mode is None:
            warnings.warn('render() draws nothing without a render_mode, such as "rgb_array"', stacklevel=3)
        if self.render_mode != "rgb_array":
            return None
        outcome = self._outcome()
        if self._renderer is None:
            from robosoccer.viewer.picture import Renderer

            self._renderer = Renderer(self.game.spec)
        return self._renderer.render(self.game.snapshot(0), outcome)

    def close(self) -> None:
        if self._window:
            self._window.close()
        self.game.close()
        self._turn = self._window = self.game.on_frame = None

    def _arrive(self, turn: Turn) -> None:
        self._turn = turn
        if turn.deciding.any():
            self.player = int(turn.deciding[0].argmax())
        elif self._window:
            self._window.show(self.game.snapshot(0), self._outcome())

    def _outcome(self) -> str:
        return "" if self.turn.deciding.any() else Outcome(self.turn.outcome[0]).name.lower()

    def _open_window(self) -> None:
        from robosoccer.viewer.window import LiveWindow, NoDisplayError

        try:
            self._window = window = LiveWindow(self.game.spec)
        except NoDisplayError as error:
            # Not an error: Gymnasium's checker tries every render mode, on servers too.
            warnings.warn(str(error), stacklevel=4)
        else:
            self.game.on_frame = lambda: window.show(self.game.snapshot(0))
