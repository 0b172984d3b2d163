"""Policies by name or path. Listing them loads no simulator."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from robosoccer.core.arrays import Ints
from robosoccer.core.assets import asset
from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import user_path
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.play import Policy
from robosoccer.games.registry import GAMES, game_settings, require_same_side
from robosoccer.games.settings import GameSettings

POLICY_FILE = "policy.safetensors"  # in a run folder


class NamedPolicy(Policy, Protocol):
    name: str  # as the user gave it
    game: GameSettings  # what it was made for, without plugins


def scripted_names() -> list[str]:
    names = (f"{game}/{name}" for game, entry in GAMES.items() for side in entry.sides for name in side.scripts)
    return list(dict.fromkeys(names))


def learned_names() -> list[str]:
    return sorted(f"{path.parent.name}/{path.stem}" for path in asset("policies").glob("*/[!.]*.safetensors"))


def policy_names() -> list[str]:
    """Every built-in policy, as GAME/NAME."""
    return scripted_names() + learned_names()


def load_policy(source: str | Path) -> NamedPolicy:
    """The policy in a run folder or a file or, if there is no such path, the built-in one of that name."""
    from robosoccer.policies.learned import read_policy

    path, name = user_path(source), Path(source).as_posix().lower().replace("_", "-")
    if path.is_dir():
        if not (path / POLICY_FILE).exists():
            raise RobosoccerError(f"{path} has no {POLICY_FILE}; a run writes one at its first validation")
        return read_policy(path / POLICY_FILE, str(source))
    if path.exists():
        return read_policy(path, str(source))
    if name in scripted_names():
        return _Scripted(name)
    if name in learned_names():
        return read_policy(asset("policies", f"{name}.safetensors"), name)
    if any(name == entry.built_in for entry in GAMES.values()):
        raise RobosoccerError(f"{name} is part of its game's rules, so it can only be played against")
    if path.suffix or path.is_absolute() or (path.parent.name and path.parent.is_dir()):
        raise RobosoccerError(f"there is no policy file or run folder at {source}")
    raise unknown_name("policy", str(source), policy_names())


class _Scripted:
    """A scripted team under its built-in name."""

    def __init__(self, name: str) -> None:
        game, _, script = name.partition("/")
        entry = GAMES[game]
        side = next(side for side in entry.sides if script in side.scripts)
        self.name = name
        self.game = game_settings({"name": game, "side": "" if side is entry.sides[0] else side.name})
        self._team: Policy = resolve_name(side.scripts[script])()

    def join(self, game: Game) -> None:
        require_same_side(self.name, self.game, game.settings)
        self._team.join(game)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        self._team.reset(worlds, seeds)

    def act(self, turn: Turn) -> Actions:
        return self._team.act(turn)
