"""Which game a policy plays and against whom, and how that differs from its training."""

import shlex
from collections.abc import Container, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.settings import plain_keys
from robosoccer.games.play import Policy
from robosoccer.games.provenance import policy_hash
from robosoccer.games.registry import changed_settings, game_settings, settings_table, with_changes
from robosoccer.games.settings import PLUGIN_KEYS, GameSettings

GameChanges = str | GameSettings | Mapping[str, Any] | None


def settings_for(policy: Policy, game: GameChanges, against: str | Path | Policy | None = None) -> GameSettings:
    """The policy's own game settings, changed by `game`. An object in `against` leaves the opponent unnamed."""
    own = getattr(policy, "game", None)
    if isinstance(game, GameSettings):
        table, changes = game.model_dump(), changed_settings(game)
    else:
        changes = {"name": game} if isinstance(game, str) else plain_keys(game or {})
        same = isinstance(own, GameSettings) and str(changes.get("name", own.name)).lower() == own.name
        if not same and "name" not in changes:
            raise RobosoccerError('this policy does not say which game it plays; name one, as in game="free-kick"')
        table = with_changes(own.model_dump() if own and same else {}, changes)
    settings = game_settings(table)
    if against is not None:
        named = game_settings(table | {"against": against if isinstance(against, str | Path) else ""})
        if getattr(settings, "opponents", "") or (changes.get("against") and settings != named and game != own):
            raise RobosoccerError("the opponent is given twice: by against, and by game.against or game.opponents")
        settings = named
    elif "against" not in changes and (theirs := Path(settings.against)).is_absolute() and not theirs.exists():
        raise RobosoccerError(
            f"{name_of(policy)} trained against {theirs}, which is not there now; give its new place, or another "
            "opponent, with --against"
        )
    require_plugins_named(policy, {*changes, *["opponents"] * bool(against or changes.get("against"))})
    return settings


def opponent_object(policy: Policy, against: str | Path | Policy | None) -> Policy | None:
    """`against`, unless it is a name, which the settings hold. One object cannot keep notes for both sides."""
    return None if isinstance(against, str | Path) else deepcopy(policy) if against is policy else against


def require_plugins_named(policy: Policy, named: Container[str]) -> None:
    """Refuse a policy that was made with the user's own opponents or task, unless those settings are `named` anew."""
    plugins = _trained_plugins(policy)
    if lacking := [key for key in ("opponents", "task") if key in plugins and key not in named]:
        again = " ".join(f"--game.{key} {shlex.quote(plugins[key][:200])}" for key in lacking)
        stock = " ".join(f'--game.{key} ""' for key in lacking)
        raise RobosoccerError(
            f"{name_of(policy)} was made with its own {' and '.join(lacking)}, and a stored name is never imported; "
            f"give {again} for that game, or {stock} for the stock one"
        )


def name_of(policy: Policy) -> str:
    return str(getattr(policy, "name", type(policy).__name__))


def _trained_plugins(policy: Policy) -> dict[str, str]:
    try:
        game = getattr(policy, "provenance", {})["config"]["game"]
        return {key: str(game[key]) for key in PLUGIN_KEYS if game.get(key)}
    except (KeyError, TypeError):
        return {}


def trained_with(policy: Policy, played: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a learned policy's training that differ from those in the table `played`."""
    own = getattr(policy, "game", None)
    before = settings_table(own) | _trained_plugins(policy) if own and policy_hash(policy) else {}
    return {key: value for key, value in before.items() if played.get(key, value) != value}


def described(policy: Policy, settings: GameSettings, opponent: Policy | None) -> tuple[dict[str, Any], ...]:
    """All of the settings, those that are not the defaults, and what the policy's training had instead."""
    named = {"against": name_of(opponent)} if opponent else {}
    table = settings_table(settings) | named
    return table, changed_settings(settings) | named, trained_with(policy, table)
