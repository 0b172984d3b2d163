"""NAO humanoids that learn team play (docs/python.md).

Importing this registers the Gymnasium environments. Everything else loads at its first use; type checkers find the
same names in `__init__.pyi`.
"""

from importlib import import_module
from typing import Any

from gymnasium import register

__version__ = "0.1.0"

_MODULES = {
    "train": "api",
    "resume": "learning.trainer",
    "evaluate": "evaluation.evaluate",
    "watch": "api",
    "tune": "tuning.search",
    "experiment": "experiments.experiment:run_experiment",
    "report": "reports.page",
    "load_config": "learning.config",
    "load_policy": "policies.catalog",
    "read_run": "learning.run_folder",
    "make_game": "games.catalog",
    "Outcome": "games.game",
    "RobosoccerError": "core.errors",
}
_PACKAGES = ("envs", "learning")

__all__ = [*_MODULES, *_PACKAGES]

for _id, _game in {"FreeKick": "free-kick", "Keepaway": "keepaway", "ClassicKeepaway": "classic-keepaway"}.items():
    register(f"robosoccer/{_id}-v0", "robosoccer.envs.team_env:TeamEnv", kwargs={"game": _game})


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _MODULES:
        module, _, own_name = _MODULES[name].partition(":")
        return getattr(import_module(f"{__name__}.{module}"), own_name or name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
