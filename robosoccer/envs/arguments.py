"""Checks on what users hand to the Gymnasium, PettingZoo and Stable-Baselines3 environments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from numpy.typing import ArrayLike, NDArray

from robosoccer.core.errors import RobosoccerError, brief, unknown_name
from robosoccer.core.settings import checked, plain_keys
from robosoccer.envs.batch import Batch, open_sides
from robosoccer.games.registry import GAMES
from robosoccer.games.settings import NaoGameSettings
from robosoccer.policies.team import TeamSettings

_TEAM_KEYS = ("features", "meta_state")


class UnknownKeywordError(RobosoccerError, TypeError):
    """TorchRL tries keywords such as `frameskip`, and goes without them on a TypeError in Python's own words."""


def adapter_batch(
    game: str,
    engine: str | None,
    worlds: int,
    keywords: Mapping[str, Any],
    *,
    joint: bool,
    autoreset: bool = False,
    states: bool = False,
) -> Batch:
    """The batch under an environment, for one `joint` agent or for one a player.

    `keywords` are `features`, `meta_state`, `discrete` and the game's settings; `side` defaults to a single one.
    """
    settings: dict[str, Any] = {"side": ""} | plain_keys(keywords)
    table = {key: settings.pop(key) for key in _TEAM_KEYS if key in settings}
    team = checked(TeamSettings, table | {"wrapper": "joint" if joint else "independent"}, "team")
    discrete = settings.pop("discrete", None)
    if (name := settings.pop("name", game)) != game:
        raise RobosoccerError(f"this is an environment for {game}, not for {name}")
    if entry := GAMES.get(game):
        for key in settings.keys() - set(known := (*entry.settings.model_fields, *_TEAM_KEYS, "discrete")):
            raise UnknownKeywordError(
                f"unexpected keyword argument {brief(key)}: {unknown_name('setting', key, known)}"
            )
    if joint:
        settings["side"] = settings["side"] or ""
    sides = open_sides(game, engine, worlds, **settings)
    if joint and len(sides) > 1:
        raise RobosoccerError("this environment plays one side; for both, use PettingZoo or make_batch")
    return Batch(sides, team, discrete, autoreset, states)


def fastest_engine(game: str) -> str:
    return (GAMES[game].settings if game in GAMES else NaoGameSettings).engines[-1]


def scene_in(options: Any) -> Any:
    """The scene that the `options` of a reset name, or None."""
    if options and not (isinstance(options, Mapping) and list(options) == ["scene"]):
        raise RobosoccerError(
            f"reset takes no options but scene, got {brief(options)}; "
            "settings are keywords of the environment, so make a new one"
        )
    return options["scene"] if options else None


def shaped(action: ArrayLike, space: Space[Any], whose: str = "the action") -> NDArray[Any]:
    """`action` as an array of the shape of `space`. The game checks its values."""
    try:
        array = np.asarray(action)
    except ValueError:
        raise RobosoccerError(f"{whose} must have shape {space.shape}, got rows of different lengths") from None
    if array.shape != space.shape:
        wanted = f"have shape {space.shape}" if space.shape else "be a single number"
        raise RobosoccerError(f"{whose} must {wanted}, got {'None' if action is None else f'shape {array.shape}'}")
    return array
