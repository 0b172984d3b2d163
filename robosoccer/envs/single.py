"""What the Gymnasium and PettingZoo environments share: a batch of one world, and whose turn it is there."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from robosoccer.core.copies import Copyable
from robosoccer.core.errors import RobosoccerError
from robosoccer.envs.arguments import adapter_batch, scene_in
from robosoccer.envs.batch import Step
from robosoccer.envs.display import Display
from robosoccer.envs.infos import OUTCOMES
from robosoccer.envs.training_note import note_training
from robosoccer.games.game import Actions


class SingleWorld(Copyable):
    def __init__(
        self, game: str, engine: str | None, render_mode: str | None, settings: Mapping[str, Any], joint: bool
    ) -> None:
        self.batch = adapter_batch(game, engine, 1, settings, joint=joint)
        self.game, self.render_mode = self.batch.game, render_mode
        self._display = Display(self.batch, render_mode)
        self._player = 0  # of the first side: who decides, or did last; the first, if all do
        self._terminated = self._truncated = False

    def render(self) -> Any:
        return self._display.render()

    def close(self) -> None:
        self._display.close()

    @property
    def _first(self) -> Step:
        return self.batch.latest[self.batch.sides[0]]

    def _begin(self, seed: int | None, options: Any, rng: np.random.Generator) -> None:
        scene = scene_in(options)
        self._display.open()
        self.batch.reset(seed, rng=rng, scene=scene)
        if len(self.batch.sides) == 1:
            note_training(self.game, self.batch.team)
        self._take_note()

    def _require_running(self) -> None:
        if outcome := self._first.turn.outcome.item():
            raise RobosoccerError(f"the episode is over ({OUTCOMES[outcome]}); call reset before stepping again")

    def _play(self, actions: Mapping[str, Actions]) -> None:
        self.batch.step(actions)
        self._take_note()

    def _take_note(self) -> None:
        turn = self._first.turn
        if turn.outcome.item():
            self._truncated = bool(turn.truncated[0])
            self._terminated = not self._truncated
            self._display.announce()
        else:
            self._terminated = self._truncated = False
            self._player = int(turn.deciding.argmax()) if self.batch.spec.turn_based else 0
