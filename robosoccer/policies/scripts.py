"""Teams that give their robots' orders at every tick, as policies."""

from robosoccer.core.arrays import Bools, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.state import Command, State
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.one_side import BY_SCRIPT, OneSide


class ScriptPolicy:
    """A subclass writes `control`, for its own robots alone, and may name their `activities`."""

    def join(self, game: Game) -> None:
        if not isinstance(game, OneSide):
            raise RobosoccerError(f"{game.settings.name} takes no orders for walking robots")
        self.spec = game.spec
        game.follow(self)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        pass

    def act(self, turn: Turn) -> Actions:
        return BY_SCRIPT

    def control(self, state: State, active: Bools, command: Command) -> None:
        raise NotImplementedError

    def activities(self, state: State, world: int) -> list[str]:
        return ["play"] * self.spec.players


class Standing(ScriptPolicy):
    """The second side of a user's own game, whose task or `game.opponents` may go on to give it other orders."""

    def control(self, state: State, active: Bools, command: Command) -> None:
        command.orders[:, self.spec.first_robot :] = 0
