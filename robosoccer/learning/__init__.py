"""Training, and the bridge to stock Stable-Baselines3. Importing this package loads no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robosoccer.learning.export import export_policy
    from robosoccer.learning.vec_env import make_vec_env

__all__ = ["export_policy", "make_vec_env"]

_MODULES = {"export_policy": "export", "make_vec_env": "vec_env"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
