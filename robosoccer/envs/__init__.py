"""The games as a batched environment, and as Gymnasium and PettingZoo environments over it (docs/python.md)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submodules=["classic_keepaway_v0", "free_kick_v0", "keepaway_v0", "soccer_v0"]
)
