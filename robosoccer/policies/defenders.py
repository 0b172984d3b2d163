"""The free kick's default defence."""

from robosoccer.behavior.defence import defend, keep_goal
from robosoccer.core.arrays import Bools, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Command, State, view_of
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.free_kick.task import DEFENDER, KEEPER
from robosoccer.games.game import Game
from robosoccer.policies.scripts import ScriptPolicy


@kernel
def _basic(orders: Records, robots: Records, balls: Records, active: Bools, goal_line: float, speed: float) -> None:
    for world in range(len(active)):
        if active[world]:
            keep_goal(orders[world, KEEPER], robots[world, KEEPER, KEEPER], balls[world, KEEPER], goal_line)
            if orders.shape[1] > DEFENDER + 1:
                view = view_of(balls, DEFENDER)
                defend(orders[world, DEFENDER], robots[world, view, DEFENDER], balls[world, view], speed)


class BasicDefence(ScriptPolicy):
    """The defender blocks the shot and then chases the ball. The keeper stays level with the ball."""

    def join(self, game: Game) -> None:
        super().join(game)
        assert isinstance(game.settings, FreeKickSettings)
        self._goal_line, self._speed = game.settings.pitch_length / 2, game.settings.opponent_speed

    @one_call
    def control(self, state: State, active: Bools, command: Command) -> Call:
        beliefs = state.beliefs
        return _basic, (command.orders, beliefs.robots, beliefs.balls, active, self._goal_line, self._speed)

    def activities(self, state: State, world: int) -> list[str]:
        return [*["block" if state.last_touch[world] < 0 else "chase"] * (self.spec.players - 1), "keep goal"]
