"""Loading a user's own Python by name."""

import ast
import hashlib
import importlib
import importlib.util
import inspect
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from robosoccer.core.errors import RobosoccerError, unknown_name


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
    try:
        if parameters:
            inspect.signature(plugin).bind(*parameters)
    except (TypeError, ValueError):
        raise RobosoccerError(f"{reference!r} must be callable as {name}({', '.join(parameters)})") from None
    return plugin


@cache  # by the object, so a file that is edited after its import does not count for code that is already running
def source_hash(plugin: Any, module_name: str) -> str:
    """Of the module that holds a loaded `plugin`, and of the user's own modules that it imports."""
    if module_name == "__main__":  # a notebook has no file, and the rest of a script is no part of the plugin
        parts = [_code_text(member) for member in (vars(plugin).values() if inspect.isclass(plugin) else [plugin])]
    else:
        parts = list(_sources(module_name).values())
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _code_text(member: Any) -> str:
    code = getattr(member, "__code__", member)
    if not isinstance(code, CodeType):
        return repr(member) if isinstance(member, int | float | str) else ""
    used = (getattr(member, "__globals__", {}).get(name) for name in code.co_names)
    constants = [*code.co_consts, *(value for value in used if isinstance(value, int | float | str))]
    return " ".join([code.co_code.hex(), *code.co_names, *map(_code_text, constants)])


def _sources(first: str) -> dict[str, str]:
    libraries = (*(sysconfig.get_path(kind) for kind in ("stdlib", "purelib")), str(Path(__file__).parents[1]) + "/")
    names, sources = [first], {}
    for name in names:
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        if name in sources or not file.endswith(".py") or (name != first and file.startswith(libraries)):
            continue
        sources[name] = importlib.util.decode_source(Path(file).read_bytes())
        for node in ast.walk(ast.parse(sources[name])):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), sys.modules[name].__package__
                )
                names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return sources
