"""Hashing a user's own code, so that results of two versions of it are told apart."""

import ast
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# By the id of the spec, which a reload replaces. The spec is kept, so that its id is not used again.
_read: dict[int, tuple[ModuleSpec, list[str]]] = {}


def source_hash(plugin: Any, module_name: str) -> str:
    """Of the module that holds a loaded `plugin`, and of the user's own modules that it imports.

    A notebook has no file, and the rest of a script is no part of the plugin, so for `__main__` it is of the plugin's
    own code, and of the functions, classes and plain constants that it names.
    """
    found = [] if module_name == "__main__" else module_sources(sys.modules[module_name])
    return hashlib.sha256("\0".join(found or _live_parts(plugin, [])).encode()).hexdigest()[:16]


def module_sources(module: ModuleType) -> list[str]:
    """Its text and that of its own helpers, as they were when first asked for: a later edit is not what runs."""
    if (first := module.__spec__) is None:
        return []
    if id(first) not in _read:
        specs, sources = [first], []
        for spec in specs:
            with suppress(OSError, SyntaxError, ValueError):  # compiled, or no longer readable
                sources.append(decode_source(Path(spec.origin or "").read_bytes()))
                for found in filter(None, map(_find, _imported(sources[-1], spec.parent or ""))):
                    own = not _is_library(found) or found.name.split(".")[0] == first.name.split(".")[0]
                    if own and found.name not in [known.name for known in specs]:
                        specs.append(found)
        _read[id(first)] = first, sources
    return _read[id(first)][1]


def _imported(source: str, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= bool(package) + package.count("."):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _find(name: str) -> ModuleSpec | None:
    """Without importing it, since a function may import a helper only once it runs."""
    if name.split(".")[0] == "robosoccer":
        return None
    if loaded := getattr(sys.modules.get(name), "__spec__", None):
        return loaded
    if "." not in name:
        return PathFinder.find_spec(name)
    folders = getattr(_find(name.rpartition(".")[0]), "submodule_search_locations", None)
    with suppress(KeyError):  # a folder without __init__.py, inside a package that is not loaded
        return PathFinder.find_spec(name, list(folders or ()))
    return None


def _is_library(spec: ModuleSpec) -> bool:
    path = Path(spec.origin or "")
    installed = bool(_LIBRARY_FOLDERS & set(path.parts)) or path.is_relative_to(sysconfig.get_path("stdlib"))
    return installed or path.suffix != ".py"


def _live_parts(thing: Any, seen: list[Any]) -> list[str]:
    """Lists, dicts and arrays are left out: they are as likely to be a plugin's memory as its constants."""
    if isinstance(thing, int | float | complex | str | None):
        return [repr(thing)]
    if any(thing is other for other in seen):
        return []
    seen.append(thing)
    thing = getattr(thing, "py_func", None) or getattr(thing, "__func__", thing)  # a kernel, or a method
    inner: list[Any] = []
    if isinstance(thing, tuple | frozenset):
        inner = list(thing) if isinstance(thing, tuple) else sorted(thing, key=repr)
    elif isinstance(thing, partial):
        inner = [thing.func, thing.args, *thing.keywords.items()]
    elif isinstance(thing, CodeType):
        inner = [thing.co_code.hex(), thing.co_names, *thing.co_consts]
    elif (home := inspect.getmodule(thing)) and home.__name__ != "__main__":
        spec = home.__spec__ and _find(home.__name__)
        return module_sources(home) if spec and not _is_library(spec) else []
    elif isinstance(thing, FunctionType):
        inner = [thing.__code__, thing.__defaults__, *(thing.__kwdefaults__ or {}).items()]
        inner += [cell.cell_contents for cell in thing.__closure__ or ()]
        inner += [thing.__globals__.get(name) for name in _names(thing.__code__)]
    elif isinstance(thing, type):
        inner = [*thing.__bases__, *(value for key, value in vars(thing).items() if key != "__firstlineno__")]
    elif callable(thing):
        inner = [type(thing)]
    return [part for member in inner for part in _live_parts(member, seen)]


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]
