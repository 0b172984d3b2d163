"""The games as Gymnasium and PettingZoo environments (docs/python.md)."""

from importlib import import_module
from types import ModuleType

__all__ = ["classic_keepaway_v0", "free_kick_v0", "keepaway_v0"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
