"""The games by name. Importing this loads no simulator."""

from collections.abc import Mapping
from typing import Any

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.settings import checked, plain_keys
from robosoccer.games.classic.settings import ClassicKeepawaySettings
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.game import Game
from robosoccer.games.keepaway.settings import KeepawaySettings
from robosoccer.games.settings import GameSettings, NaoGameSettings

GAMES: dict[str, type[GameSettings]] = {
    "free-kick": FreeKickSettings,
    "keepaway": KeepawaySettings,
    "classic-keepaway": ClassicKeepawaySettings,
}
MAX_WORLDS = {"bullet": 64, "planar": 65_536, "classic": 65_536}  # a PyBullet client takes about 30 MB


def game_settings(table: Mapping[str, Any]) -> GameSettings:
    """The settings in a `[game]` table, whose `name` says which game they are for."""
    plain = plain_keys(table)
    if "name" not in plain:
        raise RobosoccerError(f"game.name is missing; it is one of {', '.join(GAMES)}")
    name = str(plain["name"]).lower()
    if name not in GAMES:
        raise unknown_name("game", name, GAMES)
    return checked(GAMES[name], plain, "game")


def engine_for(settings: GameSettings, engine: str | None) -> str:
    """`engine` if the game runs on it; for None, the game's default."""
    name = settings.engines[0] if engine is None else engine.lower()
    if name not in MAX_WORLDS:
        raise unknown_name("engine", name, settings.engines)
    if name not in settings.engines:
        raise RobosoccerError(f"{settings.name} does not run on {name}, only on {' or '.join(settings.engines)}")
    return name


def make_game(game: str | GameSettings, engine: str | None = None, worlds: int = 1, **settings: Any) -> Game:
    """A batch of `worlds` of the game with this name or these settings; keywords change single settings."""
    chosen = game_settings({**({"name": game} if isinstance(game, str) else game.model_dump()), **settings})
    engine = engine_for(chosen, engine)
    if not 1 <= worlds <= MAX_WORLDS[engine]:
        raise RobosoccerError(f"worlds must be from 1 to {MAX_WORLDS[engine]} on {engine}, got {worlds}")
    if isinstance(chosen, ClassicKeepawaySettings):
        from robosoccer.games.classic.game import ClassicKeepaway

        return ClassicKeepaway(chosen, worlds)
    from robosoccer.games.match import make_match

    assert isinstance(chosen, NaoGameSettings)
    return make_match(chosen, engine, worlds)
