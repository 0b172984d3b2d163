"""Loading a user's own Python by name."""

import importlib
import sys
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError, unknown_name


def load_plugin(reference: str) -> Any:
    """The object named `module:name`. Only call this with a name that the user passed, never one from a stored file."""
    module_name, _, name = reference.partition(":")
    if str(Path.cwd()) not in sys.path:  # a console script, unlike `python -m`, does not look in the working folder
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise RobosoccerError(f"cannot import {reference!r}: {error}") from error
    if not hasattr(module, name):
        raise unknown_name(f"name in {module_name}", name, (known for known in vars(module) if known[0] != "_"))
    return getattr(module, name)
