"""NAO humanoids that learn team play (docs/python.md).

Importing this registers the Gymnasium environments. The names in `__init__.pyi` load at their first use.
"""

import lazy_loader
from gymnasium import register

from robosoccer.games.registry import GAMES

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

for _name, _entry in GAMES.items():
    register(
        _entry.gymnasium_id,
        "robosoccer.envs.team_env:TeamEnv",
        vector_entry_point="robosoccer.envs.vector_env:TeamVectorEnv",
        kwargs={"game": _name},
    )
