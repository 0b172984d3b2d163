"""Who plays where: all that drawing needs to know about a game."""

from typing import NamedTuple

from robosoccer.games.game import Arena, Spec
from robosoccer.viewer.render.meshes import Colour

# Blue, red and yellow stay apart for the common kinds of colour blindness.
PLAYER: Colour = (36, 108, 236)
OPPONENT: Colour = (222, 48, 52)
GOALKEEPER: Colour = (250, 196, 30)


class Role(NamedTuple):
    name: str  # "attacker 1"
    badge: str  # "A1"
    colour: Colour


class Stage(NamedTuple):
    arena: Arena
    players: int  # the learning side, robots 0 to players - 1
    robots: int
    score: str

    @classmethod
    def of(cls, spec: Spec) -> "Stage":
        return cls(spec.arena, spec.home_robots, spec.robots, spec.metric.name)

    def roles(self) -> list[Role]:
        """[R] On a pitch the last opponent keeps goal."""
        opponents = self.robots - self.players
        if self.arena.kind == "square":
            return _side("keeper", self.players, PLAYER) + _side("taker", opponents, OPPONENT)
        goalkeeper = [Role("keeper", "GK", GOALKEEPER)][:opponents]
        return _side("attacker", self.players, PLAYER) + _side("defender", opponents - 1, OPPONENT) + goalkeeper


def _side(name: str, count: int, colour: Colour) -> list[Role]:
    numbers = [""] if count == 1 else range(1, count + 1)
    return [Role(f"{name} {number}".strip(), f"{name[0].upper()}{number}", colour) for number in numbers]
