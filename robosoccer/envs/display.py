"""The environments' pictures and window."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.copies import Copyable
from robosoccer.core.errors import unknown_name
from robosoccer.envs.batch import Batch
from robosoccer.envs.infos import OUTCOMES
from robosoccer.games.registry import game_entry

if TYPE_CHECKING:
    from robosoccer.viewer.picture import Renderer
    from robosoccer.viewer.window import LiveWindow

RENDER_MODES = ["human", "rgb_array"]


class Display(Copyable):
    """`rgb_array` draws any world on request. `human` shows the first in a window while it is played."""

    uncopied = ("_renderers", "_window")

    def __init__(self, batch: Batch, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown_name("render_mode", str(mode), RENDER_MODES)
        self.batch, self.mode = batch, mode
        self._renderers: dict[int, Renderer] | None = None  # by world, since each has a camera that follows its ball
        self._window: LiveWindow | None = None

    @property
    def metadata(self) -> dict[str, Any]:
        return {"render_modes": RENDER_MODES, "render_fps": game_entry(self.batch.game.settings).render_fps}

    def open(self) -> None:
        """Before a reset."""
        if self.mode != "human" or self._window:
            return
        from robosoccer.viewer.window import LiveWindow, NoDisplayError

        game = self.batch.game
        try:
            self._window = window = LiveWindow(game.spec)
        except NoDisplayError as error:
            # Not an error: Gymnasium's checker tries every render mode, on servers too.
            warnings.warn(str(error), stacklevel=4)
        else:
            game.on_frame = lambda: window.show(game.snapshot(0))

    def announce(self) -> None:
        """After a step: let the window show how the episode ended, if it has."""
        if self._window and (outcome := self._outcome(0)):
            self._window.show(self.batch.game.snapshot(0), outcome)

    def render(self, world: int = 0) -> NDArray[np.uint8] | None:
        """[360, 640, 3] for `rgb_array`."""
        if self.mode is None:
            warnings.warn('render() draws nothing without a render_mode, such as "rgb_array"', stacklevel=3)
        if self.mode != "rgb_array":
            return None
        from robosoccer.viewer.picture import Renderer

        game, outcome = self.batch.game, self._outcome(world)
        self._renderers = self._renderers or {}
        if world not in self._renderers:
            self._renderers[world] = Renderer(game.spec)
        return self._renderers[world].render(game.snapshot(world), outcome)

    def close(self) -> None:
        """The batch closes too."""
        if self._window:
            self._window.close()
        self._window = self.batch.game.on_frame = None
        self.batch.close()

    def _outcome(self, world: int) -> str:
        outcome = self.batch.latest[self.batch.sides[0]].turn.outcome[world]
        return OUTCOMES[outcome] if outcome else ""
