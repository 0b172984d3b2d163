"""Loading a user's own Python by name."""

import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.sources import module_sources


def load_plugin(reference: str, *parameters: str) -> Any:
    """The function or class named `module:name`, which must take `parameters`, if any are given.

    Only call this with a name that the user passed, never one from a stored file.
    """
    module_name, _, name = reference.partition(":")
    if str(Path.cwd()) not in sys.path:  # a console script, unlike `python -m`, does not look in the working folder
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()  # a notebook may have written the module a moment ago
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise RobosoccerError(f"cannot import {reference!r}: {error}") from error
    if module_name == "__main__" and not hasattr(module, name):
        raise RobosoccerError(
            f"{reference!r} is not defined in this process; commands and workers do not see the names in a script or "
            "notebook, so for them put it in a module"
        )
    if not hasattr(module, name):
        raise unknown_name(f"name in {module_name}", name, (known for known in vars(module) if known[0] != "_"))
    plugin = getattr(module, name)
    if module_name != "__main__":
        module_sources(module)  # read now, while the files are as they were imported
    try:
        if parameters:
            inspect.signature(plugin).bind(*parameters)
    except (TypeError, ValueError):
        raise RobosoccerError(f"{reference!r} must be callable as {name}({', '.join(parameters)})") from None
    return plugin
