"""Who plays where, and how they are scored: all that drawing needs to know about a game."""

from collections.abc import Mapping
from typing import NamedTuple

from robosoccer.games.game import Arena, Spec
from robosoccer.games.metrics import METRICS, Metric
from robosoccer.games.play import GOALS, Episode
from robosoccer.viewer.render.meshes import Colour

# Blue, red and yellow stay apart for the common kinds of colour blindness.
HOME: Colour = (36, 108, 236)
AWAY: Colour = (222, 48, 52)
GOALKEEPER: Colour = (250, 196, 30)


class Role(NamedTuple):
    name: str  # "attacker"
    badge: str  # "A1"
    colour: Colour


class Lineup(NamedTuple):
    arena: Arena
    home_robots: int  # the first side: robots 0 to home_robots - 1, which attack +x
    robots: int
    metric: Metric  # of the watched side
    counts: tuple[str, ...] = ()  # the names of a snapshot's counts
    side: int = 0  # the one that the watched policy plays: 0 for home, 1 for away

    @classmethod
    def of(cls, spec: Spec) -> "Lineup":
        return cls(spec.arena, spec.home_robots, spec.robots, spec.metric, spec.counts, int(spec.first_robot > 0))

    @property
    def goal_columns(self) -> list[int]:
        """Where a snapshot's counts have the home and the away goals. Empty unless the game is a match."""
        return [self.counts.index(name) for name in GOALS] if {*GOALS} <= {*self.counts} else []

    @property
    def stride(self) -> float:
        """m that a robot or the ball can move in one frame from rest. Games on larger arenas are faster."""
        return 0.05 * self.arena.width

    def side_of(self, robot: int) -> int:
        return int(robot >= self.home_robots)

    def roles(self) -> list[Role]:
        """[R] With two goals the robots have shirt numbers. With one, the last robot keeps it."""
        home, away = self.home_robots, self.robots - self.home_robots
        if self.arena.both_goals:
            sides = (("home", home, HOME), ("away", away, AWAY))
            return [Role(name, str(shirt + 1), colour) for name, count, colour in sides for shirt in range(count)]
        if self.arena.goal_lines:
            goalkeeper = [Role("keeper", "GK", GOALKEEPER)][:away]
            return _lettered("attacker", home, HOME) + _lettered("defender", away - 1, AWAY) + goalkeeper
        names = ("keeper", "taker") if self.metric in METRICS.values() else ("player", "opponent")
        return _lettered(names[0], home, HOME) + _lettered(names[1], away, AWAY)


def summary(episode: Episode) -> str:
    """One line, as the watched side had it."""
    counts, ending = dict(episode.counts), episode.result + f" ({episode.cause})" * bool(episode.cause)
    passes = f", {episode.passes} pass{'' if episode.passes == 1 else 'es'}"
    if episode.is_match:
        ending += " {:g}-{:g}".format(*map(counts.pop, GOALS))
        passes *= not counts  # a match that counts more than goals counts each side's passes
    return (
        f"seed {episode.seed}: {ending} after {episode.duration_s:.1f} s{passes}"
        + f"; {counts_text(counts)}" * bool(counts)
    )


def counts_text(counts: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name.removesuffix('_s').replace('_', ' ')} {round(float(value), 2):g}{' s' * name.endswith('_s')}"
        for name, value in counts.items()
    )


def _lettered(name: str, count: int, colour: Colour) -> list[Role]:
    numbers = [""] if count == 1 else range(1, count + 1)
    return [Role(name, f"{name[0].upper()}{number}", colour) for number in numbers]
