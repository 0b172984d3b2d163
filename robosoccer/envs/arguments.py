"""Checks on what users hand to the Gymnasium, PettingZoo and Stable-Baselines3 environments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Space
from numpy.typing import ArrayLike, NDArray

from robosoccer.core.errors import RobosoccerError, brief, unknown_name
from robosoccer.core.settings import plain_keys
from robosoccer.envs.batch import Batch, make_batch
from robosoccer.games.registry import GAMES


class UnknownKeywordError(RobosoccerError, TypeError):
    """TorchRL tries keywords such as `frameskip`, and goes without them on a TypeError in Python's own words."""


def adapter_batch(
    game: str, engine: str | None, worlds: int, keywords: Mapping[str, Any], *, one_side: bool, autoreset: bool = False
) -> Batch:
    """The batch under an environment. `keywords` are the game's settings, whose `side` is by default a single one."""
    settings = {"side": ""} | plain_keys(keywords)
    if (name := settings.pop("name", game)) != game:
        raise RobosoccerError(f"this is an environment for {game}, not for {name}")
    if entry := GAMES.get(game):
        for key in settings.keys() - (known := entry.settings.model_fields.keys()):
            raise UnknownKeywordError(
                f"unexpected keyword argument {brief(key)}: {unknown_name('setting', key, known)}"
            )
    if one_side:
        settings["side"] = settings["side"] or ""
    batch = make_batch(game, engine, worlds, autoreset=autoreset, states=False, **settings)
    if one_side and len(batch.sides) > 1:
        raise RobosoccerError("this environment plays one side; for both, use PettingZoo or make_batch")
    return batch


def refuse_options(options: Any) -> None:
    if options:
        raise RobosoccerError(
            f"reset takes no options, got {brief(options)}; settings are keywords of the environment, so make a new one"
        )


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
