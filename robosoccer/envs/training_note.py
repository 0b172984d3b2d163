"""How an SB3 model met its environment. `export_policy` needs to know, and a saved model does not say."""

import inspect
from collections.abc import Iterator
from typing import Any

from robosoccer.games.game import Game
from robosoccer.games.registry import side_entry
from robosoccer.policies.team import TeamSettings

NOTE = "robosoccer_training"  # the model's attribute; SB3 saves and loads it with the rest

# Wrappers that pass observations and actions through untouched. By name, since this layer does not import SB3.
_HARMLESS = {
    *("DummyVecEnv", "VecMonitor", "VecCheckNan", "VecVideoRecorder", "Monitor"),
    *("NormalizeReward", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo"),
    *("RewardWrapper", "VectorRewardWrapper", "TimeLimit", "SyncVectorEnv"),
    *("OrderEnforcingWrapper", "parallel_to_aec_wrapper"),
}


def layers_of(env: Any) -> Iterator[Any]:
    """`env` and what it wraps, from the outside in."""
    while env is not None:
        yield env
        own = getattr(env, "__dict__", {})  # wrappers pass unknown attributes on
        env = own["envs"][0] if "envs" in own else own.get("venv", own.get("env"))


def _is_harmless(wrapper: Any) -> bool:
    names = {kind.__name__ for kind in type(wrapper).__mro__}
    return bool(names & _HARMLESS) or ("VecNormalize" in names and not wrapper.norm_obs)


def doubtful_wrappers(env: Any) -> list[str]:
    """The class names of the wrappers in `env` that may change observations or actions."""
    return [type(wrapper).__name__ for wrapper in list(layers_of(env))[:-1] if not _is_harmless(wrapper)]


def meaning(game: Game, team: TeamSettings) -> dict[str, Any]:
    """What gives a network's inputs and outputs their meaning, beyond their sizes."""
    table: dict[str, Any] = {"game": game.settings.name, "side": side_entry(game.settings).name, "team": team.wrapper}
    table |= {"features": team.features, "meta_state": team.meta_state}
    return table if team.features == "raw" else table | {"field length": game.spec.arena.length}


def note_training(game: Game, team: TeamSettings) -> None:
    """In a `reset`: if an SB3 model has called it to begin learning, leave the note on that model.

    The caller is found on the stack, since an environment has no other way to see its wrappers.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "_setup_learn":
        frame = frame.f_back
    model: Any = frame and frame.f_locals.get("self")
    if hasattr(model, "get_env"):
        setattr(model, NOTE, {"wrappers": doubtful_wrappers(model.get_env()), "meaning": meaning(game, team)})
