"""Building a game, with its opponents, from its name or settings. Importing this loads no simulator."""

from copy import deepcopy
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.plugins import load_plugin
from robosoccer.games.game import Game
from robosoccer.games.play import Policy
from robosoccer.games.registry import (
    MAX_WORLDS,
    STANDING,
    changed_game,
    default_opponent,
    engine_for,
    game_entry,
    side_index,
)
from robosoccer.games.settings import GameSettings, NaoGameSettings
from robosoccer.policies.catalog import load_policy

if TYPE_CHECKING:
    from robosoccer.games.match import Match


def make_game(
    game: str | GameSettings,
    engine: str | None = None,
    worlds: int = 1,
    *,
    against: str | Path | Policy | None = None,
    **settings: Any,
) -> Game:
    """One side of `worlds` of the game with this name or these settings; keywords change single settings.

    `against` is the other side's policy: an object, or anything that the setting of that name takes.
    """
    if isinstance(against, str | Path):
        settings["against"], against = against, None
    elif isinstance(getattr(against, "game", None), GameSettings):
        against = deepcopy(against)  # a loaded policy keeps notes on one side of one game, and may be playing another
    chosen = changed_game(game, settings)
    if against is None and chosen.against:
        against = load_opponent(chosen)
    chosen = facing(chosen, against)
    if isinstance(chosen, NaoGameSettings):
        from robosoccer.games.one_side import OneSide

        match = make_match(chosen, engine, worlds)
        if len(match.specs) > 1:
            against = against or (load_opponent(chosen) if default_opponent(chosen) else resolve_name(STANDING)())
            return OneSide(match, side_index(chosen), against)
        if against is None and side_index(chosen) == 0:
            return OneSide(match, 0)
    elif against is None:
        _checked_engine(chosen, engine, worlds)
        return resolve_name(game_entry(chosen).rules)(chosen, worlds)
    raise RobosoccerError(f"this {chosen.name} has its opponents built in, so no policy can take their place")


def make_match(settings: NaoGameSettings, engine: str | None, worlds: int) -> "Match":
    """Both sides of a game of NAOs, with nobody playing either."""
    from robosoccer.games.match import Match

    engine = _checked_engine(settings, engine, worlds)
    if settings.task:
        rules = load_plugin(settings.task, "settings", "worlds")
    elif built_in := game_entry(settings).rules:
        rules = resolve_name(built_in)
    else:
        raise RobosoccerError(f"{settings.name} is not a built-in game; name its rules with --game.task module:Name")
    try:
        task = rules(settings, worlds)
    except AttributeError as error:
        if error.obj is not settings:
            raise
        cure = "set game.name to the game that it builds on"
        raise RobosoccerError(f"game.task reads {error.name!r}, which {settings.name} does not have; {cure}") from None
    return Match(settings, task, engine, worlds)


def load_opponent(settings: GameSettings) -> Policy:
    try:
        return load_policy(settings.against or default_opponent(settings))
    except RobosoccerError as error:
        raise RobosoccerError(f"--against: {error}") from None


def facing(settings: GameSettings, opponent: Policy | None = None) -> GameSettings:
    """`settings` for the side that the `opponent`, or the one that they name, does not play; unless they say."""
    entry = game_entry(settings)
    if settings.side or entry.symmetric or not (opponent or settings.against):
        return settings
    theirs = getattr(opponent or load_opponent(settings), "game", None)
    if isinstance(theirs, GameSettings) and theirs.name == settings.name and side_index(theirs) == 0:
        return settings.model_copy(update={"side": entry.sides[-1].name})
    return settings


def _checked_engine(settings: GameSettings, engine: str | None, worlds: int) -> str:
    engine = engine_for(settings, engine)
    if not 1 <= worlds <= MAX_WORLDS[engine]:
        raise RobosoccerError(f"worlds must be from 1 to {MAX_WORLDS[engine]} on {engine}, got {worlds}")
    return engine
